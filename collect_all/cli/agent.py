"""The agent's commands: next, fetch, save and give-up."""

import os
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from collect_all.base.errors import UsageError
from collect_all.cli.context import day_of
from collect_all.cli.reply import Reply, exit_code, finding_fields, finding_lines
from collect_all.collect.archive import Archive
from collect_all.collect.by_hand import next_turn
from collect_all.collect.fetch import fetch
from collect_all.collect.fetcher import Fetcher
from collect_all.collect.save import save
from collect_all.collect.status import statuses
from collect_all.collect.turn import Turn, require_turn
from collect_all.desk.model import NewsBatch
from collect_all.gates.raw_file import MAX_RAW_BYTES
from collect_all.pipeline.outcome import command, unfinished
from collect_all.workspace.day import Day

TOKEN_VARIABLE = "COLLECT_ALL_TOKEN"
_WAIT_S = 3  # for another of these commands; a run holds the day for longer, and is not waited for


def next_batch(arguments: Namespace) -> Reply:
    day = day_of(arguments)
    with _admitted(day) as token:
        turn = require_turn(day, token) if token else next_turn(day)
    if turn is None or not isinstance(turn.batch, NewsBatch):
        failed = unfinished(day, statuses(day))
        lines = ["No batch is left to collect.", *finding_lines(failed.findings)]
        return Reply(lines, {"batch": None, "keywords": [], "findings": finding_fields(failed.findings)})
    batch = turn.batch
    fields = {"batch": batch.id, "date": day.date, "cutoff": turn.window.cutoff.isoformat()}
    fields |= batch.model_dump(include={"title", "keywords", "aliases", "exclude", "sources"})
    lines = [
        f"{key}: {', '.join(value) if isinstance(value, list) else value}" for key, value in fields.items() if value
    ]
    return Reply([*lines, f"Next: {command(day, 'fetch')}"], fields)


def fetch_items(arguments: Namespace) -> Reply:
    with _turn(arguments) as turn, Fetcher(turn.day, turn.window, "collect") as fetcher:
        offer = fetch(turn, fetcher, arguments.query, arguments.source)
    readings = [each.model_dump(include={"source", "query", "outcome", "error"}) for each in offer.readings]
    lines = [f"  {each.source}: {each.outcome}" + (f" ({each.error})" if each.error else "") for each in offer.readings]
    lines += [f"{len(offer.rows)} items are in {offer.raw_file}; {len(offer.left_out)} were left out."]
    lines += [f"Next: {command(turn.day, 'save', '--raw-file', 'FILE')}"]
    fields = {"batch": turn.batch.id, "raw_file": offer.raw_file, "items": len(offer.rows), "queries": readings}
    return Reply(lines, fields | {"left_out": len(offer.left_out)})


def save_file(arguments: Namespace) -> Reply:
    if not arguments.raw_file.is_file():
        raise UsageError(f"There is no file {arguments.raw_file}. Give the path that fetch printed.")
    with arguments.raw_file.open("rb") as file:
        data = file.read(MAX_RAW_BYTES + 1)
    with _turn(arguments) as turn:
        receipt = save(turn, Archive(turn.day), data, dict(arguments.set_aside))
    if receipt.accepted:
        lines = [f"Accepted: {receipt.kept} kept, {len(receipt.drops)} dropped.", *finding_lines(receipt.drops)]
    elif receipt.saves_left:
        lines = ["Refused:", *finding_lines(receipt.findings)]
        lines.append(f"Mend these and save again ({receipt.saves_left} saves left), or give-up. Keep what passed.")
    else:
        lines = ["Refused:", *finding_lines(receipt.findings), "This try has ended."]
    fields = {
        "batch": turn.batch.id,
        "accepted": receipt.accepted,
        "kept": receipt.kept,
        "findings": finding_fields(receipt.findings),
        "drops": finding_fields(receipt.drops),
        "saves_left": receipt.saves_left,
    }
    return Reply(lines, fields, exit_code(receipt.accepted))


def give_up(arguments: Namespace) -> Reply:
    with _turn(arguments) as turn:
        turn.end(f"The collector gave up: {arguments.reason}", final=True)
    return Reply([f"Batch {turn.batch.id} is recorded as failed."], {"batch": turn.batch.id, "state": "failed"})


@contextmanager
def _turn(arguments: Namespace) -> Iterator[Turn]:
    day = day_of(arguments)
    with _admitted(day) as token:
        yield require_turn(day, token)


@contextmanager
def _admitted(day: Day) -> Iterator[str | None]:
    """A run's child shows its token, since its parent holds the run lock. Anyone else takes that lock."""
    if token := os.environ.get(TOKEN_VARIABLE):
        yield token
    else:
        day.window_from_now()  # refuses a day to come, before a folder is made for it
        with day.store.running(_WAIT_S):
            yield None
