"""Launch time and node memory against the job's size, with a panel for each release or launcher."""

import subprocess
from pathlib import Path

from results import (OURS, Figure, Results, Run, by_launcher, describe_node, launch_and_fence_ms,
                     median_of, value_of)

SIMULATED = "smaller", "large", "largest"
LAUNCHED = "smaller", "program"
PANEL_WIDTH = 330
STYLE = """
set border 3
set tics nomirror
set grid ytics linecolor "#d0d0d0"
set key top left reverse Left samplen 2
set logscale x 2
set logscale y
set format y "%.0f"
set xlabel "ranks in the job"
set xtics ("2K" 2**11, "8K" 2**13, "32K" 2**15, "128K" 2**17, "1M" 2**20)
set style data linespoints
set style line 1 linecolor rgb "#d55e00" linewidth 2 pointtype 5 pointsize 0.6
set style line 2 linecolor rgb "#0072b2" linewidth 2 pointtype 7 pointsize 0.7
"""

Curve = list[tuple[int, float]]


def curve(results: Results, experiments: tuple[str, ...], store: str, figure: Figure) -> Curve:
    by_size: dict[int, list[Run]] = {}
    for experiment in experiments:
        for run in results.runs.get(experiment, []):
            if run["name"] == store:
                by_size.setdefault(run["ranks"], []).append(run)
    medians = {ranks: median_of(value_of(run, figure) for run in runs)
               for ranks, runs in by_size.items()}
    return sorted((ranks, value) for ranks, value in medians.items() if value is not None)


def panel(title: str, curves: dict[str, Curve]) -> str:
    drawn = {store: points for store, points in curves.items() if points}
    sources = ", ".join(f'"-" linestyle {2 if store == OURS else 1} title "{store}"'
                        for store in drawn)
    data = "".join("".join(f"{x} {y}\n" for x, y in points) + "e\n" for points in drawn.values())
    return f'set title "{title}"\nplot {sources}\n{data}' if drawn else ""


def draw(releases: list[Results], experiments: tuple[str, ...], figure: Figure, title: str,
         file: Path) -> None:
    panels = [(results.title, {store: curve(results, experiments, store, figure)
                               for store in (results.peer, OURS)}) for results in releases]
    points = [point for _, curves in panels for line in curves.values() for point in line]
    if not points:
        return
    sizes, values = zip(*points)
    script = (f'set terminal svg size {PANEL_WIDTH * max(len(panels), 2)},360 '
              f'font "sans-serif,13" background "white" noenhanced\n{STYLE}'
              f"set xrange [{min(sizes) / 1.5}:{max(sizes) * 1.5}]\n"
              f"set yrange [{min(values) / 1.5}:{max(values) * 2}]\n"
              f'set multiplot layout 1,{len(panels)} title "{title}"\n'
              + "".join(panel(name, curves) for name, curves in panels) + "unset multiplot\n")
    drawing = subprocess.run(["gnuplot"], input=script.encode(), stdout=subprocess.PIPE, check=True)
    file.write_bytes(drawing.stdout)


def draw_plots(releases: list[Results], folder: Path) -> None:
    launchers = by_launcher(releases)
    node = describe_node(launchers)
    draw(launchers, LAUNCHED, "mpi_init.cpu_ms",
         f"CPU time up to the end of MPI_Init (ms) on {node}", folder / "launchers-time.svg")
    draw(launchers, LAUNCHED, "mpi_init.node_mib",
         f"Memory after MPI_Init (MiB) on {node}", folder / "launchers-memory.svg")
    draw(releases, SIMULATED, launch_and_fence_ms,
         "Registration, PMIx_Init and fence (ms); the other nodes are simulated",
         folder / "launch.svg")
    draw(releases, SIMULATED, "node_mib", "The node's memory (MiB); the other nodes are simulated",
         folder / "memory.svg")
