"""Times whole commands on a recorded day. Run with `make bench`; docs/benchmarks.md has the method."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
RECORDINGS = Path(os.environ.get("COLLECT_ALL_SHARED", CHECKOUT.parent / "shared")) / "recordings"
SAMPLES = 3
DATE = ("--date", "2026-08-19")


def measured(folder: Path, *command: str) -> tuple[float, float]:
    """Seconds, and peak resident megabytes."""
    started = time.perf_counter()
    child = subprocess.Popen([sys.executable, *command], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(command)} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def one_sample(folder: Path, desk: str) -> dict[str, tuple[float, float]]:
    def collect_all(*arguments: str) -> tuple[float, float]:
        return measured(folder, "-m", "collect_all", *arguments, *DATE)

    def start_afresh() -> None:
        for name in ("audit", "checkpoints", "reports"):
            shutil.rmtree(folder / name, ignore_errors=True)

    (folder / "desk.toml").write_text(desk, encoding="utf-8")
    start_afresh()
    collect, publish = collect_all("collect"), collect_all("publish")
    figures = {"collect + publish": (collect[0] + publish[0], max(collect[1], publish[1]))}
    figures["status"] = collect_all("status")
    figures["rerun of one price batch"] = collect_all("rerun", "stocks")
    start_afresh()
    collect_all("next")
    collect_all("fetch")
    figures["save"] = collect_all("save", "--raw-file", str(max(folder.glob("checkpoints/*/raw/lithium-*"))))
    figures["from prefect import flow"] = measured(folder, "-c", "from prefect import flow")
    return figures


def main() -> None:
    if not RECORDINGS.is_dir():
        raise SystemExit(f"The recordings are not at {RECORDINGS}.")
    os.environ["DO_NOT_TRACK"] = "1"
    replay = [sys.executable, str(RECORDINGS / "replay.py"), "--port", "0"]
    with subprocess.Popen(replay, stdout=subprocess.PIPE, text=True) as server, tempfile.TemporaryDirectory() as folder:
        try:
            desk = (RECORDINGS / "desk.toml").read_text(encoding="utf-8")
            desk = desk.replace("http://127.0.0.1:8817", server.stdout.readline().strip())
            samples = [one_sample(Path(folder), desk) for _ in range(SAMPLES)]
        finally:
            server.terminate()
    for name in samples[0]:
        seconds, megabytes = zip(*(sample[name] for sample in samples), strict=True)
        print(f"{name:28} {statistics.median(seconds):6.2f} s {max(megabytes):5.0f} MB")


if __name__ == "__main__":
    main()
