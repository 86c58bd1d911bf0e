"""The desk as a day's approvals change it. Everything after this point treats it like any other desk."""

from collections.abc import Sequence

from collect_all.desk.model import Desk, Instrument, NewsBatch, PriceBatch
from collect_all.facts.approval import Approval


def amended(desk: Desk, approvals: Sequence[Approval]) -> Desk:
    for approval in approvals:
        prices = [_prices(batch, approval) for batch in desk.prices if not _waives(approval, batch.id)]
        news = [_news(batch, approval) for batch in desk.news if not _waives(approval, batch.id)]
        desk = desk.model_copy(update={"prices": [batch for batch in prices if batch.instruments], "news": news})
    return desk


def _waives(approval: Approval, batch: str, name: str | None = None) -> bool:
    return approval.decision == "without" and approval.covers(batch, name)


def _prices(batch: PriceBatch, approval: Approval) -> PriceBatch:
    instruments = [
        _instrument(each, approval) if approval.covers(batch.id, each.name) else each
        for each in batch.instruments
        if not _waives(approval, batch.id, each.name)
    ]
    return batch.model_copy(update={"instruments": instruments})


def _instrument(instrument: Instrument, approval: Approval) -> Instrument:
    source = approval.vouched_source if approval.decision == "vouch" else approval.to_source
    if source is None:
        return instrument
    changes: dict[str, str | None] = {"source": source, "symbol": approval.to_symbol or instrument.symbol}
    for other, spelling in (("confirm_with", "confirm_symbol"), ("fallback", "fallback_symbol")):
        if getattr(instrument, other) == source:  # it can neither confirm nor stand in for itself
            changes |= {other: None, spelling: None}
        elif getattr(instrument, other) and approval.to_symbol:
            changes[spelling] = getattr(instrument, spelling) or instrument.symbol
    return instrument.model_copy(update=changes)


def _news(batch: NewsBatch, approval: Approval) -> NewsBatch:
    if approval.decision == "vouch" and approval.covers(batch.id):
        return batch.model_copy(update={"sources": [*batch.sources, approval.vouched_source]})
    return batch
