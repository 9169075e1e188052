"""The job that a script and a seed stand for."""

import random
from dataclasses import dataclass, field
from typing import Optional

SCRIPTS = ("exchange", "updates", "move", "registration", "fallback", "mixed", "overflow",
           "session", "launchers", "names")
STYLES = ("arrays", "lone", "maps")
LAYOUTS = ("block", "round-robin", "uneven", "scattered")
QUIRKS = ("sparse", "colliding", "aliases", "odd-ids", "reversed", "minimal")

# The fallback script's segment passes through these sizes, in KiB.
FIRST_SEGMENT_SIZE, LAST_SEGMENT_SIZE = 40, 590

# What fills the segment in the overflow script. Only running ranks can cause the second kind.
HOST_CAUSES = ("rank", "job", "node", "app", "registration-again", "later-job")
RANK_CAUSES = ("commit", "qualified", "fence", "direct-modex")

# Each launcher, and whether the job is started from a node without ranks.
LAUNCHES = (("orte", False), ("orte", True), ("prrte", False), ("prrte", True), ("slurm", False))

# Ways to name nodes. Each has a style, quirks, and words for the variant.
NAMINGS: tuple[tuple[str, list[str], list[str]], ...] = (
    ("slurm", ["renamed"], []),
    ("prrte", ["aliases"], ["login-node"]),
    ("arrays", ["aliases", "job-array"], []),
    ("slurm", ["domains"], []),
    ("prrte", ["domains", "aliases"], ["keep-fqdn"]),
    ("prrte", ["domains"], ["login-node"]),
    ("maps", ["domains", "job-array"], []),
    ("orte", ["renamed", "domains"], ["keep-fqdn"]),
    ("arrays", ["domains", "reversed"], []),
    ("lone", ["job-array"], []),
    ("arrays", ["no-maps"], []),
    ("arrays", ["no-maps", "reversed", "domains"], []),
)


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
    apps: int = 2
    variant: list[str] = field(default_factory=list)  # Words that choose among the script's steps.

    @property
    def has_builtin_stores(self) -> bool:
        """Whether the servers keep libpmix's own shared stores, as they do once enabled."""
        return self.script == "mixed"

    @property
    def is_delayed(self) -> bool:
        """Whether lock_boundaries.so holds up the ranks that act at once."""
        return self.script == "fallback"

    def launch_options(self) -> list[str]:
        return ["--nodes", str(self.nodes), "--ranks", str(self.ranks_per_node),
                "--apps", str(self.apps), "--style", self.style, "--layout", self.layout,
                *(["--login-node"] if "login-node" in self.variant else []),
                *(f"--quirk={quirk}" for quirk in self.quirks)]

    def __str__(self) -> str:
        name = " ".join([self.script, *self.variant])
        text = f"{name}, seed {self.seed}: {' '.join(self.launch_options())}"
        if self.ranks_without_plugin:
            text += f"; ranks {self.ranks_without_plugin} lack the plugin"
        return text + (f"; max_size={self.max_size}" if self.max_size else "")


def overflowing_job(seed: int, layout: str) -> Job:
    """Ten seeds in a row have every cause. Twenty have the host's before and after ranks start."""
    turn, place = divmod(seed, len(HOST_CAUSES + RANK_CAUSES))
    cause = (HOST_CAUSES + RANK_CAUSES)[place]
    if cause in HOST_CAUSES and (turn + place) % 2 == 0:
        moment = ["late"]
    else:
        moment = ["early"] if cause == "direct-modex" else ["early", "collected"]
    # Each node must have two ranks, and enough remote ones.
    return Job("overflow", seed, 3, 2, STYLES[seed % len(STYLES)],
               layout if layout == "round-robin" else "block", max_size="256K",
               variant=[cause, *moment])


def launched_job(seed: int, layout: str, chance: random.Random) -> Job:
    """Five seeds in a row have every launch."""
    turn, place = divmod(seed, len(LAUNCHES))
    launcher, has_login_node = LAUNCHES[place]
    quirks = [quirk for quirk in ("sparse", "minimal", "aliases") if chance.random() < 0.4]
    return Job("launchers", seed, 3, 2, launcher, "block" if launcher == "slurm" else layout,
               quirks if turn > 0 and launcher != "slurm" else [],
               apps=1 if launcher == "slurm" else 1 + (turn + place) % 2,
               variant=["login-node"] * has_login_node)


def job_for(script: str, seed: int) -> Job:
    chance = random.Random(seed)
    style = STYLES[seed % len(STYLES)]
    layout = LAYOUTS[seed % len(LAYOUTS)]
    if script == "overflow":
        return overflowing_job(seed, layout)
    if script == "launchers":
        return launched_job(seed, layout, chance)
    if script == "names":
        style, quirks, variant = NAMINGS[seed % len(NAMINGS)]
        return Job(script, seed, 3, 2, style, quirks=quirks, apps=1, variant=variant)
    if script == "session":
        job = Job(script, seed, 2, 2, (*STYLES[:2], "prrte")[seed % 3],
                  variant=[("lone-first", "array-first")[seed % 2]])
    elif script == "exchange":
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
