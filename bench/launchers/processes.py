"""What /proc says about the processes of a run."""

import ctypes
import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Iterable

MIB = 1 << 20
LIBC = ctypes.CDLL(None)


def all_pids() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdecimal()]


def pids_on_host(uts_namespace: Path) -> set[int]:
    pids = set()
    for pid in all_pids():
        with suppress(OSError):
            if uts_namespace.samefile(f"/proc/{pid}/ns/uts"):
                pids.add(pid)
    return pids


def read(pid: int, file: str) -> str:
    """Gives nothing for a process that has ended."""
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/{file}").read_text()
    return ""


def name_of(pid: int) -> str:
    return read(pid, "comm").strip()


def maps_segment(pid: int) -> bool:
    return "memfd:shmstore" in read(pid, "maps")


def cpu_ms(pid: int) -> float:
    """This includes the threads that have ended, and the children that it has waited for."""
    clock = ctypes.c_int()
    if LIBC.clock_getcpuclockid(pid, ctypes.byref(clock)) != 0:
        return 0
    children_ticks = sum(map(int, read(pid, "stat").rpartition(")")[2].split()[13:15]))
    with suppress(OSError):
        return 1e3 * (time.clock_gettime(clock.value) + children_ticks / os.sysconf("SC_CLK_TCK"))
    return 0


def status_mib(pid: int, field: str) -> float:
    line = re.search(rf"^{field}:\s*(\d+) kB", read(pid, "status"), re.MULTILINE)
    return int(line[1]) / 1024 if line else 0


def private_mib(pids: Iterable[int]) -> float:
    return sum(status_mib(pid, "RssAnon") for pid in pids)


def peak_mib(pids: Iterable[int]) -> float:
    return max(status_mib(pid, "VmHWM") for pid in pids)


def shared_mib(pids: Iterable[int], *folders: Path) -> float:
    """The pages of the processes' memfds and of the folders, which are each a tmpfs."""
    memfds = {}
    for pid in pids:
        for link in Path(f"/proc/{pid}/fd").glob("*"):
            with suppress(OSError):
                if os.readlink(link).startswith("/memfd:"):
                    memfds[link.stat().st_ino] = link.stat().st_blocks * 512
    return (sum(memfds.values()) + sum(shutil.disk_usage(folder).used for folder in folders)) / MIB
