"""A declared source's request, with its placeholders filled. What is filled in stays a value, never syntax."""

import json
import os
import re
from collections.abc import Callable, Mapping
from datetime import date, datetime, time, tzinfo
from urllib.parse import quote

from collect_all.base.text import one_line
from collect_all.desk.sources import PLACEHOLDER, DeclaredSource
from collect_all.sources.contract import Request


def filled_request(source: DeclaredSource, values: Mapping[str, object], zone: tzinfo) -> Request:
    secrets = {name: os.environ.get(name, "").strip() for name in source.variables}

    def fill(template: str, escaped: Callable[[str], str]) -> str:
        def value(match: re.Match[str]) -> str:
            if match["variable"]:
                return escaped(secrets[match["variable"]])
            if match["name"] not in values:
                return match[0]
            return escaped(_written(values[match["name"]], match["format"], zone))

        return PLACEHOLDER.sub(value, template)

    headers = {name: fill(template, one_line) for name, template in source.headers.items()}
    body = None
    if source.body is not None:
        body = fill(source.body, lambda text: json.dumps(text, ensure_ascii=False)[1:-1]).encode()
        headers = {"Content-Type": "application/json"} | headers
    url = fill(source.url or "", lambda text: quote(text, safe=""))
    return Request(url, headers, body, list(secrets.values()), no_secrets=[str(value) for value in values.values()])


def _written(value: object, form: str | None, zone: tzinfo) -> str:
    if not isinstance(value, date):
        return str(value)
    moment = value.astimezone(zone) if isinstance(value, datetime) else datetime.combine(value, time(), zone)
    if form in ("s", "ms"):
        return str(int(moment.timestamp()) * (1000 if form == "ms" else 1))
    return moment.strftime(form or "%Y-%m-%d")
