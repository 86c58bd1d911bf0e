"""The sources that a desk declares under [sources.ID]."""

from pathlib import Path
from zoneinfo import ZoneInfo

from collect_all.desk.model import Desk
from collect_all.sources.contract import Source
from collect_all.sources.feed import Feed


def declared_sources(desk: Desk, root: Path) -> list[Source]:
    """Files are looked for from `root`, the workspace. Nothing is read until a source is asked."""
    return [
        Feed(source_id, source.url, ZoneInfo(source.timezone or desk.report.timezone), source.name)
        for source_id, source in desk.sources.items()
    ]
