"""Who may use the agent's verbs, and on which try. The commands and the MCP server share this."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from collect_all.collect.by_hand import next_turn
from collect_all.collect.turn import TOKEN_VARIABLE, Turn, current_turn, require_turn, was_issued
from collect_all.workspace.day import Day

_WAIT_S = 10  # for another of these verbs; a run holds the day for longer, and is not waited for


@contextmanager
def admitted(day: Day) -> Iterator[str | None]:
    """A run's child shows its token, since its parent holds the run lock. Anyone else takes that lock."""
    if token := os.environ.get(TOKEN_VARIABLE):
        yield token
    else:
        day.window_from_now()  # refuses a day to come, before a folder is made for it
        with day.store.running(_WAIT_S):
            yield None


def turn_to_work_on(day: Day) -> Turn | None:
    """For a run's child this is its own try or nothing: it never moves on."""
    with admitted(day) as token:
        if token is None:
            return next_turn(day)
        return current_turn(day, token) if was_issued(day, token) else require_turn(day, token)
