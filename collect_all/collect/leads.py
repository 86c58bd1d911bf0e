"""Items from an agent's own tools. Each is only a lead: we fetch its page, and the page's words take its place."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from collect_all.base.errors import Finding
from collect_all.base.text import excerpt
from collect_all.collect.archive import Archive
from collect_all.collect.fetcher import Fetcher
from collect_all.collect.turn import Turn
from collect_all.desk.model import NewsBatch
from collect_all.facts.checkpoint import Reading
from collect_all.gates import raw_file
from collect_all.gates.corroboration import disagreement
from collect_all.gates.raw_file import Row
from collect_all.sources.article import ARTICLE
from collect_all.store.events import Corroborated

MAX_LEADS = 20  # in one file


@dataclass
class Followed:
    rows: list[Row] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)


def follow_leads(turn: Turn, batch: NewsBatch, archive: Archive, rows: Sequence[Row]) -> Followed:
    """An item that one of the batch's sources lists is no lead, and must match that source."""
    readings = turn.state().readings
    listed = {item.url for item in archive.items(each for each in readings if each.source != ARTICLE)}
    urls = [raw_file.field(row, "url").strip() for row in rows]
    urls = [url if url in listed else url.partition("#")[0] for url in urls]  # no server sees a fragment
    leads = list(dict.fromkeys(url for url in urls if url and url not in listed))
    if len(leads) > MAX_LEADS:
        message = f"The file holds {len(leads)} items that no source listed, and {MAX_LEADS} can be followed up."
        kept = [row for row, url in zip(rows, urls, strict=True) if url not in leads]
        return Followed(kept, [Finding("not_corroborated", message, batch.id)])
    pages = {each.query: each for each in readings if each.source == ARTICLE}
    with Fetcher(turn.day, turn.window, "collect") as fetcher:
        pages |= {each.query: each for each in fetcher.ask((ARTICLE, url) for url in leads if url not in pages)}
    followed = Followed()
    for row, url in zip(rows, urls, strict=True):
        if url in leads:
            _follow(turn, archive, row, pages[url], followed)
        else:
            followed.rows.append(row)
    return followed


def _follow(turn: Turn, archive: Archive, row: Row, reading: Reading, followed: Followed) -> None:
    title, pages = raw_file.field(row, "title"), archive.items([reading])
    if fault := reading.error or disagreement(title, raw_file.field(row, "content"), pages[0]):
        url = excerpt(reading.query or "", 120)
        message = f"The lead ({excerpt(title)}) at {url} is not borne out: {fault}. Remove it."
        followed.findings.append(Finding("not_corroborated", message, turn.batch.id, url))
        return
    followed.rows.append(raw_file.item_row(pages[0], turn.day.desk.zone))
    with turn.day.store.ledger.writing():
        if reading not in turn.state().readings:
            turn.day.store.ledger.append(Corroborated(batch=turn.batch.id, reading=reading))
