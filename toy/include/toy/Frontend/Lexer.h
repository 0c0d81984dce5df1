// Splits Toy source into tokens.

#pragma once

#include "toy/Frontend/Source.h"

namespace toy {

struct Token {
  enum Kind {
    /// A name or a keyword.
    Word,
    Number,
    /// Starts like a number and is none, as in `1.2.3` or `1e9`.
    MalformedNumber,
    /// Any other single character. The parser decides which are allowed.
    Symbol,
    End
  };

  Kind kind = End;
  llvm::StringRef text;
  Position position;

  bool is(char symbol) const {
    return kind == Symbol && *text.data() == symbol;
  }
  bool is(llvm::StringRef word) const { return kind == Word && text == word; }
};

class Lexer {
public:
  explicit Lexer(llvm::StringRef text)
      : cursor(text.begin()), lineStart(text.begin()), end(text.end()) {}

  /// Returns the next token, and `End` ever after the last.
  Token next();

private:
  void skipSpaceAndComments();
  Token::Kind scanNumber();

  const char *cursor;
  const char *lineStart;
  const char *end;
  unsigned line = 1;
};

} // namespace toy
