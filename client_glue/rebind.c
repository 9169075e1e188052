/* Two steps. The library's symbol table is changed, so that whatever the loader binds from now on,
 * lazily or in dlopen, goes to the replacement. Then the slots that are already bound follow,
 * and the pointers that the loader has set in initialised data. */
#include "client_glue/rebind.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__)
#define JUMP_SLOT R_X86_64_JUMP_SLOT
#define GLOBAL_DATA R_X86_64_GLOB_DAT
#define POINTER_IN_DATA R_X86_64_64
#elif defined(__aarch64__)
#define JUMP_SLOT R_AARCH64_JUMP_SLOT
#define GLOBAL_DATA R_AARCH64_GLOB_DAT
#define POINTER_IN_DATA R_AARCH64_ABS64
#endif

#ifdef JUMP_SLOT

struct slot {
    struct slot *next;
    uintptr_t *address;
    int protection;
    char object[]; /* its name for dlopen; empty for the program */
};

struct search {
    uintptr_t original;
    const uintptr_t *symbol_value;
    int symbol_protection;
    struct slot *slots;
};

static uintptr_t page_of(uintptr_t address)
{
    return address & -(uintptr_t)getpagesize();
}

static void *at(uintptr_t address)
{
    return (void *)address; /* NOLINT(performance-no-int-to-ptr): ELF gives numbers */
}

/* On aarch64 the symbol table shares its pages with code. If the loader has guarded those against
 * stray branches (BTI), they must stay so. */
static int executable_protection(const struct dl_phdr_info *object)
{
#if defined(__aarch64__) && defined(PROT_BTI)
    for (int i = 0; i < object->dlpi_phnum && getauxval(AT_HWCAP2) & HWCAP2_BTI; i++) {
        const Elf64_Phdr *part = &object->dlpi_phdr[i];
        const uint32_t *words = at(object->dlpi_addr + part->p_vaddr);
        /* After the note's four words, each property has a type, a size, and data padded to 8. */
        for (size_t word = 4; part->p_type == PT_GNU_PROPERTY && (word + 3) * 4 <= part->p_memsz;
             word += 2 + ((size_t)words[word + 1] + 7) / 8 * 2)
            if (words[word] == GNU_PROPERTY_AARCH64_FEATURE_1_AND &&
                words[word + 2] & GNU_PROPERTY_AARCH64_FEATURE_1_BTI)
                return PROT_EXEC | PROT_BTI;
    }
#endif
    (void)object;
    return PROT_EXEC;
}

/* What the loader has left on that page, or -1 if it is not the object's. */
static int protection_at(const struct dl_phdr_info *object, const void *pointer)
{
    uintptr_t address = (uintptr_t)pointer;
    int protection = -1;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *part = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + part->p_vaddr, end = start + part->p_memsz;
        if (part->p_type == PT_GNU_RELRO && address >= page_of(start) && address < page_of(end))
            return PROT_READ;
        if (part->p_type == PT_LOAD && address >= start && address < end)
            protection = PROT_READ | (part->p_flags & PF_W ? PROT_WRITE : 0) |
                         (part->p_flags & PF_X ? executable_protection(object) : 0);
    }
    return protection;
}

/* The program may be giving a pointer of its own another value, which then stands. */
static bool overwrite(const uintptr_t *word, uintptr_t former, uintptr_t value, int protection)
{
    void *page = at(page_of((uintptr_t)word));
    bool locked = !(protection & PROT_WRITE);
    if (locked && mprotect(page, 1, protection | PROT_WRITE) != 0)
        return false;
    atomic_compare_exchange_strong((_Atomic uintptr_t *)word, &former, value);
    if (locked)
        mprotect(page, 1, protection);
    return true;
}

static int find_symbol_protection(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    search->symbol_protection = protection_at(object, search->symbol_value);
    return search->symbol_protection >= 0;
}

static uintptr_t dynamic_entry(const struct dl_phdr_info *object, Elf64_Sxword tag)
{
    for (int i = 0; i < object->dlpi_phnum; i++) {
        if (object->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        const Elf64_Dyn *entry = at(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == tag)
                return entry->d_un.d_val;
    }
    return 0;
}

static void find_slots_in(const struct dl_phdr_info *object, Elf64_Sxword table_tag,
                          Elf64_Sxword size_tag, size_t skipped, struct search *search)
{
    uintptr_t table = dynamic_entry(object, table_tag);
    size_t count = table != 0 ? dynamic_entry(object, size_tag) / sizeof(Elf64_Rela) : 0;
    /* The loader makes this an address only where it can write the dynamic section. */
    const Elf64_Rela *relocations =
        at(table < object->dlpi_addr ? object->dlpi_addr + table : table);

    for (size_t i = skipped; i < count; i++) {
        uint32_t type = ELF64_R_TYPE(relocations[i].r_info);
        uintptr_t *address = at(object->dlpi_addr + relocations[i].r_offset);
        /* A pointer in a packed struct cannot be written in one step. */
        if ((type != JUMP_SLOT && type != GLOBAL_DATA && type != POINTER_IN_DATA) ||
            (uintptr_t)address % sizeof(*address) != 0 || *address != search->original)
            continue;
        size_t name_size = strlen(object->dlpi_name) + 1;
        struct slot *slot = malloc(sizeof(*slot) + name_size);
        if (slot == NULL)
            continue; /* its calls stay with the library */
        *slot = (struct slot){search->slots, address, protection_at(object, address)};
        memcpy(slot->object, object->dlpi_name, name_size);
        search->slots = slot;
    }
}

static int find_slots(struct dl_phdr_info *object, size_t size, void *search)
{
    (void)size;
    /* The relative relocations, which are most, come first and name no symbol. */
    find_slots_in(object, DT_RELA, DT_RELASZ, dynamic_entry(object, DT_RELACOUNT), search);
    find_slots_in(object, DT_JMPREL, DT_PLTRELSZ, 0, search);
    return 0;
}

/* Opening the object keeps it there, and waits for a thread that is still relocating it. */
static void rebind_slot(const struct slot *slot, uintptr_t original, uintptr_t replacement)
{
    void *object = dlopen(*slot->object != '\0' ? slot->object : NULL, RTLD_LAZY | RTLD_NOLOAD);
    if (object == NULL)
        return;
    Dl_info info;
    struct link_map *opened, *owner;
    if (dlinfo(object, RTLD_DI_LINKMAP, &opened) == 0 &&
        dladdr1(slot->address, &info, (void **)&owner, RTLD_DL_LINKMAP) != 0 && owner == opened &&
        *slot->address == original)
        overwrite(slot->address, original, replacement, slot->protection);
    dlclose(object);
}

bool rebind(const char *name, const void *inside, void *replacement, void **original,
            struct ds_error *error)
{
    /* Through the library's own handle: the global scope may hold a stub or a profiler. The handle
     * is never closed, so the original stays. */
    Dl_info info;
    const Elf64_Sym *symbol = NULL;
    struct link_map *library;
    void *handle = dladdr1(inside, &info, (void **)&library, RTLD_DL_LINKMAP) != 0
                       ? dlopen(library->l_name, RTLD_LAZY | RTLD_NOLOAD)
                       : NULL;
    void *function = handle != NULL ? dlsym(handle, name) : NULL;
    if (function == NULL || dladdr1(function, &info, (void **)&symbol, RTLD_DL_SYMENT) == 0 ||
        symbol == NULL || strcmp(info.dli_sname, name) != 0)
        return ds_fail(error, DS_CAUSE_SYSTEM, "%s is not in a shared library", name);
    *original = function;

    struct search search = {.original = (uintptr_t)function, .symbol_value = &symbol->st_value};
    if (dl_iterate_phdr(find_symbol_protection, &search) == 0 ||
        !overwrite(search.symbol_value, symbol->st_value, (uintptr_t)replacement - library->l_addr,
                   search.symbol_protection)) {
        *original = NULL;
        return ds_fail(error, DS_CAUSE_SYSTEM, "rebinding %s: %m", name);
    }

    dl_iterate_phdr(find_slots, &search);
    for (struct slot *slot; (slot = search.slots) != NULL; free(slot)) {
        search.slots = slot->next;
        rebind_slot(slot, search.original, (uintptr_t)replacement);
    }
    return true;
}

#else

bool rebind(const char *name, const void *inside, void *replacement, void **original,
            struct ds_error *error)
{
    (void)inside, (void)replacement, (void)original;
    return ds_fail(error, DS_CAUSE_SYSTEM, "%s can be rebound only on x86-64 and aarch64", name);
}

#endif
