/* Which libpmix this program runs with. */
#ifndef TOOLS_LIBPMIX_H
#define TOOLS_LIBPMIX_H

/* The file of the libpmix that this process has loaded. */
char *locate_libpmix(void);

/* Gives "4.2.2" for PMIx_Get_version's "OpenPMIx 4.2.2rc2 (PMIx Standard: ...". */
char *release_in(const char *description);

/* Both as in "4.2.2". */
const char *libpmix_version(void);
const char *libpmix_version_built_for(void);

/* Why this program must not touch libpmix's internals, or NULL. */
const char *libpmix_mismatch(void);

#endif
