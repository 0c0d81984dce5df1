#include "toy/Driver/Debugging.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Debug.h"
#include "llvm/Support/PrettyStackTrace.h"

namespace cl = llvm::cl;

/// An LLVM without assertions has no such flags, and its own code no debug
/// output. The switches behind LLVM_DEBUG are still there for ours.
static void addDebugFlags() {
  static cl::opt<bool, /*ExternalStorage=*/true> all(
      "debug", cl::Hidden, cl::location(llvm::DebugFlag),
      cl::desc("Show all that LLVM_DEBUG writes"));
  static std::vector<std::string> chosen;
  static cl::list<std::string> only(
      "debug-only", cl::Hidden, cl::CommaSeparated,
      cl::desc("Show what LLVM_DEBUG writes for these values of DEBUG_TYPE"),
      cl::callback([](const std::string &type) {
        chosen.push_back(type);
        std::vector<const char *> types;
        for (const std::string &each : chosen)
          types.push_back(each.c_str());
        llvm::setCurrentDebugTypes(types.data(), types.size());
        llvm::DebugFlag = true;
      }));
}

void toy::enableDebugging() {
  llvm::setBugReportMsg(
      "The compiler has crashed. To find the line, repeat this with `toyforge "
      "run --debug`, which builds for gdb and prints the command to start "
      "it.\n");
  if (!cl::getRegisteredOptions().count("debug-only"))
    addDebugFlags();
}
