# Ways into results.json. A figure that is missing, because its store failed, is null.

def median: map(numbers) | sort | if . == [] then null else
    (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2 end;
def ratio($a; $b): if $a == null or $b == null or $b == 0 then null else $a / $b end;
def paired_ratio($a; $b): [$a, $b] | transpose | map(ratio(.[0]; .[1])) | median;

def runs($experiment): .runs[] | select(.experiment == $experiment);
def run($experiment): first(runs($experiment));
def store($name): first(.stores[] | select(.name == $name)) // {};
def ours($experiment): run($experiment) | store("shmstore");
def theirs($experiment): .peer as $peer | run($experiment) | store($peer);
def pmix: .runs[0].pmix | sub(" \\(.*"; "");

# A time counts only if the job ran on the store that it is filed under.
def mpi_times($store): [.mpi_init[] | select(.store == $store) |
    if .ranks_on_shmstore == (if $store == "shmstore" then .ranks else 0 end)
    then .mpi_init_ms else null end];

def failures:
    (.runs[] | {experiment, ranks: .job.ranks} + (.stores[] | select(.error) | {store: .name, error})),
    (("default", "shmstore") as $store | select(mpi_times($store) | any(. == null)) |
        {experiment: "mpi_init", ranks: 4, $store, error: "a job failed, or ran on another store"});

# The plots' data: a heading, then rows.

def latency_table:
    ["store", "median", "p99", "random_median", "random_p99"],
    (run("all_stores") | (.stores[] | [.name, .repeated_ns, .repeated_p99_ns, .random_ns,
        .random_p99_ns]), (store("shmstore") | ["floor", (.floor_ns, .floor_p99_ns),
        (.floor_ns, .floor_p99_ns)]));

def scale_table:
    ["ranks", "peer_read_ms", "peer_mib", "shmstore_read_ms", "shmstore_mib", "peer_sampled"],
    (.peer as $peer | [runs("scale", "all_stores", "largest")] | sort_by(.job.ranks)[] |
        [.job.ranks, (store($peer, "shmstore") | .read_peers_ms, .node_pss_mib),
         (store($peer) | if (.peers_read_percent // 100) < 100 then 1 else 0 end)]);

def mpi_init_table:
    ["default", "shmstore"], ([mpi_times("default", "shmstore")] | transpose[]);
