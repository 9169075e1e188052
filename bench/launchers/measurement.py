"""One run, from the empty namespaces to the report."""

import os
import sys
from typing import Any

from launcher import Launcher
from meter import Meter
from options import OURS, Options
from processes import pids_on_host
from proof import confirm_job_log, confirm_store
from prrte import Prrte
from ranks import SOCKET, Ranks
from rig import ABSENT_VALUES, NODE_UTS, OUTPUT, Failure, Rig
from slurm import Slurm

LAUNCHERS: dict[str, type[Launcher]] = {"slurm": Slurm, "prrte": Prrte}
STAGES = {"init": ["init"], "fence": ["init", "fence"], "mpi-init": ["start", "mpi_init"]}
# These transports need no hardware, and find no address for a rank that does not exist.
OPEN_MPI_SETTINGS = {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader,tcp",
                     "OMPI_MCA_mpi_yield_when_idle": "1"}

Report = dict[str, Any]


def start_job(launcher: Launcher) -> None:
    options = launcher.options
    uses_mpi = options.until == "mpi-init"
    environment = {**(OPEN_MPI_SETTINGS if uses_mpi else {}), **options.common_environment(),
                   **dict(options.rank_env), "LAUNCH_CHECKPOINT": str(SOCKET)}
    command = [str(options.program("mpi-rank" if uses_mpi else "rank"))]
    launcher.start_job(environment, command + (["--fence"] if options.until == "fence" else []))


def write_absent_values(rig: Rig, nspace: str) -> None:
    """They hold the job's name, which is known only once the ranks have started."""
    options = rig.options
    if options.ranks > options.local_ranks:
        rig.call(options.program("absent-values"), nspace, options.ranks, options.local_ranks,
                 ABSENT_VALUES)


def run_stages(launcher: Launcher, report: Report) -> None:
    rig, options = launcher.rig, launcher.options
    ranks, meter = Ranks(rig), Meter(rig, launcher.controller)
    meter.start_stage()
    start_job(launcher)
    for stage in STAGES[options.until]:
        checkpoints = ranks.await_stage(stage)
        report[stage] = meter.end_stage(checkpoints)
        if stage != "start":
            report["served_by"] = confirm_store(options.store, checkpoints)
        if stage != STAGES[options.until][-1]:
            write_absent_values(rig, checkpoints[0].nspace)
        meter.start_stage()
        ranks.release()
    rig.wait_until(lambda: not ranks.running(), "the ranks were ending")


def launch(options: Options, report: Report) -> None:
    rig = Rig(options)
    rig.set_up()
    launcher = LAUNCHERS[options.launcher](rig)
    report["launcher"] = launcher.version()
    launcher.start_daemons()
    run_stages(launcher, report)
    launcher.end_job()
    if options.store == OURS:
        report["job_log"] = confirm_job_log(rig)
    if options.wrapper:
        launcher.stop_daemon()
        rig.wait_until(lambda: not pids_on_host(NODE_UTS), "the wrapper was ending")


def measure(options: Options) -> Report:
    report: Report = {"error": None, "store": options.store, "ranks": options.ranks,
                      "local_ranks": options.local_ranks, "cpus": len(os.sched_getaffinity(0))}
    try:
        launch(options, report)
    except (Failure, OSError) as failure:
        report["error"] = str(failure)
    if (report["error"] or options.verbose) and OUTPUT.exists():
        sys.stderr.write(OUTPUT.read_text(errors="replace"))
    return report
