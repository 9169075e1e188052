"""Reads what `run` has left in a folder. A figure that is missing is None."""

import json
from pathlib import Path
from statistics import median
from typing import Any, Callable, Iterable, Optional, Union

OURS = "shmstore"
MIB = 1 << 20

Run = dict[str, Any]  # one store's figures from get-latency, together with the job's settings
Figure = Union[str, Callable[[Run], float]]  # a field of a run, or a formula over its fields


def value_of(run: Run, figure: Figure) -> Optional[float]:
    if run["error"]:
        return None
    value: Optional[float] = run.get(figure) if isinstance(figure, str) else figure(run)
    return value


def median_of(values: Iterable[Optional[float]]) -> Optional[float]:
    present = [value for value in values if value is not None]
    return median(present) if present else None


def paired_ratio(dividends: list[Run], divisors: list[Run], figure: Figure) -> Optional[float]:
    """The ratio is taken within each pair first, so a slow minute hits both sides alike."""
    pairs = [(value_of(a, figure), value_of(b, figure)) for a, b in zip(dividends, divisors)]
    return median_of(a / b for a, b in pairs if a is not None and b)


def launch_and_fence_ms(run: Run) -> float:
    return float(run["init_ms"] + run["fence_ms"])


def stored_mib(run: Run) -> float:
    return float(run["server_private_mib"] + run["segment_mib"])


def stored_over_values(run: Run) -> float:
    return stored_mib(run) * MIB / float(run["ranks"] * run["keys"] * run["value_size"])


class Results:
    """The parts that were run on one PMIx release."""

    def __init__(self, folder: Path) -> None:
        parts = [json.loads(file.read_text()) for file in sorted(folder.glob("part-*.json"))]
        if not parts:
            raise ValueError(f"{folder} has no results")
        self.pmix: str = parts[0]["pmix"]
        self.peer: str = parts[0]["peer"]
        self.machine: str = parts[0]["machine"]
        self.pairs: set[int] = {part["pairs"] for part in parts}
        self.runs: dict[str, list[Run]] = {
            name: runs for part in parts for name, runs in part["runs"].items()}
        self.operations: Optional[str] = next((p["table"] for p in parts if p["table"]), None)

    def ours(self, experiment: str) -> list[Run]:
        return [run for run in self.runs.get(experiment, []) if run["name"] == OURS]

    def theirs(self, experiment: str) -> list[Run]:
        return [run for run in self.runs.get(experiment, []) if run["name"] != OURS]

    def our_median(self, experiment: str, figure: Figure) -> Optional[float]:
        return median_of(value_of(run, figure) for run in self.ours(experiment))

    def their_median(self, experiment: str, figure: Figure) -> Optional[float]:
        return median_of(value_of(run, figure) for run in self.theirs(experiment))

    def speedup(self, experiment: str, figure: Figure) -> Optional[float]:
        return paired_ratio(self.theirs(experiment), self.ours(experiment), figure)

    def cost(self, experiment: str, figure: Figure) -> Optional[float]:
        return paired_ratio(self.ours(experiment), self.theirs(experiment), figure)

    def growth(self, figure: Figure) -> Optional[float]:
        return paired_ratio(self.ours("largest"), self.ours("eighth"), figure)

    def failures(self) -> list[tuple[str, Run]]:
        return [(name, run) for name, runs in self.runs.items() for run in runs if run["error"]]
