"""What one server holds for the nodes, apps and session of its jobs, and what their maps state.
A member of a realm has a name such as "node:1", "app:0" or "session"."""

import re
from collections import defaultdict
from typing import Optional

from history import NO_HISTORY, History, Origin, Version
from transcript import number_in

SESSION = "session"
LONE = "lone"  # In place of a member: the host has stored the key by itself.
SESSION_KEYS = "session keys"  # A later job was registered with the key by itself.

MAP_KEYS = ("pmix.lpeers", "pmix.lldr", "pmix.local.size")

# libpmix takes these keys for a realm's, wherever it meets them.
REALM_KEYS = {
    "node": (*MAP_KEYS, "pmix.node.size", "pmix.pmem", "pmix.alias", "pmix.lprocs", "pmix.hname",
             "pmix.nodeid"),
    "app": ("pmix.app.size", "pmix.wdir", "pmix.pset.nm", "pmix.aldr", "pmix.app.argv"),
    SESSION: ("pmix.rm.name", "pmix.rm.version", "pmix.univ.size", "pmix.clid", "pmix.session.id",
              "pmix.tmpdir", "pmix.tdir.rmclean", "pmix.fqdn"),
}
REALM_OF_KEY = {key: realm for realm, keys in REALM_KEYS.items() for key in keys}


class Realms:
    def __init__(self, server: int, server_major: int) -> None:
        self.server = server
        self.server_major = server_major
        # The keys of this are (namespace, member, key). All jobs share the session.
        self.histories: defaultdict[tuple[str, str, str], History] = defaultdict(History)
        self.session_entries: defaultdict[str, list[str]] = defaultdict(list)
        self.known_since: dict[tuple[str, str], int] = {}  # For each (namespace, member).
        self.ids: defaultdict[str, dict[int, int]] = defaultdict(dict)
        self.lone_id: dict[str, int] = {}  # The id that a job's lone key gives this server's node.
        self.numbered_otherwise: set[str] = set()  # Jobs in whose map that is not its place.
        self.server_name = f"node{server}"
        self.ranks_on: dict[str, dict[int, list[int]]] = {}

    def history(self, nspace: str, member: str, key: str) -> History:
        return self.histories.get(("" if member == SESSION else nspace, member, key), NO_HISTORY)

    def member_for_lone(self, key: str) -> Optional[str]:
        """A key by itself can only describe this node, the first app or the session."""
        members = {"node": f"node:{self.server}", "app": "app:0", SESSION: SESSION}
        return members.get(REALM_OF_KEY.get(key, ""))

    def store(self, nspace: str, member: str, key: str, version: Version) -> None:
        if member in (SESSION, SESSION_KEYS):
            self.store_in_session(key, version, is_lone=member == SESSION_KEYS)
            return
        self.known_since.setdefault((nspace, member), version.line)
        self.histories[nspace, member, key].versions.append(version)

    def store_in_session(self, key: str, version: Version, is_lone: bool) -> None:
        """hash keeps a list, and finds a key's first entry. A lone key drops that entry and goes to
        the end. So does an array's on PMIx 7, but before that it drops nothing."""
        entries, history = self.session_entries[key], self.histories["", SESSION, key]
        if is_lone or self.server_major >= 7:
            if entries[:1] == [version.value]:
                return
            del entries[:1]
        entries.append(version.value)
        if history.values_from(len(history)) != {entries[0]}:
            history.versions.append(version._replace(value=entries[0]))

    def register_lone(self, nspace: str, key: str, version: Version) -> None:
        member = self.member_for_lone(key)
        assert member is not None
        self.store(nspace, SESSION_KEYS if member == SESSION else member, key, version)
        if key == "pmix.nodeid":
            self.lone_id[nspace] = number_in(version.value)

    def register_array(self, nspace: str, realm: str, values: dict[str, str], line: int) -> None:
        member = SESSION
        if realm == "app":
            member = f"app:{number_in(values['pmix.appnum'])}"
        elif realm == "node":
            node = number_in(values["pmix.hname"])
            member = f"node:{node}"
            self.ids[nspace][node] = number_in(values["pmix.nodeid"])
        for key, value in values.items():
            self.store(nspace, member, key, Version(value, line, Origin.REGISTRATION))

    def register_maps(self, nspace: str, node_of_ranks: list[int], node_ids: dict[int, int],
                      line: int) -> None:
        """`node_ids` has the PMIX_NODEID of each rank that the host has given one."""
        nodes = sorted(set(node_of_ranks))
        own_place = nodes.index(self.server) if self.server in nodes else None
        if self.lone_id.get(nspace, own_place) != own_place:
            self.numbered_otherwise.add(nspace)
            self.ids[nspace][self.server] = self.lone_id[nspace]
        self.ranks_on[nspace] = {}
        for place, node in enumerate(nodes):
            ranks = [rank for rank, its_node in enumerate(node_of_ranks) if its_node == node]
            self.ranks_on[nspace][node] = ranks
            if nspace not in self.numbered_otherwise:
                self.ids[nspace].setdefault(node, place)
            elif ranks[0] in node_ids:
                self.ids[nspace].setdefault(node, node_ids[ranks[0]])
            values = (f'PMIX_STRING "{",".join(map(str, ranks))}"', f"PMIX_PROC_RANK {ranks[0]}",
                      f"PMIX_UINT32 {len(ranks)}")
            for key, value in zip(MAP_KEYS, values):
                self.store(nspace, f"node:{node}", key, Version(value, line, Origin.REGISTRATION))

    def is_renamed(self, nspace: str) -> bool:
        """Whether the lone id belongs to two names: the server's own, and the one in the maps."""
        return self.server_name.startswith("host") and nspace in self.lone_id

    def loses_domains(self) -> bool:
        return "." in self.server_name and self.server_major >= 7

    def confuses_hash(self, nspace: str) -> bool:
        """Whether hash takes two nodes for one, or one node for two."""
        return nspace in self.numbered_otherwise or self.is_renamed(nspace) or self.loses_domains()

    def nodes_named(self, nspace: str, name: str) -> set[int]:
        """The simulated host calls node 1 node1, and may give it the aliases alias1 and other1. Its
        server may call it host1, and both of those names may have the domain rack1."""
        match = re.fullmatch(r"(node|host|alias|other)(\d+)(\.rack\d+)?", name)
        if not match:
            return set()
        node, has_domain = int(match[2]), match[3] is not None
        if match[1] in ("alias", "other"):
            is_known = len(self.history(nspace, f"node:{node}", "pmix.alias")) > 0
        else:
            is_known = ((has_domain == ("." in self.server_name) or self.loses_domains())
                        and (match[1] == "node" or self.server_name.startswith(f"host{node}")))
        return {node} if is_known else set()

    def nodes_with_id(self, nspace: str, number: int) -> set[int]:
        """A node that the host adds later has its own number for an id."""
        nodes = {node for node, its_id in self.ids[nspace].items() if its_id == number}
        return nodes or {number} - self.ranks_on[nspace].keys()
