COMMON_LIBS := -ljson-c
