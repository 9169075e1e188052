/* Takes the input for a message on the hand-over socket. */
#include <stdlib.h>
#include <string.h>

#include "dstore/handover.h"

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    struct ds_request request;
    struct ds_error error = {0};
    if (!ds_request_parse(input, size, &request, &error)) {
        if (error.text[0] == '\0')
            abort();
    } else if (size != sizeof(request) || memcmp(&request, input, size) != 0 ||
               request.magic != DS_MAGIC || request.format != DS_FORMAT ||
               request.operation < DS_ATTACH || request.operation > DS_TOPOLOGY ||
               strnlen(request.error.text, sizeof(request.error.text)) ==
                   sizeof(request.error.text) ||
               strnlen(request.nspace, DS_NSPACE_SIZE) == DS_NSPACE_SIZE) {
        abort();
    }
    return 0;
}
