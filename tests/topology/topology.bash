# Checks the lines of topology-rank and topology-job: see compare.h.
# shellcheck shell=bash disable=SC2154 # `run` sets $output and $stderr

# expect_topologies COUNT ORIGIN [USER [REST]]: each is what its rank discovers for itself.
expect_topologies() {
    expect_reports "$1" "^${3:-libpmix} from=$2 same=yes ${4:-}"
}

# expect_discoveries COUNT REASON: for a job with the parameter trace.
expect_discoveries() {
    expect_topologies "$1" self && expect_lines "$1" " gets no topology: .*$2" "$stderr"
}
