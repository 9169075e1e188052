"""Checks that a run used the stores as its script intends. A rank that had fallen back by surprise
would give hash's answers, and prove nothing."""

import re
from collections.abc import Iterator
from pathlib import Path

from jobs import Job
from transcript import Stores, lines_of

# keys.h has this key. Ranks ask for it only about another job, once it has reached their node.
KEY_FOR_OTHER_JOB = "for the other job"

# scripts.c gives this title to the step that fills the segment.
OVERFLOWING = "overflowing"

DIRECTLY = "is registered directly"
AUDIT = "shmstore: audit:"


def faults_in_overflow(job: Job, folder: Path) -> Iterator[str]:
    """Every rank must have had its segment until that step, and have lost it by the next survey."""
    stores = Stores(folder)
    steps = [(int(number), title) for event, number, title in
             (line.split("\t") for line in lines_of(folder / "transcript")
              if line.startswith("step\t"))]
    cause = min(number for number, title in steps if title == OVERFLOWING)
    survey = min(number for number, title in steps if title and number > cause)
    for proc in (f"job:{rank}" for rank in range(job.nodes * job.ranks_per_node)):
        if not cause <= min(stores.on_hash.get(proc, [-1])) <= survey:
            yield f"In the {folder.name} run, {proc} did not lose its segment at step {cause}."


def faults_in_fallback(job: Job, folder: Path, log: list[str]) -> Iterator[str]:
    if not Stores(folder).on_hash or not any("max_size" in line for line in log):
        yield f"No segment was abandoned in the {folder.name} run."
    elif job.script == "overflow":
        yield from faults_in_overflow(job, folder)


def faults_without_fallback(job: Job, folder: Path, log: list[str]) -> Iterator[str]:
    run, stores = folder.name, Stores(folder)
    expected = {f"job:{rank}" for rank in job.ranks_without_plugin}
    without_segment = {*stores.on_hash, *stores.builtin}
    if without_segment != expected:
        yield f"These ranks had no segment in the {run} run: {' '.join(sorted(without_segment))}"
    when_off = Stores(folder.parent / "off").builtin if job.has_builtin_stores else {}
    if stores.builtin != {proc: name for proc, name in when_off.items() if proc in expected}:
        yield f"These ranks used a store of libpmix's in the {run} run: {stores.builtin}"
    for proc in sorted(stores.with_segment):
        counts = re.findall(rf"shmstore: {re.escape(proc)}: (\d+) gets were direct", "\n".join(log))
        if not counts or any((count != "0") != (run == "direct") for count in counts):
            yield f"{proc} reported {counts} direct gets in the {run} run."
    if sum(f"job job {DIRECTLY}" in line for line in log) < job.nodes:
        yield f"Some server of the {run} run did not register the job directly."
    for line in log:
        if not ("gets were direct" in line or DIRECTLY in line
                or "gets no topology: HWLOC_SYNTHETIC is set" in line
                or (": not direct: " in line and KEY_FOR_OTHER_JOB not in line)
                or (expected and re.search("uses? hash", line))):
            yield f"The {run} run printed: {line}"


def faults_in_use_of_stores(job: Job, folder: Path) -> Iterator[str]:
    if Stores(folder / "hash").with_segment:
        yield "A rank had a segment in the hash run."
    for run in ("direct", "plain"):
        log = [line for line in lines_of(folder / run / "log") if "shmstore: " in line]
        yield from (f"The {run} run printed: {line}" for line in log if AUDIT in line)
        check = faults_in_fallback if job.max_size else faults_without_fallback
        yield from check(job, folder / run, log)
