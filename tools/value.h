/* A segment's value, for people and for programs. */
#ifndef TOOLS_VALUE_H
#define TOOLS_VALUE_H

#include "common/json.h"
#include "dstore/lookup.h"

/* Unless `may_unpack`, a value that libpmix has packed is shown as its bytes. */

/* Prints the type and the value, on one line. */
void value_print(FILE *out, struct ds_bytes bytes, bool may_unpack);

/* Adds the members "type" and "value" to the object. */
void value_write(json_object *json, struct ds_bytes bytes, bool may_unpack);

#endif
