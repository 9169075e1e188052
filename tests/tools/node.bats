#!/usr/bin/env bats
# Settings that outlast PMIx's package, and `shmstore check` as an alarm for a node that has lost them.
# PMIx's own variables move its folders into the test's.
# shellcheck disable=SC2030,SC2031,SC2154 # exports last a test; run sets stderr

load tools

setup() {
    require_no_installed_plugin
    unset PMIX_MCA_mca_base_component_path
    NODE="$(mktemp -d /tmp/node.XXXXXX)"
    chmod 755 "$NODE"
    cd "$NODE" || return
    umask 022
    export HOME="$NODE/home" PMIX_SHMSTORE_ETC="$NODE/etc" SLURM_CONF="$NODE/etc/slurm.conf"
    export PMIX_SYSCONFDIR="$NODE/pmix/etc" PMIX_PKGLIBDIR="$NODE/pmix/lib/pmix"
    export HWLOC_SYNTHETIC=pu:2 PATH="$NODE/opt/bin:$PATH"
    mkdir home etc opt
    cp -a "$BUILD"/{bin,lib} opt
    chmod -R a+rX,go-w opt
    install_pmix
    LIBPMIX="$(pkg-config --variable=libdir pmix)/libpmix.so.2"
}

teardown() {
    rm -rf "$NODE"
}

# As a package does it, over whatever is there.
install_pmix() {
    mkdir -p pmix/{etc,lib/pmix}
    find "$(pkg-config --variable=libdir pmix)/pmix/" -name '*.so' -exec cp -t pmix/lib/pmix {} +
    echo "# This is the default system-wide MCA parameters defaults file." >pmix/etc/pmix-mca-params.conf
}

is_served() {
    [[ "$(launch --ranks 1 -- "$BUILD/tests/setups/rank")" == *" segment=yes"* ]]
}

# alarms ID CAUSE: the quiet check fails with one line.
alarms() {
    run -1 --separate-stderr shmstore check --quiet
    [[ "${#lines[@]}" == 1 && "$output" == "shmstore: $1: "*"$2"* ]]
}

is_calm() {
    run -0 shmstore check --quiet
    [ -z "$output" ]
}

@test "node: enable and the site's settings outlast PMIx's package, whose files and variables win" {
    is_calm
    shmstore enable
    echo "gds_shmstore_log = $NODE/machine.log" >etc/shmstore.conf
    install_pmix
    is_served
    is_calm
    echo "gds_shmstore_log = $NODE/site.log" >>pmix/etc/shmstore.conf
    is_served
    echo "gds_shmstore_log = $NODE/pmix.log" >pmix/etc/pmix-mca-params.conf
    is_served
    PMIX_MCA_gds_shmstore_log="$NODE/variable.log" is_served
    for log in machine site pmix variable; do
        [ "$(jq .attached "$log.log")" = 1 ] # and none from the check
    done
    PMIX_MCA_gds_shmstore_enable=0 run ! is_served
}

@test "node: check fails once an update has replaced PMIx's folders, until enable is run again" {
    shmstore enable
    rm -r pmix && install_pmix
    run ! is_served
    alarms no-longer-enabled "pmix_mca_gds_shmstore.so: No such file"
    shmstore enable
    is_calm
    rm pmix/etc/shmstore.conf
    PMIX_MCA_gds_shmstore_enable=1 alarms no-longer-enabled "no file of the site sets"

    shmstore disable
    run -0 shmstore check
    [ "${lines[-1]}" = "shmstore can work here, but it is off." ]
    [ -z "$(find etc pmix -name '*shmstore*')" ]
}

@test "node: what release 0.2.0 has enabled goes on, is missed when it is lost, and can be undone" {
    shmstore enable
    rm etc/*
    mv pmix/etc/{shmstore,pmix-mca-params}.conf
    is_served
    is_calm
    cp pmix/etc/pmix-mca-params.conf line
    install_pmix
    alarms no-longer-enabled "no file of the site sets"
    cp line pmix/etc/pmix-mca-params.conf
    shmstore disable --all
    run ! grep -r shmstore pmix etc
    [ -z "$(find etc pmix -name '*shmstore*')" ]
}

@test "node: check fails for a setting that switches an enabled node off, wherever it is" {
    shmstore enable
    for line in "gds = hash" "gds_shmstore_enable = off"; do
        echo "$line" >pmix/etc/pmix-mca-params.conf
        alarms switched-off "pmix-mca-params.conf:1 has '$line'"
    done
    shmstore enable
    is_served
    printf '# PMIxEnv=A=1\n pmixenv = "A=1;PMIX_MCA_gds=hash" # for now\n' >etc/mpi.conf
    alarms switched-off "gds is 'hash' in PMIxEnv of $NODE/etc/mpi.conf"
    PMIX_MCA_gds=^ds12 alarms switched-off "PMIxEnv"
    echo "PMIxEnv=PMIX_MCA_gds_shmstore_enable=1" >etc/mpi.conf
    is_calm
    PMIX_MCA_gds_shmstore_enable=0 alarms switched-off "the environment"
    shmstore disable --user
    alarms switched-off "$HOME/.pmix/mca-params.conf"
}

@test "node: PMIxEnv and the machine's file count as enabling" {
    echo "PMIxEnv=PMIX_MCA_gds_shmstore_enable=1;PMIX_MCA_mca_base_component_path=$NODE/opt/lib/pmix" >etc/mpi.conf
    run -0 shmstore check
    [ "${lines[-1]}" = "shmstore works." ]
    sed -i s/opt/old/ etc/mpi.conf
    alarms plugin-not-on-path "does not find"
    rm etc/mpi.conf
    echo "gds_shmstore_enable = yes" >etc/shmstore.conf
    alarms no-longer-enabled "No such file"
    PMIX_MCA_mca_base_component_path="$NODE/opt/lib/pmix" is_calm
    shmstore enable
    shmstore disable --all
    is_calm
    [ -z "$(find etc pmix -name '*shmstore*')" ]
}

@test "node: disable leaves nothing where PMIx keeps its parameters in /etc itself" {
    export PMIX_SYSCONFDIR="$NODE/etc"
    shmstore enable
    is_served
    shmstore disable
    rmdir etc
}

@test "node: check fails for a missing build, an old loader, and a prefix that is gone" {
    shmstore enable
    mv "opt/lib/shmstore/${PLUGIN_BUILD##*/}" build
    alarms wrong-libpmix "there is no build for it"
    mv build "opt/lib/shmstore/${PLUGIN_BUILD##*/}"
    LC_ALL=C sed -i s/shmstore_side_/shmstore_SIDE_/ "pmix/lib/pmix/${PLUGIN##*/}"
    alarms no-longer-enabled "is from another version of shmstore"
    shmstore enable
    rm -r opt
    hash -r
    alarms no-longer-enabled "rank.so: No such file"
}

@test "node: root's check fails for files that users cannot read" {
    require_root "is about root's files"
    shmstore enable
    for file in opt pmix/etc/shmstore.conf; do
        chmod o-rx "$file"
        alarms closed-to-users "$NODE/$file"
        chmod o+rX "$file"
    done
    is_calm
}

@test "node: check follows every launcher's PMIx that was enabled, through an update and its removal" {
    install -D "$LIBPMIX" first/lib/libpmix.so.2
    ln -s first current
    shmstore enable
    shmstore enable --pmix current
    is_calm
    mkdir -p second/lib
    LC_ALL=C sed "s/OpenPMIx ${PMIX_RELEASE%.*}\..../OpenPMIx ${PMIX_RELEASE%.*}.88 /" "$LIBPMIX" \
        >second/lib/libpmix.so.2
    ln -sfn second current
    alarms wrong-libpmix "Jobs on PMIx ${PMIX_RELEASE%.*}.88 ($NODE/current) are not served"
    shmstore enable --pmix current
    alarms wrong-libpmix "is missing"
    cp "$PLUGIN_BUILD" "opt/lib/shmstore/pmix-${PMIX_RELEASE%.*}.88.so"
    alarms wrong-libpmix "there is no usable build for PMIx ${PMIX_RELEASE%.*}.88"
    rm current
    alarms pmix-gone "$NODE/current was enabled"
    shmstore disable --pmix current
    is_calm
}

@test "node: check names a mistake in a site's file, and a log that takes no records" {
    shmstore enable
    echo "log = syslog" >etc/shmstore.conf
    run -1 shmstore check --json
    holds '.problems[0].cure == "The nearest name is gds_shmstore_log."'
    echo "gds_shmstore_log = jobs.log" >etc/shmstore.conf
    alarms bad-value "'jobs.log'"
    echo "gds_shmstore_log = $NODE/missing/jobs.log" >etc/shmstore.conf
    run -0 shmstore check --json
    holds '.notes[0] | .id == "log-fails" and (.cause | contains("No such file"))'
    mkdir missing
    run -0 shmstore check --json
    holds '.notes == []'
    rmdir missing
}
