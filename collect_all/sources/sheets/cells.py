"""Dates and numbers as people type them. The rest of a column settles what one cell leaves open, or nothing does."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, date, timedelta
from decimal import Decimal

from collect_all.base.text import excerpt
from collect_all.desk.fields import parse_date
from collect_all.sources.contract import number
from collect_all.sources.moments import from_written_date

_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})")
_TIME_OR_WEEKDAY = re.compile(r"([ T]\d\d?:\d\d.*|\s*\(?(星期|周).\)?)$")
_EXCEL_DAY_ZERO = date(1899, 12, 30)

_DECORATION = re.compile(r"^(?:[A-Z]{0,2}[¥$€£]|CNY|RMB|USD)|(?:[¥$€£]|CNY|RMB|USD|[美港]?元(?:/\w+)?)$|[\s'’]")
_POINT = re.compile(r"\+?(\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?")
_COMMA = re.compile(r"\+?(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?")
_EXPONENT = re.compile(r"\d(\.\d+)?[Ee][+-]?\d\d?")
_NOTHING = ("", "-", "--", "—", "–", "/", "n/a", "#n/a", "na", "null", "none", "nan")


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().removeprefix("'")


class Dates:
    def __init__(self, column: Iterable[str]) -> None:
        found = [match for text in column if (match := _YEAR_LAST.match(_plain(text)))]
        self._day_first, self._month_first = (any(int(match[part]) > 12 for match in found) for part in (1, 2))

    def read(self, written: str) -> date:
        """Raises ValueError with the cause."""
        text = _TIME_OR_WEEKDAY.sub("", _plain(written))
        if match := _YEAR_LAST.fullmatch(text):
            first, second, year = match.groups()
            if self._day_first == self._month_first and int(first) != int(second):
                raise ValueError(f"'{text}' could have the day or the month first. Write it as {year}-08-19.")
            return parse_date(f"{year}-{second}-{first}" if self._day_first else f"{year}-{first}-{second}")
        if re.fullmatch(r"[34567]\d{4}(\.0+)?", text):  # a cell that lost its date format
            return _EXCEL_DAY_ZERO + timedelta(days=int(text[:5]))
        if re.search("[A-Za-z]{3}", text) and re.search(r"\d{4}", text) and (moment := from_written_date(text, UTC)):
            return moment.date()
        return parse_date(excerpt(text.replace(" ", "")))


class Numbers:
    def __init__(self, column: Iterable[str]) -> None:
        digits = [_DECORATION.sub("", _plain(text)) for text in column]
        self._decimal_comma = any(_COMMA.fullmatch(each) and not _POINT.fullmatch(each) for each in digits)

    def read(self, written: str) -> Decimal | None:
        """None for an empty cell. Raises ValueError with the cause."""
        text = _DECORATION.sub("", _plain(written))
        if text.lower() in _NOTHING:
            return None
        text, scale = text.removesuffix("万"), 10_000 if text.endswith("万") else 1
        if _EXPONENT.fullmatch(text):
            return number(f"{Decimal(text):f}") * scale
        by_point = text.replace(",", "") if _POINT.fullmatch(text) else None
        by_comma = text.replace(".", "").replace(",", ".") if _COMMA.fullmatch(text) else None
        if self._decimal_comma and by_point and by_comma and by_point != by_comma:
            raise ValueError(f"'{text}' could be {by_point} or {by_comma}, as other rows have a decimal comma.")
        if (digits := by_point or by_comma) is None:
            raise ValueError(f"'{excerpt(written)}' is not one plain, positive number.")
        return number(digits) * scale
