"""Reads what `run` has left in a folder. A figure that is missing is None."""

import copy
import json
from pathlib import Path
from statistics import median
from typing import Any, Callable, Iterable, Optional, Union

OURS = "shmstore"
MIB = 1 << 20
LAUNCHERS = {"slurm": "slurmd", "prrte": "prte"}  # with the program that each needs
OPEN_MPI_STACK = "pmix-3.2"
STACKS = {  # by their folders, which `make stacks` fills
    "pmix-3.2.3": "Open MPI 4.1.1",
    OPEN_MPI_STACK: "Open MPI 4.1.6",
    **{f"pmix-{release}": f"libpmix {release}"
       for release in ("5.0.2", "5.0.6", "5.0.8", "6.0", "6.1")},
}

Run = dict[str, Any]  # one store's figures from one run, together with the job's settings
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


def ranks_init_ms(run: Run) -> float:
    return float(run["init_ms"] - run["register_ms"])


def stored_mib(run: Run) -> float:
    return float(run["server_private_mib"] + run["segment_mib"])


def stored_over_values(run: Run) -> float:
    return stored_mib(run) * MIB / float(run["ranks"] * run["keys"] * run["value_size"])


class Results:
    """The parts that were run on one PMIx release."""

    def __init__(self, folder: Path) -> None:
        self.parts = {file.stem.removeprefix("part-"): json.loads(file.read_text())
                      for file in sorted(folder.glob("part-*.json"))}
        parts = list(self.parts.values())
        if not parts:
            raise ValueError(f"{folder} has no results")
        self.pmix: str = parts[0]["pmix"]
        self.peer: str = parts[0]["peer"]
        self.title = f"PMIx {self.pmix}"
        self.runs: dict[str, list[Run]] = {
            name: runs for part in parts for name, runs in part["runs"].items()}
        self.operations: Optional[str] = next((p["table"] for p in parts if p["table"]), None)

    def under(self, launcher: str) -> "Results":
        """The experiments LAUNCHER/NAME alone, each as NAME."""
        prefix = f"{launcher}/"
        view = copy.copy(self)
        view.parts = {name: part for name, part in self.parts.items()
                      if any(experiment.startswith(prefix) for experiment in part["runs"])}
        view.runs = {name.removeprefix(prefix): runs for name, runs in self.runs.items()
                     if name.startswith(prefix)}
        version = next((run["launcher"] for run in view.all_runs() if "launcher" in run), launcher)
        view.title = f"{version}, {self.title}"
        return view

    def simulated_parts(self) -> list[dict[str, Any]]:
        return [part for name, part in self.parts.items()
                if not name.startswith(("launchers", "stacks"))]

    def all_runs(self) -> list[Run]:
        return [run for runs in self.runs.values() for run in runs]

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

    def rank_growth(self, stack: str) -> Optional[float]:
        """The MiB that a rank holds in the large job beyond those in the job of one node."""
        small, large = ([value_of(run, "private_mib") for run in self.ours(f"{stack}-{size}")]
                        for size in ("small", "large"))
        return median_of(b - a for a, b in zip(small, large) if a is not None and b is not None)

    def failures(self) -> list[tuple[str, Run]]:
        return [(name, run) for name, runs in self.runs.items() for run in runs if run["error"]]


def by_launcher(releases: list[Results]) -> list[Results]:
    views = [results.under(launcher) for results in releases for launcher in LAUNCHERS]
    return [view for view in views if view.runs]


def describe_node(launchers: list[Results]) -> str:
    return " or ".join(sorted({f"a node with {run['local_ranks']} ranks and {run['cpus']} CPUs"
                               for r in launchers for run in r.all_runs() if not run["error"]}))
