/* How a rank tells get-latency that its MPI_Init has returned. It writes a byte to a FIFO, and then
 * waits for a shared lock on the FIFO, which the server holds until it has read the node's memory.
 */
#ifndef BENCH_PRELOAD_PROTOCOL_H
#define BENCH_PRELOAD_PROTOCOL_H

#define LAUNCH_FIFO_VARIABLE "GET_LATENCY_LAUNCH_FIFO"

#endif
