/* A library that needs a little static thread-local storage. */
static _Thread_local char block[8] __attribute__((tls_model("initial-exec")));

__attribute__((visibility("default"))) char *tls_block(void)
{
    return block;
}
