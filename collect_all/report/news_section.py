"""A news batch as paragraphs."""

from collections.abc import Iterator

from collect_all.desk.model import NewsBatch
from collect_all.facts.checkpoint import Checkpoint
from collect_all.facts.edition import Paragraph, Span
from collect_all.report.blocks import paragraph, strong
from collect_all.report.lead import lead_of
from collect_all.report.notes import source_troubles
from collect_all.report.selection import Selection, Story
from collect_all.workspace.day import Day


def news_section(batch: NewsBatch, checkpoint: Checkpoint, selection: Selection, day: Day) -> Iterator[Paragraph]:
    yield paragraph("heading2", batch.title, batch=batch.id)
    for story in selection.sections[batch.id]:
        yield from _story(story, day)
    if not selection.sections[batch.id]:
        words = [day.wording(_why_empty(checkpoint, selection)), *source_troubles(checkpoint, day)]
        yield paragraph("body", day.wording("between_sentences").join(words), batch=batch.id)


def story_key_points(selection: Selection, day: Day) -> Iterator[Paragraph]:
    lead = day.rules.stories.lead_characters
    for section in selection.sections.values():
        if section and (story := section[0]).kind == "story" and not story.mentions_in_passing(lead):
            label = strong(day.wording("key_point.label", name=story.batch.title))
            yield paragraph("key_point", label, story.item.title, batch=story.batch.id, item=story.item.id)


def _why_empty(checkpoint: Checkpoint, selection: Selection) -> str:
    if not checkpoint.items:
        return "news.set_aside" if any(drop.rule == "set_aside" for drop in checkpoint.drops) else "news.none"
    left_out = sum(each.batch == checkpoint.batch for each in selection.left_out)
    return "news.all_left_out" if left_out == len(checkpoint.items) else "news.elsewhere"


def _story(story: Story, day: Day) -> Iterator[Paragraph]:
    say, item = day.wording, story.item
    about = {"batch": story.batch.id, "item": item.id}
    label: list[str | Span] = [Span(text=say("news.intraday"), tone="tag"), " "] if story.kind == "intraday" else []
    yield paragraph("story_title", *label, item.title, **about)
    if lead := lead_of(item, day.rules.stories.lead_characters):
        yield paragraph("story_lead", lead, **about)
    links: list[str | Span] = []
    for wire in story.wires:
        links += [say("between_names"), Span(text=wire.publisher, url=wire.url)]
    form = "%H:%M" if item.timed else "%Y-%m-%d"
    time = say("news.time", time=f"{item.published.astimezone(day.desk.zone):{form}}") if item.published else ""
    yield paragraph("story_source", say("news.source"), *links[1:], time, **about)
