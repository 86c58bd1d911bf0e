"""Keyword matching."""

import re
from collections.abc import Iterable, Mapping, Sequence

from collect_all.base.text import fold

_LATIN = "0-9a-zà-öø-ÿ"
Words = Mapping[str, Sequence[str]]  # by keyword


def words_pattern(words: Iterable[str]) -> re.Pattern[str]:
    """Finds any of the words in folded text. A Latin end must be a word's end; Chinese has no word ends."""
    forms = []
    for word in sorted({fold(word) for word in words}, key=len, reverse=True):
        before = f"(?<![{_LATIN}])" if re.match(f"[{_LATIN}]", word) else ""
        after = f"(?![{_LATIN}])" if re.search(f"[{_LATIN}]$", word) else ""
        forms.append(before + re.escape(word) + after)
    return re.compile("|".join(forms) or "(?!)")


class Topic:
    """A batch's words. Every method takes folded text."""

    def __init__(self, names: Words, exclude: Sequence[str] = (), requires: Words | None = None) -> None:
        """`names` maps each keyword to its aliases, and `requires` to the words of which it needs one beside it."""
        self._companions = {keyword: words_pattern(words) for keyword, words in (requires or {}).items()}
        self._keyword_of = {fold(word): keyword for keyword, aliases in names.items() for word in (keyword, *aliases)}
        self._any = words_pattern(self._keyword_of)
        self._excluded = words_pattern(exclude)

    def hits(self, text: str, *, part_of: str | None = None) -> list[str]:
        """The keyword behind each mention, in the text's order. A companion may stand anywhere in the whole story."""
        if not (words := self._any.findall(text)):
            return []
        keywords = [self._keyword_of[word] for word in words]
        alone = {
            each for each in self._companions.keys() & keywords if not self._companions[each].search(part_of or text)
        }
        return [keyword for keyword in keywords if keyword not in alone]

    def excluded_term(self, text: str) -> str | None:
        match = self._excluded.search(text)
        return match[0] if match else None
