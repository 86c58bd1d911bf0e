"""Compose, render, verify. What lock 2 refuses is collected again, a bounded number of times."""

from collections.abc import Callable, Collection, Sequence

from collect_all.collect.status import BatchStatus, statuses
from collect_all.desk.model import Batch
from collect_all.facts.edition import Edition, Paragraph
from collect_all.facts.prose import Prose
from collect_all.pipeline.outcome import Outcome, Say, command, unfinished
from collect_all.pipeline.reports import (
    current_report,
    edited_report,
    inputs_of,
    place_report,
    report_path,
    restore_name,
    revised_edition,
)
from collect_all.report.compose import compose
from collect_all.report.material import Material
from collect_all.report.render import render
from collect_all.store.events import Composed, NotesApplied, Published, Verified, Withheld
from collect_all.store.files import write_atomically
from collect_all.verify.house import require_template
from collect_all.verify.verifier import Verdict, verify
from collect_all.workspace.day import Day

MAX_ROUNDS = 3

Recollect = Callable[[Sequence[Batch]], list[BatchStatus]]
Render = Callable[[Edition, Day], bytes]
Write = Callable[[Material], Prose | None]


def publish(day: Day, say: Say, recollect: Recollect, render: Render = render) -> Outcome:
    """The caller holds the day's run lock. Lock 2 trusts no renderer, so the drill may bring a broken one."""
    missing = unfinished(day, [status for status in statuses(day) if status.state not in ("done", "empty")])
    outcome = _rounds(day, say, recollect, render) if missing.ok else missing
    if not outcome.ok and day.store.ledger.entries():
        day.store.ledger.append(Withheld(findings=outcome.findings))
    return outcome


def _rounds(day: Day, say: Say, recollect: Recollect, render: Render) -> Outcome:
    if current_report(day):
        restore_name(day)
        return Outcome(current_report(day), published_before=True)
    require_template(day)
    blanked: set[tuple[str, str]] = set()
    write = _writer(day, say)
    for round_number in range(1, MAX_ROUNDS + 1):
        staged = _Staged(day, blanked, write, render)
        verdict = staged.verify()
        if verdict.ok:
            return staged.release()
        for finding in {(each.rule, each.subject): each for each in reversed(verdict.findings)}.values():
            say(f"lock 2: {finding.rule}: {finding.message}")
        if round_number == MAX_ROUNDS or not _mendable(verdict):
            break
        blanked |= verdict.unverifiable
        failed = unfinished(day, recollect([batch for batch in day.desk.batches if batch.id in verdict.recollect]))
        if not failed.ok:
            return Outcome(None, verdict.findings + failed.findings, failed.next_commands)
    reruns = [command(day, "rerun", batch) for batch in sorted(verdict.recollect)]
    return Outcome(None, verdict.findings, reruns or [command(day, "publish")])


def _mendable(verdict: Verdict) -> bool:
    return bool(verdict.recollect or verdict.unverifiable)


def _writer(day: Day, say: Say) -> Write:
    if day.desk.writer is None:
        return lambda material: None
    from collect_all.writer.drafting import Drafting  # the model's client takes seconds to import

    day.workspace.require_writer()
    return Drafting(day, day.desk.writer, say).write


class _Staged:
    """One composition, recorded in the ledger before it is rendered, since the file carries that record's hash."""

    def __init__(self, day: Day, blanked: Collection[tuple[str, str]], write: Write, render: Render) -> None:
        self._day, self._inputs = day, inputs_of(day)
        standing = {batch.id: found for batch in day.desk.batches if (found := day.standing(batch))}
        material = Material(day, standing, revised_edition(day, self._inputs), blanked)
        self._warnings = material.warnings()
        self._edition = compose(material, write(material))
        self._edition_object = day.store.objects.put(self._edition.to_bytes())
        if self._edition.notes_object:
            day.store.ledger.append(NotesApplied(notes_object=self._edition.notes_object, warnings=self._warnings))
        head = day.store.ledger.append(Composed(edition_object=self._edition_object))
        self._data = render(self._edition.stamped(head), day)
        self._report_object = day.store.objects.put(self._data)

    def verify(self) -> Verdict:
        verdict = verify(self._day, self._data)
        self._day.store.ledger.append(
            Verified(
                edition_object=self._edition_object,
                report_object=self._report_object,
                readings=verdict.readings,
                findings=verdict.findings,
            )
        )
        return verdict

    def release(self) -> Outcome:
        store = self._day.store
        write_atomically(store.checkpoints / "prices.parquet", store.objects.get(self._edition.snapshot_object))
        edited = edited_report(self._day)
        path = place_report(self._day, self._data, self._edition.revision)
        store.ledger.append(
            Published(
                edition_object=self._edition_object,
                report_object=self._report_object,
                path=path.relative_to(store.root).as_posix(),
                revision=self._edition.revision,
                inputs=self._inputs,
            )
        )
        changes = [each.text for each in self._edition.blocks if isinstance(each, Paragraph) and each.role == "change"]
        if path != (usual := report_path(self._day)):
            changes.append(f"{usual.name} is open in another program and is out of date. Close it, and publish again.")
        elif edited:
            changes.append(f"{usual.name} had been edited by hand. That version is now in reports/edited/.")
        return Outcome(path, changes=changes, warnings=self._warnings)
