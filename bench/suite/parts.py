"""What each part of the suite runs. An experiment is a list of runs, one for each pair."""

import ctypes
import json
import os
import platform
import re
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Callable, Optional, Sequence

from results import LAUNCHERS, OPEN_MPI_STACK, OURS, STACKS, Run

OPEN_MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_btl_tcp_if_include": "lo",
}
PATH_VARIABLE = "PMIX_MCA_mca_base_component_path"
LAUNCH = Path(__file__).resolve().parent.parent / "launchers/run"
BUILDS = Path(__file__).resolve().parents[2] / "tests/differential/builds.py"
# For each of the suite's pairs, where the runs are short and noisy.
SHORT_PAIRS, SHORTEST_PAIRS = 3, 9
PR_SET_THP_DISABLE = 41


def describe_machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return (f"{len(os.sched_getaffinity(0))} CPUs ({model[1] if model else platform.machine()}), "
            f"Linux {platform.release().split('-')[0]}")


def usable_launchers() -> list[str]:
    path = f"{os.environ['PATH']}:/usr/sbin"
    found = [name for name, program in LAUNCHERS.items() if shutil.which(program, path=path)]
    if found and os.geteuid() == 0:
        return found
    print("The real launchers are left out: they need root, and Slurm or PRRTE.", file=sys.stderr)
    return []


def flattened(report: dict[str, Any]) -> Run:
    """A figure of a stage becomes STAGE.FIGURE."""
    run = {}
    for name, value in report.items():
        run.update({f"{name}.{figure}": value[figure] for figure in value}
                   if isinstance(value, dict) else {name: value})
    return run


class Suite:
    def __init__(self, build: Path, output: Path, pairs: int, quick: bool) -> None:
        self.build, self.output, self.quick = build, output, quick
        self.pairs = 1 if quick else pairs
        self.standard, self.large, self.dense = (256, 512, 8) if quick else (16384, 131072, 256)
        self.smaller = [self.large // divisor for divisor in ((4,) if quick else (64, 16, 4))]
        self.local_ranks = 2 if quick else 32
        self.environment = {**os.environ, **OPEN_MPI_SETTINGS}
        self.environment.pop("PMIX_MCA_gds", None)
        self.environment["PMIX_MCA_gds_shmstore_enable"] = "0"
        self.runs: dict[str, list[Run]] = {}
        self.table: Optional[str] = None
        # The first store is the one that libpmix picks by itself.
        self.peer = self.get_latency("--list").split()[0]
        self.pmix = json.loads(self.get_latency(
            "--json", "--register-only", "--ranks", 1, "--stores", "hash"))["pmix"].split()[1]

    def execute(self, *command: object) -> subprocess.CompletedProcess[str]:
        return subprocess.run([str(word) for word in command], env=self.environment, text=True,
                              stdin=subprocess.DEVNULL, capture_output=True, errors="replace")

    def short_pairs(self, factor: int = SHORT_PAIRS) -> range:
        return range(1 if self.quick else self.pairs * factor)

    def get_latency(self, *options: object, settings: Sequence[str] = ()) -> str:
        """A store's failure is in the report. Only a missing report ends the suite."""
        done = self.execute("env", *settings, self.build / "bin/get-latency", *options)
        if not done.stdout:
            sys.exit(done.stderr or "get-latency printed nothing")
        return done.stdout

    def measure(self, experiment: str, store: str, ranks: int, *options: object) -> None:
        earlier = self.runs.setdefault(experiment, [])
        if any(run["name"] == store and run["error"] for run in earlier):
            return
        report = json.loads(self.get_latency(
            "--json", "--stores", store, "--ranks", ranks, "--read-limit", 1, *options))
        earlier.append({**report["stores"][0], **report["job"]})

    def measure_pair(self, experiment: str, ranks: int, *options: object) -> None:
        for store in self.peer, OURS:
            self.measure(experiment, store, ranks, *options)

    def measure_variant(self, experiment: str, ranks: int, options: Sequence[object],
                        settings: Sequence[str] = (), more: Sequence[object] = ()) -> None:
        """Runs shmstore as it is, and as its own peer with these settings and further options."""
        runs = self.runs.setdefault(experiment, [])
        sides = [("variant", settings, more), (OURS, (), ())]
        for name, variables, added in reversed(sides) if len(runs) % 4 else sides:
            report = json.loads(self.get_latency("--json", "--stores", OURS, "--ranks", ranks,
                                                 *options, *added, settings=variables))
            runs.append({**report["stores"][0], **report["job"], "name": name})

    def measure_node(self, experiment: str, name: str, expected: str, settings: list[str],
                     *arguments: object) -> None:
        """A run counts only if its ranks were on the expected store."""
        done = self.execute("env", f"{PATH_VARIABLE}={self.build}/lib/pmix", *settings,
                            self.build / "bench/node-cost", *arguments)
        run: Run = json.loads(done.stdout) if done.stdout else {"error": "it printed nothing"}
        if not run["error"] and run["served_by"] != expected:
            run["error"] = f"served by {run['served_by']} instead"
        self.runs.setdefault(experiment, []).append({**run, "name": name})

    def measure_launcher(self, launcher: str, experiment: str, ranks: int, until: str) -> None:
        """Runs one pair, in the other order than the last."""
        runs = self.runs.setdefault(f"{launcher}/{experiment}", [])
        sides = [(self.peer, "default"), (OURS, OURS)]
        for name, store in reversed(sides) if len(runs) % 4 else sides:
            done = self.execute(LAUNCH, self.build, launcher, "--store", store, "--ranks", ranks,
                                "--local-ranks", self.local_ranks, "--until", until)
            run = flattened(json.loads(done.stdout or '{"error": "it printed nothing"}'))
            if run["error"]:
                print(done.stderr, file=sys.stderr)
            elif run["served_by"] != name:
                run["error"] = f"served by {run['served_by']} instead"
            runs.append({**run, "name": name, "ranks": ranks})

    def on_stack(self, stack: Path, links: Path) -> list[str]:
        """The words that put a rank on the stack's libpmix, as the differential tester does."""
        links.mkdir()
        build = runpy.run_path(str(BUILDS))["Build"](self.build, stack=stack)
        settings = {PATH_VARIABLE: self.build / "lib/pmix", **build.library_settings(links)}
        return ["env", *(f"{name}={value}" for name, value in settings.items())]

    def measure_rank(self, experiment: str, store: str, ranks: int, wrapper: list[str]) -> None:
        """node-cost passes on to stderr what the rank prints."""
        done = self.execute("env", f"{PATH_VARIABLE}={self.build}/lib/pmix",
                            f"PMIX_MCA_gds={store}", self.build / "bench/node-cost", ranks,
                            self.local_ranks, 128, 0, 0, *wrapper, self.build / "bench/init-memory")
        error = json.loads(done.stdout)["error"] if done.stdout else "it printed nothing"
        line = re.search(r'^{"libpmix".*', done.stderr, re.MULTILINE)
        run: Run = {**json.loads(line[0] if line else "{}"), "name": store, "ranks": ranks,
                    "error": error}
        if not error and run.get("attached") != (store == OURS):
            run["error"] = "served by another store" if line else "the rank printed nothing"
        if run["error"]:
            print(done.stderr, file=sys.stderr)
        self.runs.setdefault(experiment, []).append(run)

    def launch_options(self, *more: object) -> tuple[object, ...]:
        return "--launch-only", "--local-ranks", self.local_ranks, *more

    def run_part(self, name: str) -> None:
        self.runs, self.table = {}, None
        PARTS[name](self)
        part: dict[str, Any] = {"pmix": self.pmix, "peer": self.peer, "pairs": self.pairs,
                                "machine": describe_machine(), "runs": self.runs,
                                "table": self.table}
        (self.output / f"part-{name}.json").write_text(json.dumps(part, indent=1) + "\n")


def registration(suite: Suite) -> None:
    """Under hash, each local rank would copy the whole job, so none is started."""
    for _ in range(suite.pairs):
        for way in "maps", "prrte", "slurm":
            options = suite.launch_options("--register-as", way)
            suite.measure(f"register-{way}", "hash", suite.large, "--register-only", *options)
            suite.measure(f"register-{way}", OURS, suite.large, *options)


def launch(suite: Suite) -> None:
    for _ in range(suite.pairs):
        suite.measure_pair("large", suite.large, *suite.launch_options())
        suite.measure_pair("large-prrte", suite.large,
                           *suite.launch_options("--register-as", "prrte"))


def program(suite: Suite) -> None:
    for _ in range(suite.pairs):
        suite.measure_pair("program", suite.large, "--time-limit", 300,
                           *suite.launch_options("--", suite.build / "bench/mpi-init"))


def scale(suite: Suite) -> None:
    """The plots' points are single runs. The peers are too slow for the largest job."""
    for ranks in suite.smaller:
        suite.measure_pair("smaller", ranks, *suite.launch_options())
    for _ in range(suite.pairs):
        suite.measure("eighth", OURS, suite.large, *suite.launch_options())
        suite.measure("largest", OURS, 8 * suite.large, *suite.launch_options())
    suite.measure("dense", OURS, suite.large, "--launch-only", "--local-ranks", suite.dense)


def topology(suite: Suite) -> None:
    """The host shares the topology only when it registers as PRRTE does."""
    for _ in suite.short_pairs():
        suite.measure_pair("one-node", suite.local_ranks, *suite.launch_options())
    for _ in suite.short_pairs(SHORTEST_PAIRS):
        suite.measure_pair("one-rank", 1, "--launch-only", "--local-ranks", 1)
    for _ in range(suite.pairs):
        suite.measure_variant("dense-topology", suite.large,
                              ("--launch-only", "--local-ranks", suite.dense),
                              more=("--register-as", "prrte"))


def io_uring(suite: Suite) -> None:
    """A process inherits the ban on huge pages, and then gets what an old kernel would give it."""
    for experiment, bans in ("ring-small-pages", 1), ("ring-huge-pages", 0):
        ctypes.CDLL(None).prctl(*map(ctypes.c_ulong, (PR_SET_THP_DISABLE, bans, 0, 0, 0)))
        for _ in suite.short_pairs(SHORTEST_PAIRS):
            suite.measure_variant(experiment, suite.large, suite.launch_options(),
                                  settings=["PMIX_MCA_gds_shmstore_io_uring=off"])


def gets(suite: Suite) -> None:
    for _ in range(suite.pairs):
        suite.measure_pair("standard", suite.standard)


def shapes(suite: Suite) -> None:
    """These are single runs, since the peers are far behind."""
    # This job has as many values as the standard one, or else the caches would decide.
    suite.measure_pair("many-keys", max(suite.standard * 4 // 1000, 2), "--keys", 1000)
    suite.measure_pair("own-keys", suite.standard, "--own-keys")
    suite.measure("readers", OURS, suite.standard, "--readers", 2,
                  "--fences", 3 if suite.quick else 1000)


def mpirun(suite: Suite) -> None:
    """A time counts only if the job ran on the store that it is filed under."""
    job = "mpirun", "--oversubscribe", "-n", 4, suite.build / "bench/mpi-init", "--exchange"
    wrappers = {suite.peer: (), OURS: (suite.build / "bin/shmstore", "run", "--")}
    for _ in suite.short_pairs():
        for store, wrapper in wrappers.items():
            done = suite.execute("timeout", 30, *wrapper, *job)
            figures = json.loads(done.stdout) if done.returncode == 0 and done.stdout else {}
            run: Run = {"name": store, "ranks": 4, "error": "it failed, or ran on another store"}
            if figures.get("ranks_on_shmstore") == (4 if store == OURS else 0):
                run.update(figures, error=None)
            suite.runs.setdefault("mpirun", []).append(run)


def unserved(suite: Suite) -> None:
    """The ranks do not find the loader, and their server has shmstore off or on."""
    sides = [(suite.peer, 0), (OURS, 1)]
    for _ in suite.short_pairs():
        sides.reverse()  # so that neither side always finds the pages that the other has just freed
        for name, switch in sides:
            suite.measure_node("unserved", name, suite.peer,
                               [f"PMIX_MCA_gds_shmstore_enable={switch}"],
                               suite.standard, min(suite.local_ranks, 16), 128, 0, 0,
                               "env", "-u", PATH_VARIABLE)


def peak(suite: Suite) -> None:
    few, many = (8, 16) if suite.quick else (256, 4096)
    jobs = {"peak-small": (few, 8, "16K", 16, "16M"),
            "peak-large": (many, 8, "16K", 4, "256M"),
            "peak-one-rank": (many, 1, "16K", 4, "256M"),
            "peak-partial": (many, 8, "16K", 40, "8M")}
    for _ in range(suite.pairs):
        for experiment, job in jobs.items():
            for store in "hash", OURS:
                suite.measure_node(experiment, store, store, [f"PMIX_MCA_gds={store}"], *job)


def operations(suite: Suite) -> None:
    size = ("--ranks", 160, "refresh") if suite.quick else ()
    done = suite.execute(suite.build / "bench/operation-costs", "--repeats", suite.pairs, *size)
    suite.table = done.stdout.strip()
    failed = done.returncode not in (0, 3)
    suite.runs["operations"] = [{"name": OURS, "error": "an operation failed" if failed else None}]


def stacks(suite: Suite) -> None:
    """The ranks bring another libpmix than the server's."""
    folder = (suite.build / "stacks").resolve()
    if not (folder / "complete").exists():
        print("The other stacks are left out: they need 'make stacks'.", file=sys.stderr)
        return
    with tempfile.TemporaryDirectory() as links:
        wrappers = {name: suite.on_stack(folder / "opt" / name, Path(links, name))
                    for name in STACKS}
        for name, wrapper in wrappers.items():
            for size, ranks in ("small", suite.local_ranks), ("large", suite.large):
                # hash is slow, so it runs once. Its reply is larger than PMIx 3 takes by default.
                suite.measure_rank(f"{name}-{size}", "hash", ranks,
                                   [*wrapper, "PMIX_MCA_ptl_base_max_msg_size=1024"])
                for _ in range(suite.pairs):
                    suite.measure_rank(f"{name}-{size}", OURS, ranks, wrapper)
        if suite.peer != "ds21":
            print(f"{STACKS[OPEN_MPI_STACK]} is left out: it needs a server with ds21.",
                  file=sys.stderr)
            return
        # Open MPI 4 hangs in MPI_Init unless it and its PMIx are told the same folders.
        prefix = folder / "opt" / OPEN_MPI_STACK
        command = (*wrappers[OPEN_MPI_STACK], "env", "-u", "PMIX_PKGLIBDIR",
                   f"OPAL_PREFIX={prefix}", f"PMIX_INSTALL_PREFIX={prefix}",
                   suite.build / "bench/mpi-init")
        for _ in range(suite.pairs):
            suite.measure_pair("stack-program", suite.large, "--time-limit", 300,
                               *suite.launch_options("--", *command))


def launchers(suite: Suite) -> None:
    for launcher in usable_launchers():
        for _ in range(suite.pairs):
            suite.measure_launcher(launcher, "large", suite.large, "fence")
        for _ in suite.short_pairs():
            suite.measure_launcher(launcher, "one-node", suite.local_ranks, "init")


def launchers_mpi(suite: Suite) -> None:
    """The plots' points below the large job are single runs."""
    for launcher in usable_launchers():
        for _ in range(suite.pairs):
            suite.measure_launcher(launcher, "program", suite.large, "mpi-init")
        for ranks in suite.smaller:
            suite.measure_launcher(launcher, "smaller", ranks, "mpi-init")


SIMULATED_PARTS: dict[str, Callable[[Suite], None]] = {
    part.__name__: part
    for part in (registration, launch, program, scale, topology, io_uring, gets, shapes, mpirun,
                 unserved, peak, operations)
}
PARTS = {**SIMULATED_PARTS, "stacks": stacks, "launchers": launchers,
         "launchers_mpi": launchers_mpi}
