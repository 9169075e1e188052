DSTORE_SOURCES := $(wildcard dstore/*.c)
DSTORE_LIBS = -lhwloc -lnuma $(if $(filter 1,$(HAVE_LIBURING)),-luring)
