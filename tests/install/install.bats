#!/usr/bin/env bats
# make install, make uninstall and make deb, each in a throw-away copy of this machine.

load ../common
load sandbox

setup() {
    require_sandbox
}

teardown() {
    stop_namespaces
}

install_package() {
    in_checkout make -s deb
    # The triggers would index every manual page of the machine.
    inside sh -c 'dpkg --no-triggers --install /checkout/build/shmstore_*.deb'
}

# expect_job_served [PREFIX OF mpirun...]
expect_job_served() {
    launch inside "$@" mpirun -n 4 ./job
    expect_on_shmstore 4
    launch inside "$@" mpirun -n 4 ./count-gets ./job
    expect_direct_gets 4
}

# expect_views_work [PREFIX OF cc AND mpirun...]
expect_views_work() {
    # shellcheck disable=SC2016
    inside "$@" sh -c 'cc -o viewer -x c - $(pkg-config --cflags --libs shmstore pmix)' \
        <"$BATS_TEST_DIRNAME/viewer.c"
    launch inside "$@" mpirun -n 2 ./viewer
    expect_reports 2 '^viewed$'
}

files_under() {
    inside find "$1" ! -type d -printf '%P\n' | LC_ALL=C sort
}

@test "install: without the checkout, shmstore run serves an MPI job from /usr/local" {
    in_checkout make install
    remove_checkout
    expect_job_served shmstore run --
    inside shmstore check
    inside man --where shmstore get-latency shmstore_view
}

# bats test_tags=sweep
@test "install: the commands work from a prefix that was moved" {
    in_checkout make install PREFIX=/opt/first
    remove_checkout
    local moved="/opt/second place"
    inside mv /opt/first "$moved"
    expect_job_served "$moved/bin/shmstore" run --
    inside ln -s "$moved/bin/shmstore" /usr/local/bin
    inside shmstore check
    launch inside "$moved/bin/get-latency" --ranks 16 --local-ranks 2 --json
    [[ "$output" == *'"shmstore"'* ]]
}

@test "install: a program built with shmstore.pc views its peers' values" {
    in_checkout make install PREFIX=/opt/shmstore
    remove_checkout
    expect_views_work PKG_CONFIG_PATH=/opt/shmstore/lib/pkgconfig /opt/shmstore/bin/shmstore run --
}

@test "install: DESTDIR gets every file, readable by all, and is named in none" {
    in_checkout sh -c 'umask 077 && make install DESTDIR="/tmp/staging area" PREFIX=/opt/shmstore'
    inside test ! -e /opt/shmstore
    diff <(files_under "/tmp/staging area/opt/shmstore" | grep -v ^share/man/) - <<END
bin/get-latency
bin/shmstore
include/shmstore.h
lib/libshmstore.so
lib/libshmstore.so.1
lib/pkgconfig/shmstore.pc
lib/pmix/pmix_mca_gds_shmstore.so
lib/shmstore/old-pmix/mca_gds_shmstore.so
lib/shmstore/old-pmix/mca_pcompress_shmstore.so
lib/shmstore/${PLUGIN_BUILD##*/}
lib/shmstore/probe.so
lib/shmstore/rank.so
END
    local lib="/tmp/staging area/opt/shmstore/lib"
    inside cmp "$lib"/{shmstore/old-pmix/,pmix/pmix_}mca_gds_shmstore.so
    run -1 inside grep -r "staging area" "/tmp/staging area"
    run -0 inside find "/tmp/staging area" ! -perm -o=r
    [ -z "$output" ]
}

@test "install: a PREFIX with a tilde, a relative one, and one with a space" {
    # shellcheck disable=SC2088 # as a shell leaves it that does not expand it
    for prefix in '~/my opt' '../tmp/my opt/'; do
        in_checkout make install "PREFIX=$prefix"
        launch inside PKG_CONFIG_PATH="/tmp/my opt/lib/pkgconfig" pkg-config --cflags shmstore
        [[ "$output" == '-I/tmp/my\ opt/include'* ]]
        inside rm -r "/tmp/my opt"
    done
}

@test "uninstall: only others' files are left, also after make clean" {
    local place=(DESTDIR=/tmp/stage PREFIX=/usr)
    in_checkout make install "${place[@]}"
    in_checkout make install "${place[@]}"
    inside touch /tmp/stage/usr/bin/other
    in_checkout make clean
    in_checkout make uninstall "${place[@]}"
    [ "$(files_under /tmp/stage)" = usr/bin/other ]
    inside test ! -e /tmp/stage/usr/lib/pmix -a ! -e /tmp/stage/usr/lib/shmstore
}

@test "uninstall: it undoes enable, unless another prefix has taken over" {
    local places=(/etc "$(pkg-config --variable=prefix pmix)")
    in_checkout make install PREFIX=/opt/old
    in_checkout make install PREFIX=/opt/new
    inside /opt/old/bin/shmstore enable
    inside /opt/new/bin/shmstore enable
    in_checkout make uninstall PREFIX=/opt/old
    expect_job_served
    in_checkout make uninstall PREFIX=/opt/new
    [ -z "$(inside find "${places[@]}" -name '*shmstore*')" ]
}

@test "uninstall: the build for another release stays usable until it is removed too" {
    in_checkout make install PREFIX=/opt/shmstore
    inside touch /opt/shmstore/lib/shmstore/pmix-9.0.{0,1}.so
    in_checkout make uninstall PREFIX=/opt/shmstore PMIX_RELEASE=9.0.0
    inside /opt/shmstore/bin/shmstore check
    in_checkout make uninstall PREFIX=/opt/shmstore
    [ "$(files_under /opt/shmstore/lib/shmstore | xargs)" = \
        "$(echo old-pmix/mca_{gds,pcompress}_shmstore.so) pmix-9.0.1.so probe.so rank.so" ]
    inside test -e /opt/shmstore/lib/pmix/pmix_mca_gds_shmstore.so
    in_checkout make uninstall PREFIX=/opt/shmstore PMIX_RELEASE=all
    [ -z "$(files_under /opt/shmstore)" ]
}

@test "deb: without the checkout, PMIX_MCA_gds=shmstore is the only step" {
    install_package
    remove_checkout
    expect_job_served PMIX_MCA_gds=shmstore
    expect_job_served shmstore run --
    expect_views_work PMIX_MCA_gds=shmstore
    inside shmstore check

    launch inside mpirun -n 2 ./job
    expect_on_hash 2
}

# bats test_tags=sweep
@test "deb: it depends on the libraries but not on one PMIx version, and leaves nothing behind" {
    install_package
    # shellcheck disable=SC2016
    launch inside dpkg-query --show --showformat='${Depends}' shmstore
    for library in libc6 libhwloc libnuma liburing libjson-c libpmix2; do
        expect_reports 1 "$library"
    done
    expect_reports 0 'openmpi|-dev|<<|\(= '

    inside shmstore enable
    inside sh -c 'echo "gds_shmstore_log = syslog" >/etc/shmstore.conf'
    inside dpkg --no-triggers --purge shmstore
    [ -z "$(inside find /usr/{bin,lib/pkgconfig,include,share/man,share/doc} /usr/lib/{lib*,pmix,shmstore} \
        /etc "$(pkg-config --variable=prefix pmix)" -name '*shmstore*' 2>/dev/null)" ]
}

# bats test_tags=sweep
@test "deb: enable switches it on, one job switches it off, and a missing build is silent" {
    install_package
    inside shmstore enable
    expect_job_served
    launch inside PMIX_MCA_gds=hash mpirun -n 2 ./job
    expect_on_hash 2

    # This is how an upgrade of libpmix looks to the loader.
    inside mv "/usr/lib/shmstore/${PLUGIN_BUILD##*/}" /usr/lib/shmstore/pmix-4.2.0.so
    launch inside mpirun -n 2 ./job
    expect_on_hash 2
    inside shmstore disable
    [ "$(inside dpkg --verify shmstore | grep -v /usr/share/)" = \
        "missing     /usr/lib/shmstore/${PLUGIN_BUILD##*/}" ]
}

# bats test_tags=sweep
@test "deb: a site's own PMIx gets a package with only its build" {
    inside mkdir /opt/pmix
    inside cp "$(pkg-config --variable=libdir pmix)/libpmix.so" /opt/pmix
    inside sh -c "sed 's|^libdir=.*|libdir=/opt/pmix|' >/opt/pmix/pmix.pc" \
        <"$(pkg-config --variable=pcfiledir pmix)/pmix.pc"
    in_checkout PKG_CONFIG_PATH=/opt/pmix make -s deb
    launch inside sh -c 'dpkg --contents /checkout/build/shmstore-pmix-*.deb &&
        dpkg --field /checkout/build/shmstore-pmix-*.deb Depends'
    expect_reports 1 "usr/lib/shmstore/${PLUGIN_BUILD##*/}"
    expect_reports 1 'shmstore \(>= '
    expect_reports 0 'usr/bin|mca_gds|rank\.so|libpmix'
}
