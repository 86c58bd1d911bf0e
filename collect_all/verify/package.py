"""A .docx as a bounded archive of XML parts. The file may come from anyone."""

import posixpath
import zlib
from dataclasses import dataclass
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from lxml import etree

from collect_all.base.errors import Refused

MAX_FILE_BYTES = 20_000_000
MAX_UNPACKED_BYTES = 50_000_000
MAX_XML_BYTES = 8_000_000  # a parsed tree takes many times the room of its text
MAX_PARTS = 1000

Element = etree._Element
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"


class Unreadable(Refused):
    def __init__(self, fault: str) -> None:
        super().__init__("unreadable", f"The file cannot be read as a Word report: {fault}.")


@dataclass(frozen=True)
class Relation:
    kind: str  # the last word of its type, such as "header"
    target: str  # a part's name, or an address when it is external
    external: bool


class Package:
    def __init__(self, data: bytes) -> None:
        _within(len(data), MAX_FILE_BYTES, "bytes")
        try:
            with ZipFile(BytesIO(data)) as archive:
                parts = archive.infolist()
                _within(len(parts), MAX_PARTS, "parts")
                _within(sum(part.file_size for part in parts), MAX_UNPACKED_BYTES, "bytes when unpacked")
                if any(part.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for part in parts):
                    raise Unreadable("it is packed in a way that Word does not use")
                # A sized read unpacks no more than the size declared, which was checked above.
                self._parts = {part.filename.lower(): archive.open(part).read(part.file_size) for part in parts}
        except (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError):
            raise Unreadable("it is not a .docx, or it is damaged") from None
        if len(self._parts) < len(parts):
            raise Unreadable("two of its parts have one name, so programs may differ on what it says")
        self._parsed_bytes = 0

    def get(self, name: str) -> bytes | None:
        return self._parts.get(name.lower())

    def xml(self, name: str) -> Element:
        if (data := self.get(name)) is None:
            raise Unreadable(f"its part {name} is missing")
        self._parsed_bytes += len(data)
        _within(self._parsed_bytes, MAX_XML_BYTES, "bytes of XML")
        parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
        try:
            root = etree.fromstring(data, parser)
        except etree.XMLSyntaxError:
            raise Unreadable(f"its part {name} is not well-formed XML") from None
        if root.getroottree().docinfo.internalDTD is not None:
            raise Unreadable(f"its part {name} declares a document type, which Word never does")
        return root

    def relations(self, name: str = "") -> dict[str, Relation]:
        """By id. Without a name, those of the package itself."""
        folder, file = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        found = {}
        for each in self.xml(listing) if self.get(listing) is not None else ():
            target, external = each.get("Target", ""), each.get("TargetMode") == "External"
            if not external:
                target = posixpath.normpath(posixpath.join("/", folder, target)).lstrip("/")
            found[each.get("Id", "")] = Relation(each.get("Type", "").rpartition("/")[2], target, external)
        return found

    def related(self, kind: str, name: str = "") -> list[str]:
        return sorted({each.target for each in self.relations(name).values() if each.kind == kind})


def _within(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise Unreadable(f"it has {amount:,} {what}, and the limit is {limit:,}")
