"""Reads the transcripts that scenario.c writes: one event to a line, in tab-separated fields."""

import re
from dataclasses import dataclass, field
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Optional

MISS = "NOT-FOUND"
ALL_KEYS = "NULL"

QUALIFIER_NAMES = ("colour=", "shape=", "size=")

# Where a list has several entries with one key, their values are joined by this. No field has it.
AND = "\tand "


def lines_of(path: Path) -> list[str]:
    text = path.read_text(errors="backslashreplace") if path.exists() else ""
    return text.removesuffix("\n").split("\n") if text else []


def nspace_of(proc: str) -> str:
    return proc.partition(":")[0]


def rank_of(proc: str) -> str:
    return proc.partition(":")[2]


def wildcard_of(proc: str) -> str:
    return nspace_of(proc) + ":WILDCARD"


def number_in(value: str) -> int:
    """The number that ends such as PMIX_UINT32 7 or PMIX_STRING "node7"."""
    return int(re.findall(r"\d+", value)[-1])


def values_in(entry: str) -> list[str]:
    return [] if entry == MISS else entry.split(AND)


def split_qualified(name: str) -> tuple[str, frozenset[str]]:
    """Splits such as qualified{colour=2 shape=1} into the key and its qualifiers."""
    key, _, qualifiers = name.removesuffix("}").partition("{")
    return key, frozenset(qualifiers.split())


def content_of(answer: str) -> str:
    """A value is the same wherever it was delivered, and a string whether compressed or not."""
    value = answer.removesuffix("\tin the caller's storage")
    return value.replace("PMIX_COMPRESSED_STRING ", "PMIX_STRING ")


@cache
def parse_directives(directives: str) -> tuple[list[str], frozenset[str], frozenset[str]]:
    words = directives.split()
    return (words, frozenset(word.partition("=")[0] for word in words),
            frozenset(word for word in words if word.startswith(QUALIFIER_NAMES)))


@dataclass
class Get:
    """One call of PMIx_Get, or one entry of the list that a NULL key returns."""

    line: int
    caller: str
    proc: str  # As the caller wrote it, which may be a group's member or have no namespace.
    owner: str  # The process that this stands for.
    key: str
    directives: str  # The words of qualifiers.c, such as "optional node hostname=node1".
    in_list: bool = False
    words: list[str] = field(init=False)
    names: frozenset[str] = field(init=False)
    qualifiers: frozenset[str] = field(init=False)  # These select one of a key's qualified values.

    def __post_init__(self) -> None:
        self.words, self.names, self.qualifiers = parse_directives(self.directives)

    def forget_qualifiers(self) -> None:
        """For a release that takes no notice of them."""
        self.directives = " ".join(word for word in self.words if word not in self.qualifiers)
        self.__post_init__()

    def has(self, *names: str) -> bool:
        """Whether one of these directives was given, with any value."""
        return not self.names.isdisjoint(names)

    def value_of(self, name: str) -> Optional[str]:
        values = (word.partition("=")[2] for word in self.words if word.startswith(name + "="))
        return next(values, None)

    @property
    def is_optional(self) -> bool:
        """A NULL key lists what the process has at hand, so each entry counts as optional."""
        return self.in_list or (self.has("optional") and "optional=false" not in self.words)

    @property
    def selects_realm(self) -> bool:
        return self.has("node", "app", "session", "hostname", "nodeid", "appnum", "sessionid")


def entries_of(answer: str, in_session: bool,
               qualified_key_of: dict[str, str]) -> Optional[dict[str, str]]:
    """Splits the answer to a NULL key. Gives None if it is neither a list nor a miss."""
    kind, *fields = answer.split("\t")
    if kind not in ("LIST", MISS):
        return None
    entries: dict[str, str] = {}
    for key, value in zip(fields[::2], fields[1::2]):
        # Releases list a qualified value with its qualifiers in the order of its first put, or
        # without them.
        name = qualified_key_of.get(value, key)
        if key == split_qualified(name)[0] or split_qualified(key) == split_qualified(name):
            key = name
        # A session repeats its values for every job that has joined it.
        is_new = key not in entries or (in_session and entries[key] == value)
        entries[key] = value if is_new else entries[key] + AND + value
    return entries


class Store(Enum):
    SEGMENT = "reads the segment"
    FALLEN_BACK = "has fallen back to hash"
    HASH = "has never had a segment"


class Stores:
    """Which store each rank was using at the end of each of its turns in one run."""

    def __init__(self, folder: Path) -> None:
        self.with_segment: set[str] = set()
        self.on_hash: dict[str, set[int]] = {}  # The steps, for each rank.
        self.builtin: dict[str, str] = {}  # The store of each rank that has one of libpmix's.
        self.delays = 0
        for line in lines_of(folder / "stores"):
            proc, step, store, delays = line.split("\t")
            self.delays = max(self.delays, int(delays))
            if store == "shmstore":
                self.with_segment.add(proc)
            elif store != "hash":
                self.builtin[proc] = store
            else:
                self.on_hash.setdefault(proc, set()).add(int(step))

    def store_of(self, proc: str, step: int) -> Store:
        """Tools are not recorded. They never have a segment, but what their server has for them
        depends on what the ranks have fetched, so the usual rules apply."""
        if step not in self.on_hash.get(proc, ()):
            return Store.SEGMENT
        return Store.FALLEN_BACK if proc in self.with_segment else Store.HASH
