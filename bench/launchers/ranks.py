"""The other end of checkpoint.c: the ranks report the end of each stage, and wait to go on."""

import json
import socket
from typing import NamedTuple

from processes import pids_on_host
from rig import FOLDER, NODE_UTS, Failure, Rig

SOCKET = FOLDER / "checkpoint"
POLL_SECONDS = 0.2


class Checkpoint(NamedTuple):
    pid: int
    nspace: str
    store: str  # the gds module that libpmix has chosen
    start: float  # of the stage's calls, on the monotonic clock
    end: float


class Ranks:
    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self.pids: set[int] = set()  # known from the first checkpoint on
        self.waiting: list[socket.socket] = []
        self.listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self.listener.bind(str(SOCKET))
        self.listener.listen(rig.options.local_ranks)
        self.listener.settimeout(POLL_SECONDS)

    def await_stage(self, stage: str) -> list[Checkpoint]:
        checkpoints: list[Checkpoint] = []
        while len(checkpoints) < self.rig.options.local_ranks:
            try:
                self.waiting.append(self.listener.accept()[0])
            except socket.timeout:
                self.rig.check(f"{len(checkpoints)} ranks had passed the stage '{stage}'")
                if self.pids - self.running():
                    raise Failure(f"a rank ended in the stage '{stage}'") from None
                continue
            message = self.waiting[-1].recv(4096).decode()
            if not message.startswith("{"):
                raise Failure(f"a rank failed in the stage '{stage}': {message}")
            checkpoints.append(Checkpoint(**json.loads(message)))
        self.pids = {rank.pid for rank in checkpoints}
        return checkpoints

    def running(self) -> set[int]:
        return self.pids & pids_on_host(NODE_UTS)

    def release(self) -> None:
        while self.waiting:
            self.waiting.pop().close()
