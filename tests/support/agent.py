"""An agent's work by hand, through the command line."""

import json
from pathlib import Path


def fetched_rows(desk, *flags):
    """Opens the next news batch, and returns what fetch offers."""
    assert desk.cli("next", "--json").code == 0
    return json.loads(Path(desk.cli("fetch", "--json", *flags).json["raw_file"]).read_bytes())


def save_rows(desk, rows, *flags):
    path = desk.root / "submission.json"
    path.write_text(json.dumps(rows), encoding="utf-8")
    return desk.cli("save", "--raw-file", path, "--json", *flags)


def rules(result):
    return sorted({finding["rule"] for finding in result.json["findings"]})


def states(desk):
    return {batch["id"]: batch["state"] for batch in desk.cli("status", "--json").json["batches"]}
