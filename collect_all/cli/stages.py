"""run, collect, publish and rerun."""

from argparse import Namespace
from dataclasses import asdict

from collect_all.cli.context import day_of, progress_to
from collect_all.cli.reply import Reply, alternative_lines, exit_code, finding_fields, finding_lines
from collect_all.collect.status import statuses
from collect_all.pipeline.alternatives import alternatives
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
    # As written, since a batch that a person has decided to go without is no mistake.
    ids = [day.workspace.desk.batch(batch_id).id for batch_id in arguments.batch]
    named = [batch for batch in day.desk.batches if batch.id in ids]
    with orchestrating(day, progress_to(arguments)) as orchestrator:
        if ids:
            return _reply(day, orchestrator.rerun(named))
        return _reply(day, orchestrator.rerun_all() if arguments.all else orchestrator.rerun_failed())


def _reply(day: Day, outcome: Outcome) -> Reply:
    decisions = [] if outcome.ok else alternatives(day, outcome.findings)
    if outcome.published_before:
        lines = [f"Already published, and not checked again: {outcome.report}"]
    elif outcome.report:
        lines = [*outcome.changes, *(f"Warning: {each.message}" for each in outcome.warnings)]
        lines.append(f"Verified report: {outcome.report}")
    elif outcome.ok:
        lines = [f"Every batch is collected. Next: {command(day, 'publish')}"]
    else:
        lines = ["The report is withheld.", *finding_lines(outcome.findings), "When the cause is mended, run:"]
        lines += [f"  {step}" for step in outcome.next_commands] + alternative_lines(decisions)
    fields = {
        "date": day.date,
        "report": outcome.report,
        "batches": [asdict(status) for status in statuses(day)],
        "findings": finding_fields(outcome.findings),
        "next": outcome.next_commands,
        "alternatives": decisions,
        "changes": outcome.changes,
        "warnings": finding_fields(outcome.warnings),
    }
    return Reply(lines + cutoff_advice(day), fields, exit_code(outcome.ok))
