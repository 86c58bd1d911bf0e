"""Holds a vouched file to lock 1's rules at once, so that the person hears of a fault before it is recorded."""

from collect_all.base import clock
from collect_all.base.errors import Finding, Refused
from collect_all.collect.collection import window_of
from collect_all.desk.model import Batch, NewsBatch, PriceBatch
from collect_all.facts.approval import Approval
from collect_all.facts.prices import Gap
from collect_all.gates.news import NewsGate
from collect_all.gates.raw_file import item_row
from collect_all.gates.sessions import Answer, Sessions
from collect_all.gates.witness import Witnesses
from collect_all.sources.calendars import calendar_around
from collect_all.sources.contract import NewsSource, PriceSource, SourceError
from collect_all.store.events import FileKept
from collect_all.workspace.day import Day
from collect_all.workspace.vouched import vouched_source


class FileRefused(Refused):
    def __init__(self, findings: list[Finding]) -> None:
        lines = [f"  [{finding.rule}] {finding.message}" for finding in findings[:20]]
        super().__init__(findings[0].rule, "\n".join(["The file is refused, and nothing is approved:", *lines]))
        self._findings = findings

    @property
    def findings(self) -> list[Finding]:
        return self._findings


def require_sound_file(day: Day, batch: Batch, offered: Approval, data: bytes) -> Approval:
    """The approval, narrowed to the instruments that the file has rows for."""
    source, findings = vouched_source(offered, day.store.objects, day.desk), []
    try:
        if isinstance(batch, NewsBatch) and isinstance(source, NewsSource):
            findings = _news_faults(day, batch, source, data)
        elif isinstance(batch, PriceBatch) and isinstance(source, PriceSource):
            names, findings = _priced(day, batch, source, data)
            offered = offered.model_copy(update={"subjects": [each for each in offered.subjects if each.name in names]})
    except SourceError as error:
        findings = [Finding("unreadable", str(error), batch.id)]
    if not findings:
        return offered
    reason = f"{offered.by} offered to vouch for it, and it was refused: {findings[0].message}"
    day.store.ledger.append(FileKept(path=batch.id, reason=reason, file_object=offered.file_object or ""))
    raise FileRefused(findings)


def _news_faults(day: Day, batch: NewsBatch, source: NewsSource, data: bytes) -> list[Finding]:
    items, zone = source.parse(data).items, day.desk.zone
    gate = NewsGate(batch.id, batch.topic, day.rules.news, window_of(day), zone)
    verdict = gate.judge([item_row(item, zone) for item in items], Witnesses(items, zone), [], {})
    if verdict.kept:
        return verdict.findings
    return [*verdict.findings, *verdict.drops] or [Finding("incomplete", "The file holds no story.", batch.id)]


def _priced(day: Day, batch: PriceBatch, source: PriceSource, data: bytes) -> tuple[list[str], list[Finding]]:
    names, findings = [], []
    for each in batch.instruments:
        if (series := source.parse(each.symbol, [data])).bars:
            names.append(each.name)
            calendar = calendar_around(each.market, day.date, day.desk.closed_days)
            sessions = Sessions(each, calendar, Answer("the file", clock.now(), series))
            if isinstance(gap := sessions.price(sessions.wanted(day.date, window_of(day).cutoff)), Gap):
                findings.append(Finding(gap.reason, f"{each.name}: {gap.detail}.", batch.id, each.symbol))
    symbols = ", ".join(each.symbol for each in batch.instruments)
    return names, findings if names else [Finding("incomplete", f"The file has no row for {symbols}.", batch.id)]
