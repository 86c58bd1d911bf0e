"""A zip archive from outside: a report, a template, a spreadsheet or an exported trail."""

import zlib
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from collect_all.base.limits import require_within

MAX_FILE_BYTES = 20_000_000
MAX_UNPACKED_BYTES = 50_000_000
MAX_PARTS = 1000
ZIP_FAULTS = (BadZipFile, zlib.error, EOFError, RuntimeError, OverflowError)


def unpacked(data: bytes) -> dict[str, bytes]:
    """Its parts, by their names in lower case. Raises ValueError with the fault; sizes are checked before unpacking."""
    require_within(len(data), MAX_FILE_BYTES, "bytes")
    try:
        with ZipFile(BytesIO(data)) as archive:
            parts = bounded_parts(archive, MAX_PARTS, MAX_UNPACKED_BYTES)
            # A sized read unpacks no more than the size declared, which was checked above.
            contents = {part.filename.lower(): archive.open(part).read(part.file_size) for part in parts}
    except ZIP_FAULTS:
        raise ValueError("it is of another format, or it is damaged") from None
    return contents


def bounded_parts(archive: ZipFile, most_parts: int, most_bytes: int) -> list[ZipInfo]:
    parts = archive.infolist()
    require_within(len(parts), most_parts, "parts")
    require_within(sum(part.file_size for part in parts), most_bytes, "bytes when unpacked")
    if any(part.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for part in parts):
        raise ValueError("it is packed in a way that Office does not use")
    if len({part.filename.lower() for part in parts}) < len(parts):
        raise ValueError("two of its parts have one name, so programs may differ on what it says")
    return parts
