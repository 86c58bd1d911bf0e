"""Whether two spellings of a price's unit contradict each other. What either leaves unsaid contradicts nothing."""

import re

from collect_all.base.text import fold

_MONEY = re.compile("[百千万亿]*[美港欧日]?元")
_PER = re.compile(r"(?<=/) ?(千?[瓦克]时?|万?吨|斤|磅|盎司)")
_ALIASES = {"公斤": "千克", "kg": "千克", "港币": "港元"}


def units_disagree(one: str, other: str) -> bool:
    one, other = (re.sub("|".join(_ALIASES), lambda word: _ALIASES[word[0]], fold(unit)) for unit in (one, other))
    found = ((part.search(one), part.search(other)) for part in (_MONEY, _PER))
    return any(ours[0].strip() != theirs[0].strip() for ours, theirs in found if ours and theirs)
