"""Every fault in a ledger's chain. Other commands stop at the first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from collect_all.base.errors import Finding
from collect_all.base.text import excerpt
from collect_all.store.ledger import GENESIS, LedgerEntry, read_entry


@dataclass(frozen=True)
class Chain:
    entries: list[LedgerEntry]  # those that can be read, in the file's order
    findings: list[Finding]
    is_torn: bool  # a crash cut its last line short


def read_chain(path: Path) -> Chain:
    if not path.is_file():
        return Chain([], [Finding("record_missing", f"The ledger {path} is missing.")], False)
    *lines, unfinished = path.read_bytes().split(b"\n")
    entries, findings = [], []
    places: list[int] = []
    for line in lines:
        entry = read_entry(line)
        # A changed record cannot be trusted to name its own place.
        places.append(entry.seq if entry and entry.is_intact else (places[-1] + 1 if places else 1))
        if entry is None:
            findings.append(_about("record_changed", places[-1], "cannot be read"))
            continue
        entries.append(entry)
        if not entry.is_intact:
            findings.append(_about("record_changed", places[-1], f"({excerpt(entry.event)}) was changed"))
    intact = [entry for entry in entries if entry.is_intact]
    return Chain(entries, [*findings, *_misplaced(places), *_unlinked(intact)], bool(unfinished))


def _misplaced(places: Sequence[int]) -> Iterator[Finding]:
    for before, after in pairwise(sorted({0, *places})):
        if after > before + 1:
            more = f", and so are those up to record {after - 1}" if after > before + 2 else ""
            yield _about("record_missing", before + 1, f"is missing{more}")
    for before, after in pairwise([0, *places]):
        if after <= before:
            yield _about("record_moved", after, f"stands after record {before}")


def _unlinked(intact: Sequence[LedgerEntry]) -> Iterator[Finding]:
    """A record that was changed and hashed anew shows only in the link from the next."""
    hashes = {0: GENESIS} | {entry.seq: entry.hash for entry in intact}
    for entry in intact:
        if hashes.get(entry.seq - 1, entry.prev) != entry.prev:
            fault = f"is not the one that record {entry.seq} was written after"
            yield _about("record_changed", entry.seq - 1, fault)


def _about(rule: str, number: int, fault: str) -> Finding:
    return Finding(rule, f"Record {number} {fault}.", subject=str(number))
