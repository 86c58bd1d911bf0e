"""What a mainland symbol such as sh600519 says about its instrument."""

from decimal import Decimal

SHARES_IN_A_LOT = 100
WAN = 10_000  # 万, in which turnovers are given


def is_index(symbol: str) -> bool:
    return symbol.startswith(("sh000", "sz399", "bj899"))


def usual_decimals(symbol: str) -> int:
    """Funds, convertible bonds and Shanghai B shares are quoted to three places."""
    return 3 if symbol.startswith(("sh5", "sh1", "sz1", "sh900")) else 2


def usual_unit(symbol: str) -> str:
    if is_index(symbol):
        return "points"
    return "USD" if symbol.startswith("sh900") else "HKD" if symbol.startswith("sz20") else "CNY"


def daily_limit(symbol: str) -> Decimal:
    """The largest fall that the exchange allows in a session, as a fraction."""
    if symbol.startswith("bj"):
        return Decimal("0.3")
    return Decimal("0.2") if symbol.startswith(("sh68", "sz30", "sh5", "sh1", "sz1")) else Decimal("0.1")
