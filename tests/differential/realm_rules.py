"""The rules for a get of a node's, app's or session's key. Each gives the answers that it allows in
place of hash's, and none where it does not apply."""

from typing import Optional

from history import NO_HISTORY, History, Origin
from question import Question
from realms import LONE, MAP_KEYS, REALM_OF_KEY, SESSION, Realms
from transcript import MISS, Store, nspace_of, number_in, rank_of, wildcard_of

NOT_ON_NODE = "PMIX_ERR_DATA_VALUE_NOT_FOUND"


def realms_of(q: Question) -> Realms:
    return q.model.realms[q.model.node_of[q.get.caller]]


def history_in(q: Question, member: str) -> History:
    return realms_of(q).history(nspace_of(q.get.owner), member, q.get.key)


def realm_searched(q: Question) -> Optional[str]:
    """Where hash looks the key up, unless that is among a job's or a rank's keys."""
    get = q.get
    if (q.model.rank_series < 4.2 and REALM_OF_KEY.get(get.key) == "node" and not get.in_list
            and not get.has(SESSION)):
        return "node"  # The key outranks an app's directive.
    named = (realm for realm in ("node", "app", SESSION) if realm in get.words)
    return next(named, None if get.in_list or get.has("node") else REALM_OF_KEY.get(get.key))


def nodes_meant(q: Question) -> set[int]:
    get, node_of = q.get, q.model.node_of
    if name := get.value_of("hostname"):
        return realms_of(q).nodes_named(nspace_of(get.owner), name)
    if number := get.value_of("nodeid"):
        return realms_of(q).nodes_with_id(nspace_of(get.owner), int(number))
    if q.model.rank_major == 3:  # It takes no notice of the rank.
        return {node_of[get.caller]}
    return {node_of.get(get.owner, node_of[get.caller])}


def app_meant(q: Question) -> int:
    get = q.get
    if number := get.value_of("appnum"):
        return int(number)
    if q.model.rank_series < 4.2:  # It never learns its own app.
        return 0
    rank = get.owner if get.owner in q.model.node_of else get.caller
    versions = q.model.history(get.caller, rank, "pmix.appnum").versions
    return number_in(versions[-1].value) if versions else 0


def members_meant(q: Question) -> set[str]:
    """That is one member, or none."""
    realm = realm_searched(q)
    if realm == "node":
        return {f"node:{node}" for node in nodes_meant(q)}
    if realm == "app":
        return {f"app:{app_meant(q)}"}
    return {SESSION} if realm == SESSION and q.get.value_of("sessionid") != "99" else set()


def histories_searched(q: Question, member: str) -> list[History]:
    """A rank files a key that the host has stored by itself under its own node, the first app or
    the session, unless an array has it too. Unless the get names a rank, the job's value stands in
    for one that a member lacks."""
    takes_lone = realms_of(q).member_for_lone(q.get.key) == member
    return [history_in(q, member), *([history_in(q, LONE)] * takes_lone),
            NO_HISTORY if q.get.owner in q.model.node_of
            else q.history_of(wildcard_of(q.get.owner))]


def value_at(q: Question, member: str, line: int) -> str:
    """What a rank that connected at that line would find."""
    for history in histories_searched(q, member):
        if number := history.current_at(line):
            return history.versions[number - 1].value
    return MISS


def values_since(q: Question, member: str, line: int) -> set[str]:
    changes = (version.line + 1 for history in histories_searched(q, member)
               for version in history.versions if version.line >= line)
    return {value_at(q, member, moment) for moment in (line, *changes)}


def current_values_in(q: Question, member: str) -> set[str]:
    """That is one value, unless the caller has lost its segment in the meantime."""
    return values_since(q, member, q.segment_read_at)


def has_learnt_app(q: Question) -> bool:
    """Whether the get is for a rank's app, which the host has named since the caller started."""
    get = q.get
    versions = q.model.history(get.caller, get.owner, "pmix.appnum").versions
    return (realm_searched(q) == "app" and not get.has("appnum") and len(versions) > 0
            and versions[0].line > q.model.started_at[get.caller])


def updated_member_value(q: Question) -> set[str]:
    """A caller that starts after an update gets it under hash too, and must answer the same."""
    started_at = q.model.started_at[q.get.caller]
    allowed: set[str] = set()
    for member in () if q.is_about_other_job else members_meant(q):
        known_since = realms_of(q).known_since.get((nspace_of(q.get.owner), member), 0)
        was_found = known_since < started_at and not has_learnt_app(q)
        first = value_at(q, member, started_at) if was_found else MISS
        allowed |= current_values_in(q, member) - {first, MISS}
    return allowed


def session_value_of_other_release(q: Question) -> set[str]:
    """PMIx 7 takes the last value that arrays give to a session's key, and older releases the
    first. The segment has the server's. An older rank's hash keeps the first that it has read
    there, and a get with an unknown directive ends in that hash."""
    model = q.model
    if members_meant(q) != {SESSION}:
        return set()
    if model.server_major < 7 <= model.rank_major:
        return current_values_in(q, SESSION) - {MISS}
    if model.rank_major < 7 <= model.server_major and q.get.has("unknown"):
        return values_since(q, SESSION, model.started_at[q.get.caller]) - {MISS}
    return set()


def lone_value_before_4_2(q: Question) -> set[str]:
    """Such a hash keeps a session's values, and what the host has stored by itself, among the
    job's, and may have been sent an outdated copy. The segment has them where they belong."""
    get, model = q.get, q.model
    if model.rank_series >= 4.2 or q.is_about_other_job:
        return set()
    lone = history_in(q, LONE).values_from(1)
    if get.owner != wildcard_of(get.caller):
        takes_lone = realms_of(q).member_for_lone(get.key) in members_meant(q)
        return lone if q.expected == MISS and takes_lone else set()
    of_session = set(realms_of(q).session_entries[get.key])
    if model.node_of[get.caller] not in model.nodes_with_restart:
        return of_session & {q.expected}
    return lone | of_session


def member_value_of_other_job(q: Question) -> set[str]:
    """hash has only a part of another job's registered data, and its server may not send more."""
    if q.expected != MISS or not q.is_about_other_job:
        return set()
    return set().union(*(current_values_in(q, member) for member in members_meant(q)))


def members_with_expected_value(q: Question) -> set[str]:
    """The members, and LONE, to which the host has ever given hash's answer."""
    return {member for (_, member, key), history in realms_of(q).histories.items()
            if key == q.get.key and history.newest(q.expected) > 0}


def has_fetched_key(q: Question) -> bool:
    get, model = q.get, q.model
    return ((get.caller, get.key) in model.asked_server_for_key
            or (get.caller, nspace_of(get.owner)) in model.asked_server_for_other_job)


def value_before_misfiling(q: Question) -> set[str]:
    """A rank on hash fetches a realm's key from its server, files the reply under the job, a rank
    or its own node, and from then on finds it there too. shmstore answers as hash did before."""
    get = q.get
    if not has_fetched_key(q):
        return set()
    # Beside a node's name or id, the rank stays in the request.
    keeps_rank = get.has("hostname", "nodeid") and rank_of(get.owner).isdecimal()
    members = set() if keeps_rank else members_meant(q)
    if not members_with_expected_value(q) - members:
        return set()
    if members:
        return set().union(*(current_values_in(q, member) for member in members))
    return q.current_values(get.owner) or {MISS}


def miss_of_node_array(q: Question) -> set[str]:
    """In the same way, hash files another job's nodes among its ranks, each under its name."""
    is_misfiled = (q.get.in_list and q.is_about_other_job and has_fetched_key(q)
                   and realm_searched(q) != "node"
                   and realms_of(q).nodes_named(nspace_of(q.get.owner), q.get.key))
    return {MISS} if is_misfiled else set()


def stated_by_maps(q: Question) -> set[str]:
    """hash can take two nodes for one, or the wrong one, or lose one of a node's names. The maps
    say which ranks each has."""
    get, realms, nspace = q.get, realms_of(q), nspace_of(q.get.owner)
    if not realms.confuses_hash(nspace):
        return set()
    if get.key in MAP_KEYS:
        return set().union(*(history.values_from(len(history), Origin.REGISTRATION)
                             for history in (history_in(q, member) for member in members_meant(q))))
    peers_on = {"peers on this node": realms.server,
                **{f"peers on node{node}": node for node in realms.ranks_on[nspace]}}
    ranks = realms.ranks_on[nspace].get(peers_on.get(get.key, -1))
    if not ranks or get.has("host"):
        return set()
    return {"\t".join(["SUCCESS", *(f"{nspace}:{rank}" for rank in ranks)])}


def miss_of_node_without_ranks(q: Question) -> set[str]:
    """Before 5.0.7, hash can then give another node's ranks for one that the maps lack."""
    get, realms, nspace = q.get, realms_of(q), nspace_of(q.get.owner)
    name = get.value_of("hostname") if get.key in MAP_KEYS else get.key.partition("peers on ")[2]
    is_confused = q.model.rank_major <= 5 and realms.confuses_hash(nspace)
    if not is_confused or not name or name == "this node":
        return set()
    return set() if realms.nodes_named(nspace, name) & set(realms.ranks_on[nspace]) else {MISS}


def other_key_of_mapped_node(q: Question) -> set[str]:
    """So hash can miss a node that exists, and find one by an id that the host has not given it."""
    get, realms, nspace = q.get, realms_of(q), nspace_of(q.get.owner)
    if not realms.confuses_hash(nspace) or realm_searched(q) != "node":
        return set()
    nodes = nodes_meant(q) & {realms.server, *realms.ranks_on[nspace]}
    if not nodes:
        return {MISS} if get.has("nodeid") else set()
    if q.expected not in (MISS, NOT_ON_NODE) and not get.has("nodeid"):
        return set()
    values = set().union(*(current_values_in(q, f"node:{node}") for node in nodes))
    # From PMIx 6.1 on, the status tells a key that a node lacks from an unknown node.
    major = q.model.server_major if get.has("host") else q.model.rank_major
    return values | ({NOT_ON_NODE} if MISS in values and major >= 6 else set())


def demanded_by_maps(q: Question) -> set[str]:
    """Every release can answer a get for the job that names a node, or means the caller's."""
    get = q.get
    if get.key not in MAP_KEYS:
        return set()
    is_direct = get.has("host") or (q.store is Store.SEGMENT and not q.is_about_other_job)
    is_clear = (rank_of(get.owner) == "WILDCARD" and not get.has("nodeid")
                and get.has("node") == get.has("hostname"))
    return stated_by_maps(q) if is_direct and is_clear else set()


def superseded_member_values(q: Question) -> set[str]:
    """What a get for the job would have found in a member before the host's last update."""
    get = q.get
    if get.owner != wildcard_of(get.caller) or len(members := members_meant(q)) != 1:
        return set()
    member, = members
    if q.model.rank_series < 4.2 and (member == SESSION or get.has("nodeid")
                                      or len(history_in(q, LONE)) > 0):
        return set()
    if not any(map(len, histories_searched(q, member)[:-1])):
        return set()
    old = values_since(q, member, q.model.started_at[get.caller]) - current_values_in(q, member)
    # The host may have given the node a name, but no id. Before 5.0.7, a miss goes on to the job.
    of_no_node = {MISS, *q.history.values_from(1)} if get.has("nodeid") else set()
    return old - session_value_of_other_release(q) - of_no_node
