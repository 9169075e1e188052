COMMON_LIBS := -ljson-c

# A file that is linked with these loads on glibc 2.28, whichever glibc it was built on.
GLIBC_STAND_INS := $(addprefix $(BUILD)/obj/common/glibc/,libdl.so.2 libpthread.so.0)
OLD_GLIBC := $(call objects,common/glibc/added.c) $(GLIBC_STAND_INS)
OLD_GLIBC_LDFLAGS := -Wl,--no-as-needed

$(GLIBC_STAND_INS): $(call objects,common/glibc/moved.c)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -nostdlib -Wl,-soname,$(@F) -o $@ $^
