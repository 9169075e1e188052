"""What a run needs from a launcher."""

from abc import ABC, abstractmethod
from typing import Optional

from options import Environment
from rig import Rig


class Launcher(ABC):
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
