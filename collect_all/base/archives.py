"""A zip archive from outside: a report, a template or a spreadsheet."""

import zlib
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

MAX_FILE_BYTES = 20_000_000
MAX_UNPACKED_BYTES = 50_000_000
MAX_PARTS = 1000


def unpacked(data: bytes) -> dict[str, bytes]:
    """Its parts, by their names in lower case. Raises ValueError with the fault; sizes are checked before unpacking."""
    require_within(len(data), MAX_FILE_BYTES, "bytes")
    try:
        with ZipFile(BytesIO(data)) as archive:
            parts = archive.infolist()
            require_within(len(parts), MAX_PARTS, "parts")
            require_within(sum(part.file_size for part in parts), MAX_UNPACKED_BYTES, "bytes when unpacked")
            if any(part.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for part in parts):
                raise ValueError("it is packed in a way that Office does not use")
            # A sized read unpacks no more than the size declared, which was checked above.
            contents = {part.filename.lower(): archive.open(part).read(part.file_size) for part in parts}
    except (BadZipFile, zlib.error, EOFError, RuntimeError, OverflowError):
        raise ValueError("it is of another format, or it is damaged") from None
    if len(contents) < len(parts):
        raise ValueError("two of its parts have one name, so programs may differ on what it says")
    return contents


def require_within(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise ValueError(f"it has {amount:,} {what}, and the limit is {limit:,}")
