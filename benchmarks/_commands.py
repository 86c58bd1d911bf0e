"""Runs whole commands against the recorded week, and times them."""

import importlib.util
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

CHECKOUT = Path(__file__).resolve().parent.parent
RECORDINGS = Path(os.environ.get("COLLECT_ALL_SHARED", CHECKOUT.parent / "shared")) / "recordings"
DATE = "2026-08-19"
EVENING = f"{DATE}T23:59:59+08:00"
SAMPLES = 3


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # peak resident


def replay_module() -> Any:
    if not RECORDINGS.is_dir():
        raise SystemExit(f"The recordings are not at {RECORDINGS}.")
    spec = importlib.util.spec_from_file_location("recorded_week", RECORDINGS / "replay.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def recorded_desk(gateway: str) -> str:
    return (RECORDINGS / "desk.toml").read_text(encoding="utf-8").replace("http://127.0.0.1:8817", gateway)


def start_afresh(folder: Path, desk: str) -> None:
    (folder / "desk.toml").write_text(desk, encoding="utf-8")
    for name in (f"audit/{DATE}", f"checkpoints/{DATE}", "reports"):
        shutil.rmtree(folder / name, ignore_errors=True)


# A child's peak counts what it inherited, so a small process in between starts it.
_STARTER = """import os, subprocess, sys
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(usage.ru_maxrss)
sys.exit(bool(status))"""


def python(folder: Path, *arguments: str) -> Cost:
    command = [sys.executable, "-S", "-c", _STARTER, sys.executable, *arguments]
    started = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=os.environ | {"DO_NOT_TRACK": "1"}, stdout=subprocess.PIPE)
    if done.returncode:
        raise SystemExit(f"{' '.join(arguments)} failed")
    return Cost(time.perf_counter() - started, int(done.stdout) / 1024)


def collect_all(folder: Path, *arguments: str) -> Cost:
    return python(folder, "-m", "collect_all", *arguments, "--date", DATE)


def whole_day(folder: Path, desk: str) -> Cost:
    start_afresh(folder, desk)
    collect, publish = collect_all(folder, "collect"), collect_all(folder, "publish")
    return Cost(collect.seconds + publish.seconds, max(collect.megabytes, publish.megabytes))


def show(samples: Sequence[dict[str, Cost]]) -> None:
    for name in samples[0]:
        seconds, megabytes = zip(*(sample[name] for sample in samples), strict=True)
        print(f"{name:36} {statistics.median(seconds):6.2f} s {max(megabytes):5.0f} MB")
