#include "toy/Frontend/Hints.h"

#include "llvm/ADT/STLExtras.h"

using namespace toy;
using llvm::StringRef;

static bool isOneOf(StringRef word, std::initializer_list<StringRef> words) {
  return llvm::is_contained(words, word);
}

StringRef toy::getKeywordHint(StringRef word) {
  if (isOneOf(word, {"for", "while", "do"}))
    return "Toy has no loops: '+' and '*' work on all elements at once";
  if (isOneOf(word, {"if", "else", "elif", "switch"}))
    return "Toy has no branches: every statement runs, in order";
  if (isOneOf(word, {"let", "const", "auto", "int", "float", "double"}))
    return "Toy declares a variable with 'var', and a function with 'def'";
  if (isOneOf(word, {"import", "include"}))
    return "Toy has no imports: a program is one file";
  if (word == "module")
    return "Toy has no modules: to read MLIR, pass -x mlir";
  return "";
}

StringRef toy::getOperandHint(const Token &token) {
  if (token.is('-'))
    return "Toy has no unary minus, and a number has no sign";
  if (token.is('"') || token.is('\''))
    return "Toy has no strings: its values are made of numbers";
  return "";
}

StringRef toy::getOperatorHint(const Token &previous, const Token &token,
                               const Token &next) {
  if (token.is('<'))
    return "Toy has no comparisons, and a shape stands only after 'var name'";
  if (token.is('>') || ((token.is('=') || token.is('!')) && next.is('=')))
    return "Toy has no comparisons";
  bool isArithmetic =
      token.is('+') || token.is('-') || token.is('*') || token.is('/');
  if (token.is('=') || (isArithmetic && next.is('=')) ||
      (token.is('+') && next.is('+')))
    return "Toy has no assignment: give the new value a new name, with 'var'";
  if (token.is('/') || token.is('%'))
    return "Toy has no division";
  if (token.is('^') || (token.is('*') && next.is('*')))
    return "Toy has no powers: multiply with '*'";
  // On a new line, it is more likely a literal after a missing ',' or ';'.
  if (token.is('[') && token.position.line == previous.position.line &&
      !previous.is(']'))
    return "Toy has no indexing: it works on whole tensors";
  return "";
}

StringRef toy::getCommentHint(const Token &token, const Token &next) {
  if (token.is('/') && (next.is('/') || next.is('*')))
    return "Toy has no '//' or '/*': a comment starts with '#'";
  return "";
}
