"""The stages of a day, in plain Python. The Prefect flow and the stage commands share them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from collect_all.agents.choice import collector_for
from collect_all.collect.collection import collecting, window_of
from collect_all.collect.collectors import CodeCollector, Collector
from collect_all.collect.losses import RERUN
from collect_all.collect.status import BatchStatus, due_batches, statuses
from collect_all.desk.model import Batch, NewsBatch
from collect_all.facts.news import Window
from collect_all.pipeline.outcome import Outcome, Say, batch_line, unfinished
from collect_all.store.approvals import carry_over
from collect_all.workspace.day import Day

RUN_WAIT_S = 60  # for another run of the same day to end


@dataclass(frozen=True)
class Orchestrator:
    day: Day
    say: Say
    collector: Collector | None = None  # in place of the one that the desk asks for

    def due(self, window: Window | None = None) -> list[Batch]:
        return due_batches(self.day, window or window_of(self.day))

    @contextmanager
    def collecting(
        self, batches: Sequence[Batch], reason: str, window: Window | None = None
    ) -> Iterator[Callable[[Batch], BatchStatus]]:
        """Starts the requests of all these batches, and gives the step that collects one."""
        if self.day.template_file:
            from collect_all.verify.house import require_template

            require_template(self.day)
        has_news = any(isinstance(batch, NewsBatch) for batch in batches)
        collector = self.collector or (collector_for(self.day.desk.agent) if has_news else CodeCollector())
        with collecting(self.day, batches, window or window_of(self.day), reason, collector) as collection:

            def collect_one(batch: Batch) -> BatchStatus:
                status = collection.collect(batch)
                self.say(batch_line(status))
                return status

            yield collect_one

    def collect_batches(self, batches: Sequence[Batch], reason: str, window: Window | None = None) -> list[BatchStatus]:
        if not batches:
            return []
        with self.collecting(batches, reason, window) as collect_one:
            return [collect_one(batch) for batch in batches]

    def collect(self) -> Outcome:
        return unfinished(self.day, self.collect_batches(self.due(), "collect"))

    def publish(self) -> Outcome:
        # Imported here, so that `collect` does not pay for Word, charts and Parquet.
        from collect_all.pipeline.publish import publish

        return publish(self.day, self.say, lambda batches: self.collect_batches(batches, "lock 2"))

    def send(self, published: Outcome, *, alerting: bool = True) -> Outcome:
        """The end of a run: the report goes to its channels, or word of the trouble to the operator."""
        if not self.day.desk.delivery.channels:
            return published
        from collect_all.pipeline.sending import alert, send_after

        outcome = send_after(self.day, published, self.say)
        if alerting:
            alert(self.day, outcome, self.say)
        return outcome

    def rerun(self, batches: Sequence[Batch], window: Window | None = None) -> Outcome:
        failed = unfinished(self.day, self.collect_batches(batches, "refresh" if window else RERUN, window))
        return self.publish() if failed.ok else failed

    def rerun_failed(self) -> Outcome:
        """Also those that an approval or an edit has left without a checkpoint."""
        failed = unfinished(self.day, statuses(self.day)).findings
        return self.rerun([self.day.desk.batch(finding.batch) for finding in failed if finding.batch])

    def rerun_all(self) -> Outcome:
        return self.rerun(self.day.desk.batches, self.day.window_from_now())


@contextmanager
def orchestrating(day: Day, say: Say, collector: Collector | None = None) -> Iterator[Orchestrator]:
    """Holds the day's run lock."""
    day.window_from_now()  # refuses a day to come, before a folder is made for it
    with day.store.running(RUN_WAIT_S):
        carry_over(day.store)
        yield Orchestrator(day, say, collector)
