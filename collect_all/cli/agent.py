"""The agent's commands: next, fetch, save and give-up, and the same over MCP."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from collect_all.agents.admission import admitted, turn_to_work_on
from collect_all.agents.briefing import batch_card, refusal
from collect_all.cli.context import day_of
from collect_all.cli.reply import Reply, exit_code, finding_fields, finding_lines
from collect_all.collect.archive import Archive
from collect_all.collect.fetch import fetch
from collect_all.collect.fetcher import Fetcher
from collect_all.collect.save import read_raw_file, save
from collect_all.collect.turn import Turn, require_turn
from collect_all.pipeline.outcome import command


def next_batch(arguments: Namespace) -> Reply:
    day = day_of(arguments)
    turn = turn_to_work_on(day)
    if turn is None:
        return Reply(["No batch is left for you to collect."], {"batch": None, "keywords": []})
    fields = batch_card(turn)
    lines = [
        f"{key}: {', '.join(value) if isinstance(value, list) else value}" for key, value in fields.items() if value
    ]
    return Reply([*lines, f"Next: {command(day, 'fetch')}"], fields)


def fetch_items(arguments: Namespace) -> Reply:
    with _turn(arguments) as turn, Fetcher(turn.day, turn.window, "collect") as fetcher:
        offer = fetch(turn, fetcher, arguments.query, arguments.source)
    readings = [each.model_dump(include={"source", "query", "outcome", "error"}) for each in offer.readings]
    lines = [f"  {each.source}: {each.outcome}" + (f" ({each.error})" if each.error else "") for each in offer.readings]
    lines += [f"{len(offer.rows)} items are in {offer.raw_file}; {len(offer.left_out)} were left out.", offer.hint]
    lines += [f"Next: {command(turn.day, 'save', '--raw-file', 'FILE')}"]
    fields = {"batch": turn.batch.id, "raw_file": offer.raw_file, "items": len(offer.rows), "queries": readings}
    return Reply(lines, fields | {"left_out": len(offer.left_out), "hint": offer.hint})


def save_file(arguments: Namespace) -> Reply:
    data = read_raw_file(arguments.raw_file)
    with _turn(arguments) as turn:
        receipt = save(turn, Archive(turn.day), data, dict(arguments.set_aside))
    if receipt.accepted:
        lines = [f"Accepted: {receipt.kept} kept, {len(receipt.drops)} dropped.", *finding_lines(receipt.drops)]
    else:
        lines = [refusal(turn, receipt)]
    fields = {
        "batch": turn.batch.id,
        "accepted": receipt.accepted,
        "kept": receipt.kept,
        "findings": finding_fields(receipt.findings),
        "drops": finding_fields(receipt.drops),
        "saves_left": receipt.saves_left,
        "message": "\n".join(lines),
    }
    return Reply(lines, fields, exit_code(receipt.accepted))


def give_up(arguments: Namespace) -> Reply:
    with _turn(arguments) as turn:
        turn.give_up(arguments.reason)
    return Reply([f"Batch {turn.batch.id} is recorded as failed."], {"batch": turn.batch.id, "state": "failed"})


def mcp(arguments: Namespace) -> Reply:
    from collect_all.agents.mcp_server import serve

    arguments.json = False  # standard output is the protocol's
    serve(day_of(arguments))
    return Reply()


@contextmanager
def _turn(arguments: Namespace) -> Iterator[Turn]:
    day = day_of(arguments)
    with admitted(day) as token:
        yield require_turn(day, token)
