/* The names by which libpmix, and so everything else, finds the plugin. */
#ifndef ADAPTER_NAMES_H
#define ADAPTER_NAMES_H

#define PLUGIN_FILE "pmix_mca_gds_shmstore.so"
#define PLUGIN_SYMBOL "pmix_mca_gds_shmstore_component"
#define OLD_PLUGIN_FILE "mca_gds_shmstore.so"         /* before FIRST_RELEASE_WITH_PROJECTS */
#define EARLY_PLUGIN_FILE "mca_pcompress_shmstore.so" /* a link to it: loader/early_component.h */
#define PATH_VARIABLE "PMIX_MCA_mca_base_component_path"
#define SELECTION_VARIABLE "PMIX_MCA_gds"
#define OFFER_VARIABLE "PMIX_GDS_MODULE" /* a server's stores, as it tells them to its ranks */
#define SHMSTORE_PREFIX "gds_shmstore_"  /* of our parameters */

/* As seen from the parent of the loader's folder: the rank side, the server's build for one release
 * of PMIx, and the folder in which the loader has its old name. Later releases warn of that name.
 */
#define BUILDS_FOLDER "shmstore"
#define RANK_SIDE_FILE BUILDS_FOLDER "/rank.so"
#define BUILD_FILE_FORMAT BUILDS_FOLDER "/pmix-%d.%d.%d.so"
#define OLD_PLUGIN_FOLDER BUILDS_FOLDER "/old-pmix"

/* What setup_fork tells a rank: "SOCKET:TOKEN", with the token in hex. */
#define ADDRESS_VARIABLE "PMIX_SHMSTORE_ADDRESS"

/* setup_fork also tells it "direct", or why its job was registered through hash. */
#define REGISTRATION_VARIABLE "PMIX_SHMSTORE_REGISTRATION"

/* From `shmstore run`, for a launcher whose ranks need another PATH_VARIABLE than it has itself. */
#define RANK_PATH_VARIABLE "PMIX_SHMSTORE_RANK_PATH"

/* For tests: with it, a server compares hash with its segments after each change. */
#define AUDIT_VARIABLE "PMIX_SHMSTORE_AUDIT"

/* For tests and package builds: a folder that stands for /etc. */
#define MACHINE_FOLDER_VARIABLE "PMIX_SHMSTORE_ETC"

/*
 * PMIx 3 takes PATH_VARIABLE for its whole search path, and cannot start unless SYS_DEFAULT is one
 * of the entries. Later releases warn of such an entry. They also split the value at each ';' into
 * parts of the form PROJECT@PATH, so this ending hides the word from them in a project's name.
 * /proc/sys stands for any folder without files. PMIx 3 warns of two entries, but it runs.
 */
#define PATH_ENDING_FOR_PMIX3 ":/proc/sys;:SYS_DEFAULT:USR_DEFAULT:/@/proc/sys;pmix@/proc/sys"

#endif
