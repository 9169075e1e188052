DSTORE_SOURCES := $(wildcard dstore/*.c)
DSTORE_LIBS := -lhwloc -lnuma -luring
