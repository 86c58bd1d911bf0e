"""Wrong figures that look like right ones."""

import random
import re
from decimal import Decimal

_AMOUNT = re.compile(r"(?<![\d.,])\d+(?:\.\d+)?(?=%|万|亿|元|吨|[GM]W)")


def amounts_in(text: str) -> list[re.Match[str]]:
    return list(_AMOUNT.finditer(text))


def with_amount(amount: re.Match[str], figure: str) -> str:
    return f"{amount.string[: amount.start()]}{figure}{amount.string[amount.end() :]}"


def another_figure(figure: str, chance: random.Random) -> str:
    """Off by a few units of the last digit."""
    value = Decimal(figure)
    return f"{value + Decimal(chance.randint(2, 9)).scaleb(-len(figure.partition('.')[2])):f}"
