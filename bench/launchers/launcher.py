"""What a run needs from a launcher."""

import os
import signal
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Optional

from options import Environment
from processes import name_of, pids_on_host
from rig import NODE_UTS, Rig


class Launcher(ABC):
    daemon_name: str
    stop_signal = signal.SIGTERM

    def __init__(self, rig: Rig) -> None:
        self.rig, self.options = rig, rig.options
        self.controller: Optional[int] = None  # its pid, if it is a PMIx server too

    @abstractmethod
    def version(self) -> str:
        ...

    @abstractmethod
    def start_daemons(self) -> None:
        """Returns when a job can start."""

    @abstractmethod
    def start_job(self, environment: Environment, command: list[str]) -> None:
        """The real node gets the job's first ranks."""

    @abstractmethod
    def end_job(self) -> None:
        """Has the node's PMIx server end the job, whose local ranks have ended."""

    def stop_daemon(self) -> None:
        self.rig.started.clear()  # from here on, the launcher's other processes may fail
        for pid in pids_on_host(NODE_UTS):
            if name_of(pid) == self.daemon_name:
                with suppress(ProcessLookupError):
                    os.kill(pid, self.stop_signal)
