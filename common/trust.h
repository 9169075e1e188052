/*
 * Which files root may rely on. This needs only libc.
 *
 * Root trusts itself and the owner of its libpmix, whose code it runs anyway. A path is trusted if
 * nobody else can change what it leads to: each folder, link and file on the way is theirs, and
 * neither its group nor other users may write to it. A sticky folder may be open to all, since
 * nobody can replace another's entry there.
 *
 * The way is judged from the top down, so no other user can undo a step that has passed. A trusted
 * path may therefore be opened by its name afterwards.
 */
#ifndef COMMON_TRUST_H
#define COMMON_TRUST_H

#include <stdbool.h>
#include <sys/types.h>

#define TRUSTED_USERS "root or the owner of libpmix"
#define CURE_UNTRUSTED_PLUGIN                                                                      \
    "keep shmstore and PMIx's plugins where only " TRUSTED_USERS " can write (chown, chmod go-w, " \
    "or another prefix), and run 'shmstore enable' again"

enum verdict {
    PATH_TRUSTED,
    PATH_UNTRUSTED,
    PATH_UNREACHABLE, /* it is trusted as far as it can be followed */
};

struct distrust {
    char cause[512];
};

/* A host such as slurmstepd changes its effective uid back and forth, so all three uids count. */
bool can_be_root(void);

/* The user whom root trusts beside itself. It is root if the file is NULL, missing or relative. */
uid_t owner_of_libpmix(const char *file);

/* Both fill in `distrust` unless they trust. The first looks at nothing but the file's owner. */
bool trusts_owner(const char *path, uid_t owner, uid_t pmix_owner, struct distrust *distrust);
enum verdict judge_path(const char *path, uid_t pmix_owner, struct distrust *distrust);

#endif
