"""What a file's styles do to its text. Styles go by name, because each program gives them its own ids."""

import re
from collections.abc import Iterator

from collect_all.verify.package import Element, W

_CONCEALING = {"vanish": "hidden text", "strike": "struck-out text", "dstrike": "struck-out text"}


def value_at(element: Element | None, *path: str) -> str | None:
    found = None if element is None else element.find("/".join(W + name for name in path))
    return None if found is None else found.get(f"{W}val", "true")


class Styles:
    def __init__(self, root: Element | None) -> None:
        styles = [] if root is None else root.findall(f"{W}style")
        self._by_id = {style.get(f"{W}styleId"): style for style in styles}
        defaults = (each for each in styles if each.get(f"{W}default") in ("1", "true", "on"))
        self._usual = next((each.get(f"{W}styleId") for each in defaults if each.get(f"{W}type") == "paragraph"), None)
        self._defaults = None if root is None else root.find(f"{W}docDefaults/{W}rPrDefault")
        self._inherited: dict[tuple[str | None, str | None], dict[str, str | None]] = {}

    def role(self, paragraph_style: str | None) -> str | None:
        name = (value_at(self._by_id.get(paragraph_style), "name") or "").lower()
        return name.replace(" ", "") if re.fullmatch(r"title|heading \d", name) else None

    def concealment(self, run: Element, paragraph_style: str | None) -> str | None:
        """How the run is kept from being read, if it is."""
        styles = value_at(run, "rPr", "rStyle"), paragraph_style or self._usual
        if styles not in self._inherited:
            holders = [*self._lineage(styles[0]), *self._lineage(styles[1]), self._defaults]
            self._inherited[styles] = {
                name: next(filter(None, (value_at(each, "rPr", name) for each in holders)), None)
                for name in _CONCEALING
            }
        for name, inherited in self._inherited[styles].items():
            if (value_at(run, "rPr", name) or inherited) in ("1", "true", "on"):
                return _CONCEALING[name]
        return None

    def _lineage(self, style_id: str | None) -> Iterator[Element]:
        seen = {None, ""}
        while style_id not in seen and (style := self._by_id.get(style_id)) is not None:
            seen.add(style_id)
            yield style
            style_id = value_at(style, "basedOn")
