/* libpmix's description of a component. Its layout is the same in every release, so the loader
 * needs none of libpmix's headers. Each build checks the layout against its own. */
#ifndef LOADER_COMPONENT_H
#define LOADER_COMPONENT_H

struct mca_version {
    int major, minor, release;
};

struct mca_component {
    struct mca_version mca_version;
    char project[16];
    struct mca_version project_version;
    char framework[32];
    struct mca_version framework_version;
    char name[64];
    struct mca_version version;
    int (*open)(void);
    int (*close)(void);
    int (*query)(void **module, int *priority);
    int (*register_parameters)(void);
    char reserved[32];
};

enum {
    MCA_SUCCESS = 0,
    MCA_TYPE_STRING = 5,
};

#endif
