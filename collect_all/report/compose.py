"""From the day's checkpoints to an edition: every word and figure of the report, in order."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import count

from collect_all.base.text import one_line
from collect_all.facts.edition import HEAD, Block, Edition, Paragraph
from collect_all.facts.prose import Draft, Prose
from collect_all.report.blocks import paragraph
from collect_all.report.data_notes import data_notes, latest_cutoff, prose_notes
from collect_all.report.decisions import decision_notes
from collect_all.report.material import Material
from collect_all.report.news_section import by_importance, news_section, story_key_points
from collect_all.report.price_section import price_key_points, price_section
from collect_all.report.prose import Typesetter
from collect_all.report.revision import is_new, revision_section
from collect_all.report.selection import Selection
from collect_all.report.snapshot import snapshot_parquet
from collect_all.report.view import view_section


def compose(material: Material, prose: Prose | None = None) -> Edition:
    """Archives the charts, the snapshot and the desk. Writes nothing to the ledger."""
    day, checkpoints = material.day, material.checkpoints
    report, say = day.desk.report, day.wording
    selection = by_importance(material.selection, prose) if prose else material.selection
    masthead = list(_masthead(material))
    body = [
        *_body(material, selection, prose),
        *_statements(material),
        paragraph("closing", _closing(material, selection)),
    ]
    house = material.house
    margins = {
        "header": say("between_facts").join(filter(None, [report.organisation, report.title, day.date.isoformat()])),
        "footer": say(f"footer.{_footer(material)}"),
    } | dict.fromkeys(house.margins if house else [], "")
    edition = Edition(
        name=report.name,
        date=day.date,
        language=report.language,
        title=report.title,
        revision=material.revision,
        header=margins["header"],
        footer=margins["footer"],
        blocks=[*masthead, *body],
        entries=[story.entry() for story in selection.stories],
        left_out=selection.left_out,
        checkpoint_objects={batch: material.standing[batch].object for batch in checkpoints},
        desk_object=day.archive_desk(),
        rules_object=day.store.objects.put(day.rules.model_dump_json().encode()),
        wording_object=day.store.objects.put(json.dumps(day.wording.phrases, ensure_ascii=False).encode()),
        snapshot_object=day.store.objects.put(snapshot_parquet(material.lines)),
        notes_object=day.store.objects.put(material.notes_bytes) if material.notes_bytes else None,
        added=material.wishes.added,
        template_object=day.store.objects.put(house.data) if house else None,
    )
    changes = revision_section(material.previous, edition, say) if material.previous else ()
    return edition.model_copy(update={"blocks": [*masthead, *changes, *body]})


def _masthead(material: Material) -> Iterator[Paragraph]:
    day = material.day
    report, say = day.desk.report, day.wording
    cutoff = latest_cutoff(material.checkpoints).astimezone(day.desk.zone)
    zone = say.name_of("zone", report.timezone)
    month, weekday = say(f"month.{day.date.month}"), say(f"weekday.{day.date.isoweekday()}")
    facts = [
        say("masthead.date", year=day.date.year, month=month, day=day.date.day, weekday=weekday),
        say("masthead.cutoff", time=f"{cutoff:%H:%M}", zone=zone),
    ]
    windows = [material.checkpoints[news.id].window for news in day.desk.news]
    if starts := [window.start.astimezone(day.desk.zone) for window in windows if window.since_last_report]:
        facts[1] = say("masthead.window", start=f"{min(starts):%m-%d %H:%M}", end=f"{cutoff:%m-%d %H:%M}", zone=zone)
    if material.revision > 1:
        facts.append(say("masthead.revision", number=material.revision))
    byline = [
        report.organisation,
        report.analyst and say("masthead.analyst", name=report.analyst),
        report.licence and say("masthead.licence", number=report.licence),
    ]
    yield paragraph("title", report.title)
    yield paragraph("subtitle", say("between_facts").join(facts))
    if any(byline):
        yield paragraph("subtitle", say("between_facts").join(filter(None, byline)))
    if report.demonstration:
        yield paragraph("banner", say("masthead.demonstration"))


def _body(material: Material, selection: Selection, prose: Prose | None) -> Iterator[Block]:
    day, checkpoints, lines, say = material.day, material.checkpoints, material.lines, material.day.wording
    drafts, points = (prose.sections, prose.key_points or Draft()) if prose else ({}, Draft())
    cited = any(remark.text and remark.cites for draft in (*drafts.values(), points) for remark in draft.remarks)
    numbers = {story.item.id: number for number, story in enumerate(selection.stories, 1) if cited}
    setter = Typesetter(day, material.index, numbers)
    written = [
        setter.paragraph("written_point", say("written.point"), point.text, point.cites)
        for point in points.remarks
        if point.text
    ]
    if key_points := [*price_key_points(lines, day), *(written or story_key_points(selection, day))]:
        yield paragraph("heading1", say("heading.key_points"))
        yield from key_points
    yield from view_section(material.notes, setter)
    if day.desk.prices:
        yield paragraph("heading1", say("heading.prices"))
    figures = count(1)
    for prices in day.desk.prices:
        yield from price_section(prices, [line for line in lines if line.batch is prices], day, figures)
    if day.desk.news:
        yield paragraph("heading1", say("heading.news"))
    before = material.previous.entries if material.previous else None
    new = {story.item.id for story in selection.stories if before is not None and is_new(story.entry(), before)}
    for news in day.desk.news:
        yield from news_section(news, checkpoints[news.id], selection, drafts.get(news.id, Draft()), setter, new)
    yield paragraph("heading1", say("heading.notes"))
    notes = [*decision_notes(day, material.wishes), *data_notes(lines, checkpoints, day)] or [say("note.none")]
    if selection.history_failed:
        notes.append(say("note.history_failed"))
    if selection.stories:
        notes += prose_notes(prose, day)
    yield from (paragraph("note", note) for note in notes)


def _statements(material: Material) -> Iterator[Paragraph]:
    report, say, house = material.day.desk.report, material.day.wording, material.house
    heading = (house and house.heading) or say("heading.disclaimer")
    disclaimer = [*(report.disclaimer or "").splitlines(), *(house.disclaimer if house else [])]
    for title, text in ((say("heading.risk_notice"), (report.risk_notice or "").splitlines()), (heading, disclaimer)):
        if lines := [line for line in map(one_line, text) if line not in ("", title)]:
            yield paragraph("heading1", title)
            yield from (paragraph("note", line) for line in lines)


def _footer(material: Material) -> str:
    report = material.day.desk.report
    if report.demonstration:
        return "demonstration"
    return "disclaimer" if report.disclaimer or (material.house and material.house.disclaimer) else "plain"


def _closing(material: Material, selection: Selection) -> str:
    """An item that several batches hold is counted once."""
    say = material.day.wording
    counts = Counter({each.item: each.reason for each in selection.left_out}.values())
    counts["repost"] = sum(len(story.reposts) for story in selection.stories)
    kept = {item.id for checkpoint in material.checkpoints.values() for item in checkpoint.items}
    kept |= {item.id for item in material.wishes.added}
    drops = [drop for batch in material.day.desk.news for drop in material.standing[batch.id].checkpoint.drops]
    rules = {drop.subject: drop.rule for drop in drops if drop.subject not in kept}
    counts.update(rule if rule in ("wrong_date", "set_aside") else "dropped" for rule in rules.values())
    kept_out = [say(f"kept_out.{reason}", count=number) for reason, number in counts.most_common() if number]
    words = [say("closing.printed", count=len(selection.stories))] if material.day.desk.news else []
    if kept_out:
        words.append(say("closing.kept_out", counts=say("between_names").join(kept_out)))
    return say("between_sentences").join([*words, say("closing.head", head=HEAD)])
