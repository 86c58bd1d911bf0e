"""run, collect, publish, send and rerun."""

from argparse import Namespace
from dataclasses import asdict, replace
from pathlib import Path

from collect_all.base.errors import CollectAllError, UsageError
from collect_all.cli.context import day_of, progress_to
from collect_all.cli.reply import Reply, alternative_lines, exit_code, finding_fields, finding_lines
from collect_all.collect.status import statuses
from collect_all.pipeline.alternatives import alternatives
from collect_all.pipeline.deliveries import deliveries
from collect_all.pipeline.flow import run_flow
from collect_all.pipeline.orchestrator import orchestrating
from collect_all.pipeline.outcome import Outcome, command, cutoff_advice, delivery_remedies, missing_advice
from collect_all.workspace.day import Day
from collect_all.workspace.folder import load_workspace


def run(arguments: Namespace) -> Reply:
    if arguments.scheduled:
        return _run_scheduled(arguments)
    day = day_of(arguments)
    return _reply(day, run_flow(day, progress_to(arguments)))


def _run_scheduled(arguments: Namespace) -> Reply:
    from collect_all.schedule.keeper import keep_slot
    from collect_all.schedule.slots import latest_slot

    if arguments.date:
        raise UsageError("--scheduled takes its date from the slot. Give --scheduled or --date, not both.")
    slot = latest_slot(load_workspace(Path.cwd()).desk)
    kept = keep_slot(Path.cwd(), slot, progress_to(arguments))
    fields = {"slot": slot.isoformat(), "skipped": kept.skipped}
    if kept.outcome is None:
        return Reply([f"Skipped: {kept.reason}"], fields | {"date": kept.day.date, "report": None, "findings": []})
    reply = _reply(kept.day, kept.outcome, advise=False)
    return replace(reply, fields=reply.fields | fields)


def send(arguments: Namespace) -> Reply:
    from collect_all.pipeline.sending import release

    day, say = day_of(arguments), progress_to(arguments)
    with orchestrating(day, say):
        return _reply(day, release(day, arguments.again, say), advise=False)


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


def _reply(day: Day, outcome: Outcome, *, advise: bool = True) -> Reply:
    decisions = [] if outcome.ok else alternatives(day, outcome.findings)
    if outcome.published_before and not outcome.checked_again:
        lines = [f"Already published, and not checked again: {outcome.report}"]
    elif outcome.report:
        lines = [*outcome.changes, *(f"Warning: {each.message}" for each in outcome.warnings)]
        lines.append(f"Verified report: {outcome.report}")
    elif outcome.ok:
        lines = [f"Every batch is collected. Next: {command(day, 'publish')}"]
    else:
        lines = ["The report is withheld.", *finding_lines(outcome.findings), "When the cause is mended, run:"]
        lines += [f"  {step}" for step in outcome.next_commands] + alternative_lines(decisions)
    channels, steps = outcome.deliveries, outcome.next_commands
    if outcome.report and not channels:  # a stage that does not send
        channels = deliveries(day)
        steps = delivery_remedies(day, channels)
    if outcome.report:
        lines += [*(f"  {each.line}" for each in channels), *(f"Next: {step}" for step in steps)]
    batches = statuses(day)
    fields = {
        "date": day.date,
        "report": outcome.report,
        "batches": [asdict(status) for status in batches],
        "findings": finding_fields(outcome.findings + outcome.undelivered),
        "deliveries": [asdict(each) for each in channels],
        "next": steps,
        "alternatives": decisions,
        "changes": outcome.changes,
        "warnings": finding_fields(outcome.warnings),
    }
    code = CollectAllError.exit_code if outcome.undelivered else exit_code(outcome.ok)
    return Reply(lines + (missing_advice(day, batches) + cutoff_advice(day) if advise else []), fields, code)
