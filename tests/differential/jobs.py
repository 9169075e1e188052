"""The job that a script and a seed stand for."""

import random
from dataclasses import dataclass, field
from typing import Optional

SCRIPTS = ("exchange", "updates", "move", "registration", "fallback")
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
    rank_without_plugin: Optional[int] = None
    max_size: Optional[str] = None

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
        if self.rank_without_plugin is not None:
            text += f"; rank {self.rank_without_plugin} lacks the plugin"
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
    else:
        # Multiples of the golden ratio spread any run of seeds evenly over the sizes.
        share = (seed * 0.618034 + 0.3) % 1
        size = FIRST_SEGMENT_SIZE + share * (LAST_SEGMENT_SIZE - FIRST_SEGMENT_SIZE)
        return Job(script, seed, 3, 3, style, layout, max_size=f"{size:.0f}K")
    if seed % 5 == 4:
        job.rank_without_plugin = chance.randrange(job.nodes * job.ranks_per_node)
    return job
