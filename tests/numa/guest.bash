# A QEMU guest with several NUMA nodes, booted once for each bats file.
# It is emulated in software, has no network, and sees the host's files read-only.
# shellcheck shell=bash disable=SC2154 # bats's `run` sets $output

load ../mpi/jobs

IMAGE="$BUILD/tests/numa/image"
EXCHANGE="$BATS_FILE_TMPDIR/exchange"
PORT="$BATS_FILE_TMPDIR/port"
ROUNDS=4

# In a test, not in setup_file, where old versions of bats cannot skip.
require_guest() {
    [ "$(uname -m)" = x86_64 ] || skip "the guest runs this machine's programs, and is an x86-64"
    command -v qemu-system-x86_64 >/dev/null || skip "QEMU is not installed"
    require_mpi
    [ -e "$EXCHANGE" ] || boot_guest "$@"
}

# Each argument describes one node: "cpu+memory", "cpu" or "memory". A node's distance to another
# grows with the difference of their numbers.
topology_options() {
    local node=0 cpus=0 memory=0 other parts options
    for parts in "$@"; do
        options="node,nodeid=$node"
        [[ "$parts" != *cpu* ]] || options+=",cpus=$((cpus++))"
        if [[ "$parts" == *memory* ]]; then
            echo "-object memory-backend-ram,id=memory$node,size=512M"
            options+=",memdev=memory$node"
            memory=$((memory + 512))
        fi
        echo "-numa $options"
        for ((other = 0; other < node; other++)); do
            echo "-numa dist,src=$other,dst=$node,val=$((10 + 10 * (node - other)))"
        done
        node=$((node + 1))
    done
    echo "-smp $cpus,sockets=$cpus -m ${memory}M"
}

# read_answer SECONDS: the guest's next line.
read_answer() {
    local deadline=$((SECONDS + $1)) answer
    while ((SECONDS < deadline)) && kill -0 "$(<"$BATS_FILE_TMPDIR/qemu.pid")"; do
        # Only look: a read that timed out in mid-line would lose the line's start.
        if read -r -t 0; then
            read -r answer && echo "$answer"
            return
        fi
        sleep 0.1
    done <>"$PORT.out"
    echo "the guest does not answer:" >&2
    head -n 20 "$BATS_FILE_TMPDIR"/{qemu.log,console} >&2
    return 1
}

boot_guest() {
    "$SOURCE/tests/numa/make-image" "$IMAGE"
    mkdir "$EXCHANGE"
    mkfifo "$PORT.in" "$PORT.out"
    # Without rdrand the kernel has no random numbers yet when the first job starts.
    # shellcheck disable=SC2046 # one word for each option
    timeout 1800 qemu-system-x86_64 -accel tcg -cpu qemu64,+rdrand \
        -nodefaults -display none -no-reboot \
        $(topology_options "$@") -kernel "$IMAGE/kernel" -initrd "$IMAGE/initramfs.cpio" \
        -append 'console=ttyS0 quiet panic=-1 mitigations=off' \
        -serial "file:$BATS_FILE_TMPDIR/console" -serial "pipe:$PORT" \
        -virtfs local,mount_tag=host,path=/,security_model=none,readonly=on,multidevs=remap \
        -virtfs "local,mount_tag=exchange,path=$EXCHANGE,security_model=none" \
        >"$BATS_FILE_TMPDIR/qemu.log" 2>&1 3>&- &
    echo $! >"$BATS_FILE_TMPDIR/qemu.pid"
    [ "$(read_answer 180)" = ready ]
}

teardown_file() {
    [ ! -e "$BATS_FILE_TMPDIR/qemu.pid" ] || kill "$(<"$BATS_FILE_TMPDIR/qemu.pid")" || true
}

# Runs a command in the guest, with this test's PMIx and Open MPI settings.
in_guest() {
    local status
    {
        export -p | grep -E '^declare -x (OMPI_|PRTE_|PMIX_MCA_|LD_LIBRARY_PATH)'
        echo "export PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/run/tmp TMPDIR=/run/tmp"
        echo "exec timeout --kill-after=10 240 ${*@Q}"
    } >"$EXCHANGE/command"
    echo 1<>"$PORT.in"
    status="$(read_answer 300)" || return
    cat "$EXCHANGE/stdout"
    cat "$EXCHANGE/stderr" >&2
    return "$status"
}

# run_ranks COUNT [MPIRUN OPTIONS...]: runs rank.c. WRAPPER precedes mpirun.
run_ranks() {
    PMIX_MCA_gds=shmstore launch in_guest "${WRAPPER[@]}" \
        mpirun -n "$@" "$BUILD/tests/numa/rank"
    expect_silence
    expect_reports $(($1 * ROUNDS)) '^\{"rank"'
}

run_bound_ranks() {
    run_ranks "$1" --map-by numa --bind-to numa:overload-allowed
}

# expect FILTER: the reports of the last job satisfy a jq filter, which may use checks.jq.
expect() {
    jq --exit-status --slurp -L "$SOURCE/tests/numa" "include \"checks\"; $1" <<<"$output"
}
