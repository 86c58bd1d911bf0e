"""The keys of a source that a desk declares under [sources.ID]."""

from typing import Annotated, Literal

from collect_all.desk.fields import AnyCase, Line, WebAddress, Zone
from collect_all.desk.settings import Settings


class DeclaredSource(Settings):
    kind: Annotated[Literal["rss"], AnyCase]
    url: WebAddress
    name: Line | None = None
    timezone: Zone | None = None
