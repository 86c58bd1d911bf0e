"""Holds printed figures against a quote. It shares no formatting code with the composer."""

import re
from collections.abc import Iterator, Mapping
from datetime import date
from decimal import Decimal

from collect_all.base.text import excerpt
from collect_all.facts.prices import Quote, rounded

FIGURE_COLUMNS = ("close", "change", "percent", "5d", "1m")
_CELL = re.compile(r"([+-]?[0-9]{1,15}(?:\.[0-9]{1,8})?)(%?)(\*?)")
_NUMBER = re.compile(r"([+-]?)(\d+(?:\.\d+)?)(%?)")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_RISE = re.compile(r"[涨升↑▲]|\b(up|rose|gained|higher)\b", re.IGNORECASE)
_FALL = re.compile(r"[跌降贬↓▼]|\b(down|fell|lost|lower)\b", re.IGNORECASE)


def holds_figure(cells: Mapping[str, str]) -> bool:
    return any(re.search(r"\d", cells.get(column, "")) for column in FIGURE_COLUMNS)


def at_precision_of(fresh: Quote, printed: Quote) -> Quote:
    """A later answer may carry more digits, because another of its rows needs them."""
    places = -int(printed.close.as_tuple().exponent)
    return fresh.model_copy(
        update={
            "close": rounded(fresh.close, places),
            "base": None if fresh.base is None else rounded(fresh.base, places),
            "history": {day: rounded(close, places) for day, close in fresh.history.items()},
        }
    )


def row_faults(cells: Mapping[str, str], quote: Quote) -> Iterator[str]:
    if cells.get("date") != quote.date.isoformat():
        yield f"its date is “{excerpt(cells.get('date', ''))}”, and the price is that of {quote.date}"
    periods = {"5d": quote.week, "1m": quote.month}
    for column, figure in quote.figures().items():
        if column not in cells:
            continue
        period = periods.get(column)
        marks = ("" if column in ("close", "change") else "%", "*" if period and period.ex_rights else "")
        if figure is None:
            agrees = not re.search(r"\d", cells[column])
        else:
            cell = _CELL.fullmatch(cells[column])
            agrees = cell is not None and Decimal(cell[1]) == figure and (cell[2], cell[3]) == marks
        if not agrees:
            given = "no figure" if figure is None else f"{figure:f}{''.join(marks)}"
            yield f"its {column} cell says “{excerpt(cells[column])}”, and {quote.source} gives {given}"


def key_point_faults(text: str, name: str, unit: str, quote: Quote) -> Iterator[str]:
    if name not in text:
        yield "its key point does not name it"
    # A name or a unit may hold digits, or a word such as 涨.
    for label in filter(None, (name, quote.symbol, unit)):
        text = text.replace(label, " ")
    dates = {day.isoformat() for day in (quote.date, quote.base_date) if day}
    for printed in set(_ISO_DATE.findall(text)) - dates:
        yield f"its key point is dated {printed}, and the price is that of {quote.date}"
    numbers = _NUMBER.findall(_ISO_DATE.sub(" ", text))
    percents = [Decimal(digits) for _, digits, mark in numbers if mark]
    amounts = {Decimal(digits) for _, digits, mark in numbers if not mark}
    if quote.close not in amounts or amounts - {quote.close, abs(quote.change or quote.close)}:
        yield f"its key point says “{excerpt(text)}”, and {quote.source} gives a close of {quote.close:f}"
    signs = {sign for sign, _, _ in numbers if sign}
    signs |= {sign for sign, words in (("+", _RISE), ("-", _FALL)) if words.search(text)}
    if quote.percent is None:
        agrees = not percents
    else:
        agrees = percents == [abs(quote.percent)] and (
            not quote.percent or signs == {"-" if quote.percent < 0 else "+"}
        )
    if not agrees:
        given = "no change" if quote.percent is None else f"a change of {quote.percent:+f}%"
        yield f"its key point says “{excerpt(text)}”, and {quote.source} gives {given}"


def series_faults(series: Mapping[date, Decimal], quote: Quote) -> Iterator[str]:
    """A chart may start at any session, and must then show every one up to the quote's."""
    start = min(series, default=quote.date)
    days = sorted(series.keys() | {day for day in quote.history if day >= start})
    if wrong := [day for day in days if series.get(day) != quote.history.get(day)]:
        drawn, given = series.get(wrong[0], "nothing"), quote.history.get(wrong[0], "nothing")
        more = f" ({len(wrong)} days differ)" if len(wrong) > 1 else ""
        yield f"its chart shows {drawn} for {wrong[0]}, and {quote.source} gives {given}{more}"
