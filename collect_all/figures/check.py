"""Checks the figures, dates, tickers and names of a text against the story that it cites."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from collect_all.base.text import excerpt, fold, one_line, printable, sentences
from collect_all.figures.attribution import copied_from, misplaced
from collect_all.figures.comparisons import wrong_comparison
from collect_all.figures.dates import is_given
from collect_all.figures.directions import Cue
from collect_all.figures.names import Names
from collect_all.figures.passages import likeness
from collect_all.figures.quantities import comparable, opposed, same_amount
from collect_all.figures.reading import Figure, Reading
from collect_all.figures.tickers import tickers

Problem = tuple[str, str]  # a rule, and what is wrong
_MOST_LISTED = 20
_COPIED = 7  # shared wording, in the weights of `likeness`, that shows a phrase to be the source's own
_DIGITS = re.compile(r"\d+(?:\.\d+)?")


@dataclass(frozen=True)
class Fault:
    rule: str
    sentence: str
    message: str


def check_text(text: str, source: str, names: Mapping[str, Sequence[str]] | None = None) -> list[Fault]:
    """Every fault of every sentence. `names` maps each of the desk's names to its aliases and tickers."""
    folded = fold(printable(source.replace("\n", " \n")))
    reworded = [each for each in dict.fromkeys(sentences(text)) if not _quoted(fold(printable(each)), folded)]
    if not reworded:
        return []
    known = Names(names or {})
    story = Reading(printable(source), known)
    faults = []
    for sentence in reworded:
        claim = Reading(printable(sentence), known)
        problems = [
            *_figure_problems(claim, story),
            *_date_problems(claim, story),
            *_name_problems(claim, story, known),
        ]
        if not any(rule == "wrong_direction" for rule, _ in problems):
            problems += _direction_problems(claim, story)
        for rule, problem in dict.fromkeys(problems):
            faults.append(Fault(rule, sentence, f'In "{excerpt(sentence, 80)}": {problem}'))
    return faults


def _quoted(sentence: str, source: str) -> bool:
    """Whether the source has these very words, and not as the middle of a longer word or number."""
    edge = r"[\w%$€£¥+-]"
    starts = rf"(?<!{edge})(?<!\d[.,])"
    ends = r"(?!\d)" if re.search(r"[。.!?][\"”’」』)]*$", sentence) else r"(?![\w%]|[.,]\d| [a-z]|/)"
    return sentence in source and bool(re.search(starts + re.escape(sentence) + ends, source))


def _figure_problems(claim: Reading, story: Reading) -> Iterator[Problem]:
    for figure in claim.figures:
        if rule := _broken_rule(figure, story):
            words = figure.quantity.words
            what = {
                "figure_not_in_source": f"the source does not give {words}.",
                "wrong_direction": f"the source has {words} pointing the other way.",
                "wrong_subject": f"the source gives {words} for something else.",
            }[rule]
            yield rule, f"{what} {_usable(figure, story)}"


def _broken_rule(figure: Figure, story: Reading) -> str | None:
    quantity = figure.quantity
    equal = [each for each in story.figures if same_amount(quantity, each.quantity)]
    if not quantity.firm:
        # A turn of phrase needs no source, unless it has taken the place of a number in the source's own words.
        replaced = not equal and copied_from(figure, story.figures, _COPIED - 4)
        return "figure_not_in_source" if replaced else None
    if not equal:
        return None if _is_part_of_a_name(figure, story) else "figure_not_in_source"
    matches = [each for each in equal if not opposed(quantity, each.quantity)]
    if not matches:
        return "wrong_direction"
    matched = set(map(id, matches))
    rivals = [each for each in story.figures if id(each) not in matched]
    return "wrong_subject" if misplaced(figure, matches, rivals) else None


def _is_part_of_a_name(figure: Figure, story: Reading) -> bool:
    """A bare number that the source has in a date or a code: "the 21st" as "21", 碳酸锂2701 as LC2701."""
    words = figure.quantity.words
    coded = [each.words for each in story.dates] + [each.code for each in tickers(story.text)]
    return len(words) > 1 and any(words in _DIGITS.findall(each) for each in coded)


def _usable(figure: Figure, story: Reading) -> str:
    firm = [each for each in story.figures if each.quantity.firm]
    if not firm:
        return "The source gives no figures."
    # The likeliest first, so that the one wanted survives the cut.
    firm.sort(
        key=lambda each: (
            sum(likeness(figure.surroundings, each.surroundings)),
            comparable(figure.quantity, each.quantity),
        ),
        reverse=True,
    )
    listed = dict.fromkeys(_with_lead(each) for each in firm[:_MOST_LISTED])
    return f"Figures that may be used: {'; '.join(listed)}{'; …' if len(firm) > _MOST_LISTED else '.'}"


def _with_lead(figure: Figure) -> str:
    lead = re.split("[，,;:。、]", figure.lead)[-1]
    lead = lead.partition(" ")[2] if lead.isascii() and len(lead) > 20 else lead if lead.isascii() else lead[-12:]
    return one_line(lead + figure.quantity.words)


def _date_problems(claim: Reading, story: Reading) -> Iterator[Problem]:
    # "2000 workers" reads as a year, and the source may write "2,000".
    bare_amounts = {each.quantity.value for each in story.figures}
    for date in claim.dates:
        if not is_given(date, story.dates) and not (date.words.isdecimal() and int(date.words) in bare_amounts):
            given = list(dict.fromkeys(each.words for each in story.dates))[:_MOST_LISTED]
            usable = f"Dates that may be used: {'; '.join(given)}." if given else "It gives no dates."
            yield "date_not_in_source", f"the source does not give {date.words}. {usable}"


def _name_problems(claim: Reading, story: Reading, known: Names) -> Iterator[Problem]:
    present = {name for naming in story.namings for name in naming.names}
    for naming in claim.namings:
        absent = present.isdisjoint(naming.names) and naming.words.lower() not in story.text.lower()
        if absent and all(known.recognisable(name, naming.words, story.text) for name in naming.names):
            yield "name_not_in_source", f"the source does not mention {naming.words}."
    for ticker in tickers(claim.text):
        code = ticker.code.lstrip("0")
        written = re.search(
            rf"(?<![\dA-Z])0*{code}(?![\dA-Z])" if code.isalpha() else rf"(?<!\d)0*{_digits(code)}(?!\d)", story.text
        )
        if not written and present.isdisjoint(known.of_ticker(ticker.code)):
            yield "ticker_not_in_source", f"the source does not give the ticker {ticker.code}."


def _digits(code: str) -> str:
    return re.sub(r"\D", "", code)


def _direction_problems(claim: Reading, story: Reading) -> Iterator[Problem]:
    if comparison := wrong_comparison(claim):
        yield "wrong_comparison", f'"{comparison}" is not so.'
    given = [(cue, story.passage.around(cue.span)) for cue in story.cues] if claim.cues else []
    for cue in claim.cues:
        around = claim.passage.around(cue.span)
        best = {1: (0, cue), -1: (0, cue)}
        for other, its_around in given:
            if _same_axis(cue, other):
                before, after = likeness(around, its_around)
                if (shared := before + after if before > 1 or after > _COPIED else 0) > best[other.sign][0]:
                    best[other.sign] = (shared, other)
        shared, opposite = best[-cue.sign]
        if shared >= _COPIED - 1 and shared >= best[cue.sign][0] + 3:
            said, meant = claim.text[slice(*cue.span)], story.text[slice(*opposite.span)]
            yield "wrong_direction", f"it says {said} where the source says {meant}."


def _same_axis(a: Cue, b: Cue) -> bool:
    return a.axis == b.axis or {a.axis, b.axis} in ({"lost", "move"}, {"lost", "result"})
