# Three nodes and a head, made of namespaces. The test's folder $SHARE appears on all of them as
# /run/cluster: it holds the installed product, the test programs and the settings.
# shellcheck shell=bash disable=SC2154 # `run` sets $stderr

load namespaces
load ../mpi/keys

SHARED=/run/cluster
SYSTEM_PATH="$SHARED/bin:$SYSTEM_PATH"
# shellcheck disable=SC2034
PLUGIN_PATH="PMIX_MCA_mca_base_component_path=$SHARED/lib/pmix"
export OMPI_MCA_btl_tcp_if_include=eth0

require_cluster() {
    require_namespaces "the nodes are namespaces with a bridge between them"
    require_system_pmix
}

# Copies, because the job's user may have no access to the checkout.
fill_share() {
    SHARE="$BATS_TEST_TMPDIR/share"
    mkdir -p "$SHARE/bin" "$SHARE/etc" "$SHARE/log"
    cp -a "$BUILD"/{bin,lib} "$SHARE"
    cp "$JOB" "$COUNT_GETS" "$BUILD"/tests/{mpi/all-keys,cluster/{overwrite,spare_info.so}} \
        "$BATS_TEST_DIRNAME"/rig/* "$SHARE/bin"
    cp "$BATS_TEST_DIRNAME"/etc/* "$SHARE/etc"
    chmod -R a+rX "$SHARE"
}

start_cluster() {
    start_namespaces "$SHARE/bin/boot-head" "$SHARE"
    await test -e "$SHARE/booted"
}

# On any store, Slurm 22.05 can leave nodes waiting in a first ring fence that another has finished.
slurm_lost_first_fence() {
    grep -qs 'COLL_FENCE_RING state seq=0$' "$SHARE"/log/slurmd.* &&
        grep -qs 'COLL_FENCE_RING state seq=1$' "$SHARE"/log/slurmd.*
}

# On a busy machine, one slurmstepd may be unable to decode another node's reply.
slurm_refused_own_credential() {
    grep -qs 'Munge decode failed: Unauthorized credential for client UID=0' "$SHARE"/log/slurmd.*
}

stop_cluster() {
    stop_namespaces
    [ -z "${BATS_TEST_COMPLETED:-}${BATS_TEST_SKIPPED:-}" ] || return 0
    if slurm_lost_first_fence || slurm_refused_own_credential; then
        echo "# Slurm's log shows a known fault of its own, so the test runs again" >&3
        # shellcheck disable=SC2034 # bats reads it
        BATS_TEST_RETRIES=2
    fi
    find "$SHARE/log" -type f -exec tail -n 8 {} +
}

# cover FOLDER COPY: the head and the nodes see $SHARE/COPY in place of the folder.
cover() {
    local node
    inside mount --bind "$SHARED/$2" "$1"
    for node in node1 node2 node3; do
        inside rsh "$node" mount --bind "$SHARED/$2" "$1"
    done
}

pmix_path() {
    pmix_info --path "$1" --parsable | sed -n "s/^path:$1://p"
}

# What a site does: the plugin goes into libpmix's own folder, and one line into its settings.
select_in_parameter_file() {
    cp -rL "$(pmix_path pkglibdir)" "$SHARE/components"
    ln -s "$SHARED/lib/pmix/${PLUGIN##*/}" "$SHARE/components"
    cp -rL "$(pmix_path sysconfdir)" "$SHARE/settings"
    echo "gds = shmstore,hash" >>"$SHARE/settings/pmix-mca-params.conf"
    chmod -R a+rX "$SHARE"
    cover "$(pmix_path pkglibdir)" components
    cover "$(pmix_path sysconfdir)" settings
}

# After select_in_parameter_file, this names another store there.
select_store() {
    sed -i "s/^gds = .*/gds = $1/" "$SHARE/settings/pmix-mca-params.conf"
}

# shellcheck disable=SC2034
ALL_KEYS=(count-gets all-keys "$SHARED/answers" "head,node1,node2,node3,nowhere")

# expect_on_each_node COUNT: that many ranks reported from each of the three nodes.
expect_on_each_node() {
    local node
    for node in node1 node2 node3; do
        expect_reports "$1" " host=$node " || return
    done
}

# For `count-gets overwrite` on COUNT ranks: each read all its values from its segment.
expect_fences_in_segments() {
    expect_reports "$1" '^overwrite .* segment=yes$' &&
        expect_lines "$1" ': [1-9][0-9]+ gets were direct, 0 went to libpmix' "$stderr"
}

# as_alice [NAME=VALUE...] COMMAND
# Slurm 22.05's tree fence does not wait for all nodes, which makes Open MPI crash now and then.
as_alice() {
    inside SLURM_CONF="$SHARED/etc/slurm.conf" SLURM_PMIX_FENCE=ring \
        setpriv --reuid=alice --regid=alice --clear-groups env "$@"
}

require_slurm() {
    [[ -x /usr/sbin/slurmctld && -x /usr/sbin/slurmd ]] || skip "Slurm is not installed"
}

# Not `sinfo -t idle`, which also counts nodes that have not answered yet.
all_nodes_idle() {
    [ "$(as_alice sinfo --noheader --format='%D %t')" = "3 idle" ]
}

# start_slurm [PMIxEnv's VALUE]
start_slurm() {
    require_slurm
    [ $# = 0 ] || echo "PMIxEnv=$1" >"$SHARE/etc/mpi.conf"
    inside start-slurm 3>&-
    await all_nodes_idle
}

# shellcheck disable=SC2034
SSH=({OMPI_MCA_plm_rsh,PRTE_MCA_plm_ssh}_{agent="$SHARED/bin/rsh",no_tree_spawn=1})
