"""What a command takes from its surroundings: the workspace, the date and a place for progress."""

import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from collect_all.base.text import printable
from collect_all.workspace.day import Day, open_day
from collect_all.workspace.folder import load_workspace


def day_of(arguments: Namespace) -> Day:
    return open_day(load_workspace(Path.cwd()), arguments.date)


def progress_to(arguments: Namespace) -> Callable[[str], None]:
    """With --json, standard output holds the one object and nothing else."""
    return lambda line: print(printable(line), file=sys.stderr if arguments.json else sys.stdout)
