"""All the stories in the responses behind a day's checkpoints, whether or not a keyword found them."""

from collections.abc import Mapping

from collect_all.base.errors import Finding
from collect_all.collect.archive import Archive
from collect_all.facts.checkpoint import Checkpoint
from collect_all.facts.news import Item, merge_versions
from collect_all.facts.topic import Topic
from collect_all.gates.news import NewsGate
from collect_all.workspace.day import Day


def witnessed_items(day: Day, checkpoints: Mapping[str, Checkpoint]) -> dict[str, Item]:
    readings = (
        reading for news in day.desk.news if news.id in checkpoints for reading in checkpoints[news.id].readings
    )
    distinct = {(each.source, each.query, each.asked_at): each for each in readings}
    return merge_versions(Archive(day).items(sorted(distinct.values(), key=lambda each: each.asked_at)))


def unfit(item: Item, day: Day, checkpoints: Mapping[str, Checkpoint]) -> Finding | None:
    """Lock 1's rules, but for the keywords."""
    windows = (checkpoints[news.id].window for news in day.desk.news if news.id in checkpoints)
    window = max(windows, key=lambda window: window.cutoff)
    return NewsGate("", Topic({}), day.rules.news, window, day.desk.zone).unfit(item)
