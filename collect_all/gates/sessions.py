"""From a source's bars to one instrument's price for the report date, or to the name of its absence."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from collect_all.desk.model import Instrument
from collect_all.facts.calendar import Calendar
from collect_all.facts.prices import Absence, Bar, Basis, Gap, Period, Price, Quote, Series, rounded
from collect_all.gates.price_units import units_disagree

HISTORY = timedelta(days=45)  # a month, and the longest holiday before it
CLOSING_AUCTION = timedelta(minutes=10)  # Hong Kong's runs this far past the listed close
_DAY = timedelta(days=1)
_HALF = Decimal("0.5")  # volumes are rounded to a whole lot
_OFF_MARKET = Decimal("0.02")  # block trades count in the turnover, and may lie outside the range
_SCALE_ERROR = 20  # yuan for fen or pounds for pence is a hundredfold; no session moves twentyfold
_SCALE_ERROR_EX_RIGHTS = 60  # the largest splits are fifty for one


@dataclass(frozen=True)
class Answer:
    """What one source said about one symbol, and when it was asked."""

    source: str
    asked_at: datetime
    series: Series | None
    error: str | None = None


@dataclass(frozen=True)
class Sessions:
    instrument: Instrument
    calendar: Calendar
    answer: Answer

    @property
    def series(self) -> Series:
        return self.answer.series or Series({}, 0)

    def wanted(self, day: date, cutoff: datetime) -> date:
        """The date of the session that the report must show."""
        if self.instrument.session == "today":
            return day
        day = cutoff.astimezone(ZoneInfo(self.calendar.zone)).date()
        while self._end_of(day) > cutoff or self._was_open(day) is False:
            day -= _DAY
        return day

    def price(self, day: date) -> Price:
        if self._was_open(day) is False:
            return self.gap(day, "market_closed", f"{self.calendar.market} was closed on {day}")
        if self.answer.series is None:
            return self.gap(day, "source_failed", f"{self.answer.source} failed: {self.answer.error}")
        bar = self.series.bars.get(day)
        if bar and bar.contract:  # every figure comes from that one contract, so a roll makes no jump
            price = replace(self, answer=replace(self.answer, series=self.series.contracts[bar.contract])).price(day)
            return price.model_copy(update={"contract": bar.contract}) if isinstance(price, Quote) else price
        asked_at = min(self.answer.asked_at, self.series.served_at or self.answer.asked_at)
        if asked_at < self._end_of(day) or (bar and bar.running):
            return self.gap(
                day, "session_open", f"the session of {day} had not ended when {self.answer.source} answered"
            )
        if bar is None:
            return self._missing(day)
        if fault := self._fault_of(bar):
            return self.gap(day, "implausible_price", f"{self.answer.source} gives {fault}")
        return self._quote(bar)

    def gap(self, day: date, reason: Absence, detail: str) -> Gap:
        return Gap(symbol=self.instrument.symbol, source=self.answer.source, date=day, reason=reason, detail=detail)

    def _was_open(self, day: date) -> bool | None:
        """A bar proves a session, except at a weekend. The calendar only explains a missing bar."""
        return True if day in self.series.bars and not self.calendar.is_weekend(day) else self.calendar.is_open(day)

    def _end_of(self, day: date) -> datetime:
        if self.series.day_ends:
            zone, since_midnight = self.series.day_ends
            return datetime.combine(day, time(), zone) + since_midnight
        return self.calendar.close_of(day) + CLOSING_AUCTION

    def _missing(self, day: date) -> Gap:
        source, days = self.answer.source, sorted(self.series.bars)
        if days and days[0] > day:
            return self.gap(day, "not_requeryable", f"{source} has moved past {day}: its oldest row is dated {days[0]}")
        if day <= (self.series.published_until or date.min) and self.calendar.is_open(day):
            return self.gap(day, "not_traded", f"{source} lists no trade on {day}")
        if self.calendar.is_open(day) is None:
            market = self.calendar.market
            return self.gap(
                day,
                "calendar_unknown",
                f"calendar unknown: {source} has no row for {day}, and the {market} calendar ends on "
                f'{self.calendar.known_until}. If the market was closed, add {market} = ["{day}"] under '
                "[closed_days] in desk.toml",
            )
        if days and days[-1] > day:
            return self.gap(day, "not_traded", f"{source} has later rows but none for {day}")
        newest = f"its newest row is dated {days[-1]}" if days else "it has no recent row"
        return self.gap(day, "not_yet_published", f"{source} has no row for {day}; {newest}")

    def _fault_of(self, bar: Bar) -> str | None:
        if fault := _inconsistency(bar):
            return fault
        if units_disagree(self.series.headed_unit, self.instrument.unit or ""):
            return f"its prices in {self.series.headed_unit}, and the desk prints {self.instrument.unit}"
        if (before := self._bar_before(bar.date)) is None:
            return None
        lower, higher = sorted((bar.close, before.close))
        if self.series.typed and 8 * lower < higher < 13 * lower:
            return f"a close of {bar.close} after {before.close}, which looks like a slipped digit"
        if higher > (_SCALE_ERROR_EX_RIGHTS if bar.ex_rights else _SCALE_ERROR) * lower:
            return f"a close of {bar.close} after {before.close}, which looks like a change of unit"
        return None

    def _usable(self, until: date) -> list[Bar]:
        """Sound bars in the history's range, oldest first."""
        bars = (bar for day, bar in sorted(self.series.bars.items()) if until - HISTORY <= day <= until)
        return [bar for bar in bars if not self.calendar.is_weekend(bar.date) and not _inconsistency(bar)]

    def _bar_before(self, day: date) -> Bar | None:
        return next((bar for bar in reversed(self._usable(day)) if bar.date < day), None)

    def _session_by(self, day: date) -> date | None:
        """The last session on or before the day; None where the calendar cannot tell."""
        while (was_open := self._was_open(day)) is False:
            day -= _DAY
        return day if was_open else None

    def _round(self, value: Decimal) -> Decimal:
        return rounded(value, self.series.decimals)

    def _quote(self, bar: Bar) -> Quote:
        series, before = self.series, self._bar_before(bar.date)
        follows = before is not None and self._session_by(bar.date - _DAY) == before.date
        base = _positive(before.settlement if series.basis == "settlement" else before.close) if before else None
        basis: Basis = series.basis
        ex_rights, reference, history = bar.ex_rights, _positive(bar.reference), self._usable(bar.date)
        if reference is not None:
            adjusted = follows and base is not None and self._round(base) != self._round(reference)
            if series.basis == "close" and adjusted:
                basis, ex_rights = "reference", True
            # A flagged day whose "reference" is the plain previous close has not been adjusted by the source.
            base, follows = (None if ex_rights and follows and not adjusted else reference), True
        elif ex_rights:
            base = None
        volume_refused = _volume_misfits(bar, series.lot_size)
        return Quote(
            symbol=self.instrument.symbol,
            source=self.answer.source,
            date=bar.date,
            close=self._round(bar.close),
            unit=series.unit,
            basis=basis,
            base=None if base is None else self._round(base),
            base_date=before.date if before and base is not None and not follows else None,
            ex_rights=ex_rights,
            ex_rights_unchecked=not (series.shows_ex_rights or ex_rights or reference),
            ex_rights_in_history=any(each.ex_rights for each in history[1:]),
            history_unchecked=not series.shows_ex_rights,
            week=self._period(self._sessions_back(bar.date, 5), bar.date, ex_rights),
            month=self._period(self._session_by(bar.date - relativedelta(months=1)), bar.date, ex_rights),
            history={each.date: self._round(each.close) for each in history},
            volume=None if bar.volume is None or volume_refused else rounded(bar.volume, 0),
            volume_unit=series.volume_unit,
            volume_refused=volume_refused,
            open_interest=None if bar.open_interest is None else rounded(bar.open_interest, 0),
        )

    def _sessions_back(self, day: date, count: int) -> date | None:
        session: date | None = day
        for _ in range(count):
            session = self._session_by(session - _DAY) if session else None
        return session

    def _period(self, start: date | None, end: date, ends_ex_rights: bool) -> Period | None:
        bars = [bar for bar in self._usable(end) if start and bar.date >= start]
        if not bars or bars[0].date != start:
            return None
        ex_rights = ends_ex_rights or any(bar.ex_rights for bar in bars[1:])
        return Period(date=bars[0].date, close=self._round(bars[0].close), ex_rights=ex_rights)


def _inconsistency(bar: Bar) -> str | None:
    if bar.close <= 0:
        return f"a close of {bar.close}"
    if (bar.low is not None and bar.close < bar.low) or (bar.high is not None and bar.close > bar.high):
        return f"a close of {bar.close} outside its low of {bar.low} and high of {bar.high}"
    return None


def _volume_misfits(bar: Bar, lot_size: int | None) -> bool:
    """The average price must lie in the day's range. Asking again cannot show a wrong unit; this can."""
    if bar.volume is None or not (bar.amount and bar.low and bar.high and lot_size):
        return bar.volume is not None and bar.volume < 0
    least, most = (bar.volume - _HALF) * lot_size * bar.low, (bar.volume + _HALF) * lot_size * bar.high
    return not least * (1 - _OFF_MARKET) <= bar.amount <= most * (1 + _OFF_MARKET)


def _positive(price: Decimal | None) -> Decimal | None:
    """Vendors and terminals write 0 for "none"."""
    return price if price and price > 0 else None
