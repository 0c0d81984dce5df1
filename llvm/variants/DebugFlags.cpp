// Adds -debug and -debug-only, which an LLVM without assertions lacks. The
// switches behind the project's own LLVM_DEBUG are still there.

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Debug.h"

namespace cl = llvm::cl;

static void choose(const std::string &type) {
  static std::vector<const char *> types;
  types.push_back(strdup(type.c_str()));
  llvm::setCurrentDebugTypes(types.data(), types.size());
  llvm::DebugFlag = true;
}

[[gnu::constructor]] static void addFlags() {
  if (!cl::getRegisteredOptions().count("debug"))
    static cl::opt<bool, true> all("debug", cl::Hidden,
                                   cl::location(llvm::DebugFlag));
  if (!cl::getRegisteredOptions().count("debug-only"))
    static cl::list<std::string> only(
        "debug-only", cl::Hidden, cl::CommaSeparated,
        cl::callback([](const std::string &type) { choose(type); }));
}
