"""The command line, and the environments that follow from it."""

import argparse
import os
import shlex
from pathlib import Path
from typing import NamedTuple

OURS = "shmstore"
EPILOG = """To profile, run it under `perf record -a -g -k monotonic`. A stage's `window` is then
the argument for `perf report --time`."""

Environment = dict[str, str]


class Options(NamedTuple):
    build: Path
    launcher: str
    store: str
    ranks: int
    local_ranks: int
    until: str
    node_name: str
    env: list[tuple[str, str]]
    daemon_env: list[tuple[str, str]]
    rank_env: list[tuple[str, str]]
    wrapper: list[str]
    time_limit: int
    verbose: bool

    def program(self, name: str) -> Path:
        return self.build / "bench/launchers" / name

    def common_environment(self) -> Environment:
        """A site may have enabled shmstore for everyone, and the default store must not be it."""
        store = {"PMIX_MCA_gds_shmstore_enable": "0"}
        if self.store == "hash":
            store["PMIX_MCA_gds"] = "hash"
        elif self.store == OURS:
            store["PMIX_MCA_gds"] = f"{OURS},hash"
            store["PMIX_MCA_mca_base_component_path"] = str(self.build / "lib/pmix")
        return {**store, **dict(self.env)}


def setting(text: str) -> tuple[str, str]:
    name, value = text.split("=", 1)
    return name, value


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


def make_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, epilog=EPILOG)
    add = parser.add_argument
    add("build", metavar="BUILD", type=lambda text: Path(text).resolve(), help="the build folder")
    add("launcher", choices=("slurm", "prrte"))
    add("--store", choices=(OURS, "default", "hash"), default=OURS, help="default: %(default)s")
    add("--ranks", metavar="N", type=count, default=131072, help="in the job; default: %(default)s")
    add("--local-ranks", metavar="N", type=count, default=32,
        help="on the real node; default: %(default)s")
    add("--until", choices=("init", "fence", "mpi-init"), default="init",
        help="end after PMIx_Init (the default); go on to put, commit, fence and get; "
        "or call MPI_Init in place of both")
    add("--node-name", metavar="NAME", default="n1",
        help="what the launcher calls the node, whose host name stays n1")
    for name, whom in (("env", "the launcher's processes and the ranks"),
                       ("daemon-env", "the node's daemon, from which PRRTE's ranks inherit it"),
                       ("rank-env", "the ranks")):
        add(f"--{name}", metavar="NAME=VALUE", type=setting, action="append", default=[],
            help=f"set a variable for {whom}; may be repeated")
    add("--wrapper", metavar="COMMAND", type=shlex.split, default=[],
        help="start the node's slurmd or prted under this command, which counts as part of it")
    add("--time-limit", metavar="SECONDS", type=count, default=300, help="default: %(default)s")
    add("--verbose", action="store_true",
        help="copy what the launcher and the ranks printed to stderr, as after a failure")
    return parser


def parse_options(description: str) -> Options:
    parser = make_parser(description)
    options = Options(**vars(parser.parse_args()))
    if options.local_ranks > options.ranks:
        parser.error("--local-ranks is more than --ranks")
    if not options.program("rank").exists():
        parser.error(f"{options.build} lacks the benchmarks' programs: run 'make bench-programs'")
    if os.geteuid() != 0:
        parser.error("the namespaces need root")
    return options
