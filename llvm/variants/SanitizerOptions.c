// Linked into each program, so that it behaves alike however it is started.

#include "SanitizerOptions.h"

const char *__asan_default_options(void) { return FOR_ADDRESS; }
const char *__tsan_default_options(void) { return FOR_THREAD; }
const char *__ubsan_default_options(void) { return FOR_UNDEFINED; }
