"""The entry point for a Prefect deployment: `flows/daily_report.py:daily_report`."""

from datetime import date
from pathlib import Path

from prefect import flow

from collect_all.pipeline.flow import run_flow
from collect_all.workspace.day import open_day
from collect_all.workspace.folder import load_workspace


@flow(name="collect_all desk", log_prints=True)
def daily_report(workspace: str, report_date: date | None = None) -> str:
    outcome = run_flow(open_day(load_workspace(Path(workspace).resolve()), report_date), print)
    if not outcome.ok:
        raise RuntimeError(" ".join(finding.message for finding in outcome.findings))
    return str(outcome.report)
