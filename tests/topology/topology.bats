#!/usr/bin/env bats
# A rank gets its server's topology only where it would have discovered the same.
# shellcheck disable=SC2016,SC2154 # inner shells expand; `run` sets $output and $stderr

load ../common
load ../mpi/jobs
load topology

setup() {
    # A folder that other users can enter.
    STAGE="$(mktemp -d /tmp/topology.XXXXXX)"
    chmod 1777 "$STAGE"
    cp -r "$BUILD/lib" "$BUILD"/tests/topology/* "$BUILD/tests/host/launch" "$STAGE"
    chmod -R a+rX "$STAGE"
    export PATH="$STAGE:$PATH" TMPDIR="$STAGE" HOME="$STAGE" PMIX_MCA_gds=shmstore
    export PMIX_MCA_mca_base_component_path="$STAGE/lib/pmix" PMIX_MCA_gds_shmstore_trace=1
    cd "$STAGE" || return
    job --ranks 1 -- topology-rank
    [[ "$stderr" != *"has a GPU"* ]] || skip "ranks discover the hardware on a machine with a GPU"
}

teardown() {
    [ -z "${CPUSETS:-}" ] || rmdir "$CPUSETS"/cpu{0,1} "$CPUSETS"
    rm -rf "$STAGE"
}

# [HOST=(COMMAND...)] job OPTION... -- COMMAND...
job() {
    launch "${HOST[@]}" "$STAGE/launch" "$@"
}

# after SETUP COMMAND...: runs the command in a mount namespace of its own, after a shell command.
write_after() {
    require_root "makes namespaces"
    install /dev/stdin after <<'END'
#!/bin/sh
setup=$1
shift
exec unshare --mount sh -ec "$setup"'; exec "$@"' - "$@"
END
}

# on-cpu 0|1 COMMAND...: runs the command in a cpuset with that one CPU.
write_on_cpu() {
    require_root "makes cgroups"
    local top=/sys/fs/cgroup folder
    [ ! -e "$top/cpuset/cpuset.cpus" ] || top+=/cpuset
    { [ -w "$top" ] && taskset -c 0 true && taskset -c 1 true; } ||
        skip "needs cpusets of CPUs 0 and 1"
    [ -e "$top/cpuset.cpus" ] || grep -qw cpuset "$top/cgroup.subtree_control" ||
        skip "needs cpusets of CPUs 0 and 1"
    CPUSETS="$(mktemp -d "$top/topology.XXXXXX")"
    chmod 755 "$CPUSETS"
    mkdir "$CPUSETS"/cpu{0,1}
    [ -e "$top/cpuset.cpus" ] || echo +cpuset >"$CPUSETS/cgroup.subtree_control"
    for folder in "$CPUSETS"{,/cpu0,/cpu1}; do
        [ ! -e "$top/cpuset.mems" ] || cat "$top/cpuset.mems" >"$folder/cpuset.mems"
    done
    echo 0-1 >"$CPUSETS/cpuset.cpus"
    echo 0 >"$CPUSETS/cpu0/cpuset.cpus"
    echo 1 >"$CPUSETS/cpu1/cpuset.cpus"
    printf '#!/bin/sh -e\necho $$ >%s/cpu$1/cgroup.procs\nshift\nexec "$@"\n' "$CPUSETS" |
        install /dev/stdin on-cpu
}

@test "topology: libpmix and a get have the server's, in silence, and an optional get misses" {
    unset PMIX_MCA_gds_shmstore_trace
    for direct_get in 1 0; do
        PMIX_MCA_gds_shmstore_direct_get=$direct_get job -- topology-rank get optional libpmix
        expect_topologies 2 shmstore
        expect_topologies 2 shmstore get
        expect_reports 2 '^optional misses$'
        expect_silence
    done
}

@test "topology: its source names hwloc's release, as after a discovery" {
    PMIX_MCA_gds="hash" job --ranks 1 -- topology-rank source
    local source="$output"
    job --ranks 1 -- topology-rank source libpmix
    expect_topologies 1 shmstore
    [[ "$source" == "source hwloc:"* && "${lines[0]}" == "$source" ]]
}

@test "topology: a rank opens at most 10 files under /sys/devices, but for libnuma's" {
    opens() {
        job --ranks 1 -- strace -f -o calls -e trace=open,openat topology-rank source
        grep -v 'node[0-9]*/meminfo' calls | grep -c sys/devices
    }
    (($(opens) <= 10))
    (($(PMIX_MCA_gds_shmstore_topology=off opens) > 20))
}

@test "topology: the parameter switches it off, in the server or in a rank" {
    PMIX_MCA_gds_shmstore_topology=Off job -- env -u PMIX_MCA_gds_shmstore_topology topology-rank
    expect_discoveries 2 "the parameter topology is off"
    job -- env PMIX_MCA_gds_shmstore_topology=no topology-rank libpmix get
    expect_topologies 2 self
    expect_reports 2 '^get misses$'
}

@test "topology: a rank on another store, or one that has fallen back, is given none" {
    job -- env PMIX_MCA_gds=hash topology-rank libpmix get
    expect_topologies 2 self
    expect_reports 2 '^get misses$'
    PMIX_MCA_gds_shmstore_max_size=1M job -- topology-rank get overflow get
    expect_topologies 2 shmstore get
    expect_reports 2 '^get misses$'
}

@test "topology: ranks in narrower cpusets than the server's each get their own CPUs" {
    write_on_cpu
    job -- sh -c 'exec on-cpu $PMIX_RANK topology-rank libpmix get'
    for user in libpmix get; do
        expect_topologies 1 shmstore "$user" "cpus=0 "
        expect_topologies 1 shmstore "$user" "cpus=1 "
    done
}

@test "topology: a rank discovers if its cpuset has a CPU that the server's lacks" {
    write_on_cpu
    HOST=(on-cpu 0)
    job -- sh -c 'exec on-cpu $PMIX_RANK topology-rank'
    expect_topologies 1 shmstore libpmix "cpus=0 "
    expect_discoveries 1 "not a part of the server's"
}

# on_two_packages NODE_CPUMAP...: rank 0 has both packages of a made-up machine, and rank 1 only one.
on_two_packages() {
    write_on_cpu
    write_after
    HOST=(after "$BATS_TEST_DIRNAME/two-packages $*")
    job -- sh -c '[ $PMIX_RANK = 0 ] && exec topology-rank; exec on-cpu 1 topology-rank'
    expect_topologies 1 shmstore libpmix "cpus=0-1 "
}

@test "topology: a rank on one package discovers if a NUMA node spans both" {
    on_two_packages 3
    expect_discoveries 1 "how hwloc arranges the objects"
}

@test "topology: otherwise it does so only if hwloc would leave it dies that the server has merged" {
    on_two_packages 1 2
    if pkg-config --atleast-version=2.12 hwloc; then
        expect_discoveries 1 "how hwloc arranges the objects"
    else
        expect_topologies 1 shmstore libpmix "cpus=1 "
    fi
}

@test "topology: a rank that is only bound to a CPU gets all CPUs, as it would discover" {
    job -- taskset -c "$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)" topology-rank
    expect_topologies 2 shmstore
}

@test "topology: a container that sees the same hardware is given it" {
    require_root "makes namespaces"
    job -- "${CONTAINER[@]}" topology-rank
    expect_topologies 2 shmstore
}

@test "topology: a container that hides or replaces any of it discovers" {
    write_after
    sed 's/^model name.*/model name\t: another/' /proc/cpuinfo >cpuinfo
    for change in "mount -t tmpfs none /sys/bus/pci" "mount --bind cpuinfo /proc/cpuinfo" \
        "mount -t tmpfs none /sys/devices/system/cpu/cpu0/cache" \
        "unshare --net mount -t sysfs none /sys"; do
        job --ranks 1 -- after "$change" topology-rank
        expect_discoveries 1 "another hwloc, root folder, host name, mounts or devices"
    done
    job --ranks 1 -- unshare --uts sh -c 'hostname container && exec topology-rank'
    expect_discoveries 1 "host name"
}

@test "topology: a rank discovers if a device has come since the server started" {
    write_after
    HOST=(unshare --net after "mount --rbind /sys/fs/cgroup /mnt; mount -t sysfs none /sys
        mount --rbind /mnt /sys/fs/cgroup; ip link set lo up")
    job --ranks 1 -- sh -c 'topology-rank && ip link add new type bridge && topology-rank'
    expect_topologies 1 shmstore
    expect_discoveries 1 "devices"
}

@test "topology: a rank with another hwloc discovers" {
    mkdir other
    cp "$(ldd topology-rank | awk '/libhwloc/ { print $3 }')" other
    job -- env LD_LIBRARY_PATH="$STAGE/other:${LD_LIBRARY_PATH:-}" topology-rank
    expect_discoveries 2 "another hwloc"
}

@test "topology: ranks discover if they or the server have one of hwloc's variables" {
    job -- env HWLOC_SYNTHETIC=pu:7 topology-rank
    expect_discoveries 2 "HWLOC_SYNTHETIC is set"
    expect_reports 2 " cpus=0-6 "
    HWLOC_COMPONENTS=-x86 job -- env -u HWLOC_COMPONENTS topology-rank
    expect_discoveries 2 "the server declines: HWLOC_COMPONENTS is set"
}

@test "topology: a file that a parameter names goes first in a rank, and is not passed on" {
    job --ranks 1 -- env HWLOC_SYNTHETIC=pu:7 topology-rank save=file.xml
    job -- env PMIX_MCA_pmix_hwloc_topo_file=file.xml topology-rank
    expect_reports 2 '^libpmix from=.* same=no cpus=0-6 '
    PMIX_MCA_pmix_hwloc_topo_file=file.xml job -- env -u PMIX_MCA_pmix_hwloc_topo_file topology-rank
    expect_discoveries 2 "libpmix was given its topology"
}

@test "topology: what the host shares wins, and what it only hands in is not passed on" {
    HOST=(env LD_PRELOAD="$STAGE/host.so")
    HOST_TOPOLOGY=shared job -- env -u LD_PRELOAD topology-rank libpmix get
    expect_reports 4 '^(libpmix|get) from=other '
    HOST_TOPOLOGY=given job -- env -u LD_PRELOAD topology-rank
    expect_discoveries 2 "libpmix was given its topology"
}

@test "topology: a host's PMIX_LOCAL_TOPO stays Open MPI's, and libpmix gets the server's" {
    job --style slurm -- topology-rank get libpmix get
    expect_reports 4 '^get misses$'
    expect_topologies 2 shmstore
}

@test "topology: a root server keeps the serial numbers from other users" {
    write_after
    HOST=(after 'mount -t tmpfs -o mode=755 none /sys/devices/virtual
        id=/sys/devices/virtual/dmi/id; mkdir -p -m 755 $id; echo model >$id/product_name
        for file in product_serial product_uuid board_serial chassis_serial; do
            echo secret >$id/$file; chmod 400 $id/$file; done')
    for uid in "" 1234; do
        job --ranks 1 ${uid:+--uid "$uid"} -- topology-rank libpmix save="$uid.xml"
        expect_topologies 1 shmstore
        grep -q '"model"' "$uid.xml"
    done
    expect_lines 4 secret "$(<.xml)"
    expect_lines 0 secret "$(<1234.xml)"
}

@test "topology: ranks discover on a node with a GPU, but not for a console's VGA controller" {
    write_after
    local devices=(/sys/bus/pci/devices/*)
    [ -e "${devices[-1]}" ] || skip "needs a PCI device"
    HOST=(after "for file in class vendor; do mount --bind \$file ${devices[-1]}/\$file; done")
    echo 0x030000 >class
    echo 0x1a03 >vendor
    job -- topology-rank
    expect_topologies 2 shmstore
    echo 0x10de >vendor
    job -- topology-rank
    expect_discoveries 2 "the node has a GPU"
    echo 0x120000 >class
    echo 0x1da3 >vendor
    job -- topology-rank
    expect_discoveries 2 "the node has a GPU"
}
