# Draws the tables that `report` has written. It sets the variables peer, pmix and ranks.
set terminal svg size 760,420 font "sans-serif,13" background "white" noenhanced
set datafile separator tab
set key autotitle columnhead top left reverse Left
set border 3
set tics nomirror
set grid ytics linecolor "#d0d0d0"
set style fill solid noborder
ours = "#0072b2"
theirs = "#d55e00"

set output "latency.svg"
set title sprintf("PMIx_Get and release, %d ranks, other nodes simulated (%s)", ranks, pmix)
set ylabel "nanoseconds"
set logscale y
set yrange [10:*]
set format y "%.0f"
set autoscale xfix
set offsets 0.1, 0.1, 0, 0
set xtics scale 0 font ",11"
set key top right samplen 1.5 font ",11"
caption(store) = store eq "shmstore-nodirect" ? "shmstore,\ndirect get off" : store
set bmargin 3
set boxwidth 0.2
columns = "median p99 random_median random_p99"
array titles[4] = ["repeated, median", "repeated, p99", "random, median", "random, p99"]
array colors[4] = [ours, "#8cc3e3", theirs, "#f0b58a"]
plot for [i = 1:4] "latency.tsv" using ($0 + (i - 2.5) * 0.2):(column(word(columns, i))) \
         with boxes linecolor rgb colors[i] title titles[i], \
     "" using 0:(NaN):xtic(caption(strcol(1))) notitle, \
     for [i = 1:3:2] "" using ($0 + (i - 2.5) * 0.2):(column(word(columns, i))): \
         (sprintf("%.0f", column(word(columns, i)))) \
         with labels rotate right offset 0, -0.2 font ",10" textcolor "white" notitle

unset offsets
unset bmargin
set rmargin 5
set key inside top left vertical
set xtics scale 1 font ",13"
set xlabel "ranks in the job"
set logscale x 2
set yrange [*:*]
set style data linespoints
set style line 1 linecolor rgb theirs linewidth 2 pointtype 7 pointsize 0.7
set style line 2 linecolor rgb ours linewidth 2 pointtype 7 pointsize 0.7
set style line 3 linecolor rgb theirs pointtype 6 pointsize 1.5

set output "read-peers.svg"
set title sprintf("8 local ranks read every peer, other nodes simulated (%s)", pmix)
set ylabel "milliseconds"
plot "scale.tsv" using 1:"peer_read_ms" linestyle 1 title peer, \
     "" using 1:"shmstore_read_ms":xtic(1) linestyle 2 title "shmstore", \
     "" using 1:(column("peer_sampled") > 0 ? column("peer_read_ms") : NaN) \
         with points linestyle 3 title "extrapolated"

set output "memory.svg"
set title sprintf("The node's memory: server and 8 ranks, other nodes simulated (%s)", pmix)
set ylabel "proportional set size (MiB)"
plot "scale.tsv" using 1:"peer_mib" linestyle 1 title peer, \
     "" using 1:"shmstore_mib":xtic(1) linestyle 2 title "shmstore", \
     "" using 1:(column("peer_sampled") > 0 ? column("peer_mib") : NaN) \
         with points linestyle 3 title "before it had read every peer"

set output "mpi-init.svg"
set title sprintf("MPI_Init in the slowest of 4 ranks under mpirun, a dot for each job (%s)", pmix)
set ylabel "milliseconds"
unset logscale
unset xlabel
set xrange [0.5:2.5]
set yrange [0:*]
set offsets 0, 0, graph 0.1, 0
set xtics ("default store" 1, "shmstore" 2)
plot for [i = 1:2] "mpi_init.tsv" using (i + (int($0) % 7 - 3) * 0.03):i \
         with points linestyle i notitle
