# When shmstore's answer is right. docs/answers.md gives these rules in words.
# The get is in the globals asker, owner, key and how (its qualifiers); history is what the asker
# may see of it. `theirs` is hash's answer and `ours` is shmstore's.

# The name of the rule that admits `ours`, or WRONG and the reason.
function verdict(theirs, ours) {
    history = history_for(asker, owner, key)
    if (predates_fence(ours))
        return "WRONG: older than the last collecting fence"
    if (ours == theirs)
        return "same"
    if (is_host_update(theirs, ours))
        return "host-update"
    if (is_newer(theirs, ours))
        return theirs == MISS ? "found" : "newer"
    if (is_any_ranks(theirs, ours))
        return "any-rank"
    if (keeps_private_value(theirs, ours))
        return "private-kept"
    if (is_refreshed(theirs, ours))
        return "refreshed"
    if (hides_leak(theirs, ours))
        return "remote-hidden"
    if (theirs == "NO-VALUE" && rank_has(owner, ours))
        return "has-value"
    return "WRONG: differs from hash"
}

function asks_with(word) {
    return index(" " how, " " word) > 0
}

# A NULL key gives what the process has at hand, so each entry counts as an optional get.
function is_optional() {
    return $4 == "NULL" || asks_with("optional") && !asks_with("optional=false")
}

# Realm, scope and value qualifiers select other data than what the rank has committed.
function is_unqualified() {
    return how !~ /node|app|session|scope|colour/
}

function is_local() {
    return owner in node_of && node_of[owner] == node_of[asker]
}

function is_private_value(answer) {
    return is_private(asker, owner, key, answer)
}

# Of the keys that the scenario stores privately, those that the host has registered for each rank.
function is_job_data() {
    return key == "host.rank" || key == "pmix.locstr"
}

# Whether a collecting fence promises an answer to this get.
function is_covered_by_fence() {
    if (asker == owner || nspace_of(asker) != nspace_of(owner) || key ~ /^host/)
        return 0
    if (pmix_major == 4 && (key ~ /^pmix|^qualified/ || $3 ~ /^group/)) # it knows neither
        return 0
    if (key == "qualified")
        return how ~ /colour=1/
    if (key == "undefined" && pmix_major >= 7) # its fence takes that type for a deletion
        return 0
    return is_unqualified()
}

function predates_fence(answer) {
    return collected_version(asker, owner, history) > newest_version_of(history, answer) &&
        is_covered_by_fence() && !is_private_value(answer)
}

# hash shows a connected rank nothing that the host registers later.
function is_host_update(theirs, ours) {
    return history ~ /node[0-9]+$/ && !is_private_value(theirs) &&
        newest_version_of(history, ours) > newest_version_of(history, theirs)
}

function is_newer(theirs, ours,    version, older) {
    version = newest_version_of(history, ours)
    older = oldest_version_of(history, theirs)
    if (version == 0 || is_private_value(theirs))
        return 0
    return (theirs == MISS && is_optional()) || (older > 0 && older < version)
}

function some_rank_has(value,    rank) {
    if (newest_version_of(history_for(asker, nspace_of(owner) ":WILDCARD", key), value))
        return 1
    for (rank in node_of)
        if (nspace_of(rank) == nspace_of(owner) && rank_has(rank, value))
            return 1
    return 0
}

function rank_has(rank, value) {
    return newest_version_of(history_for(asker, rank, key), value) ||
        is_private(asker, rank, key, value) || is_invited_leak(rank, value) ||
        (key == "host.rank" && value == registered_text_of(rank))
}

# For an undefined rank, hash gives the value of the lowest rank that it happens to have a copy of.
# In a list, that is one value for each such rank. libpmix also drops the rank for "node=false".
function is_any_ranks(theirs, ours,    values, count, i) {
    if (!(owner ~ /:UNDEF$/ || asks_with("node=false")) || ours == MISS)
        return 0
    count = split(ours, values, " and ")
    for (i = 1; i <= count; i++)
        if (!some_rank_has(values[i]) && !index(theirs, values[i]))
            return 0
    if ($4 == "NULL")
        return count >= split(theirs, values, " and ")
    if (prefers_own_put())
        return is_private(asker, asker, key, ours)
    return theirs != MISS || is_optional() || key == "host.added" # as for host-update
}

function prefers_own_put() {
    return (asker, asker, key) in private && nspace_of(asker) == nspace_of(owner) &&
        is_unqualified() && !is_job_data() && !has_refreshed(asker, asker, asker, key)
}

# hash lets replies from the server overwrite what the process has stored. Only a refresh of a
# remote rank has to.
function keeps_private_value(theirs, ours) {
    if (!is_private_value(ours) || theirs == MISS)
        return 0
    if (asker == owner && asker in asked_server_for_anyone) # the reply is filed under the asker
        return 1
    if (is_job_data())
        return has_refreshed(asker, nspace_of(owner) ":WILDCARD", owner, key) ||
            (asker, owner) in asked_server_for_scope
    if (!is_local() && has_refreshed(asker, owner, owner, key))
        return 0
    return newest_version_of(history, theirs) || is_leak(owner, theirs)
}

# hash's refresh passes over what a local rank has committed for this node.
function is_refreshed(theirs, ours) {
    return is_private_value(theirs) && has_refreshed(asker, owner, owner, key) &&
        newest_version_of(history, ours)
}

# What a local rank has committed for other nodes.
function is_leak(rank, value) {
    return rank in node_of && node_of[rank] == node_of[asker] &&
        newest_version_of(rank SUBSEP key SUBSEP "remote", value)
}

# The server sends that to a process that refreshes the rank, or asks for another scope.
function is_invited_leak(rank, value) {
    return (refreshed_at[asker, rank] || (asker, rank) in asked_server_for_scope) &&
        is_leak(rank, value)
}

function hides_leak(theirs, ours) {
    if (!is_invited_leak(owner, theirs) || newest_version_of(history, theirs))
        return 0
    return ours == MISS ? !version_count(history) : rank_has(owner, ours)
}
