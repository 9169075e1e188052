/* A store that stores nothing, and that no peer gets. libpmix tells every store of each job and
 * each connection, so a server without a usable build can still log its jobs through this one. */
#ifndef LOADER_DECLINING_MODULE_H
#define LOADER_DECLINING_MODULE_H

/* It fits every series that has a layout, and must bid least. */
void *declining_module(void);

#endif
