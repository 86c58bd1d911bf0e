"""Which checked items are printed, in which section and in what order. Pure."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from collect_all.base.text import fold
from collect_all.desk.model import NewsBatch
from collect_all.desk.rules import Rules
from collect_all.facts.edition import Entry, LeftOut
from collect_all.facts.news import Item
from collect_all.report.kinds import Kind, kind_of
from collect_all.report.lead import lead_of
from collect_all.report.reposts import SameStory, fold_reposts, same_story

_PLACE: dict[Kind, int] = {"story": 0, "roundup": 1, "promotion": 2, "intraday": 3}
_ONLY_ON_REQUEST = ("roundup", "promotion")
_SPOT = re.compile(r"现货|[电工][池业]级|\bspot\b")  # a commodity's spot price is not its futures'

Pool = Mapping[str, Mapping[str, Item]]  # by batch, then by item id


@dataclass(frozen=True)
class Story:
    batch: NewsBatch
    item: Item  # the version that is printed
    reposts: list[Item]
    kind: Kind

    @property
    def versions(self) -> list[Item]:
        return [self.item, *self.reposts]

    @property
    def wires(self) -> list[Item]:
        """One version from each publisher, the printed one first."""
        first: dict[str, Item] = {}
        for version in self.versions:
            first.setdefault(version.publisher, version)
        return list(first.values())

    @property
    def title_hit(self) -> bool:
        return any(self.batch.topic.hits(version.folded_title) for version in self.versions)

    @property
    def keywords(self) -> list[str]:
        """The keyword behind each mention in the printed version."""
        return self.batch.topic.hits(self.item.folded_text)

    def mentions_in_passing(self, lead_characters: int) -> bool:
        """The reader would see no keyword: none is in the title, and none in the opening."""
        return not self.title_hit and not self.batch.topic.hits(fold(lead_of(self.item, lead_characters) or ""))

    @property
    def latest(self) -> float:
        return max((version.published.timestamp() for version in self.versions if version.published), default=0)

    def entry(self) -> Entry:
        folded = [repost.id for repost in self.reposts]
        return Entry(batch=self.batch.id, item=self.item.id, folded=folded, intraday=self.kind == "intraday")


@dataclass(frozen=True)
class Selection:
    sections: dict[str, list[Story]]  # by batch, in printed order
    left_out: list[LeftOut]

    @property
    def stories(self) -> list[Story]:
        return [story for section in self.sections.values() for story in section]


def select(
    batches: Sequence[NewsBatch], items: Mapping[str, Sequence[Item]], rules: Rules, same: SameStory = same_story
) -> Selection:
    """Every item ends in a story, or is left out of each batch that holds it, with a reason."""
    reasons: dict[str, str] = {}
    pool: dict[str, dict[str, Item]] = {batch.id: {} for batch in batches}
    for batch in batches:
        for item in items[batch.id]:
            if reason := _barred(item, batch, rules):
                reasons[item.id] = reason
            else:
                pool[batch.id][item.id] = item

    stories = [_placed(group, batches, pool, rules) for group in _groups(pool, rules, same)]
    sections: dict[str, list[Story]] = {}
    for batch in batches:
        ranked = sorted((story for story in stories if story.batch is batch), key=lambda story: _rank(story, rules))
        superseded = list(_superseded(ranked))
        current = [story for story in ranked if story not in superseded]
        sections[batch.id] = current[: batch.max_items]
        for reason, cut in (("superseded", superseded), ("over_limit", current[batch.max_items :])):
            reasons |= {version.id: reason for story in cut for version in story.versions}

    printed = {version.id for section in sections.values() for story in section for version in story.versions}
    left_out = [
        LeftOut(batch=batch.id, item=item.id, reason=reasons[item.id])
        for batch in batches
        for item in items[batch.id]
        if item.id not in printed
    ]
    return Selection(sections, left_out)


def _barred(item: Item, batch: NewsBatch, rules: Rules) -> str | None:
    kind = kind_of(item, rules.stories)
    if kind in _ONLY_ON_REQUEST and not batch.roundups:
        return kind
    return "forbidden_phrase" if rules.layout.forbidden_phrase(f"{item.title}\n{item.content}") else None


def _groups(pool: Pool, rules: Rules, same: SameStory) -> list[list[Item]]:
    """Digests are folded apart, because one contains the text of many stories."""
    distinct = {item.id: item for items in pool.values() for item in items.values()}.values()
    digests = {item.id: item for item in distinct if kind_of(item, rules.stories) in _ONLY_ON_REQUEST}
    others = [item for item in distinct if item.id not in digests]
    return [*fold_reposts(others, same), *fold_reposts(digests.values(), same)]


def _placed(group: list[Item], batches: Sequence[NewsBatch], pool: Pool, rules: Rules) -> Story:
    """The story in the section that its title names. The printed version is one that this section's batch saved."""
    candidates = []
    for batch in batches:
        if own := [pool[batch.id][version.id] for version in group if version.id in pool[batch.id]]:
            reposts = [version for version in group if version.id != own[0].id]
            candidates.append(Story(batch, own[0], reposts, kind_of(own[0], rules.stories)))
    return max(candidates, key=lambda story: (story.title_hit, len(story.keywords)))


def _rank(story: Story, rules: Rules) -> tuple[int, bool, bool, int, bool, int, float, str]:
    flagged = any(version.important for version in story.versions)
    mentions = len(story.keywords)
    return (
        _PLACE[story.kind],
        not story.title_hit,
        story.mentions_in_passing(rules.stories.lead_characters),
        -len(story.wires),
        not flagged,
        -mentions,
        -story.latest,
        story.item.id,
    )


def _superseded(stories: Sequence[Story]) -> Iterator[Story]:
    """Intraday flashes that a later one on the same instrument has overtaken."""
    seen: set[tuple[object, ...]] = set()
    for story in sorted(stories, key=lambda story: -story.latest):
        if story.kind == "intraday":
            instrument = (*story.keywords[:1], bool(_SPOT.search(story.item.folded_title)))
            if instrument in seen:
                yield story
            seen.add(instrument)
