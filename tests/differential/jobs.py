"""The job that a script and a seed stand for."""

import random
from dataclasses import dataclass, field
from typing import Optional

SCRIPTS = ("exchange", "updates", "move", "registration", "fallback", "mixed")
STYLES = ("arrays", "lone", "maps")
LAYOUTS = ("block", "round-robin", "uneven", "scattered")
QUIRKS = ("sparse", "colliding", "aliases", "odd-ids", "reversed", "minimal")

# The fallback script's segment passes through these sizes, in KiB.
FIRST_SEGMENT_SIZE, LAST_SEGMENT_SIZE = 40, 590


@dataclass
class Job:
    script: str
    seed: int
    nodes: int
    ranks_per_node: int
    style: str
    layout: str = "block"
    quirks: list[str] = field(default_factory=list)
    ranks_without_plugin: list[int] = field(default_factory=list)
    max_size: Optional[str] = None

    @property
    def has_builtin_stores(self) -> bool:
        """Whether the servers keep libpmix's own shared stores, as they do once enabled."""
        return self.script == "mixed"

    @property
    def may_register_through_hash(self) -> bool:
        """The server leaves it to hash to work out which node an alias stands for."""
        return "aliases" in self.quirks

    def launch_options(self) -> list[str]:
        return ["--nodes", str(self.nodes), "--ranks", str(self.ranks_per_node), "--apps", "2",
                "--style", self.style, "--layout", self.layout,
                *(f"--quirk={quirk}" for quirk in self.quirks)]

    def __str__(self) -> str:
        text = f"{self.script}, seed {self.seed}: {' '.join(self.launch_options())}"
        if self.ranks_without_plugin:
            text += f"; ranks {self.ranks_without_plugin} lack the plugin"
        return text + (f"; max_size={self.max_size}" if self.max_size else "")


def job_for(script: str, seed: int) -> Job:
    chance = random.Random(seed)
    style = STYLES[seed % len(STYLES)]
    layout = LAYOUTS[seed % len(LAYOUTS)]
    if script == "exchange":
        nodes = (3, 2, 3, 1)[seed % 4]
        job = Job(script, seed, nodes, 2 if nodes == 3 else 3, style)
        if seed >= 4:
            job.layout = chance.choice(LAYOUTS)
    elif script == "updates":
        job = Job(script, seed, 2 + seed % 2, 3 - seed % 2, style, layout,
                  ["minimal"] if seed % 4 < 2 else [])
    elif script == "move":
        job = Job(script, seed, 2 + seed % 2, 3 - seed % 2, style, layout)
    elif script == "registration":
        job = Job(script, seed, chance.randint(3, 5), chance.randint(2, 4), style, layout,
                  [quirk for quirk in QUIRKS if chance.random() < 0.3])
    elif script == "mixed":
        # Ranks connect in their order. Eight seeds give a node's three every order of stores.
        orders = (seed % 8, (seed + seed // 8 + 3) % 8)
        return Job(script, seed, 2, 3, style, quirks=["large-apps"] * (seed % 2),
                   ranks_without_plugin=[r for r in range(6) if orders[r // 3] >> r % 3 & 1])
    else:
        # Multiples of the golden ratio spread any run of seeds evenly over the sizes.
        share = (seed * 0.618034 + 0.3) % 1
        size = FIRST_SEGMENT_SIZE + share * (LAST_SEGMENT_SIZE - FIRST_SEGMENT_SIZE)
        return Job(script, seed, 3, 3, style, layout, max_size=f"{size:.0f}K")
    if seed % 5 == 4:
        job.ranks_without_plugin = [chance.randrange(job.nodes * job.ranks_per_node)]
    return job
