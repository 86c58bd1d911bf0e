"""What a collector is, and the one that is plain code."""

from typing import Protocol

from collect_all.collect.fetch import fetch
from collect_all.collect.fetcher import Fetcher
from collect_all.collect.save import save
from collect_all.collect.turn import Turn


class Collector(Protocol):
    name: str

    def collect(self, turn: Turn, fetcher: Fetcher) -> None:
        """Works on one try. Only a checkpoint shows that it succeeded."""


class CodeCollector:
    name = "code"

    def collect(self, turn: Turn, fetcher: Fetcher) -> None:
        save(turn, fetcher.archive, fetch(turn, fetcher).raw_file.read_bytes())
