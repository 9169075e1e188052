"""What has been written so far, and who must know of it. Time is the transcript's line number."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Optional

from history import NO_HISTORY, History, Origin, Version
from realms import REALM_OF_KEY, Realms
from transcript import MISS, Get, nspace_of, number_in, rank_of, split_qualified, wildcard_of


@dataclass
class PrivateValue:
    """What a process has put or stored in its own memory."""

    value: str
    as_sent: str  # A socket rounds floating-point numbers.
    line: int


# In place of a node: what a rank has committed for all nodes but its own.
ELSEWHERE = -1

REALM_OF_ARRAY = {"pmix.node.arr": "node", "pmix.app.arr": "app", "pmix.ssn.arr": "session"}
UPDATED_JOB = "job"  # The host updates no other.


class Model:
    def __init__(self) -> None:
        self.rank_series = 0.0  # The PMIx of the last caller, such as 4.2.
        self.server_major = 0
        self.series_of: dict[str, float] = {}
        self.connected: set[str] = set()  # These ranks are connected to the other job.
        self.node_of: dict[str, int] = {}
        self.aliases: dict[tuple[str, str], str] = {}
        # The keys of these are (owner, key, node), and (owner, key, "local" or "remote").
        self.histories: defaultdict[tuple[str, str, int], History] = defaultdict(History)
        self.uncommitted: dict[tuple[str, str, str], str] = {}
        # The keys of these start with (caller, owner).
        self.private: dict[tuple[str, str, str], PrivateValue] = {}
        self.deleted: set[tuple[str, str]] = set()
        self.collected_at: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        self.refreshed_at: dict[tuple[str, str], int] = {}
        self.asked_server_for_scope: dict[tuple[str, str], int] = {}  # The first time.
        self.asked_server_for_any_rank: set[str] = set()
        self.asked_server_for_other_job: set[tuple[str, str]] = set()
        self.asked_server_for_key: set[tuple[str, str]] = set()
        self.started_at: dict[str, int] = {}
        self.nodes_with_restart: set[int] = set()
        self.moved_at: dict[str, int] = {}
        self.former_node_of: dict[str, int] = {}
        self.realms: dict[int, Realms] = {}  # For each server.
        # The names under which each rank has put qualified values, oldest first.
        self.qualified_keys: defaultdict[str, list[str]] = defaultdict(list)
        self.qualified_key_of: dict[str, str] = {}  # No two qualified puts have the same value.

    @property
    def rank_major(self) -> int:
        return int(self.rank_series)

    def replay(self, line: int, fields: list[str]) -> None:
        """Takes in any event but a get."""
        event, caller, *rest = fields
        if event == "start":
            self.series_of[caller], self.server_major = float(rest[1]), int(rest[2])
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
            self.update(self.node_of[caller], owner, key, scope, as_sent, line)
        elif event == "realm":
            member, key, value = rest
            self.realms[self.node_of[caller]].store(UPDATED_JOB, member, key,
                                                    Version(value, line, Origin.UPDATE))
        elif event == "register":
            nspace, kind, *pairs = rest
            self.register(self.node_of[caller], nspace, kind, dict(zip(pairs[::2], pairs[1::2])),
                          self.registered_at(nspace, line))
        elif event == "maps":
            nspace, *nodes = rest
            self.register_maps(self.node_of[caller], nspace, list(map(int, nodes)),
                               self.registered_at(nspace, line))
        elif event == "commit" and rest[0] == "SUCCESS":
            self.commit(caller, line)
        elif event == "collect" and rest[0] == "SUCCESS":
            for rank in self.node_of:
                if rank in rest or wildcard_of(rank) in rest:
                    self.collected_at[caller, rank].append(line)
        elif event == "group" and rest[0] == "SUCCESS":
            self.aliases[caller, "group:1"] = rest[2]

    def replay_get(self, get: Get) -> None:
        """Notes the gets that change what the caller has at hand."""
        self.rank_series = self.series_of[get.caller]
        if self.rank_series < 4.2:
            get.forget_qualifiers()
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
                self.asked_server_for_scope.setdefault((get.caller, get.proc), get.line)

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
        self.realms.setdefault(node, Realms(node, self.server_major))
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

    def update(self, node: int, owner: str, key: str, scope: str, value: str, line: int) -> None:
        # A server files some updates as if its own rank had committed them for other nodes.
        as_commit = scope == "remote" and self.node_of.get(owner) == node
        version = Version(value, line, Origin.SIDE_UPDATE if scope == "remote" else Origin.UPDATE)
        for reached in self.nodes_reached(owner, "remote") if as_commit else {node}:
            self.histories[owner, key, reached].versions.append(version)

    def registered_at(self, nspace: str, line: int) -> int:
        """A process reports a registration after its start, but has found it there already."""
        return min([line, *(started - 1 for proc, started in self.started_at.items()
                            if nspace_of(proc) == nspace or nspace == UPDATED_JOB)])

    def register(self, node: int, nspace: str, kind: str, values: dict[str, str],
                 line: int) -> None:
        if kind in REALM_OF_ARRAY:
            self.realms[node].register_array(nspace, REALM_OF_ARRAY[kind], values, line)
            return
        rank = "WILDCARD" if kind == "lone" else number_in(values.pop("pmix.rank"))
        for key, value in values.items():
            version = Version(value, line, Origin.REGISTRATION)
            if kind == "lone" and key in REALM_OF_KEY:
                self.realms[node].register_lone(nspace, key, version)
            else:
                self.histories[f"{nspace}:{rank}", key, node].versions = [version]

    def register_maps(self, node: int, nspace: str, node_of_ranks: list[int], line: int) -> None:
        """libpmix derives what the host has left out, and the list of nodes in any case."""
        def history_of(rank: int | str, key: str) -> History:
            return self.histories[f"{nspace}:{rank}", key, node]

        def derive(rank: int | str, key: str, value: str) -> None:
            if len(history_of(rank, key)) == 0 or key == "pmix.nlist":
                history_of(rank, key).versions = [Version(value, line, Origin.REGISTRATION)]

        ranks = range(len(node_of_ranks))
        has_rank_data = any(len(history_of(rank, "pmix.grank")) > 0 for rank in ranks)
        node_ids = {rank: number_in(version.value) for rank in ranks
                    for version in history_of(rank, "pmix.nodeid").versions}
        for version in history_of("WILDCARD", "launch.server").versions:
            self.realms[node].server_name = version.value.split('"')[1]
        self.realms[node].register_maps(nspace, node_of_ranks, node_ids, line)
        nodes = self.realms[node].ranks_on[nspace]
        derive("WILDCARD", "pmix.num.nodes", f"PMIX_UINT32 {len(nodes)}")
        for version in history_of("WILDCARD", "launch.nodes").versions:
            derive("WILDCARD", "pmix.nlist", version.value)
        for place, (number, local_ranks) in enumerate(nodes.items()):
            for local_rank, rank in enumerate(local_ranks):
                derive(rank, "pmix.hname", f'PMIX_STRING "node{number}"')
                if not has_rank_data:
                    derive(rank, "pmix.nodeid", f"PMIX_UINT32 {place}")
                    derive(rank, "pmix.lrank", f"PMIX_UINT16 {local_rank}")
                    derive(rank, "pmix.nrank", f"PMIX_UINT16 {local_rank}")

    def collected_before(self, caller: str, owner: str, line: int) -> int:
        """The line of the last collecting fence by then in which both took part, or 0."""
        lines = self.collected_at.get((caller, owner), ())
        return max((earlier for earlier in lines if earlier < line), default=0)

    def history(self, caller: str, owner: str, key: str) -> History:
        """What the caller may see of the key."""
        return self.histories.get((owner, key, self.node_of[caller]), NO_HISTORY)

    def history_elsewhere(self, owner: str, key: str) -> History:
        return self.histories.get((owner, key, ELSEWHERE), NO_HISTORY)

    def are_neighbours(self, caller: str, owner: str) -> bool:
        return self.node_of.get(owner) == self.node_of[caller]

    def ranks_of(self, nspace: str) -> list[str]:
        """The namespace's ranks, from the lowest up."""
        ranks = (proc for proc in self.node_of if nspace_of(proc) == nspace)
        return sorted(ranks, key=lambda proc: int(rank_of(proc)))

    def private_value(self, caller: str, owner: str, key: str) -> Optional[PrivateValue]:
        return self.private.get((caller, owner, key))
