// From source text to a syntax tree, and from the tree to its dump.

#pragma once

#include "toy/Frontend/AST.h"

namespace toy {

/// Reports the first syntax error and returns nothing, if there is one.
std::optional<ast::Module> parse(const Source &source);

void dump(const ast::Module &module, const Source &source,
          llvm::raw_ostream &os);

} // namespace toy
