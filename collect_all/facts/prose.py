"""What the writer adds to a report. Prices stand in it as references, such as {LC2701.close}."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import Field

from collect_all.facts.ownership import Fact, Judged, Worded
from collect_all.facts.record import Record, Value

Tag = Literal[
    "price", "supply", "demand", "results", "orders", "policy", "trade", "technology", "financing", "deal", "risk"
]
Compliance = Literal["clear", "rumour", "forecast", "promotional", "sensitive"]


class Digest(Value):
    """One story in brief."""

    id: Judged[str] = Field(description="The story's id, as given.", max_length=300)
    summary: Worded[str] = Field(description="One or two sentences.", max_length=600)
    tags: Judged[list[Tag]] = Field(max_length=3)
    importance: Judged[int] = Field(description="5 changes the industry's outlook; 1 is routine.", ge=1, le=5)
    compliance: Judged[Compliance] = Field(description="What a compliance officer should know of the story.")
    deleted: Fact[int] = 0  # sentences that failed the check


class Remark(Value):
    """A few sentences, and the stories that they rest on."""

    text: Worded[str] = Field(max_length=1000)
    cites: Judged[list[str]] = Field(description="The ids of the stories that the text draws on.", max_length=20)
    deleted: Fact[int] = 0


class Draft(Record):
    """The checked prose of one section, or of the key points. A text may be empty, when no sentence of it passed."""

    digests: list[Digest] = []
    remarks: list[Remark] = []

    @property
    def deleted(self) -> int:
        return sum(each.deleted for each in self.digests) + sum(each.deleted for each in self.remarks)

    def digest_of(self, item: str) -> Digest | None:
        return next((digest for digest in self.digests if digest.id == item), None)


@dataclass(frozen=True)
class Prose:
    model: str
    sections: dict[str, Draft] = field(default_factory=dict)  # by batch; an empty draft where the model failed
    key_points: Draft | None = None  # None when the day has no fresh story
