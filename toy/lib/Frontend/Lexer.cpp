#include "toy/Frontend/Lexer.h"

#include "llvm/ADT/StringExtras.h"

using namespace toy;

static bool continuesWord(char c) { return llvm::isAlnum(c) || c == '_'; }

void Lexer::skipSpaceAndComments() {
  for (bool inComment = false; cursor != end; ++cursor) {
    if (*cursor == '\n') {
      ++line;
      lineStart = cursor + 1;
    }
    if (*cursor == '\n' || *cursor == '\r')
      inComment = false;
    else if (*cursor == '#')
      inComment = true;
    else if (!inComment && !llvm::isSpace(*cursor))
      return;
  }
}

/// Takes all that clings to the digits, so that `1.2.3` is never 1.2 and .3.
Token::Kind Lexer::scanNumber() {
  unsigned dots = 0, letters = 0;
  for (; cursor != end && (continuesWord(*cursor) || *cursor == '.');
       ++cursor) {
    if (*cursor == '.')
      ++dots;
    else if (!llvm::isDigit(*cursor))
      ++letters;
  }
  return dots > 1 || letters ? Token::MalformedNumber : Token::Number;
}

Token Lexer::next() {
  skipSpaceAndComments();
  const char *start = cursor;
  Token::Kind kind = Token::Symbol;
  if (cursor == end) {
    kind = Token::End;
  } else if (llvm::isAlpha(*cursor)) {
    kind = Token::Word;
    while (cursor != end && continuesWord(*cursor))
      ++cursor;
  } else if (llvm::isDigit(*cursor) || (*cursor == '.' && cursor + 1 != end &&
                                        llvm::isDigit(cursor[1]))) {
    kind = scanNumber();
  } else {
    ++cursor;
  }
  return {kind,
          llvm::StringRef(start, cursor - start),
          {line, unsigned(start - lineStart) + 1}};
}
