"""When shmstore's answer is right. docs/answers.md gives these rules in words."""

from model import History, Model
from transcript import (AND, MISS, Get, Store, content_of, is_node_name, nspace_of, rank_of,
                        wildcard_of)

SAME = "same"
OWN_CACHE = "fallback"
WRONG = "WRONG: "

# Of the keys that the scenario stores privately, those that the host registers for each rank.
REGISTERED_RANK_KEYS = ("host.rank", "pmix.locstr")

# The keys that the host registers for the job or an app as a whole, and for none of its ranks.
JOB_KEYS = ("pmix.job.size", "pmix.job.napps", "pmix.jobid", "pmix.mapby", "pmix.offset",
            "pmix.max.size", "pmix.parent", "pmix.euid", "pmix.nlist", "pmix.num.nodes",
            "host.job", "host.app")

NEW_NODE = "node:9"  # The host adds it in mid-job.

REALM_KEYS = {
    "node": ("pmix.node.size", "pmix.pmem", "pmix.local.size", "pmix.lpeers", "pmix.lldr",
             "pmix.alias", "host.node"),
    "app": ("pmix.app.size", "pmix.wdir", "pmix.pset.nm", "pmix.aldr", "pmix.app.argv", "host.app"),
    "session": ("pmix.rm.name", "pmix.rm.version", "pmix.univ.size", "pmix.clid", "host.session"),
}
REALM_OF_KEY = {key: realm for realm, keys in REALM_KEYS.items() for key in keys}


class Comparison:
    """One get, with hash's answer (`expected`) and shmstore's (`actual`)."""

    def __init__(self, model: Model, get: Get, expected: str, actual: str, store: Store) -> None:
        self.store = store
        self.model = model
        self.get = get
        self.expected = expected
        self.actual = actual
        self.history = self.history_of(get.owner)

    def outcome(self) -> str:
        """The name of the rule that admits shmstore's answer, or WRONG and the reason."""
        if self.get.has("host"):
            return SAME if self.actual == self.expected else WRONG + "the host's get differs"
        if self.store is Store.HASH and self.actual != self.expected:
            return "before-move" if self.is_before_move() else WRONG + "differs without the plugin"
        if (self.store is Store.FALLEN_BACK and self.actual != self.expected
                and self.is_from_own_cache()):
            return OWN_CACHE
        if self.store is Store.SEGMENT and self.is_stale():
            return WRONG + "older than what the node has"
        if self.actual == self.expected:
            return SAME
        for name, admits in RULES.items():
            if admits(self):
                return name
        return WRONG + "differs from hash"

    # What the model says about this get.

    def key_for(self, rank: str) -> str:
        """The name of the value that the get selects among the rank's."""
        get = self.get
        if get.in_list or not get.qualifiers:
            return get.key
        return self.model.qualified_key(rank, get.key, get.qualifiers)

    def history_of(self, rank: str) -> History:
        return self.model.history(self.get.caller, rank, self.key_for(rank))

    def is_private(self, rank: str, answer: str) -> bool:
        private = self.model.private_value(self.get.caller, rank, self.key_for(rank))
        return private is not None and content_of(answer) in (private.value, private.as_sent)

    def has_refreshed(self, refreshed: str, rank: str) -> bool:
        """Whether the caller has refreshed a process since it stored its own value for `rank`."""
        private = self.model.private_value(self.get.caller, rank, self.key_for(rank))
        stored_at = private.line if private else 0
        return self.model.refreshed_at.get((self.get.caller, refreshed), 0) > stored_at

    def is_remote_value(self, rank: str, answer: str) -> bool:
        """Whether a local rank has committed this for other nodes."""
        return (self.model.are_neighbours(self.get.caller, rank)
                and self.model.history_elsewhere(rank, self.key_for(rank)).newest(answer) > 0)

    def is_requested_remote_value(self, rank: str, answer: str) -> bool:
        """The server sends those to a process that refreshes the rank, or asks for a scope,
        and to any that asks about another job."""
        pair = (self.get.caller, rank)
        return self.is_remote_value(rank, answer) and (
            pair in self.model.refreshed_at or pair in self.model.asked_server_for_scope
            or self.is_about_other_job())

    def is_registered(self, answer: str) -> bool:
        return all((nspace_of(self.get.owner), self.get.key, content_of(value))
                   in self.model.registered for value in answer.split(AND))

    def is_about_other_job(self) -> bool:
        return nspace_of(self.get.caller) != nspace_of(self.get.owner)

    def asks_for_plain_put(self) -> bool:
        """Realms and scopes select other data than a rank's puts."""
        return not self.get.selects_realm and not self.get.has("scope")

    def is_promised_current(self) -> bool:
        get, majors = self.get, (self.model.rank_major, self.model.server_major)
        if get.key.startswith("host.") or (self.is_about_other_job()
                                           and get.caller not in self.model.connected):
            return False
        if 4 in majors and (get.key.startswith(("pmix", "qualified")) or "group" in get.proc):
            return False  # PMIx 4 delivers no such put, and knows no group's ranks.
        if get.key == "undefined" and max(majors) >= 7:
            return False  # Its fence takes a value of that type for a deletion.
        return self.asks_for_plain_put()

    def version_on_node(self, rank: str) -> int:
        """The version that the caller's node is sure to have: a local rank's last commit, or
        what the last collecting fence has brought."""
        caller, history = self.get.caller, self.history_of(rank)
        if caller == rank or not self.is_promised_current():
            return 0
        is_local = self.model.are_neighbours(caller, rank)
        version = history.current_at(
            self.get.line if is_local else self.model.collected_at.get((caller, rank), 0))
        return version if version > history.current_at(self.model.moved_at.get(rank, 0)) else 0

    def is_stale(self) -> bool:
        owner = self.get.owner
        return (len(self.history) > 0
                and self.version_on_node(owner) > self.history.newest(self.actual)
                and not self.is_private(owner, self.actual))

    def is_current_value_of(self, rank: str, answer: str) -> bool:
        version = self.history_of(rank).newest(answer)
        registered = f'PMIX_STRING "rank {rank_of(rank)}"'
        return (version >= max(1, self.version_on_node(rank))
                or self.is_private(rank, answer)
                or self.is_requested_remote_value(rank, answer)
                or (self.get.key == "host.rank" and content_of(answer) == registered))

    def is_sure_to_have_value(self, rank: str) -> bool:
        """Whether the node has the rank's value, and no deletion can have followed it."""
        version = self.version_on_node(rank)
        return version > 0 and self.history_of(rank).newest(MISS) < version

    # The rules.

    def is_host_update(self) -> bool:
        """hash shows a running rank nothing that the host registers later."""
        return (self.history.is_from_host
                and not self.is_private(self.get.owner, self.expected)
                and self.history.newest(self.actual) > self.history.newest(self.expected))

    def members_meant(self) -> set[str]:
        """The nodes, apps and session that the get may be about. Releases differ in whether a
        rank in the get selects that rank's node, so both readings are allowed."""
        get, node_of = self.get, self.model.node_of
        named = get.value_of("nodeid") or (get.value_of("hostname") or "").removeprefix("node")
        own = node_of[get.caller]
        nodes = {named} if named else {str(own), str(node_of.get(get.owner, own))}
        appnum = get.value_of("appnum")
        apps = {appnum} if appnum else {"0", "1"}
        return {"lone", "session", *(f"node:{n}" for n in nodes), *(f"app:{n}" for n in apps)}

    def is_realm_update(self) -> bool:
        """The last value that the host has stored since the caller started. A caller that starts
        later gets the updates under hash too, and then the answers must be the same."""
        get = self.get
        for member in self.members_meant():
            updates = self.model.realm_updates[self.model.node_of[get.caller], member, get.key]
            # Before PMIx 7, hash keeps the first value that an array has given to a session's key.
            keeps_first = member == "session" and self.model.server_major < 7
            admitted = updates[:1] if keeps_first else updates[-1:]
            # An older rank's hash cannot take a second value either, and some gets end there.
            if member == "session" and self.model.rank_major < 7 and get.has("unknown"):
                admitted = admitted if keeps_first else updates
            # The segment has the server's value, where a newer rank's hash would take the last.
            any_time = keeps_first and self.model.rank_major >= 7
            for update in admitted:
                if (update.value == content_of(self.actual)
                        and (any_time or update.line > self.model.started_at[get.caller])):
                    return True
        return self.is_in_new_node()

    def is_in_new_node(self) -> bool:
        """hash takes the job's value for a key that a node lacks, but only if it knows the node."""
        get, own_node = self.get, self.model.node_of[self.get.caller]
        keys = {key for (node, member, key), updates in self.model.realm_updates.items()
                if (node, member) == (own_node, NEW_NODE) and updates}
        return (self.expected == MISS and NEW_NODE in self.members_meant()
                and len(keys) > 0 and get.key not in keys
                and content_of(self.actual) == f'PMIX_STRING "node {own_node}"')

    def looks_in(self, realm: str) -> bool:
        """Whether hash looks the key up in that realm, and not among a job's or a rank's keys."""
        get = self.get
        if get.in_list or get.key.startswith("host."):
            names_realm = realm in get.words
        else:
            names_realm = not get.has(*{"node", "app", "session"} - {realm})
        # Beside a node's name or id, the rank stays in the request.
        keeps_rank = (realm == "node" and get.has("hostname", "nodeid")
                      and rank_of(get.owner).isdecimal())
        return names_realm and not keeps_rank

    def members_updated_to(self, answer: str) -> set[str]:
        """The members for which the caller's host has ever stored this value of the key."""
        own = self.model.node_of[self.get.caller]
        return {member for (node, member, key), updates in self.model.realm_updates.items()
                if (node, key) == (own, self.get.key)
                and any(update.value == content_of(answer) for update in updates)}

    def is_wrong_realm(self) -> bool:
        """A rank on hash fetches a realm's key from its server, files the reply under the job or a
        rank, and from then on finds it there too. shmstore answers as hash did before the reply."""
        get = self.get
        realm = "node" if is_node_name(get.key) else REALM_OF_KEY.get(get.key)
        has_reply = ((get.caller, get.key) in self.model.asked_server_for_key
                     or (get.caller, nspace_of(get.owner)) in self.model.asked_server_for_other_job)
        if realm is None or not has_reply:
            return False
        if self.looks_in(realm):
            return realm == "node" and self.lacks_misfiled_node_value()
        if self.members_updated_to(self.expected):
            return self.actual == MISS or self.is_registered(self.actual)
        return self.actual == MISS and self.is_about_other_job()

    def lacks_misfiled_node_value(self) -> bool:
        """hash files the reply about another rank's node under the caller's node, even though the
        host has stored that value for the other node only."""
        get, own = self.get, self.model.node_of[self.get.caller]
        meant = {member for member in self.members_meant() if member.startswith("node:")}
        return (meant == {f"node:{own}"}
                and not self.model.realm_updates[own, f"node:{own}", get.key]
                and any(member.startswith("node:")
                        for member in self.members_updated_to(self.expected))
                and self.actual == self.model.own_node_data.get((get.caller, get.key)))

    def is_before_move(self) -> bool:
        """What a rank put before it moved may or may not be found, until a new value arrives."""
        owner, moved_at = self.get.owner, self.model.moved_at.get(self.get.owner, 0)
        elsewhere = self.model.history_elsewhere(owner, self.key_for(owner))

        def is_old(answer: str) -> bool:
            return any(0 < history.oldest(answer) <= history.current_at(moved_at)
                       for history in (self.history, elsewhere))

        # Where hash has missed an old value, its direct modex has brought newer ones of other keys.
        if (self.model.former_node_of.get(owner) == self.model.node_of[self.get.caller]
                and self.history.newest(self.expected) > 0
                and (self.get.is_optional if self.actual == MISS
                     else self.history.newest(self.actual) > 0)):
            return True
        if self.actual == MISS:
            has_new_value = self.history.current_at(moved_at) < len(self.history)
            return is_old(self.expected) and (self.get.is_optional or not has_new_value)
        if self.expected == MISS:
            return is_old(self.actual)
        return is_old(self.expected) and (is_old(self.actual)
                                          or self.history.newest(self.actual) > 0)

    def is_from_own_cache(self) -> bool:
        """A rank without its segment answers from its own cache, as under hash. That cache was
        filled at other moments than in hash's run, but a request to the server must find what it
        finds there, and a refresh must be as fresh."""
        get = self.get
        if rank_of(get.owner) == "UNDEF":
            ranks = list(self.model.ranks_of(nspace_of(get.owner)))
        else:
            ranks = [get.owner] if get.owner != get.caller else []

        def is_put(answer: str) -> bool:
            return any(self.history_of(rank).newest(answer) > 0 for rank in ranks)

        refreshes = get.has("refresh") and not self.model.are_neighbours(get.caller, get.owner)
        if self.actual == MISS:
            return get.is_optional and not refreshes and all(map(is_put, self.expected.split(AND)))
        if refreshes and self.history.newest(self.actual) < self.history.oldest(self.expected):
            return False
        if get.in_list and len(ranks) > 1:
            return all(is_put(value) or value in self.expected for value in self.actual.split(AND))
        # Without a lower rank's value in its cache, it comes to one that it has stored itself.
        is_stored = any(self.is_private(rank, self.actual) for rank in ranks)
        return is_put(self.actual) or (len(ranks) > 1 and is_put(self.expected) and is_stored)

    def is_found(self) -> bool:
        get = self.get
        if self.expected != MISS:
            return False
        # hash has only a part of another job's registered data, and its server may not send more.
        if self.is_about_other_job() and self.is_registered(self.actual):
            return True
        return get.is_optional and self.history.newest(self.actual) > 0

    def is_newer(self) -> bool:
        return (not self.is_private(self.get.owner, self.expected)
                and 0 < self.history.oldest(self.expected) < self.history.newest(self.actual))

    def is_any_rank(self) -> bool:
        """With no rank, hash gives the value of the lowest rank that it happens to have a copy
        of. libpmix also drops the rank for "node=false"."""
        get, nspace = self.get, nspace_of(self.get.owner)
        if (rank_of(get.owner) != "UNDEF" and "node=false" not in get.words) or self.actual == MISS:
            return (self.hides_only_remote_values() or self.misses_misfiled_job_value()
                    or self.lacks_misfiled_rank_value())
        if get.in_list:
            return self.lists_every_rank()
        if self.prefers_own_put():
            return self.is_private(get.caller, self.actual)
        if nspace_of(get.caller) == nspace and self.is_current_value_of(get.caller, self.actual):
            return self.expected != MISS or get.is_optional
        # A request to the server can still miss a host's update, or a neighbour's value of a key
        # that the caller has deleted.
        has_deleted = (get.caller, get.key) in self.model.deleted
        may_be_missed = get.is_optional or get.key == "host.added" or has_deleted
        if self.expected == MISS and not may_be_missed:
            return False
        for rank in self.model.ranks_of(nspace):
            if self.is_current_value_of(rank, self.actual):
                return True
            if self.is_sure_to_have_value(rank) and not (rank == get.caller and has_deleted):
                return False
        return self.history_of(wildcard_of(get.owner)).newest(self.actual) > 0

    def hides_only_remote_values(self) -> bool:
        ranks = list(self.model.ranks_of(nspace_of(self.get.owner)))
        return (rank_of(self.get.owner) == "UNDEF"
                and not any(map(self.is_sure_to_have_value, ranks))
                and all(any(self.is_requested_remote_value(rank, value) for rank in ranks)
                        for value in self.expected.split(AND)))

    def misses_misfiled_job_value(self) -> bool:
        """The reply to a get for no rank, or about another job, has the job's values too, and hash
        files them under a rank. Without such a reply, hash misses them as well."""
        get, nspace = self.get, nspace_of(self.get.owner)
        has_reply = (get.caller in self.model.asked_server_for_any_rank
                     or (get.caller, nspace) in self.model.asked_server_for_other_job)
        return (self.actual == MISS and rank_of(get.owner) == "UNDEF"
                and get.key in JOB_KEYS and has_reply and self.is_registered(self.expected))

    def lacks_misfiled_rank_value(self) -> bool:
        """hash files the reply to a get for no rank under the caller, which then finds another
        rank's value as its own. shmstore gives what the caller had before that reply."""
        get = self.get
        if get.owner != get.caller or get.caller not in self.model.asked_server_for_any_rank:
            return False
        own = self.model.own_data.get((get.caller, get.key))
        if own is not None:
            return self.actual == own and self.is_registered(self.expected)
        return (self.actual == MISS and len(self.history) == 0
                and self.model.private_value(get.caller, get.caller, get.key) is None
                and any(self.history_of(rank).newest(self.expected) > 0
                        or self.is_remote_value(rank, self.expected)
                        for rank in self.model.ranks_of(nspace_of(get.caller))))

    def lists_every_rank(self) -> bool:
        """A list for no rank has a value for each rank that hash has one for, and maybe more."""
        owners = [*self.model.ranks_of(nspace_of(self.get.owner)), wildcard_of(self.get.owner)]
        expected, actual = self.expected.split(AND), self.actual.split(AND)
        visible = [value for value in expected
                   if not any(self.is_requested_remote_value(rank, value) for rank in owners)]
        return len(actual) >= len(visible) and all(
            value in expected or any(self.is_current_value_of(rank, value) for rank in owners)
            for value in actual)

    def prefers_own_put(self) -> bool:
        get = self.get
        return (self.model.private_value(get.caller, get.caller, get.key) is not None
                and nspace_of(get.caller) == nspace_of(get.owner) and self.asks_for_plain_put()
                and get.key not in REGISTERED_RANK_KEYS and not get.qualifiers
                and not self.has_refreshed(get.caller, get.caller))

    def is_private_kept(self) -> bool:
        """hash lets any reply from the server overwrite what the process has stored. Only a
        refresh of a remote rank has to."""
        caller, owner = self.get.caller, self.get.owner
        if not self.is_private(owner, self.actual) or self.expected == MISS:
            return False
        if caller == owner and caller in self.model.asked_server_for_any_rank:
            return True  # hash files that reply under the caller.
        if self.get.key in REGISTERED_RANK_KEYS and (
                self.has_refreshed(wildcard_of(owner), owner)
                or (caller, owner) in self.model.asked_server_for_scope):
            return True
        if not self.model.are_neighbours(caller, owner) and self.has_refreshed(owner, owner):
            # A refresh cannot replace the caller's value with one that came only later.
            return (self.history.current_at(self.model.refreshed_at[caller, owner]) == 0
                    and self.history.newest(self.expected) > 0)
        return self.history.newest(self.expected) > 0 or self.is_remote_value(owner, self.expected)

    def is_refreshed(self) -> bool:
        """hash's refresh passes over what a local rank has committed for this node."""
        get, owner = self.get, self.get.owner
        if self.expected == MISS:
            passed_over = (self.model.server_major == 4 and get.has("refresh")
                           and self.model.are_neighbours(get.caller, owner))
        else:
            passed_over = self.is_private(owner, self.expected) and self.has_refreshed(owner, owner)
        return passed_over and self.history.newest(self.actual) > 0

    def is_remote_hidden(self) -> bool:
        owner = self.get.owner
        if (not self.is_requested_remote_value(owner, self.expected)
                or self.history.newest(self.expected) > 0):
            return False
        if self.actual == MISS:
            return len(self.history) == 0
        return self.is_current_value_of(owner, self.actual)

    def is_other_miss(self) -> bool:
        """The status tells whether the caller has heard of this node from the other job."""
        return (self.is_about_other_job() and self.get.is_optional
                and {self.expected, self.actual} == {MISS, "PMIX_ERR_DATA_VALUE_NOT_FOUND"})

    def is_has_value(self) -> bool:
        """On PMIx 4, a get with the global scope can succeed and return a NULL value. On 5.0.1
        that is an error, and a newer rank takes the reply of a server on 4 for a miss."""
        losses = {4: ["NO-VALUE"], 5: ["PMIX_ERR_INVALID_VAL"]}.get(self.model.rank_major, [])
        lost = self.expected in losses or (
            self.expected == MISS and self.model.server_major == 4 != self.model.rank_major)
        return (lost and "scope=global" in self.get.words
                and self.is_current_value_of(self.get.owner, self.actual))


RULES = {
    "host-update": Comparison.is_host_update,
    "realm-update": Comparison.is_realm_update,
    "wrong-realm": Comparison.is_wrong_realm,
    "found": Comparison.is_found,
    "newer": Comparison.is_newer,
    "any-rank": Comparison.is_any_rank,
    "private-kept": Comparison.is_private_kept,
    "refreshed": Comparison.is_refreshed,
    "remote-hidden": Comparison.is_remote_hidden,
    "before-move": Comparison.is_before_move,
    "other-miss": Comparison.is_other_miss,
    "has-value": Comparison.is_has_value,
}
