"""One slurmd. The job's other nodes are down, at an address that never answers."""

import math
import signal

from launcher import Launcher
from options import Environment
from rig import ADDRESS, FOLDER, HEAD, NODE, NODE_TMP, OUTPUT, SILENT_ADDRESS, Failure

SETTINGS = FOLDER / "slurm.conf"
SPOOL = NODE_TMP / "spool"
MUNGE_SOCKET = FOLDER / "munge.socket"
FIRST_PORT, LAST_PORT = 10000, 65535


class Slurm(Launcher):
    daemon_name = "slurmd"
    stop_signal = signal.SIGKILL  # or it would wait for the absent nodes

    def version(self) -> str:
        return f"Slurm {self.rig.call('slurmd', '-V').split()[-1]}"

    def absent_count(self) -> int:
        return math.ceil(self.options.ranks / self.options.local_ranks) - 1

    def absent_nodes(self) -> str:
        return f"p[000001-{self.absent_count():06}]"

    def write_settings(self) -> None:
        name, cpus = self.options.node_name, self.options.local_ranks
        lines = ["ClusterName=bench", f"SlurmctldHost={HEAD}", "SlurmUser=root",
                 f"AuthInfo=socket={MUNGE_SOCKET}", "MailProg=/bin/true", f"TmpFS={NODE_TMP}",
                 f"StateSaveLocation={FOLDER}/state", f"SlurmdSpoolDir={SPOOL}",
                 "ProctrackType=proctrack/linuxproc", "TaskPlugin=task/none",
                 "SlurmdParameters=config_overrides", "SelectType=select/cons_tres",
                 "MessageTimeout=100", "TCPTimeout=100", "SlurmdTimeout=0",
                 f"SlurmdLogFile={OUTPUT}",
                 f"NodeName={name} NodeHostname={NODE} NodeAddr={ADDRESS} CPUs={cpus}",
                 f"PartitionName=all Nodes={name} Default=YES"]
        if count := self.absent_count():
            if FIRST_PORT + count - 1 > LAST_PORT:
                raise Failure("the job has more nodes than there are ports")
            lines += [f"NodeName=p{node + 1:06} NodeAddr={SILENT_ADDRESS} Port={FIRST_PORT + node} "
                      f"CPUs={cpus} State=DOWN" for node in range(count)]
        SETTINGS.write_text("\n".join(lines) + "\n")
        (FOLDER / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")

    def start_munge(self) -> None:
        key = FOLDER / "munge.key"
        self.rig.call("mungekey", "--create", f"--keyfile={key}")
        self.rig.call("munged", "--force", f"--key-file={key}", f"--socket={MUNGE_SOCKET}",
                      *(f"--{file}-file={FOLDER}/munged.{file}" for file in ("pid", "log", "seed")))

    def node_is_idle(self) -> bool:
        return self.rig.call("sinfo", "--noheader", "--format=%t") == "idle"

    def start_daemons(self) -> None:
        self.rig.environment["SLURM_CONF"] = str(SETTINGS)
        self.write_settings()
        SPOOL.mkdir()
        self.start_munge()
        self.rig.start({}, "slurmctld", "-D")
        # A client that comes too early sleeps for seconds before it tries again.
        self.rig.wait_for_output("Running as primary controller", "starting Slurm")
        self.rig.start({}, *self.rig.daemon_prefix(), "slurmd", "-D", "-N", self.options.node_name)
        self.rig.wait_until(self.node_is_idle, "starting Slurm")

    def start_job(self, environment: Environment, command: list[str]) -> None:
        nodes = self.options.node_name + (f",{self.absent_nodes()}" if self.absent_count() else "")
        # Without what an allocation would set, Open MPI 4 takes itself for a singleton.
        allocation = f"SLURM_JOBID=1,SLURM_NODELIST={self.options.node_name}"
        self.rig.start(environment, "srun", "--no-allocate", "--mpi=pmix", "--nodelist", nodes,
                       f"--export=ALL,{allocation}", "--ntasks", self.options.ranks, *command)

    def end_job(self) -> None:
        """slurmstepd does so by itself."""
