# Each figure that has a target, on one line with its verdict.
include "results";

def pad($width): . + " " * ([$width - length, 1] | max);
def short: if . == null then "-" elif . >= 100 then round | tostring
    elif . >= 10 then . * 10 | round / 10 | tostring else . * 100 | round / 100 | tostring end;

def note($name; $value): "  " + ($name | pad(54)) + ($value | short);
def judge($name; $value; $target; met): (note($name; $value) | pad(65)) + ($target | pad(9)) +
    if $value == null then "no figure" elif $value | met then "met" else "MISSED" end;
def at_most($name; $value; $limit): judge($name; $value; "<= \($limit)"; . <= $limit);
def at_least($name; $value; $limit): judge($name; $value; ">= \($limit)"; . >= $limit);

def cases: "repeated", "random", "job_key", "node_key", "miss";
def both($figure): "\(ours("standard")[$figure] | short) / \(theirs("standard")[$figure] | short)";

def heading:
    "\(pmix), \(.machine.mpi); \(.machine.cpus) x \(.machine.cpu), \(.machine.kernel)",
    (run("standard") | "Standard job: \(.job.ranks) ranks, \(.job.local_ranks) on this node, " +
        "\(.job.keys) keys of \(.job.value_size) bytes; medians of \(.repeats) paired runs");

def figures:
    "shmstore / \(.peer)",
    (cases as $case | "  \($case | pad(12))median ns \(both("\($case)_ns") | pad(18))" +
        "p99 ns \(both("\($case)_p99_ns"))"),
    (("floor_ns", "view_ns", "init_ms", "fence_ms") as $name | "  \($name | pad(22))\(both($name))");

def against_floor:
    "shmstore as a multiple of the floor",
    (ours("standard").over_floor as $over |
        ({repeated: 2, miss: 2, node_key: 3, random: 5, view: 0.5} | to_entries[]) |
        at_most(.key; $over[.key]; .value));

def against_peer:
    "\(.peer) as a multiple of shmstore",
    ((if .peer == "shmem3" then 8 else 150 end) as $speedup | theirs("standard").over_shmstore |
        (cases as $case | at_least($case; .["\($case)_ns"]; $speedup)),
        at_least("init (registration and PMIx_Init)"; .init_ms; 1),
        at_least("fence"; .fence_ms; 1));

def memory:
    "Memory on the standard job",
    (ours("all_stores") as $ours | theirs("all_stores") as $theirs |
        at_most("shared, resident in the server (MiB)"; $ours.server_resident_mib; 13),
        at_most("shared, mapped by a client (MiB)"; $ours.client_mapped_mib; 13),
        at_most("the node, over \(.peer)'s \($theirs.node_pss_mib | short) MiB";
            ratio($ours.node_pss_mib; $theirs.node_pss_mib); 0.6),
        note("the server's growth at registration (MiB)"; $ours.register_mib));

def overwrites:
    (run("overwrite").job | "After \(.fences) fences that each overwrite \(.overwrite) bytes"),
    (ours("overwrite") |
        at_most("mapped by the server (MiB)"; .server_mapped_after_mib; 16),
        at_most("mapped by a client (MiB)"; .client_mapped_after_mib; 16),
        at_most("stale reads (%)"; .stale_reads_percent; 0)),
    note("mapped by \(.peer)'s server (MiB)"; theirs("overwrite").server_mapped_after_mib);

def readers:
    "Two readers at once, against one alone (%)",
    (("threads", "processes") as $kind | ours("readers_repeated") as $ours |
        "\($kind)_speed_percent" as $name |
        at_least("\($kind) (the floor: \($ours["floor_\($name)"] | short), " +
            "\(.peer): \(theirs("readers")[$name] | short))"; $ours[$name]; 90));

# Separate runs, so each is first divided by its own floor. A fifth is allowed for noise.
def key_variations:
    def latencies($experiment; $case): [runs($experiment) | store("shmstore").over_floor[$case]];
    "Latency over that of the standard job, \([runs("few_keys")] | length) paired runs",
    (("many_keys", "own_keys") as $experiment | ("repeated", "random") as $case |
        at_most("\($experiment), \($case)";
            paired_ratio(latencies($experiment; $case); latencies("few_keys"; $case)); 1.2));

# Linear is 10, and again a fifth is allowed. Registration is libpmix's work under every store.
def growth:
    def factor($name): ratio(ours("largest")[$name]; ours("tenth")[$name]);
    "Growth from \(run("tenth").job.ranks) to \(run("largest").job.ranks) ranks",
    at_most("shared memory"; factor("server_resident_mib"); 12),
    at_most("PMIx_Init"; factor("client_init_ms"); 12),
    at_most("fence"; factor("fence_ms"); 12),
    note("registration, which takes \(ours("largest").register_ms | short) ms " +
        "(\(.peer): \(theirs("largest").register_ms | short))"; factor("register_ms"));

def ring:
    def fences($experiment): [runs($experiment) | store("shmstore").fence_ms];
    "The fence with io_uring (\(.check.io_uring // "state unknown"))",
    note("on, \(fences("ring_on") | median | short) ms, over off, " +
        "\(fences("ring_off") | median | short) ms";
        paired_ratio(fences("ring_on"); fences("ring_off")));

def mpi_init:
    "MPI_Init on 4 ranks, \(mpi_times("default") | length) paired runs",
    at_most("shmstore, \(mpi_times("shmstore") | median | short) ms, over the default, " +
        "\(mpi_times("default") | median | short) ms";
        paired_ratio(mpi_times("shmstore"); mpi_times("default")); 1);

def gaps:
    (failures | "Failed: \(.store) in \(.experiment) at \(.ranks) ranks: \(.error)"),
    (runs("all_stores", "scale", "largest") | .job.ranks as $ranks | .stores[] |
        select((.peers_read_percent // 100) < 100) |
        "Extrapolated: \(.name) at \($ranks) ranks read \(.peers_read_percent | short)% of the " +
        "peers, so its memory may be understated");

heading, figures, against_floor, against_peer, memory, overwrites, readers, key_variations, growth,
ring, mpi_init, gaps
