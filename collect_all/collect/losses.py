"""What a rerun would lose because a source that answered before is down now."""

from collections.abc import Iterator

from collect_all.base.errors import Finding
from collect_all.facts.checkpoint import Checkpoint
from collect_all.facts.prices import UNREACHABLE, Gap, Quote

RERUN = "rerun"  # the reason of a run that must lose nothing
_REMEDY = "The earlier checkpoint has its data. `rerun --all` would go on without it."


def losses(old: Checkpoint, new: Checkpoint) -> Iterator[Finding]:
    quoted = {price.symbol for price in old.prices if isinstance(price, Quote)}
    for price in new.prices:
        if isinstance(price, Gap) and price.reason in UNREACHABLE and price.symbol in quoted:
            yield Finding("source_failed", f"{price.symbol}: {price.detail}. {_REMEDY}", new.batch, price.symbol)
    for source, error in new.failed_sources.items():
        if any(item.source == source for item in old.items):
            yield Finding("source_failed", f"{source} failed: {error}. {_REMEDY}", new.batch)
