# Reads hash's transcript, and in step with it those in the variables `direct` and `plain`.
# Prints the first few wrong answers of each kind and a count of every verdict.

BEGIN { FS = "\t"; EXAMPLES = 1 }

function kind_of(proc) {
    if (proc == asker)
        return "itself"
    if (!(proc in node_of))
        return proc ~ /WILDCARD/ ? "a job" : proc ~ /UNDEF/ ? "any rank" : "no rank"
    return (node_of[proc] == node_of[asker] ? "a local rank" : "a remote rank") \
        (nspace_of(proc) == nspace_of(asker) ? "" : " of another job")
}

function show(outcome, theirs, ours, ours_plain) {
    printf "%s\n", outcome
    printf "    line %d, %s: %s asks %s (%s) for %s [%s]\n", NR, survey, asker, $3, kind_of(owner),
        $4 == key ? key : "all keys, among them " key, how
    printf "    hash         %s\n    shmstore     %s\n", theirs, ours
    if (ours_plain != ours)
        printf "    direct_get=0 %s\n", ours_plain
    printf "%s\n", describe_history(asker, owner, key)
}

function judge(theirs, ours, ours_plain,    outcome, kind) {
    outcome = ours == ours_plain ? verdict(theirs, ours) : "WRONG: depends on direct_get"
    outcomes[outcome]++
    if (outcome ~ /^WRONG/)
        wrong++
    else if (outcome != shown_rule)
        return
    kind = outcome SUBSEP kind_of(owner) SUBSEP (theirs == MISS) (ours == MISS) ($4 == key)
    if (examples[kind]++ < EXAMPLES || show_all)
        show(outcome, theirs, ours, ours_plain)
}

# Fills `entries` if the line's answer is a list. A key that comes twice gets both values, except
# that a session repeats its values for every job that has joined it.
function read_list(line, entries,    fields, count, i) {
    count = split(line, fields, "\t")
    for (i = 7; i < count; i += 2) {
        if (fields[i] in entries && !(asks_with("session") && entries[fields[i]] == fields[i + 1]))
            fields[i + 1] = entries[fields[i]] " and " fields[i + 1]
        entries[fields[i]] = fields[i + 1]
        listed[fields[i]]
    }
    return fields[6] == "LIST" || fields[6] == MISS
}

function entry(entries) {
    return key in entries ? entries[key] : MISS
}


function judge_lists(    theirs, ours, ours_plain) {
    split("", listed)
    if (!read_list($0, theirs) || !read_list(direct_line, ours) || !read_list(plain_line, ours_plain))
        return 0
    
    for (key in listed)
        judge(entry(theirs), entry(ours), entry(ours_plain))
    return 1
}

function out_of_step() {
    printf "The runs part at line %d, %s:\n", NR, survey
    printf "    hash         %s\n    shmstore     %s\n    direct_get=0 %s\n", $0, direct_line, plain_line
    wrong++
    exit
}

function judge_get(    question) {
    asker = $2; key = $4; how = $5
    owner = (asker, $3) in alias ? alias[asker, $3] : $3
    question = $1 FS $2 FS $3 FS $4 FS $5 FS
    if (index(direct_line, question) != 1 || index(plain_line, question) != 1)
        out_of_step()
    gets++
    if (key == "NULL" && judge_lists())
        return
    judge(substr($0, length(question) + 1), substr(direct_line, length(question) + 1),
        substr(plain_line, length(question) + 1))
}

{
    if ((getline direct_line <direct) <= 0 || (getline plain_line <plain) <= 0)
        out_of_step()
    if ($1 == "survey")
        survey = $2
    if ($1 == "get")
        judge_get()
    else if (direct_line != $0 || plain_line != $0)
        out_of_step()
}

END {
    for (outcome in outcomes)
        printf "%8d %s\n", outcomes[outcome], outcome | "sort -rn"
    close("sort -rn")
    printf "%d gets, %d wrong\n", gets, wrong
    exit wrong > 0 || gets == 0
}
