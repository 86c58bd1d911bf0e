"""`fetch`: asks a batch's sources, and writes what they gave as a raw file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from collect_all.base.errors import Finding, UsageError, nearest
from collect_all.collect.fetcher import Fetcher, Question
from collect_all.collect.gatekeeping import news_gate, planned, price_gate
from collect_all.collect.turn import Turn
from collect_all.desk.model import NewsBatch
from collect_all.facts.checkpoint import Reading
from collect_all.gates.raw_file import Row, dump_rows, item_row
from collect_all.store.events import Fetched
from collect_all.store.files import write_atomically


@dataclass(frozen=True)
class Offer:
    """All that the try has found so far."""

    raw_file: Path
    rows: list[Row]
    readings: list[Reading]
    left_out: list[Finding]


def fetch(turn: Turn, fetcher: Fetcher, query: str | None = None, source: str | None = None) -> Offer:
    earlier = turn.state().readings
    fresh = _read(turn, fetcher, _questions(turn, query, source))
    readings = list({(each.source, each.query): each for each in (*earlier, *fresh)}.values())
    if isinstance(turn.batch, NewsBatch):
        rows, left_out = _news_rows(turn, turn.batch, fetcher, readings)
    else:
        rows, left_out = price_gate(turn, turn.batch).rows(fetcher.archive.answers(readings)), []
    store, data = turn.day.store, dump_rows(rows)
    with store.ledger.writing():
        number = len(turn.state().fetches) + 1
        path = store.checkpoints / "raw" / f"{turn.batch.id}-{turn.seq}-{number}.json"
        write_atomically(path, data)
        raw_object = store.objects.put(data)
        store.ledger.append(
            Fetched(batch=turn.batch.id, readings=fresh, left_out=left_out, offered=len(rows), raw_object=raw_object)
        )
    return Offer(path, rows, readings, left_out)


def _questions(turn: Turn, query: str | None, source: str | None) -> list[Question]:
    if source is not None and source not in turn.batch.sources:
        raise UsageError(f"'{source}' is not a source of this batch. {nearest(source, turn.batch.sources)}")
    # A wire has no search: code selects from it by the batch's keywords, whatever the query.
    return [question for question in planned(turn.day, turn.batch) if source in (None, question[0])]


def _read(turn: Turn, fetcher: Fetcher, questions: Sequence[Question]) -> list[Reading]:
    """A wire is read once in a run, whichever process read it. By hand, one that failed may be tried again."""
    wires = {(name, None): each for name, each in turn.progress().wires.items() if turn.token or each.outcome == "ok"}
    known: dict[Question, Reading] = {question: wires[question] for question in wires if question in questions}
    unknown = [question for question in questions if question not in known]
    known |= zip(unknown, fetcher.ask(unknown), strict=True)
    return [known[question] for question in questions]


def _news_rows(
    turn: Turn, batch: NewsBatch, fetcher: Fetcher, readings: Sequence[Reading]
) -> tuple[list[Row], list[Finding]]:
    gate, rows, left_out = news_gate(turn, batch), [], []
    for item in fetcher.archive.witnesses(readings).items.values():
        if not batch.topic.hits(item.folded_text):
            continue
        if drop := gate.unfit(item) or gate.off_topic(item):
            left_out.append(drop)
        else:
            rows.append(item_row(item, turn.day.desk.zone))
    return rows, left_out
