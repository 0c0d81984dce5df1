// The parts of a command-line tool that have nothing to do with compiling.

#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/CommandLine.h"

namespace toy {

enum ExitStatus { Success = 0, Failure = 1, WrongCall = 2 };

/// The category of the compiler's own options.
llvm::cl::OptionCategory &getToyOptions();

/// Parses the options. Only those in `category` appear in `--help`; the
/// hundreds that LLVM's libraries register wait in `--help-hidden`.
bool parseCommandLine(int argc, char **argv, llvm::cl::OptionCategory &category,
                      llvm::StringRef overview);

ExitStatus refuse(const llvm::Twine &reason, ExitStatus status = Failure);

bool isSameFile(llvm::StringRef first, llvm::StringRef second);

/// Has `write` write to the file at `path`, to standard output for "-", or to
/// standard error for "".
ExitStatus writeOutput(llvm::StringRef path,
                       llvm::function_ref<void(llvm::raw_ostream &)> write);

} // namespace toy
