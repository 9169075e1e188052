/* glibc 2.32 and 2.34 moved these into libc, with new versions. The loader and the rank side are
 * linked against this stand-in for libdl and libpthread, so that they ask for no version at all. */
#define STAND_IN(name)                                                                             \
    __attribute__((visibility("default"))) void name(void)                                         \
    {                                                                                              \
    }

STAND_IN(dladdr)
STAND_IN(dladdr1)
STAND_IN(dlclose)
STAND_IN(dlerror)
STAND_IN(dlinfo)
STAND_IN(dlopen)
STAND_IN(dlsym)
STAND_IN(pthread_create)
STAND_IN(pthread_detach)
STAND_IN(pthread_getspecific)
STAND_IN(pthread_key_create)
STAND_IN(pthread_once)
STAND_IN(pthread_setspecific)
STAND_IN(pthread_sigmask)
