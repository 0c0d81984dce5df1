#include "toy/Driver/CommandLine.h"

#include "llvm/Support/FileSystem.h"

#include <unistd.h>

using namespace llvm;
using namespace toy;

cl::OptionCategory &toy::getToyOptions() {
  static cl::OptionCategory category("Toy options");
  return category;
}

bool toy::parseCommandLine(int argc, char **argv, cl::OptionCategory &category,
                           StringRef overview) {
  for (auto &entry : cl::getRegisteredOptions()) {
    cl::Option *option = entry.second;
    bool isShown = is_contained(option->Categories, &category) ||
                   option->ArgStr == "help" || option->ArgStr == "help-hidden";
    option->setHiddenFlag(isShown ? cl::NotHidden : cl::Hidden);
  }
  return cl::ParseCommandLineOptions(argc, argv, overview, &errs());
}

ExitStatus toy::refuse(const Twine &reason, ExitStatus status) {
  errs() << "error: " << reason << "\n";
  return status;
}

bool toy::isSameFile(StringRef first, StringRef second) {
  return sys::fs::is_regular_file(first) && sys::fs::equivalent(first, second);
}

ExitStatus toy::writeOutput(StringRef path,
                            function_ref<void(raw_ostream &)> write) {
  std::error_code error;
  // `errs()` has no buffer, and would make a system call for every word.
  auto os = path.empty()
                ? std::make_unique<raw_fd_ostream>(STDERR_FILENO, false)
                : std::make_unique<raw_fd_ostream>(path, error);
  if (!error) {
    os->SetBufferSize(1 << 16);
    write(*os);
    os->flush();
    error = os->error();
    os->clear_error();
  }
  return error ? refuse("cannot write " + path + ": " + error.message())
               : Success;
}
