"""What shmstore is held to."""

from typing import Callable, NamedTuple, Optional

from results import (STACKS, Results, launch_and_fence_ms, ranks_init_ms, stored_mib,
                     stored_over_values)

# Eight times the ranks may take eight times as much, and a quarter is allowed for noise.
LINEAR = 10


class Target(NamedTuple):
    text: str
    value: Callable[[Results], Optional[float]]
    at_least: Optional[float] = None
    at_most: Optional[float] = None
    from_release: int = 4
    on_pmix_7: Optional[float] = None  # takes the place of the bound there

    def goal(self) -> str:
        goal = f"at most {self.at_most}" if self.at_least is None else f"at least {self.at_least}"
        return (goal + (f", from PMIx {self.from_release} on" if self.from_release > 4 else "")
                + (f", or {self.on_pmix_7} on PMIx 7" if self.on_pmix_7 else ""))

    def is_missed(self, results: Results, value: float) -> bool:
        release = int(results.pmix.split(".")[0])
        if release < self.from_release:
            return False
        other = self.on_pmix_7 if release == 7 else None
        return ((self.at_least is not None and value < (other or self.at_least))
                or (self.at_most is not None and value > (other or self.at_most)))


def worst_peak(results: Results) -> Optional[float]:
    ratios = [results.cost(name, "peak_mib") for name in results.runs if name.startswith("peak-")]
    return max(filter(None, ratios), default=None)


def worst_rank_growth(results: Results) -> Optional[float]:
    """There is no figure unless every stack has one."""
    known = [mib for mib in map(results.rank_growth, STACKS) if mib is not None]
    return max(known) if len(known) == len(STACKS) else None


STACK_TARGETS = [
    Target("A rank's memory in the large job beyond that in the job of one node, on the worst "
           "stack (MiB)", worst_rank_growth, at_most=2),
    Target("Open MPI 4.1.6: registration and `MPI_Init`, times faster than `ds21`",
           lambda r: r.speedup("stack-program", "launch_ms"), at_least=5),
    Target("Open MPI 4.1.6: the node's memory over that under `ds21`",
           lambda r: r.cost("stack-program", "node_mib"), at_most=0.25),
]
LAUNCHER_TARGETS = [
    Target("The node's CPU time up to the end of `PMIx_Init`, times less than the default store's",
           lambda r: r.speedup("large", "init.cpu_ms"), at_least=4.5, on_pmix_7=2),
    Target("The node's memory after `PMIx_Init` (MiB)",
           lambda r: r.our_median("large", "init.node_mib"), at_most=200),
]
TARGETS = [
    Target("Registration, times faster than hash",
           lambda r: r.speedup("register-maps", "register_ms"), at_least=10),
    Target("Registration and `PMIx_Init`, times faster than the default store",
           lambda r: r.speedup("large", "init_ms"), at_least=6),
    Target("The collecting fence, times faster than the default store",
           lambda r: r.speedup("large", "fence_ms"), at_least=5),
    Target("Registration and `MPI_Init`, times faster than the default store",
           lambda r: r.speedup("program", "launch_ms"), at_least=4, from_release=5),
    Target("The server's private memory (MiB)",
           lambda r: r.our_median("large", "server_private_mib"), at_most=16),
    Target("The segment (MiB)", lambda r: r.our_median("large", "segment_mib"), at_most=77),
    Target("Growth of launch and fence time with eight times the ranks",
           lambda r: r.growth(launch_and_fence_ms), at_most=LINEAR),
    Target("Growth of server and segment with eight times the ranks",
           lambda r: r.growth(stored_mib), at_most=LINEAR),
    Target("Server and segment over the values, in the large job",
           lambda r: r.our_median("eighth", stored_over_values), at_most=1.5),
    Target("Server and segment over the values, in the largest job",
           lambda r: r.our_median("largest", stored_over_values), at_most=1.5),
    Target("A job of one node: registration and `PMIx_Init`, times faster than the default store",
           lambda r: r.speedup("one-node", "init_ms"), at_least=2.5, from_release=5),
    Target("A job of one rank, likewise", lambda r: r.speedup("one-rank", "init_ms"), at_least=1),
    Target("The dense node's `PMIx_Init` over that under a host that shares the topology",
           lambda r: r.cost("dense-topology", ranks_init_ms), at_most=1.5),
    Target("A repeated get over the floor",
           lambda r: r.our_median("standard", lambda run: float(run["over_floor"]["repeated"])),
           at_most=1.7, on_pmix_7=1.9),
    Target("A random rank's get over a read from a plain array",
           lambda r: r.our_median("standard", "random_over_array"), at_most=1.3),
    Target("A random get among 1,000 keys, times faster than the default store",
           lambda r: r.speedup("many-keys", "random_ns"), at_least=1),
    Target("A random get with each rank's own key names, times faster than the default store",
           lambda r: r.speedup("own-keys", "random_ns"), at_least=1),
    Target("Ranks without the plugin: peak memory with shmstore on over off",
           lambda r: r.cost("unserved", "peak_mib"), at_most=1.2),
    Target("Ranks without the plugin: CPU time with shmstore on over off",
           lambda r: r.cost("unserved", "cpu_ms"), at_most=1.2),
    Target("Peak memory over that of hash, in the worst of the overwriting jobs",
           worst_peak, at_most=1.25),
]
