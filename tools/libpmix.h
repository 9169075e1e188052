/* Which libpmix this program runs with. */
#ifndef TOOLS_LIBPMIX_H
#define TOOLS_LIBPMIX_H

/* The real path, allocated, of the library in which the text lies, or NULL. */
char *file_with_text(const char *text);

/* The file of the libpmix that this process has loaded. */
char *locate_libpmix(void);

/* The name by which it was found, which outlasts an update. */
const char *libpmix_as_named(void);

/* Its release, as adapter/release.h numbers them. */
int libpmix_in_use(void);

/* Gives "4.2.2" for 40202, allocated. */
char *release_text(int release);

/* Both as in "4.2.2". */
const char *libpmix_version(void);
const char *libpmix_version_built_for(void);

/* Why this program must not touch libpmix's internals, or NULL. */
const char *libpmix_mismatch(void);

#endif
