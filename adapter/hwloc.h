/* hwloc, for code that a rank runs. The rank side does not link it, and gets the one that libpmix
 * has. These may be called only once hwloc_library has found that. */
#ifndef ADAPTER_HWLOC_H
#define ADAPTER_HWLOC_H

#include <hwloc.h>

#pragma weak hwloc_bitmap_alloc
#pragma weak hwloc_bitmap_and
#pragma weak hwloc_bitmap_fill
#pragma weak hwloc_bitmap_free
#pragma weak hwloc_bitmap_intersects
#pragma weak hwloc_bitmap_isequal
#pragma weak hwloc_bitmap_isincluded
#pragma weak hwloc_bitmap_iszero
#pragma weak hwloc_bitmap_list_sscanf
#pragma weak hwloc_bitmap_snprintf
#pragma weak hwloc_bitmap_sscanf
#pragma weak hwloc_get_api_version
#pragma weak hwloc_topology_load

#endif
