"""All that an agent is told: the rules of conduct, and one batch. Nothing here may mention another batch."""

import json
from typing import Any

from collect_all.base.resources import packaged
from collect_all.collect.collection import CONDUCT_FILES
from collect_all.collect.save import Receipt
from collect_all.collect.turn import Turn
from collect_all.llm.envelope import envelope, how_to_know_it


def conduct() -> str:
    return "\n\n".join(packaged(name).read_text(encoding="utf-8") for name in CONDUCT_FILES)


def batch_card(turn: Turn) -> dict[str, Any]:
    card = {"batch": turn.batch.id, "date": turn.day.date.isoformat(), "cutoff": turn.window.cutoff.isoformat()}
    settings = turn.batch.model_dump(include={"title", "keywords", "aliases", "exclude", "sources"})
    return card | settings | {"leads_allowed": turn.day.desk.agent.corroborate, "mark": turn.mark}


def assignment(turn: Turn) -> str:
    card = json.dumps(batch_card(turn), ensure_ascii=False)
    return f"# Your batch\n\n{card}\n\n{how_to_know_it(turn.mark)}"


def refusal(turn: Turn, receipt: Receipt) -> str:
    lines = ["Refused:", *(f"[{finding.rule}] {finding.message}" for finding in receipt.findings)]
    left = f"Mend these and save again ({receipt.saves_left} saves left), or give up."
    return envelope(turn.mark, [*lines, left if receipt.saves_left else "This try has ended."])
