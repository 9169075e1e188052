"""A controller without slots and a daemon for each node. All daemons but one are then stopped.

A daemon is a real process, so the other nodes are few and have many ranks each.
"""

import math
import os
import shlex
import signal

from launcher import Launcher
from options import Environment
from processes import all_pids, name_of, pids_on_host
from rig import FOLDER, NODE_UTS, assignments

RANKS_ON_OTHER_NODES = 1024
DEFAULT_RADIX = 64
HOST_FILE, AGENT, URI_FILE = FOLDER / "hostfile", FOLDER / "agent", FOLDER / "uri"


class Prrte(Launcher):
    daemon_name = "prted"

    def version(self) -> str:
        return f"PRRTE {self.rig.call('prte', '--version').split()[2]}"

    def write_host_file(self) -> int:
        """Returns the number of nodes."""
        options = self.options
        others = math.ceil((options.ranks - options.local_ranks) / RANKS_ON_OTHER_NODES)
        HOST_FILE.write_text(f"{options.node_name} slots={options.local_ranks}\n" + "".join(
            f"p{node + 1:06} slots={RANKS_ON_OTHER_NODES}\n" for node in range(others)))
        return 1 + others

    def write_agent(self) -> None:
        """It stands in for ssh, and like it passes on none of the controller's environment."""
        clean = shlex.join(["env", "-i", *assignments(self.rig.environment)])
        AGENT.write_text(f"""#!/bin/sh
host=$1
shift
[ "$host" != {shlex.quote(self.options.node_name)} ] ||
    exec {clean} {shlex.join(self.rig.daemon_prefix())} sh -c "$*"
mkdir {FOLDER}/"$host"
exec {clean} TMPDIR={FOLDER}/"$host" unshare --uts sh -c "hostname $host; $*"
""")
        AGENT.chmod(0o755)

    def start_daemons(self) -> None:
        nodes = self.write_host_file()
        self.write_agent()
        # The controller talks to every daemon itself, since a stopped one passes nothing on.
        width = max(nodes + 1, DEFAULT_RADIX)
        settings = {"plm_ssh_agent": AGENT, "plm_ssh_no_tree_spawn": 1, "rml_base_radix": width,
                    "plm_ssh_num_concurrent": width, "prte_leave_session_attached": 1}
        self.controller = self.rig.start(
            self.options.common_environment(), "prte", "--allow-run-as-root",
            "--hostfile", HOST_FILE, "--report-uri", URI_FILE,
            *(word for setting in settings.items() for word in ("--prtemca", *setting))).pid
        self.rig.wait_for_output("DVM ready", "starting PRRTE")
        for pid in set(all_pids()) - pids_on_host(NODE_UTS):
            if name_of(pid) == self.daemon_name:
                os.kill(pid, signal.SIGSTOP)

    def start_job(self, environment: Environment, command: list[str]) -> None:
        self.rig.start(environment, "prun", "--allow-run-as-root", "--dvm-uri", f"file:{URI_FILE}",
                       "--map-by", "slot", "--bind-to", "none", "-n", self.options.ranks,
                       *(word for name in environment for word in ("-x", name)), *command)

    def end_job(self) -> None:
        """The job would last until the stopped daemons had reported on their ranks."""
        self.stop_daemon()
