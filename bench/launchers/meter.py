"""Adds up what the stages of a launch cost. What the rig does between two stages is left out."""

import time
from typing import Any, Optional

from processes import cpu_ms, peak_mib, pids_on_host, private_mib, shared_mib
from ranks import Checkpoint
from rig import HEAD_TMP, NODE_SHM, NODE_TMP, NODE_UTS, Rig

# The processes count as idle once they use less than this in an interval.
IDLE_MS, INTERVAL_SECONDS = 1, 0.1

Figures = dict[str, Any]


class Meter:
    """Every process on the node that is no rank counts as its daemon."""

    def __init__(self, rig: Rig, controller: Optional[int]) -> None:
        self.rig = rig
        self.controller = {controller} if controller else set()
        self.before = self.await_idle()
        self.wall_ms = self.stage_start = 0.0

    def read_clocks(self) -> dict[int, float]:
        return {pid: cpu_ms(pid) for pid in pids_on_host(NODE_UTS) | self.controller}

    def await_idle(self) -> dict[int, float]:
        """Work that a daemon does after its ranks have gone on still counts."""
        now = self.read_clocks()
        while True:
            time.sleep(INTERVAL_SECONDS)
            earlier, now = now, self.read_clocks()
            if sum(now.values()) - sum(earlier.values()) < IDLE_MS:
                return now
            self.rig.check("waiting for the launcher to become idle")

    def start_stage(self) -> None:
        self.stage_start = time.monotonic()

    def end_stage(self, checkpoints: list[Checkpoint]) -> Figures:
        self.wall_ms += 1e3 * (max(rank.end for rank in checkpoints) - self.stage_start)
        spent = {pid: now - self.before.get(pid, 0) for pid, now in self.await_idle().items()}
        figures = {"wall_ms": self.wall_ms,
                   "slowest_rank_ms": 1e3 * max(rank.end - rank.start for rank in checkpoints),
                   **self.node_figures(spent, {rank.pid for rank in checkpoints}),
                   **self.controller_figures(spent)}
        return {**{name: round(value, 2) for name, value in figures.items()},
                "window": f"{self.stage_start:.6f},{time.monotonic():.6f}"}

    def node_figures(self, spent: dict[int, float], ranks: set[int]) -> Figures:
        node = set(spent) - self.controller
        daemon = node - ranks
        shared = shared_mib(node, NODE_TMP, NODE_SHM)
        return {"cpu_ms": sum(spent[pid] for pid in node),
                "daemon_cpu_ms": sum(spent[pid] for pid in daemon),
                "ranks_cpu_ms": sum(spent[pid] for pid in ranks),
                "node_mib": private_mib(node) + shared,
                "daemon_private_mib": private_mib(daemon),
                "ranks_private_mib": private_mib(ranks),
                "shared_mib": shared,
                "daemon_peak_mib": peak_mib(daemon)}

    def controller_figures(self, spent: dict[int, float]) -> Figures:
        if not self.controller:
            return {}
        return {"controller_cpu_ms": sum(spent[pid] for pid in self.controller),
                "controller_mib": private_mib(self.controller)
                + shared_mib(self.controller, HEAD_TMP),
                "controller_peak_mib": peak_mib(self.controller)}
