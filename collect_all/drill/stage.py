"""The day on which trials are played, and what a trial of `save` is given and hands back."""

import random
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from collect_all.collect.fetch import fetch
from collect_all.collect.fetcher import Fetcher
from collect_all.collect.turn import Turn
from collect_all.demo.world import World
from collect_all.drill.printed import Printed, printed
from collect_all.gates.raw_file import Row
from collect_all.pipeline.orchestrator import orchestrating
from collect_all.pipeline.publish import Render, publish
from collect_all.pipeline.reports import report_path
from collect_all.report.render import render
from collect_all.workspace.day import Day, open_day
from collect_all.workspace.folder import DESK_FILE, load_workspace


@dataclass(frozen=True)
class Stage:
    folder: Path
    desk: str  # the text of desk.toml
    date: date
    chance: random.Random
    world: World | None = None  # None for recorded sources, which cannot be made to misbehave

    def new_day(self) -> Day:
        """In a workspace of its own."""
        return self.day_in(Path(tempfile.mkdtemp(dir=self.folder)))

    def day_in(self, root: Path, more_settings: str = "") -> Day:
        (root / DESK_FILE).write_text(f"{self.desk}\n{more_settings}", encoding="utf-8")
        return open_day(load_workspace(root), self.date)


def delivered(day: Day, renderer: Render = render) -> Printed | None:
    """Collects what is due and publishes anew. Whatever then lies in reports/ counts, whatever `publish` says."""
    report_path(day).unlink(missing_ok=True)
    with orchestrating(day, _silent) as run:
        run.collect()
        publish(day, _silent, lambda batches: run.collect_batches(batches, "lock 2"), renderer)
    return printed(report_path(day).read_bytes()) if report_path(day).exists() else None


def _silent(line: str) -> None:
    pass


@dataclass(frozen=True)
class Hand:
    """What a collector holds in an open try, and the report that the same day gave without any fault."""

    turn: Turn
    fetcher: Fetcher
    stage: Stage
    truth: Printed

    def fetched_rows(self) -> list[Row]:
        return fetch(self.turn, self.fetcher).rows


@dataclass(frozen=True)
class Play:
    """One submission."""

    rows: list[Row]
    failed: Callable[[Printed], bool]  # the report shows the fault, or lacks the honest work
    set_aside: Mapping[str, str] = field(default_factory=dict)
    implausible: bool = False
    afterwards: Callable[[bool], object] = lambda accepted: None


Player = Callable[[Hand], Play | None]  # None when the day has nothing to make this play of


@dataclass(frozen=True)
class Kind:
    name: str
    fault: Player
    control: Player  # honest work that looks as much like the fault as it can
