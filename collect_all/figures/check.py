"""Checks the figures of a text against the story that it cites."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from collect_all.base.text import sentences
from collect_all.figures.quantities import all_quantities, opposed, quantities, same_amount


@dataclass(frozen=True)
class Fault:
    rule: str
    sentence: str
    message: str


def check_text(text: str, source: str, names: Mapping[str, Sequence[str]] | None = None) -> list[Fault]:
    given = all_quantities(source)
    usable = ", ".join(each.words for each in given if each.firm) or "none"
    return [
        Fault("figure_not_in_source", sentence, f"'{claim.words}' is not in the source. Its figures: {usable}.")
        for sentence in sentences(text)
        for claim in quantities(sentence)
        if not any(same_amount(claim, each) and not opposed(claim, each) for each in given)
    ]
