#pragma once

#include "llvm/ADT/StringRef.h"

namespace toy {

/// Returns why a library cannot define a function of this name, or null.
const char *findNameProblem(llvm::StringRef name);

} // namespace toy
