#!/usr/bin/env bats
# This machine's Slurm starts ranks from the suite's root, as a sandbox image of rootless Apptainer.
# The servers have this machine's PMIx, and the ranks have the image's PMIx and Open MPI.
# shellcheck disable=SC2154 # `run` sets $stderr

# It builds in the suite's root.
# bats file_tags=alone

load ../setups/setups

APPTAINER=/opt/apptainer/bin/apptainer
SRUN=(srun --quiet --mpi=pmix --nodes=3 --ntasks-per-node=2)

setup() {
    [ -n "${SUITE_ROOT:-}" ] || skip "needs a second PMIx: make test-suite runs it"
    [ -x "$STACKS$APPTAINER" ] || skip "needs conda-forge's Apptainer: make stacks, with micromamba"
    IMAGE_JOB="$SUITE_BUILD/tests/mpi/job" STAGED="$SUITE_BUILD/staged"
    TIME_LIMIT=500 bounded "$BATS_TEST_DIRNAME/enter" "$SUITE_ROOT" make -s -j2 \
        BUILD="$SUITE_BUILD" PREFIX=/opt/shmstore DESTDIR="$STAGED" install "$IMAGE_JOB"
    IMAGE="$SUITE_ROOT" start_site
    as_alice unshare --map-current-user true || skip "user namespaces are not allowed"
    inside shmstore enable
    start_slurm
}

teardown() {
    stop_cluster
}

# What the %post section of a definition file does.
enable_in_image() {
    inside cp -a "/mnt$STAGED/opt/shmstore" /mnt/opt
    inside mount -t proc none /mnt/proc
    inside chroot /mnt /opt/shmstore/bin/shmstore enable
    inside umount /mnt/proc
}

# job_in_image [APPTAINER'S OPTION...]: the ranks say how many of their gets were direct.
job_in_image() {
    launch as_alice "${SRUN[@]}" count-gets "$APPTAINER" exec "$@" /mnt "$IMAGE_JOB"
    expect_on_each_node 2 && expect_reports 6 ' [0-5]/6 .* uid=4242 '
}

@test "apptainer: control, with hash and with an image that lacks shmstore" {
    job_in_image
    expect_reports 6 'segment=no$'
    enable_in_image
    job_in_image --env PMIX_MCA_gds=hash
    expect_reports 6 'segment=no$'
    expect_lines 0 'gets were direct' "$stderr"
}

@test "apptainer: ranks on the image's PMIx read the segments of Slurm's, with direct gets" {
    enable_in_image
    job_in_image --env PMIX_MCA_gds_shmstore_trace=1
    expect_direct_gets 6
    # Open MPI 6 asks the server for a topology, which Slurm does not have.
    local misses=0
    ! "$BATS_TEST_DIRNAME/enter" "$SUITE_ROOT" pkg-config --exists 'ompi > 5.99' || misses=1
    expect_lines 6 " direct, $misses went to libpmix" "$stderr"
    expect_lines $((6 * misses)) "not direct: 1 of 'pmix.hwlocxml2' .* because it failed" "$stderr"

    launch as_alice "${SRUN[@]}" "$APPTAINER" exec /mnt /opt/shmstore/bin/shmstore check --json
    jq -e --arg servers "$PMIX_RELEASE" \
        '.libpmix.version != $servers and .job.direct_gets > 0 and .problems == []' <<<"$output"
}

# The prefix is this machine's, so it has no build for any of the image's releases.
@test "apptainer: an image without PMIx's headers gains from a prefix that is bound into it" {
    local bind=(--bind "$SHARED:/opt/shmstore") path=PMIX_MCA_mca_base_component_path
    inside sh -c 'rm -r /mnt/usr/lib/*/pmix2/include && cp -a /opt/pmix-3.2 /mnt/opt'
    job_in_image "${bind[@]}" --env "$path=/opt/shmstore/lib/pmix"
    expect_direct_gets 6

    IMAGE_JOB=/opt/shmstore/bin/job-3.2 \
        job_in_image "${bind[@]}" --env "$path=SYS_DEFAULT:/opt/shmstore/lib/shmstore/old-pmix"
    expect_direct_gets 6
}
