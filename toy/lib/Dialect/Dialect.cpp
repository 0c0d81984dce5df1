// Makes the operations known to MLIR, and answers what MLIR asks of a dialect
// as a whole.

#include "toy/Dialect/Dialect.h"
#include "toy/Dialect/Ops.h"
//% if inlining

#include "mlir/Transforms/InliningUtils.h"
//% endif

using namespace mlir;
using namespace toy;

#include "toy/Dialect/OpsDialect.cpp.inc"
//% if inlining

namespace {
/// All that MLIR's `-inline` pass needs to know about Toy.
struct ToyInlinerInterface : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;
  using DialectInlinerInterface::handleTerminator;

  /// Called for an argument whose type is not the parameter's.
  Operation *materializeCallConversion(OpBuilder &builder, Value value,
                                       Type wanted,
                                       Location location) const override {
    return builder.create<CastOp>(location, wanted, value);
  }

  /// What `toy.return` gave takes the place of the call's result.
  void handleTerminator(Operation *terminator,
                        ValueRange results) const override {
    if (Value returned = cast<ReturnOp>(terminator).getInput())
      results.front().replaceAllUsesWith(returned);
  }

  // Any call may go, and any body or operation may move anywhere.
  bool isLegalToInline(Operation *, Operation *, bool) const override {
    return true;
  }
  bool isLegalToInline(Region *, Region *, bool, IRMapping &) const override {
    return true;
  }
  bool isLegalToInline(Operation *, Region *, bool,
                       IRMapping &) const override {
    return true;
  }
};
} // namespace
//% endif

/// Runs once for each context that loads the dialect.
void ToyDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "toy/Dialect/Ops.cpp.inc"
      >();
  //% if inlining
  addInterfaces<ToyInlinerInterface>();
  //% endif
  //% if structs
  registerTypes();
  //% endif
}
//% if structs

Operation *ToyDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                           Type type, Location location) {
  if (auto fields = dyn_cast<ArrayAttr>(value))
    return builder.create<StructConstantOp>(location, type, fields);
  return builder.create<ConstantOp>(location, cast<DenseElementsAttr>(value));
}
//% endif
