"""A day's trail as a zip, laid out as in a workspace, and such a zip opened again."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from collect_all.base.archives import ZIP_FAULTS, bounded_parts
from collect_all.base.errors import Refused
from collect_all.base.resources import packaged
from collect_all.review.trail import Trail, stored_days

MAX_PARTS, MAX_BYTES = 100_000, 500_000_000


def export_zip(trail: Trail, page: bytes) -> bytes:
    """Without desk.toml, which may hold credentials. The trail has the settings that matter."""
    store, file = trail.store, io.BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        # The ledger first: every object that it names is on disk already, even while a run goes on.
        archive.writestr(store.ledger.path.relative_to(store.root).as_posix(), store.ledger.path.read_bytes())
        for path in sorted(store.objects.folder.glob("*.gz")):
            archive.writestr(path.relative_to(store.root).as_posix(), path.read_bytes(), ZIP_STORED)
        if published := trail.published:
            archive.writestr(f"reports/{Path(published.path).name}", store.objects.get(published.report_object))
        archive.writestr("review.html", page)
        archive.writestr("README.txt", packaged("templates/audit/export.txt").read_bytes())
    return file.getvalue()


@contextmanager
def unpacked_export(path: Path) -> Iterator[Path]:
    with TemporaryDirectory(prefix="collect_all-") as folder:
        try:
            with ZipFile(path) as archive:
                archive.extractall(folder, bounded_parts(archive, MAX_PARTS, MAX_BYTES))
            if not stored_days(Path(folder)):
                raise ValueError("it holds no audit folder")
        except (ValueError, *ZIP_FAULTS) as error:
            raise Refused("unreadable", f"{path} cannot be read as an exported trail: {error}.") from None
        yield Path(folder)
