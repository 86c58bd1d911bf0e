"""What the locks did, read from the ledger. A loop that did not run, or did not mend its fault, gets no line."""

from collections.abc import Iterator

from collect_all.base.errors import Finding
from collect_all.desk.model import NewsBatch, PriceBatch
from collect_all.facts.checkpoint import Checkpoint
from collect_all.facts.prices import Quote
from collect_all.gates.raw_file import Row, parse_rows
from collect_all.store.events import Checkpointed, Published, Submitted, Verified
from collect_all.workspace.day import Day


def loops_of(day: Day) -> list[str]:
    return [*_forged_stories(day), *_stale_prices(day), *_revised_prices(day)]


def _forged_stories(day: Day) -> Iterator[str]:
    for batch in day.desk.news:
        for finding, rows in _refusals(day, batch):
            if finding.rule == "not_witnessed" and (checkpoints := _checkpoints(day, batch)):
                title = next((row["title"] for row in rows if row.get("id") == finding.subject), finding.subject)
                yield (
                    f"Lock 1 refused a forged story ({finding.rule}): no source sent “{title}”. "
                    f"Collected again: {checkpoints[-1].kept} witnessed items."
                )


def _stale_prices(day: Day) -> Iterator[str]:
    for batch in day.desk.prices:
        for finding, rows in _refusals(day, batch):
            row = next((row for row in rows if row["symbol"] == finding.subject), None)
            quotes = _quotes(day, batch, finding.subject)
            if row and quotes and row["date"] < quotes[-1].date.isoformat():
                yield (
                    f"Lock 1 refused a stale price ({finding.rule}): {batch.instrument(row['symbol']).name} "
                    f"{row['close']} is of {row['date']}. Asked again: {quotes[-1].close} of {quotes[-1].date}."
                )


def _revised_prices(day: Day) -> Iterator[str]:
    if not day.store.ledger.last(Published):
        return
    findings = [finding for each in day.store.ledger.events(Verified) for finding in each.findings]
    for batch in day.desk.prices:
        for instrument in batch.instruments:
            rule = next((finding.rule for finding in findings if finding.subject == instrument.symbol), None)
            quotes = _quotes(day, batch, instrument.symbol)
            if rule and quotes and quotes[0].close != quotes[-1].close:
                yield (
                    f"Lock 2 caught a revised price before delivery ({rule}): {instrument.name} "
                    f"{quotes[0].close} became {quotes[-1].close}. Collected, rendered and verified again."
                )


def _refusals(day: Day, batch: NewsBatch | PriceBatch) -> Iterator[tuple[Finding, list[Row]]]:
    """Each finding of lock 1, with the rows of the file that it refused."""
    for submitted in day.store.ledger.events(Submitted):
        if submitted.batch == batch.id and submitted.raw_object:
            for finding in submitted.findings:
                yield finding, parse_rows(day.store.objects.get(submitted.raw_object))


def _checkpoints(day: Day, batch: NewsBatch | PriceBatch) -> list[Checkpoint]:
    """Oldest first."""
    names = (event.checkpoint_object for event in day.store.ledger.events(Checkpointed) if event.batch == batch.id)
    return [Checkpoint.from_bytes(day.store.objects.get(name)) for name in names]


def _quotes(day: Day, batch: PriceBatch, symbol: str | None) -> list[Quote]:
    prices = (price for checkpoint in _checkpoints(day, batch) for price in checkpoint.prices)
    return [price for price in prices if isinstance(price, Quote) and price.symbol == symbol]
