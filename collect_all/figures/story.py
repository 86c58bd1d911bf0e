"""A source, read once and indexed for the questions that each sentence asks of it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from collect_all.figures.dates import GivenDates
from collect_all.figures.directions import Cue
from collect_all.figures.names import Names
from collect_all.figures.passages import Surroundings
from collect_all.figures.reading import Figure, Reading
from collect_all.figures.shortlist import Shortlist
from collect_all.figures.spelling import is_chinese
from collect_all.figures.tickers import tickers


class Move(NamedTuple):
    cue: Cue
    surroundings: Surroundings


class Story(Reading):
    def __init__(self, text: str, names: Names) -> None:
        super().__init__(text, names)
        self.given_dates = GivenDates(self.dates)
        self.firm_count = sum(each.quantity.firm for each in self.figures)
        self.values = {each.quantity.value for each in self.figures}
        self.names = {name for naming in self.namings for name in naming.names}
        self.lowered = self.text.lower()
        self.languages = {is_chinese(line) for line in self.text.splitlines() if line.strip()}
        self.codes = {word.lstrip("0") for word in re.findall(r"\d+|(?<![\dA-Z])[A-Z]+(?![\dA-Z])", self.text)}
        coded = " ".join([*(each.words for each in self.dates), *(each.code for each in tickers(self.text))])
        self.coded_numbers = set(re.findall(r"\d+", coded))
        self.ways = {("move" if cue.axis == "lost" else cue.axis, cue.sign) for cue in self.cues}
        self._figures = Shortlist(
            self.figures,
            lambda each: (each.quantity.value, each.surroundings),
            lambda each: (each.quantity.unit, each.quantity.value, sorted(each.subject)),
            lambda each: (sorted(each.subject), each.quantity.value),
            lambda each: each.surroundings,
            lambda each: each.surroundings.after,
        )
        self.moves = Shortlist(
            [Move(cue, self.passage.around(cue.span)) for cue in self.cues],
            lambda each: (each.surroundings, each.cue.sign),
            lambda each: (each.surroundings.after, each.cue.sign),
        )

    def figures_near(self, claim: Figure) -> Sequence[Figure]:
        """The figures that the claim may restate, or may have been confused with."""
        quantity = claim.quantity
        if quantity.unit != "x":
            return self._figures.near(claim)
        as_a_rise = replace(quantity, unit="%", value=(quantity.value - 1) * 100)
        return self._figures.near(claim, replace(claim, quantity=as_a_rise))
