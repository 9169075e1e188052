# shellcheck shell=bash

load tools

# compares RANKS CALL [NAME=VALUE...] COMMAND...: the command prints a comparison as JSON, in which
# all ranks reported in each run, and were served exactly when shmstore was on.
compares() {
    run -0 --separate-stderr "${@:3}"
    holds ".problem == null and .ranks == $1 and .call == \"$2\" and
        ([.nodes[].ranks] | add) == $1 and all(.nodes[]; .off_bytes > 0 and .on_bytes > 0) and
        ([.runs[].shmstore] | unique) == [\"off\", \"on\"] and
        all(.runs[]; .seconds > 0 and .reported == $1 and
            .served == (if .shmstore == \"on\" then $1 else 0 end))"
}

# has_notes [ID...]: these are all the notes, apart from the one that depends on the times.
has_notes() {
    holds "([.notes[].id] - [\"times-overlap\"] | join(\" \")) == \"$*\""
}

# shellcheck disable=SC2034
COMPARE=(shmstore compare --pairs 1 --json)
