"""The opening of a story, in the source's own words."""

import re

from collect_all.base.text import fold, one_line, sentences
from collect_all.facts.news import Item

_SLACK = 1.4  # a whole sentence that runs a little over reads better than a cut one
_CLAUSE_END = re.compile(r"[，；]|[,;] ")


def lead_of(item: Item, characters: int) -> str | None:
    """One unbroken piece of the text. None when it would only repeat the title."""
    body = one_line(item.body)
    # A Latin letter is half as wide as a Chinese character, and says far less.
    target = characters * 2 if len(body.encode()) < 1.5 * len(body) else characters
    longest = int(target * _SLACK)
    lead = ""
    for sentence in sentences(body):
        longer = len(lead) + len(sentence)
        if lead and (longer > longest or (longer - target > target - len(lead))):
            break
        lead += sentence
    lead = _cut(lead, target) if len(lead) > longest else lead.strip()
    return None if _letters(lead) in _letters(item.title) else lead


def _cut(sentence: str, limit: int) -> str:
    """At a clause if there is one, and never inside a figure or a Latin word."""
    clauses = [match.start() for match in _CLAUSE_END.finditer(sentence, limit // 2, limit)]
    piece = sentence[: clauses[-1]] if clauses else re.sub(r"[0-9A-Za-z.,%]+$", "", sentence[:limit])
    return (piece or sentence[:limit]).rstrip() + "…"


def _letters(text: str) -> str:
    return re.sub(r"\W", "", fold(text))
