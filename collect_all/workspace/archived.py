"""A day under the settings that its trail recorded, whatever the workspace says now."""

import json
from dataclasses import replace

from collect_all.desk.model import Desk
from collect_all.desk.rules import Rules, load_rules
from collect_all.desk.wording import Wording, load_wording
from collect_all.facts.edition import Edition
from collect_all.sources.registry import Sources
from collect_all.store.approvals import in_force
from collect_all.store.day import DayStore
from collect_all.workspace.day import Day, with_sources
from collect_all.workspace.folder import Workspace


def day_in_trail(store: DayStore, desk_object: str) -> Day:
    """Needs no desk.toml, so a trail can be read on any machine."""
    desk, root = Desk.model_validate_json(store.objects.get(desk_object)), store.root
    workspace = Workspace(root, desk, load_rules(root), load_wording(root, desk.report.language), Sources(desk, root))
    approvals = in_force(store.ledger.entries(), store.day)
    return Day(with_sources(workspace, desk, store), store.day, store, desk, approvals)


def as_composed(day: Day, edition: Edition) -> Day:
    """Sources are still reached by the day's own settings, since the archived ones hold no credentials."""
    objects = day.store.objects
    archived = Desk.model_validate_json(objects.get(edition.desk_object))
    desk = archived.model_copy(update={"http": day.desk.http, "sources": archived.sources | day.desk.sources})
    rules = Rules.model_validate_json(objects.get(edition.rules_object))
    wording = Wording(day.wording.phrases | json.loads(objects.get(edition.wording_object)))
    workspace = replace(day.workspace, rules=rules, wording=wording)
    return replace(day, desk=desk, workspace=with_sources(workspace, desk, day.store))
