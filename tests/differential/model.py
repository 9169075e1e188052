"""What has been written so far, and who must know of it. Time is the transcript's line number."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Iterator, NamedTuple, Optional

from transcript import MISS, Get, content_of, nspace_of, rank_of, split_qualified, wildcard_of


class Version(NamedTuple):
    value: str  # MISS stands for a deletion.
    line: int


class History:
    """The values that one key has had for one node. Versions count from 1, and 0 means none."""

    def __init__(self) -> None:
        self.versions: list[Version] = []
        self.is_from_host = False

    def __len__(self) -> int:
        return len(self.versions)

    def numbers_of(self, answer: str) -> list[int]:
        value = content_of(answer)
        return [n for n, version in enumerate(self.versions, 1) if version.value == value]

    def newest(self, answer: str) -> int:
        return max(self.numbers_of(answer), default=0)

    def oldest(self, answer: str) -> int:
        return min(self.numbers_of(answer), default=0)

    def current_at(self, line: int) -> int:
        return sum(version.line < line for version in self.versions)


@dataclass
class PrivateValue:
    """What a process has put or stored in its own memory."""

    value: str
    as_sent: str  # A socket rounds floating-point numbers.
    line: int


NO_HISTORY = History()

# In place of a node: what a rank has committed for all nodes but its own.
ELSEWHERE = -1


class Model:
    def __init__(self, registered: set[tuple[str, str, str]]) -> None:
        self.registered = registered  # Each (namespace, key, value) that hash gave to any get.
        self.rank_major = self.server_major = 0  # The releases of PMIx.
        self.connected: set[str] = set()  # These ranks are connected to the other job.
        self.node_of: dict[str, int] = {}
        self.aliases: dict[tuple[str, str], str] = {}
        # The keys of these are (owner, key, node), and (owner, key, "local" or "remote").
        self.histories: defaultdict[tuple[str, str, int], History] = defaultdict(History)
        self.uncommitted: dict[tuple[str, str, str], str] = {}
        # The keys of these start with (caller, owner).
        self.private: dict[tuple[str, str, str], PrivateValue] = {}
        self.deleted: set[tuple[str, str]] = set()
        self.collected_at: dict[tuple[str, str], int] = {}
        self.refreshed_at: dict[tuple[str, str], int] = {}
        self.asked_server_for_scope: set[tuple[str, str]] = set()
        self.asked_server_for_any_rank: set[str] = set()
        self.asked_server_for_other_job: set[tuple[str, str]] = set()
        self.asked_server_for_key: set[tuple[str, str]] = set()
        # What hash gave a caller for a key that the host has registered for it, before any reply
        # was filed under the caller.
        self.own_data: dict[tuple[str, str], str] = {}
        # The first registered value that hash gave a caller for its job, and so for its own node.
        self.own_node_data: dict[tuple[str, str], str] = {}
        self.started_at: dict[str, int] = {}
        self.nodes_with_restart: set[int] = set()
        self.moved_at: dict[str, int] = {}
        self.former_node_of: dict[str, int] = {}
        # The host's values for each (server's node, member of a realm, key).
        self.realm_updates: defaultdict[tuple[int, str, str], list[Version]] = defaultdict(list)
        # The names under which each rank has put qualified values, oldest first.
        self.qualified_keys: defaultdict[str, list[str]] = defaultdict(list)
        self.qualified_key_of: dict[str, str] = {}  # No two qualified puts have the same value.

    def replay(self, line: int, fields: list[str]) -> None:
        """Takes in any event but a get."""
        event, caller, *rest = fields
        if event == "start":
            self.rank_major, self.server_major = int(rest[1]), int(rest[2])
            self.start(caller, int(rest[0]), line)
        elif event == "connect" and rest[0] == "SUCCESS":
            self.connected.add(caller)
        elif event == "disconnect":
            self.connected.discard(caller)
        elif event == "finish":
            self.private = {k: v for k, v in self.private.items() if k[0] != caller}
            self.uncommitted = {k: v for k, v in self.uncommitted.items() if k[0] != caller}
            self.aliases.pop((caller, "group:1"), None)
        elif event == "ungroup":
            self.aliases.pop((caller, "group:1"), None)
        elif event in ("put", "store") and rest[-1] == "SUCCESS":
            owner, key, scope, value, as_sent, _ = rest
            if "{" in key:
                key = self.qualified_key_of[value] = self.add_qualified_key(owner, key)
            self.private[caller, owner, key] = PrivateValue(value, as_sent, line)
            self.deleted.discard((owner, key))
            self.stage(owner, key, scope, as_sent)
        elif event == "delete" and rest[-1] == "SUCCESS":
            owner, key, scope, _ = rest
            self.private.pop((caller, owner, key), None)
            self.deleted.add((caller, key))
            self.stage(owner, key, scope, MISS)
        elif event == "host":
            owner, key, scope, _, as_sent, _ = rest
            self.update(self.node_of[caller], owner, key, scope, Version(as_sent, line))
        elif event == "realm":
            member, key, value = rest
            self.realm_updates[self.node_of[caller], member, key].append(Version(value, line))
        elif event == "commit" and rest[0] == "SUCCESS":
            self.commit(caller, line)
        elif event == "collect" and rest[0] == "SUCCESS":
            for rank in self.node_of:
                if rank in rest or wildcard_of(rank) in rest:
                    self.collected_at[caller, rank] = line
        elif event == "group" and rest[0] == "SUCCESS":
            self.aliases[caller, "group:1"] = rest[2]

    def replay_get(self, get: Get, hash_answer: str) -> None:
        """Notes the gets that change what the caller has at hand."""
        if (get.owner == get.caller and get.caller not in self.asked_server_for_any_rank
                and (nspace_of(get.owner), get.key, hash_answer) in self.registered):
            self.own_data[get.caller, get.key] = hash_answer
        if (get.owner == wildcard_of(get.caller) and not get.selects_realm
                and (nspace_of(get.owner), get.key, hash_answer) in self.registered):
            self.own_node_data.setdefault((get.caller, get.key), hash_answer)
        if get.has("refresh"):
            self.refreshed_at[get.caller, get.proc] = get.line
        if get.has("refresh") or not get.is_optional:
            self.asked_server_for_key.add((get.caller, get.key))
        if not get.has("optional"):
            if rank_of(get.proc) == "UNDEF":
                self.asked_server_for_any_rank.add(get.caller)
            if nspace_of(get.owner) != nspace_of(get.caller):
                self.asked_server_for_other_job.add((get.caller, nspace_of(get.owner)))
            if get.has("scope"):
                self.asked_server_for_scope.add((get.caller, get.proc))

    def start(self, proc: str, node: int, line: int) -> None:
        # Before PMIx 7, hash gives the first rank to connect again the job data as it first was.
        is_first_restart = proc in self.started_at and node not in self.nodes_with_restart
        if proc in self.started_at:
            self.nodes_with_restart.add(node)
        if not is_first_restart or self.server_major >= 7:
            self.started_at[proc] = line
        if self.node_of.get(proc, node) != node:
            self.moved_at[proc] = line
            self.former_node_of[proc] = self.node_of[proc]
        if node not in self.node_of.values():  # Other nodes' ranks may have committed already.
            for (owner, key, reached), history in list(self.histories.items()):
                if reached == ELSEWHERE:
                    self.histories[owner, key, node].versions += history.versions
        self.node_of[proc] = node
        self.aliases[proc, ":1"] = nspace_of(proc) + ":1"
        self.aliases[proc, "NULL:UNDEF"] = nspace_of(proc) + ":UNDEF"

    def qualified_key(self, owner: str, key: str, qualifiers: frozenset[str]) -> str:
        """hash takes the first of a key's values that has all of the qualifiers, or more."""
        matches = (name for name in self.qualified_keys[owner]
                   if split_qualified(name)[0] == key and split_qualified(name)[1] >= qualifiers)
        return next(matches, key + "{" + " ".join(sorted(qualifiers)) + "}")

    def add_qualified_key(self, owner: str, written: str) -> str:
        name = self.qualified_key(owner, *split_qualified(written))
        if name not in self.qualified_keys[owner]:
            self.qualified_keys[owner].append(name)
        return name

    def stage(self, owner: str, key: str, scope: str, value: str) -> None:
        for side in ("local", "remote"):
            if scope in (side, "global"):
                self.uncommitted[owner, key, side] = value

    def nodes_reached(self, owner: str, side: str) -> set[int]:
        own = {self.node_of[owner]}
        return own if side == "local" else {ELSEWHERE, *self.node_of.values()} - own

    def commit(self, owner: str, line: int) -> None:
        for name in [name for name in self.uncommitted if name[0] == owner]:
            _, key, side = name
            version = Version(self.uncommitted.pop(name), line)
            for node in self.nodes_reached(owner, side):
                self.histories[owner, key, node].versions.append(version)

    def update(self, node: int, owner: str, key: str, scope: str, version: Version) -> None:
        # A server files some updates as if its own rank had committed them for other nodes.
        as_commit = scope == "remote" and self.node_of.get(owner) == node
        for reached in self.nodes_reached(owner, "remote") if as_commit else {node}:
            history = self.histories[owner, key, reached]
            history.versions.append(version)
            history.is_from_host |= not as_commit

    def history(self, caller: str, owner: str, key: str) -> History:
        """What the caller may see of the key."""
        return self.histories.get((owner, key, self.node_of[caller]), NO_HISTORY)

    def history_elsewhere(self, owner: str, key: str) -> History:
        return self.histories.get((owner, key, ELSEWHERE), NO_HISTORY)

    def are_neighbours(self, caller: str, owner: str) -> bool:
        return self.node_of.get(owner) == self.node_of[caller]

    def ranks_of(self, nspace: str) -> Iterator[str]:
        """The namespace's ranks, from the lowest up."""
        ranks = (proc for proc in self.node_of if nspace_of(proc) == nspace)
        return iter(sorted(ranks, key=lambda proc: int(rank_of(proc))))

    def private_value(self, caller: str, owner: str, key: str) -> Optional[PrivateValue]:
        return self.private.get((caller, owner, key))
