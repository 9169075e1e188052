"""The results as the Markdown tables of docs/benchmarks.md and README.md."""

from typing import Any, NamedTuple, Optional

from results import (OPEN_MPI_STACK, OURS, STACKS, Figure, Results, by_launcher, describe_node,
                     launch_and_fence_ms, ranks_init_ms)
from targets import LAUNCHER_TARGETS, STACK_TARGETS, TARGETS, Target


class Row(NamedTuple):
    text: str
    experiment: str
    figure: Figure
    with_peer: bool = True


def stage_rows(experiment: str, stage: str) -> list[Row]:
    return [Row(text, experiment, f"{stage}.{figure}") for text, figure in (
        ("The node's CPU time (ms)", "cpu_ms"),
        ("Of that, in the daemon", "daemon_cpu_ms"),
        ("Of that, in the ranks", "ranks_cpu_ms"),
        ("Wall time (ms)", "wall_ms"),
        ("The node's memory (MiB)", "node_mib"),
        ("Of that, private to the daemon", "daemon_private_mib"),
        ("The daemon's peak (MiB)", "daemon_peak_mib"))]


HEADLINE = [
    (Row("CPU time up to the end of `PMIx_Init`", "large", "init.cpu_ms"), "s"),
    (Row("The node's memory after `PMIx_Init`", "large", "init.node_mib"), "MiB"),
    (Row("CPU time up to the end of `MPI_Init`", "program", "mpi_init.cpu_ms"), "s"),
    (Row("Wall time up to the end of `MPI_Init`", "program", "mpi_init.wall_ms"), "s"),
    (Row("The node's memory after `MPI_Init`", "program", "mpi_init.node_mib"), "MiB"),
]
CONTROLLER = [
    Row("CPU time (ms)", "large", "init.controller_cpu_ms"),
    Row("Memory after the launch (MiB)", "large", "init.controller_mib"),
    Row("Peak (MiB)", "large", "init.controller_peak_mib"),
]
ONE_NODE = [
    Row("`PMIx_Init` in the slowest rank (ms)", "one-node", "init.slowest_rank_ms"),
    Row("The node's CPU time (ms)", "one-node", "init.cpu_ms"),
    Row("Wall time (ms)", "one-node", "init.wall_ms"),
    Row("The node's memory (MiB)", "one-node", "init.node_mib"),
]
REGISTRATION = [
    Row("The two maps alone", "register-maps", "register_ms"),
    Row("As PRRTE registers", "register-prrte", "register_ms"),
    Row("As Slurm registers", "register-slurm", "register_ms"),
]
LAUNCH = [
    Row("Registration and `PMIx_Init` of all local ranks (ms)", "large", "init_ms"),
    Row("The same, as under PRRTE (ms)", "large-prrte", "init_ms"),
    Row("The collecting fence (ms)", "large", "fence_ms"),
    Row("The server's private memory (MiB)", "large", "server_private_mib"),
    Row("The segment (MiB)", "large", "segment_mib"),
    Row("The node's memory (MiB)", "large", "node_mib"),
]
PROGRAM = [
    Row("Registration and `MPI_Init` in the large job (ms)", "program", "launch_ms"),
    Row("The node's memory after it (MiB)", "program", "node_mib"),
    Row("`MPI_Init` in a real job of 4 ranks under `mpirun` (ms)", "mpirun", "mpi_init_ms"),
]
STACK_MEMORY = [Row(f"{title}, {job}", f"{stack}-{size}", "private_mib")
                for stack, title in STACKS.items()
                for size, job in (("small", "the job of one node"), ("large", "the large job"))]
STACK_PROGRAM = [
    Row("Registration and `MPI_Init` in the large job (ms)", "stack-program", "launch_ms"),
    Row("The node's memory after it (MiB)", "stack-program", "node_mib"),
]
SCALE = [
    Row("The largest job: registration (ms)", "largest", "register_ms"),
    Row("The largest job: registration, `PMIx_Init` and fence (ms)", "largest",
        launch_and_fence_ms),
    Row("The largest job: the server's private memory (MiB)", "largest", "server_private_mib"),
    Row("The largest job: the segment (MiB)", "largest", "segment_mib"),
    Row("The dense node: registration, `PMIx_Init` and fence (ms)", "dense", launch_and_fence_ms),
    Row("The dense node: its memory (MiB)", "dense", "node_mib"),
]
TOPOLOGY = [
    Row("A job of one node", "one-node", "init_ms"),
    Row("A job of one rank", "one-rank", "init_ms"),
]
DENSE_TOPOLOGY = [Row("`PMIx_Init` of all local ranks (ms)", "dense-topology", ranks_init_ms)]
IO_URING = [
    Row("With huge pages", "ring-huge-pages", "fence_ms"),
    Row("Without huge pages", "ring-small-pages", "fence_ms"),
]
GETS = [
    Row("One key, repeated", "standard", "repeated_ns"),
    Row("A random rank's key", "standard", "random_ns"),
    Row("The same, 99th percentile", "standard", "random_p99_ns"),
    Row("The same, among 1,000 keys of each rank", "many-keys", "random_ns"),
    Row("The same, with key names that no two ranks share", "own-keys", "random_ns"),
    Row("A key of the job", "standard", "job_key_ns"),
    Row("A key of the node", "standard", "node_key_ns"),
    Row("An optional get that misses", "standard", "miss_ns"),
    Row("A zero-copy view", "standard", "view_ns", with_peer=False),
    Row("The floor", "standard", "floor_ns", with_peer=False),
    Row("A random read from a plain array", "standard", "array_ns", with_peer=False),
]
READERS = [
    Row("Two processes at once: the slower one's speed against one alone (%)", "readers",
        "processes_speed_percent"),
    Row("Two threads at once, likewise (%)", "readers", "threads_speed_percent"),
    Row("Two threads that run only the floor, likewise (%)", "readers",
        "floor_threads_speed_percent"),
    Row("The segment after the first fence (MiB)", "readers", "segment_mib"),
    Row("The segment after the overwriting fences (MiB)", "readers", "segment_after_mib"),
    Row("Stale reads after those fences (%)", "readers", "stale_reads_percent"),
]
UNSERVED = [
    Row("The node's peak memory (MiB)", "unserved", "peak_mib"),
    Row("CPU time of the server and the ranks (ms)", "unserved", "cpu_ms"),
]
PEAK = [
    Row("16 MiB of values, all overwritten by each of 16 fences", "peak-small", "peak_mib"),
    Row("256 MiB, all overwritten by each of 4 fences", "peak-large", "peak_mib"),
    Row("The same, with one rank on the node", "peak-one-rank", "peak_mib"),
    Row("256 MiB, of which each of 40 fences overwrites 8 MiB", "peak-partial", "peak_mib"),
]


def number(value: Optional[float]) -> str:
    if value is None:
        return "-"
    return f"{value:,.{0 if value >= 100 or value == 0 else 1 if value >= 10 else 2}f}"


def markdown(heading: list[str], rows: list[list[str]], text_columns: int = 1) -> str:
    rule = "|" + "---|" * text_columns + "--:|" * (len(heading) - text_columns)
    lines = ["| " + " | ".join(cells) + " |" for cells in [heading, *rows]]
    return "\n".join([lines[0], rule, *lines[1:]])


def measured(rows: list[Row], releases: list[Results]) -> list[Row]:
    return [row for row in rows if any(row.experiment in results.runs for results in releases)]


def comparison(title: str, rows: list[Row], releases: list[Results], peer: str = "") -> str:
    heading, lines = [title], [[row.text] for row in measured(rows, releases)]
    for results in releases:
        heading += [f"{results.title}: {OURS}", peer or results.peer]
        for line, row in zip(lines, measured(rows, releases)):
            line.append(number(results.our_median(row.experiment, row.figure)))
            theirs = results.their_median(row.experiment, row.figure)
            line.append(number(theirs) if row.with_peer else "")
    return markdown(heading, lines) if lines else ""


def ours_alone(title: str, rows: list[Row], releases: list[Results]) -> str:
    lines = [[row.text, *(number(r.our_median(row.experiment, row.figure)) for r in releases)]
             for row in measured(rows, releases)]
    return markdown([title, *(r.title for r in releases)], lines) if lines else ""


def gains(title: str, rows: list[Row], releases: list[Results]) -> str:
    lines = [[row.text, *(f"{number(r.their_median(row.experiment, row.figure))} → "
                          f"{number(r.our_median(row.experiment, row.figure))} "
                          f"({number(r.speedup(row.experiment, row.figure))}×)" for r in releases)]
             for row in measured(rows, releases)]
    return markdown([title, *(r.title for r in releases)], lines) if lines else ""


def target_cell(target: Target, results: Results) -> str:
    value = target.value(results)
    missed = value is not None and target.is_missed(results, value)
    return f"**{number(value)}, missed**" if missed else number(value)


def targets(chosen: list[Target], releases: list[Results]) -> str:
    lines = [[target.text, target.goal(), *(target_cell(target, r) for r in releases)]
             for target in chosen if any(target.value(r) is not None for r in releases)]
    heading = ["Measure", "Target", *(r.title for r in releases)]
    return markdown(heading, lines, text_columns=2) if lines else ""


def setting(parts: list[dict[str, Any]]) -> str:
    machines = " and ".join(sorted({part["machine"] for part in parts}))
    pairs = " or ".join(map(str, sorted({part["pairs"] for part in parts})))
    return f"The figures were taken on {machines}, with `PAIRS` at {pairs}." if parts else ""


def amount(value: Optional[float], unit: str) -> str:
    if value is None:
        return "-"
    return f"{value / 1000:.1f} s" if unit == "s" else f"{value:,.0f} {unit}"


def headline_cell(row: Row, unit: str, results: Results) -> str:
    theirs = amount(results.their_median(row.experiment, row.figure), unit)
    ours = amount(results.our_median(row.experiment, row.figure), unit)
    ratio = results.speedup(row.experiment, row.figure)
    return f"{theirs} → {ours}" + (f" ({ratio:.1f}×)" if ratio else "")


def headline(launchers: list[Results]) -> str:
    ranks = max((run["ranks"] for results in launchers for run in results.all_runs()), default=0)
    heading = [f"Default store → {OURS}, for {ranks:,} ranks, on {describe_node(launchers)}",
               *(f"{results.title} (`{results.peer}`)" for results in launchers)]
    lines = [[row.text, *(headline_cell(row, unit, results) for results in launchers)]
             for row, unit in HEADLINE if measured([row], launchers)]
    return markdown(heading, lines) if lines else ""


def operations(releases: list[Results]) -> str:
    """This table is long, so only the last release that has one is shown."""
    tables = [f"On PMIx {r.pmix}:\n\n{r.operations}" for r in releases if r.operations]
    return tables[-1] if tables else ""


def launcher_tables(launchers: list[Results]) -> dict[str, str]:
    controllers = [r for r in launchers if r.our_median("large", "init.controller_cpu_ms")]
    return {
        "launchers_setting": setting([part for r in launchers for part in r.parts.values()]),
        "launchers_headline": headline(launchers),
        "launchers_init": comparison("Up to the end of `PMIx_Init`", stage_rows("large", "init"),
                                     launchers),
        "launchers_fence": comparison("Up to the end of the fence", stage_rows("large", "fence"),
                                      launchers),
        "launchers_mpi": comparison("Up to the end of `MPI_Init`",
                                    stage_rows("program", "mpi_init"), launchers),
        "launchers_controller": comparison("The controller", CONTROLLER, controllers),
        "launchers_one_node": comparison("A job of one node", ONE_NODE, launchers),
        "launchers_targets": targets(LAUNCHER_TARGETS, launchers),
    }


def stack_tables(releases: list[Results]) -> dict[str, str]:
    servers = [r for r in releases if measured(STACK_MEMORY, [r])]
    with_ds21 = [r for r in servers if measured(STACK_PROGRAM, [r])]
    return {
        "stacks_setting": setting([r.parts["stacks"] for r in servers]),
        "stacks_memory": comparison("A rank's private memory (MiB)", STACK_MEMORY, servers,
                                    peer="hash"),
        "stacks_program": comparison(STACKS[OPEN_MPI_STACK], STACK_PROGRAM, with_ds21),
        "stacks_targets": targets(STACK_TARGETS, servers),
    }


def make_tables(releases: list[Results]) -> dict[str, str]:
    """A table is left out if none of its parts has been run."""
    tables = {
        **launcher_tables(by_launcher(releases)),
        "setting": setting([part for results in releases for part in results.simulated_parts()]),
        "registration": comparison("Registration (ms)", REGISTRATION, releases, peer="hash"),
        "launch": comparison("The large job", LAUNCH, releases),
        "program": comparison("Open MPI", PROGRAM, releases),
        **stack_tables(releases),
        "scale": ours_alone(OURS, SCALE, releases),
        "topology": comparison("Registration and `PMIx_Init` (ms)", TOPOLOGY, releases),
        "dense_topology": comparison("The dense node", DENSE_TOPOLOGY, releases, peer="the host's"),
        "io_uring": gains("The large job's fence (ms), io_uring off → auto", IO_URING, releases),
        "gets": comparison("A get and its release (ns)", GETS, releases),
        "readers": ours_alone(OURS, READERS, releases),
        "unserved": comparison("Ranks without the plugin", UNSERVED, releases, peer="off"),
        "peak": comparison("The node's peak memory (MiB)", PEAK, releases, peer="hash"),
        "operations": operations(releases),
        "targets": targets(TARGETS, releases),
    }
    return {name: table for name, table in tables.items() if table}


def print_report(releases: list[Results]) -> int:
    """Returns the exit status, which is 1 if shmstore has failed anywhere."""
    print("\n\n".join(make_tables(releases).values()))
    failures = [(results.pmix, *failure) for results in releases for failure in results.failures()]
    for pmix, experiment, run in failures:
        print(f"\nFailed: {run['name']} in {experiment} on PMIx {pmix}: {run['error']}")
    return int(any(run["name"] == OURS for _, _, run in failures))
