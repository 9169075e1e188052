# What has been written so far, replayed from the transcript. Time is the line number.
#
# A rank's key has two histories: the "local" one that its node may see, and the "remote" one for
# all other nodes. A commit appends to them. A deletion appends the value MISS.

BEGIN { MISS = "NOT-FOUND" }

function nspace_of(proc) {
    return substr(proc, 1, index(proc, ":") - 1)
}

# A value is the same wherever it was delivered, and a string whether or not it is compressed.
function content_of(value) {
    sub(/\t.*/, "", value)
    sub(/^PMIX_COMPRESSED_STRING/, "PMIX_STRING", value)
    return value
}

# What the launcher registers as the rank's "host.rank".
function registered_text_of(rank) {
    return "PMIX_STRING \"rank " substr(rank, index(rank, ":") + 1) "\""
}

function append(history, value) {
    versions[history]++
    value_at[history, versions[history]] = value
    time_at[history, versions[history]] = NR
}

function stage_value(owner, key, scope, value) {
    if (scope == "local" || scope == "global")
        uncommitted[owner, key, "local"] = value
    if (scope == "remote" || scope == "global")
        uncommitted[owner, key, "remote"] = value
}

function commit(owner,    history) {
    for (history in uncommitted)
        if (index(history, owner SUBSEP) == 1) {
            append(history, uncommitted[history])
            delete uncommitted[history]
        }
}

function forget_private_values(asker,    name) {
    for (name in private)
        if (index(name, asker SUBSEP) == 1)
            delete private[name]
}

function is_private(asker, owner, key, value) {
    return (asker, owner, key) in private && (content_of(value) == private[asker, owner, key] ||
                                              content_of(value) == rounded[asker, owner, key])
}

# Whether the asker has refreshed `refreshed` since it stored its own value for the owner's key.
function has_refreshed(asker, refreshed, owner, key) {
    return refreshed_at[asker, refreshed] > stored_at[asker, owner, key]
}

# A server files some updates as if the rank had committed them for other nodes.
function view_of_update(asker, owner, scope) {
    return scope == "remote" && node_of[owner] == node_of[asker] ? "remote" : "node" node_of[asker]
}

function collect(asker,    i, rank) {
    for (i = 4; i <= NF; i++)
        for (rank in node_of)
            if ($i == rank || $i == nspace_of(rank) ":WILDCARD")
                collected_at[asker, rank] = NR
}

$1 == "start" {
    node_of[$2] = $3
    pmix_major = $4
    alias[$2, ":1"] = nspace_of($2) ":1"
    alias[$2, "NULL:UNDEF"] = nspace_of($2) ":UNDEF"
}
$1 == "finish" { forget_private_values($2) }
$1 == "finish" || $1 == "ungroup" { delete alias[$2, "group:1"] }
$1 == "put" && $8 == "SUCCESS" { stage_value($3, $4, $5, $7) }
$1 ~ /^(put|store)$/ && $8 == "SUCCESS" { private[$2, $3, $4] = $6; rounded[$2, $3, $4] = $7 }
$1 ~ /^(put|store)$/ { stored_at[$2, $3, $4] = NR }
$1 == "get" && $5 ~ /refresh/ { refreshed_at[$2, $3] = NR }
$1 == "get" && $3 ~ /:UNDEF$/ && $5 !~ /optional/ { asked_server_for_anyone[$2] }
$1 == "delete" && $6 == "SUCCESS" { stage_value($3, $4, $5, MISS); delete private[$2, $3, $4] }
$1 == "host" { append($3 SUBSEP $4 SUBSEP view_of_update($2, $3, $5), $7) }
$1 == "get" && $5 ~ /scope/ && $5 !~ /optional/ { asked_server_for_scope[$2, $3] }
$1 == "commit" && $3 == "SUCCESS" { commit($2) }
$1 == "collect" && $3 == "SUCCESS" { collect($2) }
$1 == "group" && $3 == "SUCCESS" { alias[$2, "group:1"] = $5 }

# The history that `asker` may see: the host's updates on its node, or else the owner's commits.
function history_for(asker, owner, key,    from_host) {
    from_host = owner SUBSEP key SUBSEP "node" node_of[asker]
    if (from_host in versions)
        return from_host
    if (!(owner in node_of))
        return ""
    return owner SUBSEP key SUBSEP (node_of[owner] == node_of[asker] ? "local" : "remote")
}

function version_count(history) {
    return history in versions ? versions[history] : 0
}

# Both are 0 if the history never had the value.
function newest_version_of(history, value,    version) {
    for (version = version_count(history); version > 0; version--)
        if (value_at[history, version] == content_of(value))
            break
    return version
}

function oldest_version_of(history, value,    version) {
    for (version = 1; version <= version_count(history); version++)
        if (value_at[history, version] == content_of(value))
            return version
    return 0
}

# The version that the asker's last collecting fence with the owner has delivered.
function collected_version(asker, owner, history,    version) {
    if (!((asker, owner) in collected_at))
        return 0
    for (version = version_count(history); version > 0; version--)
        if (time_at[history, version] < collected_at[asker, owner])
            break
    return version
}

function describe_history(asker, owner, key,    history, version, text) {
    history = history_for(asker, owner, key)
    if ((asker, owner, key) in private)
        text = "    private      " private[asker, owner, key] "\n"
    for (version = 1; version <= version_count(history); version++)
        text = text sprintf("    version %-4d %s (line %d%s)\n", version, value_at[history, version],
            time_at[history, version],
            version == collected_version(asker, owner, history) ? ", collected" : "")
    return text
}
