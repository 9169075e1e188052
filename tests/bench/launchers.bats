#!/usr/bin/env bats
# bench/launchers/run and its parts of `make bench`, on small jobs. Nothing here judges a real time.
# shellcheck disable=SC2016,SC2154 # jq expands these, and `run` sets $stderr

load ../common
load ../cluster/namespaces

SUITE="$SOURCE/bench/suite"

setup() {
    require_namespaces "the launchers run in namespaces"
    require_system_pmix
    cd "$BATS_TEST_TMPDIR" || return
}

use_slurm() {
    [ -x /usr/sbin/slurmd ] || skip "Slurm is not installed"
    LAUNCHER=slurm
}

use_prrte() {
    command -v prte >/dev/null || skip "PRRTE is not installed"
    LAUNCHER=prrte
}

use_any_launcher() {
    if command -v prte >/dev/null; then use_prrte; else use_slurm; fi
}

# launch_node STATUS OPTION...: the job's values take 0.25 MiB.
launch_node() {
    run --separate-stderr "-$1" "$SOURCE/bench/launchers/run" "$BUILD" "$LAUNCHER" \
        --ranks 512 --local-ranks 4 --time-limit 60 "${@:2}"
}

expect() {
    jq --exit-status "$1" <<<"$output" >/dev/null
}

expect_fence_in_segment() {
    launch_node 0 --until fence
    expect '.served_by == "shmstore" and .job_log.ranks == 512 and .job_log.attached == 4'
    expect '.init.shared_mib < 0.25 and .fence.shared_mib > 0.25 and .fence.cpu_ms > .init.cpu_ms'
    expect '.init | .daemon_cpu_ms > 0 and .ranks_cpu_ms > 0 and .daemon_peak_mib > 0
        and (.cpu_ms - .daemon_cpu_ms - .ranks_cpu_ms | fabs) < 0.1'
}

@test "launchers: Slurm's node reads the absent nodes' values from its segment" {
    use_slurm
    expect_fence_in_segment
}

@test "launchers: PRRTE's node reads the absent nodes' values from its segment" {
    use_prrte
    expect_fence_in_segment
    expect '.init | .controller_cpu_ms > 0 and .controller_peak_mib > 0'
}

# bats test_tags=sweep
@test "launchers: a run fails if its ranks are on another store, from the start or the fence on" {
    use_any_launcher
    launch_node 1 --env PMIX_MCA_gds=hash
    expect '.error == "served by hash instead"'
    launch_node 1 --store default --env PMIX_MCA_gds=hash
    expect '.error == "served by hash instead"'
    launch_node 1 --until fence --daemon-env PMIX_MCA_gds_shmstore_max_size=256K
    expect 'has("fence") and (.error | test("served by hash|fell back.*max_size"))'
}

# bats test_tags=sweep
@test "launchers: the node can have another name, and its processes a wrapper and variables" {
    use_any_launcher
    launch_node 0 --node-name other --daemon-env MARK=set --rank-env RANK_MARK=set \
        --wrapper "strace -f -v -e trace=execve -o $PWD/calls"
    expect '.served_by == "shmstore"'
    grep -E 'execve\("[^"]*/(slurmstepd|prted)".*"MARK=set"' calls
    grep -E '/launchers/rank".*"RANK_MARK=set"' calls
    [ "$LAUNCHER" != slurm ] || grep -q '"SLURMD_NODENAME=other"' calls
}

# bats test_tags=sweep
@test "launchers: a rank that ends fails the run, with the launcher's output" {
    use_any_launcher
    launch_node 1 --until mpi-init --rank-env OMPI_MCA_pml=missing
    expect '.error | test("a rank ended|the launcher ended")'
    [ -n "$stderr" ]
}

@test "launchers: a mistake in the options is named" {
    LAUNCHER=slurm
    launch_node 2 --ranks 2
    [[ "$stderr" == *"--local-ranks is more than --ranks"* ]]
    launch_node 2 --env NAME
    [[ "$stderr" == *"invalid setting value: 'NAME'"* ]]
}

# bats test_tags=sweep
@test "make bench: the launchers fill in their tables and plots, and leave the others alone" {
    use_any_launcher
    QUICK=1 PARTS=launchers,launchers_mpi run -0 "$SUITE/run" "$BUILD" results
    sed '/^<!-- launchers_/,/^<!-- end/{/^<!--/!d}' "$SOURCE"/{README.md,docs/benchmarks.md} >page.md
    cp page.md before.md
    run -0 "$SUITE/report" --page page.md results
    [[ "$output" == *"for 512 ranks, on a node with 2 ranks and "* && "$output" != *"| - |"* ]]
    [ "$(diff before.md page.md | sed -n 's/^> //p' | sort)" = "$(grep . <<<"$output" | sort)" ]
    run -1 grep '^<' <(diff before.md page.md)

    jq '.pmix = "5.0.7" | (.runs[] | .[]) |= (.["init.cpu_ms"] = if .name == "shmstore" then 1 else 3 end)' \
        results/part-launchers.json >part-launchers.json
    run -0 "$SUITE/report" .
    [[ "$output" == *"| at least 4.5, or 2 on PMIx 7 | **3.00, missed** |"* ]]

    ! command -v gnuplot >/dev/null || {
        run -0 "$SUITE/report" --plots . results
        [ "$(grep -l '>shmstore<' ./*.svg | xargs)" = "./launchers-memory.svg ./launchers-time.svg" ]
    }
}
