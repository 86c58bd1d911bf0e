"""One line of the doctor's answer."""

from dataclasses import dataclass, field
from typing import Literal

from collect_all.base.text import one_line
from collect_all.sources.http import Exchange


@dataclass(frozen=True)
class Check:
    subject: str
    state: Literal["ok", "warn", "fail"]
    detail: str
    remedy: str | None = None
    exchanges: list[Exchange] = field(default_factory=list)  # of a failed source, for the bundle

    @property
    def line(self) -> str:
        told = f"{self.detail.rstrip('.')}. {self.remedy}" if self.remedy else self.detail
        return f"{self.state:4}  {self.subject}: {one_line(told)}"
