"""The namespaces of one run. The hosts share a network, and differ in their names and folders.

This process is the first of its pid namespace, so whatever it has started ends with it.
"""

import os
import socket
import subprocess
import time
from pathlib import Path
from typing import Callable

from options import Environment, Options

UNSHARE = "unshare --net --uts --ipc --mount --pid --fork --mount-proc --kill-child".split()
HEAD, NODE = "head", "n1"
ADDRESS, SILENT_ADDRESS = "10.77.0.10", "10.77.0.99"

FOLDER = Path("/run/launch")
HEAD_TMP, NODE_TMP, NODE_SHM = FOLDER / "head", FOLDER / "node", Path("/dev/shm")
NODE_UTS = FOLDER / "node.uts"
OUTPUT = FOLDER / "output"
ABSENT_VALUES = FOLDER / "absent-values"
JOB_LOG = FOLDER / "job-log"


class Failure(Exception):
    pass


def assignments(environment: Environment) -> list[str]:
    return [f"{name}={value}" for name, value in environment.items()]


class Rig:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.deadline = time.monotonic() + options.time_limit
        self.started: list[subprocess.Popen[bytes]] = []
        self.environment = {"PATH": f"{os.environ['PATH']}:/usr/sbin:/sbin", "HOME": str(HEAD_TMP),
                            "TMPDIR": str(HEAD_TMP)}

    def set_up(self) -> None:
        self.mount_folders()
        self.name_hosts()
        self.make_network()

    def mount_folders(self) -> None:
        self.call("mount", "-t", "tmpfs", "-o", "mode=755", "none", "/run")
        for folder in HEAD_TMP, NODE_TMP, NODE_SHM:
            folder.mkdir(parents=True, exist_ok=True)
            self.call("mount", "-t", "tmpfs", "none", folder)

    def name_hosts(self) -> None:
        socket.sethostname(HEAD)
        NODE_UTS.touch()
        self.call("unshare", f"--uts={NODE_UTS}", "hostname", NODE)
        (FOLDER / "hosts").write_text(f"127.0.0.1 localhost\n{ADDRESS} {HEAD}\n")
        self.call("mount", "--bind", FOLDER / "hosts", "/etc/hosts")

    def make_network(self) -> None:
        """With the neighbour entry, a connection to the silent address waits and does not fail."""
        for command in ("link set lo up", "link add eth0 type veth peer name unused",
                        f"address add {ADDRESS}/24 dev eth0", "link set unused up",
                        "link set eth0 up",
                        f"neighbour add {SILENT_ADDRESS} lladdr 02:00:00:00:00:99 dev eth0"):
            self.call("ip", *command.split())

    def call(self, *command: object) -> str:
        done = subprocess.run([str(word) for word in command], env=self.environment, text=True,
                              stdin=subprocess.DEVNULL, capture_output=True)
        if done.returncode != 0:
            raise Failure(f"{command[0]} failed: {done.stderr.strip()}")
        return done.stdout.strip()

    def start(self, environment: Environment, *command: object) -> subprocess.Popen[bytes]:
        with OUTPUT.open("ab") as output:
            self.started.append(subprocess.Popen(
                [str(word) for word in command], env={**self.environment, **environment},
                stdin=subprocess.DEVNULL, stdout=output, stderr=output))
        return self.started[-1]

    def daemon_prefix(self) -> list[str]:
        """The words that put a daemon's command on the node."""
        options = self.options
        environment = {"TMPDIR": str(NODE_TMP), "PMIX_MCA_gds_shmstore_log": str(JOB_LOG),
                       **options.common_environment(), **dict(options.daemon_env)}
        if options.ranks > options.local_ranks:
            preload = f"{options.program('fence.so')} {environment.get('LD_PRELOAD', '')}"
            environment.update(LD_PRELOAD=preload.strip(), LAUNCH_ABSENT_VALUES=str(ABSENT_VALUES))
        return ["nsenter", f"--uts={NODE_UTS}", *options.wrapper, "env", *assignments(environment)]

    def check(self, activity: str) -> None:
        """Fails if the time is up, or if one of the launcher's processes has failed."""
        if time.monotonic() > self.deadline:
            raise Failure(f"timed out while {activity}")
        for process in self.started:
            if process.poll():
                raise Failure(f"the launcher ended with status {process.poll()} while {activity}")

    def wait_until(self, condition: Callable[[], object], activity: str) -> None:
        while not condition():
            self.check(activity)
            time.sleep(0.02)

    def wait_for_output(self, text: str, activity: str) -> None:
        self.wait_until(lambda: text.encode() in OUTPUT.read_bytes(), activity)
