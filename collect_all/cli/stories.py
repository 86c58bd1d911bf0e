"""stories: the ids that a notes file needs."""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from collect_all.base.errors import UsageError
from collect_all.base.text import excerpt, fold
from collect_all.cli.context import day_of
from collect_all.cli.reply import Reply
from collect_all.collect.witnessed import unfit, witnessed_items
from collect_all.facts.checkpoint import Checkpoint
from collect_all.facts.edition import Edition
from collect_all.facts.news import Item
from collect_all.pipeline.outcome import command
from collect_all.report.selection import select_stories
from collect_all.store.events import Published
from collect_all.workspace.day import Day

_MOST_SHOWN = 200


def stories(arguments: Namespace) -> Reply:
    day = day_of(arguments)
    checkpoints = {news.id: standing.checkpoint for news in day.desk.news if (standing := day.standing(news))}
    if not checkpoints or len(checkpoints) < len(day.desk.news):
        raise UsageError(f"The news of {day.date} has not all been collected. See `{command(day, 'status')}`.")
    rows = list(_collected(day, checkpoints))
    if arguments.search:
        words, known = fold(arguments.search).split(), {row["id"]: row for row in rows}
        found = (
            item for item in witnessed_items(day, checkpoints).values() if all(w in item.folded_text for w in words)
        )
        rows = [
            known.get(item.id) or _row(item, None, "not_collected")
            for item in found
            if not unfit(item, day, checkpoints)
        ]
    lines = [f"{row['id']:36}  {row['batch'] or '-':10}  {row['fate']:16}  {excerpt(row['title'], 60)}" for row in rows]
    more = [f"… and {len(lines) - _MOST_SHOWN} more; --json lists all."] if len(lines) > _MOST_SHOWN else []
    lines = [*lines[:_MOST_SHOWN], *more, f"Stories: {len(rows)}. The day's notes file is {day.notes_file}"]
    return Reply(lines, {"stories": rows, "notes_file": day.notes_file})


def _collected(day: Day, checkpoints: dict[str, Checkpoint]) -> Iterator[dict[str, Any]]:
    """As last published, if that was from these checkpoints. The notes file is not read, since it may be at fault."""
    items = {item.id: item for checkpoint in checkpoints.values() for item in checkpoint.items}
    published = day.store.ledger.last(Published)
    edition = Edition.from_bytes(day.store.objects.get(published.edition_object)) if published else None
    if edition and all(
        (own := day.standing(news)) and edition.checkpoint_objects.get(news.id) == own.object for news in day.desk.news
    ):
        entries, left_out = edition.entries, edition.left_out
        items |= {item.id: item for item in edition.added}
    else:
        selection = select_stories(day, checkpoints)
        entries, left_out = [story.entry() for story in selection.stories], selection.left_out
    fates = {
        name: (entry.batch, "printed" if name == entry.item else "folded")
        for entry in entries
        for name in (entry.item, *entry.folded)
    }
    fates |= {each.item: (each.batch, each.reason) for each in left_out}
    return (_row(items[name], *fate) for name, fate in fates.items() if name in items)


def _row(item: Item, batch: str | None, fate: str) -> dict[str, Any]:
    return {"id": item.id, "batch": batch, "fate": fate, "title": item.title, "url": item.url}
