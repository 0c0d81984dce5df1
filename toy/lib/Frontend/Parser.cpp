// A recursive-descent parser. Each method reads one rule of the grammar, and
// returns false or null after it has reported an error.

#include "toy/Frontend/Parser.h"
#include "toy/Frontend/Hints.h"
#include "toy/Frontend/Lexer.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/SaveAndRestore.h"

#include <cmath>
#include <cstdlib>

using namespace toy;
using namespace toy::ast;
using llvm::StringRef;
using llvm::Twine;

// These keep the stack and the memory of every later stage in bounds.
static constexpr unsigned maxNesting = 256;
static constexpr unsigned maxOperatorsPerStatement = 10'000;
static constexpr unsigned maxNamesAndExpressions = 1'000'000;

/// Higher binds tighter; 0 is not an operator.
static int getPrecedence(const Token &token) {
  if (token.is('+') || token.is('-'))
    return 1;
  if (token.is('*'))
    return 2;
  //% if linalg
  if (token.is('@'))
    return 2;
  //% endif
  //% if structs
  if (token.is('.'))
    return 3;
  //% endif
  return 0;
}

static bool isName(const Token &token) {
  //% if structs
  if (token.is("struct"))
    return false;
  //% endif
  return token.kind == Token::Word && !token.is("def") && !token.is("var") &&
         !token.is("return");
}

static std::string describe(const Token &token) {
  if (token.kind == Token::End)
    return "the end of the file";
  if (!llvm::isPrint(token.text.front()))
    return "the byte 0x" + llvm::toHex(token.text) +
           " (save Toy as UTF-8, with only ASCII outside comments)";
  return "'" + token.text.take_front(40).str() + "'";
}

namespace {
class Parser {
public:
  explicit Parser(const Source &source)
      : source(source), lexer(source.getText()), token(lexer.next()) {}

  bool parseModule(Module &module) {
    //% if not structs
    // An empty module is valid. The tutorial's early chapters complain of one.
    if (token.kind == Token::End)
      source.report(token.position, "warning",
                    "Parse error ignored: the file defines no function");
    //% endif
    while (token.kind != Token::End) {
      statementStart = token;
      //% if structs
      if (token.is("struct")) {
        if (!parseStruct(module.structs.emplace_back()))
          return false;
        continue;
      }
      //% endif
      function = &module.functions.emplace_back();
      if (!parseFunction())
        return false;
    }
    return true;
  }

private:
  Token take() { return previous = std::exchange(token, lexer.next()); }

  Token peek() const { return Lexer(lexer).next(); }

  bool takeIf(char symbol) {
    if (!token.is(symbol))
      return false;
    take();
    return true;
  }

  bool fail(Position position, const Twine &message) {
    source.report(position, "error", "Parse error: " + message);
    return false;
  }

  /// Reports the most likely cause that `token` does not fit.
  bool failExplaining(const Twine &cause) {
    StringRef keyword = getKeywordHint(statementStart.text);
    if (!keyword.empty() && !keywordsUsedAsNames.contains(statementStart.text))
      return fail(statementStart.position, keyword);
    StringRef comment = getCommentHint(token, peek());
    return fail(token.position, comment.empty() ? cause : Twine(comment));
  }

  bool failExpecting(const Twine &wanted) {
    if (token.kind == Token::MalformedNumber)
      return fail(token.position, describe(token) +
                                      " is not a number: write digits with at "
                                      "most one '.', and no exponent");
    return failExplaining("expected " + wanted + ", found " + describe(token));
  }

  bool failExpectingOperand(StringRef wanted) {
    StringRef hint = getOperandHint(token);
    return hint.empty() ? failExpecting(wanted) : failExplaining(hint);
  }

  bool expect(char symbol, StringRef purpose) {
    return takeIf(symbol) ||
           failExpecting("'" + Twine(symbol) + "' " + purpose);
  }

  bool countUp(unsigned &counter, unsigned limit, StringRef what) {
    return ++counter <= limit ||
           fail(token.position,
                "more than the limit of " + Twine(limit) + " " + what);
  }

  bool countNode() {
    return countUp(nodes, maxNamesAndExpressions, "names and expressions");
  }

  template <typename Node>
  Node *makeNode(Position position) {
    auto *node = new Node;
    node->position = position;
    function->expressions.emplace_back(node);
    return node;
  }

  /// Reads `item, item, ... close`. The opening bracket is the current token.
  bool parseList(char close, bool mayBeEmpty,
                 llvm::function_ref<bool()> parseItem) {
    llvm::SaveAndRestore outerNesting(nesting);
    if (!countUp(nesting, maxNesting, "nested brackets"))
      return false;
    take();
    if (mayBeEmpty && takeIf(close))
      return true;
    do {
      if (!parseItem())
        return false;
    } while (takeIf(','));
    return takeIf(close) || failExpecting("',' or '" + Twine(close) + "'");
  }

  bool parseName(StringRef &name, StringRef purpose) {
    if (!isName(token))
      return failExpecting("a name " + purpose);
    name = take().text;
    if (!getKeywordHint(name).empty())
      keywordsUsedAsNames.insert(name);
    return countNode();
  }

  //% if structs
  /// Two names in a row can only be a struct's and a variable's.
  bool atStructVariable() {
    return isName(token) && peek().kind == Token::Word;
  }

  bool parseStruct(Struct &definition) {
    definition.position = take().position;
    if (!parseName(definition.name, "for the struct") ||
        !expect('{', "before the fields"))
      return false;
    while (!takeIf('}')) {
      Variable &field = definition.fields.emplace_back();
      field.position = token.position;
      if (isName(token))
        field.structName = token.text;
      else if (!token.is("var"))
        return failExpecting("'var', a struct's name or '}'");
      take();
      if (!parseName(field.name, "for the field") ||
          !expect(';', "after the field"))
        return false;
    }
    return true;
  }

  const Expr *parseStructLiteral() {
    auto *literal = makeNode<StructLiteral>(token.position);
    auto parseField = [&] {
      if (!token.is('{') && !token.is('[') && token.kind != Token::Number)
        return failExpectingOperand("a number, a tensor or a struct literal");
      return literal->fields.emplace_back(parseOperand()) != nullptr;
    };
    return parseList('}', /*mayBeEmpty=*/false, parseField) ? literal : nullptr;
  }

  //% endif
  bool parseFunction() {
    if (!token.is("def"))
      return failExpecting("a definition, such as 'def main() {'");
    function->position = take().position;
    if (!parseName(function->name, "for the function"))
      return false;
    if (!token.is('('))
      return failExpecting("'(' after the function's name");
    if (!parseList(')', /*mayBeEmpty=*/true,
                   [&] { return parseParameter(); }) ||
        !expect('{', "before the function's body"))
      return false;

    while (!takeIf('}')) {
      statementStart = token;
      if (token.kind == Token::End || token.is("def"))
        return failExpecting("'}' to end '" + function->name + "'");
      if (!token.is(';') && !parseStatement(function->body.emplace_back()))
        return false;
      if (!expect(';', "after the statement"))
        return false;
    }
    return true;
  }

  bool parseParameter() {
    Variable &parameter = function->parameters.emplace_back();
    parameter.position = token.position;
    //% if structs
    if (atStructVariable())
      parameter.structName = take().text;
    //% endif
    return parseName(parameter.name, "for the parameter");
  }

  bool parseStatement(Statement &statement) {
    operators = 0;
    statement.position = token.position;
    if (token.is("var")) {
      take();
      return parseDeclaration(statement, /*mayHaveShape=*/true);
    }
    //% if structs
    if (atStructVariable()) {
      statement.variable.structName = take().text;
      return parseDeclaration(statement, /*mayHaveShape=*/false);
    }
    //% endif
    if (token.is("return")) {
      take();
      statement.kind = Statement::Return;
      if (token.is(';'))
        return countNode();
    }
    statement.value = parseExpr();
    return statement.value;
  }

  bool parseDeclaration(Statement &statement, bool mayHaveShape) {
    statement.kind = Statement::Declaration;
    Variable &variable = statement.variable;
    variable.position = statement.position;
    if (!parseName(variable.name, "for the variable"))
      return false;
    if (mayHaveShape && takeIf('<') && !parseShape(variable.shape))
      return false;
    if (!expect('=', "and a value for the variable"))
      return false;
    statement.value = parseExpr();
    return statement.value;
  }

  bool parseShape(Shape &shape) {
    while (!takeIf('>')) {
      if (takeIf(','))
        continue;
      if (token.kind != Token::Number || token.text.contains('.'))
        return failExpecting("a whole number or '>' in the shape");
      if (token.text.getAsInteger(10, shape.emplace_back()))
        return fail(token.position, "this dimension is too large");
      take();
    }
    return true;
  }

  /// Reads operands joined by the operators that bind tighter than `floor`.
  const Expr *parseExpr(int floor = 0) {
    const Expr *left = parseOperand();
    if (left && !checkOperator())
      return nullptr;
    while (left && getPrecedence(token) > floor) {
      if (!countUp(operators, maxOperatorsPerStatement,
                   "operators in one statement"))
        return nullptr;
      Token symbol = take();
      auto *binary = makeNode<Binary>(token.position);
      binary->symbol = symbol.text.front();
      binary->left = left;
      binary->right = parseExpr(getPrecedence(symbol));
      left = binary->right ? binary : nullptr;
    }
    return left;
  }

  /// Refuses, after an operand, the operators of other languages.
  bool checkOperator() {
    StringRef hint = getOperatorHint(previous, token, peek());
    return hint.empty() || failExplaining(hint);
  }

  const Expr *parseOperand() {
    if (!countNode())
      return nullptr;
    if (isName(token))
      return parseNameOrCall();
    if (token.is('('))
      return parseParentheses();
    if (token.is('[') || token.kind == Token::Number) {
      auto *literal = makeNode<Literal>(token.position);
      return parseTensor(literal->shape, literal->values) ? literal : nullptr;
    }
    //% if structs
    if (token.is('{'))
      return parseStructLiteral();
    //% endif
    failExpectingOperand("an expression");
    return nullptr;
  }

  const Expr *parseParentheses() {
    const Expr *inner = nullptr;
    auto parseInner = [&] {
      inner = parseExpr();
      return inner && (token.is(')') || failExpecting("')'"));
    };
    return parseList(')', /*mayBeEmpty=*/false, parseInner) ? inner : nullptr;
  }

  const Expr *parseNameOrCall() {
    Token word = take();
    if (!token.is('(')) {
      auto *name = makeNode<Name>(word.position);
      name->text = word.text;
      return name;
    }
    auto *call = makeNode<Call>(word.position);
    call->callee = word.text;
    auto parseArgument = [&] {
      return call->arguments.emplace_back(parseExpr()) != nullptr;
    };
    return parseList(')', /*mayBeEmpty=*/true, parseArgument) ? call : nullptr;
  }

  /// Reads a number or a bracketed list, and appends its elements to `values`.
  bool parseTensor(Shape &shape, std::vector<double> &values) {
    if (token.kind == Token::Number) {
      values.push_back(std::strtod(token.text.str().c_str(), nullptr));
      Position position = take().position;
      return std::isfinite(values.back()) ||
             fail(position, "this number is too large for a 64-bit float");
    }
    if (!token.is('['))
      return failExpectingOperand("a number or '['");

    int64_t rows = 0;
    auto parseRow = [&] {
      Position start = token.position;
      Shape rowShape;
      if (!parseTensor(rows ? rowShape : shape, values))
        return false;
      return rows++ == 0 || rowShape == shape ||
             fail(start, "this row's shape differs from the first row's");
    };
    if (!parseList(']', /*mayBeEmpty=*/false, parseRow))
      return false;
    shape.insert(shape.begin(), rows);
    return true;
  }

  const Source &source;
  Lexer lexer;
  Token token;
  Token previous;
  /// `for` and its like are plain names, so they are only blamed for a
  /// statement that fails, and only if the program has not defined them.
  Token statementStart;
  llvm::StringSet<> keywordsUsedAsNames;
  /// The function being read, which owns new expressions.
  Function *function = nullptr;
  unsigned nesting = 0;
  unsigned operators = 0;
  unsigned nodes = 0;
};
} // namespace

std::optional<Module> toy::parse(const Source &source) {
  Module module;
  if (!Parser(source).parseModule(module))
    return std::nullopt;
  return module;
}
