// IR generation for structs. The source knows structs and fields by name; the
// IR knows only their layout, and fields by index.

#pragma once

#include "toy/IRGen/Support.h"

#include "mlir/IR/Builders.h"
#include "llvm/ADT/StringMap.h"

namespace toy {

/// What fails here has reported why, and returns failure or null.
class Structs {
public:
  Structs(mlir::OpBuilder &builder, const Locator &locator)
      : builder(builder), locator(locator) {}

  mlir::LogicalResult define(const ast::Module &program);

  /// Returns null, silently, if there is no such struct.
  const ast::Struct *find(llvm::StringRef name) const;

  /// Returns the type of the variable's struct, or that of any tensor.
  mlir::Type getType(const ast::Variable &variable) const;

  /// Returns the struct that an expression is known to give. IR types have no
  /// names, and neither has a literal.
  const ast::Struct *getDefinition(const ast::Expr &expr) const {
    return definitions.lookup(&expr);
  }
  void setDefinition(const ast::Expr &expr, const ast::Struct *definition) {
    if (definition)
      definitions[&expr] = definition;
  }

  /// Checks that `value`, which `expr` gave, suits `variable`.
  mlir::LogicalResult check(mlir::Value value, const ast::Expr &expr,
                            const ast::Variable &variable) const;
  mlir::LogicalResult checkTensor(mlir::Value value,
                                  const ast::Expr &expr) const {
    return check(value, expr, ast::Variable());
  }

  mlir::Value emitLiteral(const ast::StructLiteral &literal);
  mlir::Value emitAccess(mlir::Value owner, const ast::Binary &access);

private:
  struct Entry {
    const ast::Struct *syntax = nullptr;
    mlir::Type type;
  };

  /// Returns the entry of the variable's struct, or an empty one.
  Entry resolve(const ast::Variable &variable) const;
  mlir::Type makeType(llvm::ArrayRef<mlir::Type> fields,
                      Position position) const;
  mlir::Attribute getAttribute(const ast::Expr &literal,
                               mlir::Type &type) const;
  const ast::Struct *guessDefinition(mlir::Type type,
                                     const ast::Name &field) const;

  mlir::OpBuilder &builder;
  const Locator &locator;
  llvm::StringMap<Entry> entries;
  llvm::DenseMap<const ast::Expr *, const ast::Struct *> definitions;
  /// A name can be long, so it is looked up once and not at each use.
  mutable llvm::DenseMap<const ast::Variable *, Entry> resolved;
  /// For a layout and a field's name, the structs that have both.
  llvm::DenseMap<std::pair<mlir::Type, llvm::StringRef>,
                 llvm::SmallVector<const ast::Struct *, 1>>
      owners;
};

/// A call takes its type from the callee's `return`, which may give a struct.
/// Puts every function after those that it calls, as far as recursion allows.
void sortCalleesFirst(std::vector<ast::Function> &functions);

} // namespace toy
