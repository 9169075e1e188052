"""The values that one key has had. Time is the transcript's line number."""

from enum import Enum, auto
from typing import NamedTuple

from transcript import content_of


class Origin(Enum):
    PUT = auto()
    REGISTRATION = auto()
    UPDATE = auto()  # The host has replaced the value.
    SIDE_UPDATE = auto()  # libpmix has filed the host's value like a put, behind any other.


class Version(NamedTuple):
    value: str  # MISS stands for a deletion.
    line: int
    origin: Origin = Origin.PUT


class History:
    """Versions count from 1, and 0 means none."""

    def __init__(self) -> None:
        self.versions: list[Version] = []

    def __len__(self) -> int:
        return len(self.versions)

    @property
    def is_from_host(self) -> bool:
        return len(self) > 0 and self.versions[0].origin is not Origin.PUT

    def numbers_of(self, answer: str) -> list[int]:
        value = content_of(answer)
        return [n for n, version in enumerate(self.versions, 1) if version.value == value]

    def newest(self, answer: str) -> int:
        return max(self.numbers_of(answer), default=0)

    def oldest(self, answer: str) -> int:
        return min(self.numbers_of(answer), default=0)

    def current_at(self, line: int) -> int:
        return sum(version.line < line for version in self.versions)

    def replaced_at(self, line: int) -> int:
        """The last version by then that the host has put in place of all before it."""
        return max((n for n, version in enumerate(self.versions, 1)
                    if version.line < line and version.origin is not Origin.SIDE_UPDATE), default=0)

    def values_from(self, first: int, *origins: Origin) -> set[str]:
        """The values of that version and the later ones, of any origin unless some are given."""
        return {version.value for version in self.versions[max(first, 1) - 1:]
                if not origins or version.origin in origins}


NO_HISTORY = History()
