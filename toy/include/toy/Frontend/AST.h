// The syntax tree. Names point into the Source, which must outlive the tree.

#pragma once

#include "toy/Frontend/Source.h"

#include "llvm/Support/Casting.h"

#include <cstdint>
#include <memory>
#include <vector>

namespace toy::ast {

using Shape = std::vector<int64_t>;

struct Expr {
  enum Kind {
    LiteralKind,
    NameKind,
    BinaryKind,
    CallKind,
    //% if structs
    StructLiteralKind,
    //% endif
  };

  explicit Expr(Kind kind) : kind(kind) {}
  virtual ~Expr() = default;

  const Kind kind;
  Position position;
};

/// Gives each kind the `classof` that `llvm::isa` and `llvm::dyn_cast` ask for.
template <Expr::Kind K>
struct ExprOfKind : Expr {
  ExprOfKind() : Expr(K) {}
  static bool classof(const Expr *expr) { return expr->kind == K; }
};

/// A number, whose shape is empty, or a tensor with its rows laid end to end.
struct Literal : ExprOfKind<Expr::LiteralKind> {
  Shape shape;
  std::vector<double> values;
};

struct Name : ExprOfKind<Expr::NameKind> {
  llvm::StringRef text;
};

/// Its position is that of its right side.
struct Binary : ExprOfKind<Expr::BinaryKind> {
  char symbol = 0;
  const Expr *left = nullptr;
  const Expr *right = nullptr;
};

/// A call of a function, or of the built-in `print` or `transpose`.
struct Call : ExprOfKind<Expr::CallKind> {
  llvm::StringRef callee;
  std::vector<const Expr *> arguments;
};

//% if structs
struct StructLiteral : ExprOfKind<Expr::StructLiteralKind> {
  std::vector<const Expr *> fields;
};

//% endif
/// Whatever introduces a name for a value.
struct Variable {
  Position position;
  llvm::StringRef name;
  /// Empty if none was declared.
  Shape shape;
  //% if structs
  /// Empty for a tensor.
  llvm::StringRef structName;
  //% endif
};

struct Statement {
  enum Kind { Declaration, Return, Expression };

  Kind kind = Expression;
  Position position;
  /// What a declaration declares.
  Variable variable;
  /// Null for a bare `return`.
  const Expr *value = nullptr;
};

struct Function {
  Position position;
  llvm::StringRef name;
  std::vector<Variable> parameters;
  std::vector<Statement> body;
  /// Owns the expressions side by side, so that freeing them never recurses.
  std::vector<std::unique_ptr<Expr>> expressions;
};

//% if structs
struct Struct {
  Position position;
  llvm::StringRef name;
  std::vector<Variable> fields;
};

//% endif
struct Module {
  std::vector<Function> functions;
  //% if structs
  std::vector<Struct> structs;
  //% endif
};

/// `a + b + c + ...` is as deep as it is long, and all of that depth is on the
/// left. Returns the operators from `root` down that side, for use in a loop.
inline std::vector<const Binary *> getLeftSpine(const Binary &root) {
  std::vector<const Binary *> spine = {&root};
  while (auto *next = llvm::dyn_cast<Binary>(spine.back()->left))
    spine.push_back(next);
  return spine;
}

} // namespace toy::ast
