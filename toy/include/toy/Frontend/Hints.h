// What people bring from other languages, and what Toy has in its place. The
// parser asks only once it has to fail. An empty answer means "no hint".

#pragma once

#include "toy/Frontend/Lexer.h"

namespace toy {

/// For a word that starts a statement elsewhere, and is a plain name in Toy.
llvm::StringRef getKeywordHint(llvm::StringRef word);

/// For a token that stands where an operand should.
llvm::StringRef getOperandHint(const Token &token);

/// For a token that follows an operand, and is no operator of Toy.
llvm::StringRef getOperatorHint(const Token &previous, const Token &token,
                                const Token &next);

/// For two tokens anywhere.
llvm::StringRef getCommentHint(const Token &token, const Token &next);

} // namespace toy
