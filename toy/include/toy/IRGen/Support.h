// Small conversions from the syntax tree's terms to MLIR's.

#pragma once

#include "toy/Dialect/Limits.h"
#include "toy/Frontend/AST.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Diagnostics.h"

namespace toy {

struct Locator {
  mlir::StringAttr file;

  /// Every operation has a location, which messages and passes carry along.
  mlir::Location at(Position position) const {
    return mlir::FileLineColLoc::get(file, position.line, position.column);
  }

  mlir::InFlightDiagnostic error(Position position) const {
    return mlir::emitError(at(position));
  }

  mlir::LogicalResult redefined(llvm::StringRef name, Position position,
                                Position first) const {
    mlir::InFlightDiagnostic diagnostic = error(position);
    diagnostic << "'" << name << "' is already defined";
    diagnostic.attachNote(at(first)) << "the first definition is here";
    return diagnostic;
  }

  /// Returns null after reporting a shape that no tensor can have.
  mlir::RankedTensorType getType(const ast::Shape &shape,
                                 Position position) const {
    std::string problem = findShapeProblem(shape);
    if (problem.empty())
      return mlir::RankedTensorType::get(
          shape, mlir::Float64Type::get(file.getContext()));
    error(position) << problem;
    return nullptr;
  }

  mlir::DenseElementsAttr getAttribute(const ast::Literal &literal) const {
    mlir::RankedTensorType type = getType(literal.shape, literal.position);
    if (!type)
      return nullptr;
    return mlir::DenseElementsAttr::get(type, llvm::ArrayRef(literal.values));
  }
};

} // namespace toy
