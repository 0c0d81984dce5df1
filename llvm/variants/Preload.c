// A sanitizer's runtime must be in a process from its start, so plain mlir-opt
// cannot load an instrumented plugin. Tests get this library in LD_PRELOAD. It
// starts such a program again with the runtime, and leaves all others alone.

#define _GNU_SOURCE
#include "SanitizerOptions.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RUNTIME "libtoyforge-sanitizer.so"

// Every sanitizer's runtime has this.
__attribute__((weak)) void __sanitizer_set_report_path(const char *);

static int matches(const char *pattern, const char *text) {
  return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

static int loadsProjectsCode(int count, char **words) {
  if (HAS_BINDINGS && matches("python*", program_invocation_short_name))
    return count < 2 || !matches("*/?(llvm-)lit", words[1]);
  if (!matches("@(mlir-*|opt*|ll[ci]*|clang*)", program_invocation_short_name))
    return 0;
  for (int index = 1; index < count; ++index)
    if (matches("-?(-)@(load|f?(pass-)plugin|shared-libs)*", words[index]))
      return 1;
  return 0;
}

static void prepend(const char *variable, const char *text) {
  const char *earlier = getenv(variable);
  char *value;
  if (asprintf(&value, "%s:%s", text, earlier ? earlier : "") >= 0)
    setenv(variable, value, 1);
}

__attribute__((constructor)) static void restart(int count, char **words) {
  const char *preloaded = getenv("LD_PRELOAD");
  if (preloaded && !strncmp(preloaded, RUNTIME ":", sizeof RUNTIME)) {
    // This is the new start. Its children may have a runtime of their own.
    setenv("LD_PRELOAD", preloaded + sizeof RUNTIME, 1);
    return;
  }
  if (__sanitizer_set_report_path || !loadsProjectsCode(count, words))
    return;
  // What the toolchain's programs leak is not the project's fault. The runtime
  // does come first, but would not know itself under our name for it.
  prepend("ASAN_OPTIONS",
          FOR_ADDRESS ":detect_leaks=0:verify_asan_link_order=0");
  prepend("TSAN_OPTIONS", FOR_THREAD);
  prepend("UBSAN_OPTIONS", FOR_UNDEFINED);
  prepend("LD_PRELOAD", RUNTIME);
  execv("/proc/self/exe", words);
}
