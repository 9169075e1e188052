/* Rebinds a function of libguarded.so and says who answers. Then it makes a stray branch into the
 * page that rebinding has written to, which must still be fatal on a processor with BTI. */
#include <dlfcn.h>
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "client_glue/rebind.h"
#include "tests/arm/guarded.h"

static const char *replacement(void)
{
    return "replacement";
}

static void require_page_of_symbol_table(const void *code)
{
    Dl_info info;
    void *symbol;
    if (dladdr1(who_answers, &info, &symbol, RTLD_DL_SYMENT) == 0 ||
        (uintptr_t)symbol / getpagesize() != (uintptr_t)code / getpagesize())
        errx(1, "the symbol table is not on the page of the code");
}

int main(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    void (*stray_target)(void) = behind_landing_pad();
    require_page_of_symbol_table(stray_target);

    __typeof__(who_answers) *original;
    struct ds_error error;
    if (!rebind("who_answers", stray_target, replacement, (void **)&original, &error))
        errx(1, "%s", error.text);
    __typeof__(who_answers) *looked_up = dlsym(RTLD_DEFAULT, "who_answers");
    printf("pages=%d call=%s dlsym=%s original=%s\n", getpagesize(), who_answers(), looked_up(),
           original());
    fflush(stdout);
    stray_target();
    return 0;
}
