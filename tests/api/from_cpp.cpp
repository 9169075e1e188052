/* The header comes first, to show that it needs no other. */
#include <shmstore.h>

#include <iostream>
#include <memory>
#include <pmix.h>
#include <string>

int main()
{
    pmix_proc_t self;
    pmix_value_t value{};
    std::string greeting = "hello from C++";
    value.type = PMIX_STRING;
    value.data.string = &greeting[0];
    if (PMIx_Init(&self, nullptr, 0) || PMIx_Put(PMIX_GLOBAL, "greeting", &value) ||
        PMIx_Commit() || PMIx_Fence(nullptr, 0, nullptr, 0))
        return 1;

    shmstore_handle *opened;
    shmstore_bytes view{};
    shmstore_status status = shmstore_open(nullptr, "greeting", &opened);
    std::unique_ptr<shmstore_handle, decltype(&shmstore_release)> handle(opened, shmstore_release);
    if (status == SHMSTORE_OK)
        status = shmstore_view(handle.get(), self.rank, &view);
    std::cout << (view.data ? static_cast<const char *>(view.data) : shmstore_status_text(status))
              << '\n';
    return PMIx_Finalize(nullptr, 0) != PMIX_SUCCESS;
}
