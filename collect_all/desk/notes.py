"""The keys of a day's notes file. docs/analyst.md explains each."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field

from collect_all.base.text import fold, one_line
from collect_all.desk.fields import AnyCase, Line, Text
from collect_all.desk.settings import Settings, parse_toml, validated


def _ids(value: Any) -> Any:
    """One id needs no brackets, and a wire's own number no quotes."""
    values = value if isinstance(value, list) else [value]
    return [fold(str(each)).replace(" ", "") if isinstance(each, str | int) else each for each in values if each != ""]


Ids = Annotated[list[str], BeforeValidator(_ids), Field(max_length=200)]


class Notes(Settings):
    by: Line | None = None
    pin: Ids = []
    strike: Ids = []
    move: dict[Annotated[str, AnyCase], Ids] = {}  # by the section that they go to
    add: dict[Annotated[str, AnyCase], Ids] = {}
    view: Annotated[Text, Field(max_length=10_000)] = ""

    @classmethod
    def from_bytes(cls, data: bytes, file_name: str) -> Self:
        keys = parse_toml(data, file_name)
        return validated(cls, {key.lower(): value for key, value in keys.items()}, file_name)

    @property
    def view_lines(self) -> list[str]:
        return [line for line in map(one_line, self.view.splitlines()) if line]
