"""One get, and what the model knows of the value that it asks for."""

from history import History, Origin
from model import Model
from transcript import MISS, Get, Store, content_of, nspace_of, rank_of


class Question:
    """`expected` is hash's answer. Nothing here or in a rule sees the answer that is judged.
    `segment_read_at` is the last line at which the caller is known to have had its segment."""

    def __init__(self, model: Model, get: Get, expected: str, store: Store,
                 segment_read_at: int) -> None:
        self.model = model
        self.get = get
        self.expected = content_of(expected)
        self.store = store
        self.segment_read_at = segment_read_at
        self.history = self.history_of(get.owner)

    @property
    def is_about_other_job(self) -> bool:
        return nspace_of(self.get.caller) != nspace_of(self.get.owner)

    @property
    def names_no_rank(self) -> bool:
        return rank_of(self.get.owner) == "UNDEF"

    @property
    def is_plain(self) -> bool:
        """Realms and scopes select other data than a rank's own."""
        return not self.get.selects_realm and not self.get.has("scope")

    def ranks(self) -> list[str]:
        return self.model.ranks_of(nspace_of(self.get.owner))

    def key_for(self, rank: str) -> str:
        """The name of the value that the get selects among the rank's."""
        get = self.get
        if get.in_list or not get.qualifiers:
            return get.key
        return self.model.qualified_key(rank, get.key, get.qualifiers)

    def history_of(self, rank: str) -> History:
        return self.model.history(self.get.caller, rank, self.key_for(rank))

    def private_values(self, rank: str) -> set[str]:
        """What the caller has put or stored for the rank, before and after a socket's rounding."""
        private = self.model.private_value(self.get.caller, rank, self.key_for(rank))
        return {private.value, private.as_sent} if private else set()

    def has_refreshed(self, refreshed: str, rank: str) -> bool:
        """Whether the caller has refreshed a process since it stored its own value for `rank`."""
        private = self.model.private_value(self.get.caller, rank, self.key_for(rank))
        stored_at = private.line if private else 0
        return self.model.refreshed_at.get((self.get.caller, refreshed), 0) > stored_at

    def remote_values(self, rank: str) -> set[str]:
        """What a local rank has committed for other nodes."""
        if not self.model.are_neighbours(self.get.caller, rank):
            return set()
        return self.model.history_elsewhere(rank, self.key_for(rank)).values_from(1)

    def requested_remote_values(self, rank: str) -> set[str]:
        """The server sends those to a process that refreshes the rank, or asks for a scope,
        and to any that asks about another job."""
        pair = (self.get.caller, rank)
        asked_at = max(self.model.refreshed_at.get(pair, 0),
                       self.model.asked_server_for_scope.get(pair, 0))
        if not self.model.are_neighbours(*pair) or not (asked_at or self.is_about_other_job):
            return set()
        history = self.model.history_elsewhere(rank, self.key_for(rank))
        return history.values_from(0 if self.is_about_other_job else history.current_at(asked_at))

    def is_put_promised(self) -> bool:
        get, majors = self.get, (self.model.rank_major, self.model.server_major)
        if self.is_about_other_job and get.caller not in self.model.connected:
            return False
        if min(majors) <= 4 and (get.key.startswith(("pmix", "qualified"))
                                 or nspace_of(get.proc) == "group"):
            return False  # PMIx 4 delivers no such put, and knows no group's ranks.
        # The fence of PMIx 7 takes a value of that type for a deletion.
        return get.key != "undefined" or max(majors) < 7

    def version_on_node(self, rank: str) -> int:
        """The version that the caller's segment is sure to have had: the host's last, a local
        rank's last commit, or what the last collecting fence has brought."""
        caller, history, line = self.get.caller, self.history_of(rank), self.segment_read_at
        if history.is_from_host:
            return history.replaced_at(line)
        if len(history) == 0 or caller == rank or not self.is_put_promised():
            return 0
        if not self.model.are_neighbours(caller, rank):
            line = self.model.collected_before(caller, rank, line)
        version = history.current_at(line)
        return version if version > history.current_at(self.model.moved_at.get(rank, 0)) else 0

    def current_values(self, rank: str, *origins: Origin) -> set[str]:
        """That version's value, and those that may have arrived since. A deletion gives MISS."""
        return self.history_of(rank).values_from(self.version_on_node(rank), *origins)

    def readable_values(self, rank: str) -> set[str]:
        """All that the caller may have at hand for the rank."""
        return (self.current_values(rank) | self.private_values(rank)
                | self.requested_remote_values(rank))

    def is_sure_to_have_value(self, rank: str) -> bool:
        """Whether the node has the rank's value, and no deletion can have followed it."""
        version = self.version_on_node(rank)
        return self.is_plain and version > 0 and self.history_of(rank).newest(MISS) < version
