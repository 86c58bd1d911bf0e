"""run, collect, publish and rerun."""

from argparse import Namespace
from dataclasses import asdict

from collect_all.cli.context import day_of, progress_to
from collect_all.cli.reply import Reply, exit_code, finding_fields, finding_lines
from collect_all.collect.status import statuses
from collect_all.pipeline.flow import run_flow
from collect_all.pipeline.orchestrator import orchestrating
from collect_all.pipeline.outcome import Outcome, command, cutoff_advice
from collect_all.workspace.day import Day


def run(arguments: Namespace) -> Reply:
    day = day_of(arguments)
    return _reply(day, run_flow(day, progress_to(arguments)))


def collect(arguments: Namespace) -> Reply:
    day = day_of(arguments)
    with orchestrating(day, progress_to(arguments)) as orchestrator:
        return _reply(day, orchestrator.collect())


def publish(arguments: Namespace) -> Reply:
    day = day_of(arguments)
    with orchestrating(day, progress_to(arguments)) as orchestrator:
        return _reply(day, orchestrator.publish())


def rerun(arguments: Namespace) -> Reply:
    day = day_of(arguments)
    named = [day.desk.batch(batch_id) for batch_id in dict.fromkeys(arguments.batch)]
    with orchestrating(day, progress_to(arguments)) as orchestrator:
        if named:
            return _reply(day, orchestrator.rerun(named))
        return _reply(day, orchestrator.rerun_all() if arguments.all else orchestrator.rerun_failed())


def _reply(day: Day, outcome: Outcome) -> Reply:
    if outcome.published_before:
        lines = [f"Already published, and not checked again: {outcome.report}"]
    elif outcome.report:
        lines = [f"Verified report: {outcome.report}"]
    elif outcome.ok:
        lines = [f"Every batch is collected. Next: {command(day, 'publish')}"]
    else:
        lines = ["The report is withheld.", *finding_lines(outcome.findings), "When the cause is mended, run:"]
        lines += [f"  {step}" for step in outcome.next_commands]
    fields = {
        "date": day.date,
        "report": outcome.report,
        "batches": [asdict(status) for status in statuses(day)],
        "findings": finding_fields(outcome.findings),
        "next": outcome.next_commands,
    }
    return Reply(lines + cutoff_advice(day), fields, exit_code(outcome.ok))
