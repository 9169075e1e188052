/* Some of libpmix's installed headers look for this one where it lies in libpmix's source tree. */
#include <pmix_server.h>
