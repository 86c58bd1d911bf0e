"""`collect_all demo`: the real flow, offline, with three faults for the locks to catch."""

from datetime import date, timedelta
from pathlib import Path

from collect_all.base import clock
from collect_all.base.errors import CollectAllError
from collect_all.demo.faults import Forger, UnsteadyPrices
from collect_all.demo.folder import fresh_demo_day
from collect_all.demo.loops import loops_of
from collect_all.demo.server import SimulatedSources
from collect_all.demo.world import World, trading_days
from collect_all.pipeline.flow import run_flow
from collect_all.pipeline.outcome import Say
from collect_all.sources.contract import BEIJING


def run_demo(folder: Path, say: Say) -> Path:
    """Returns the report."""
    with SimulatedSources(World(latest_finished_day())) as server:
        day = fresh_demo_day(folder, server.url, server.world.date)
        server.hook = UnsteadyPrices(server.world, day.store.ledger)
        say("Simulated sources and invented companies, with three faults for the locks to catch.")
        outcome = run_flow(day, say, Forger())
    for line in loops_of(day):
        say(line)
    if outcome.report is None:
        raise CollectAllError(
            " ".join(["The demo's report was withheld.", *(each.message for each in outcome.findings)])
        )
    return outcome.report


def latest_finished_day() -> date:
    """Never today: the invented news runs into the evening."""
    return trading_days("XSHG", clock.now().astimezone(BEIJING).date() - timedelta(days=1))[-1]
