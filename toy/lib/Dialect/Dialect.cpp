#include "toy/Dialect/Dialect.h"
#include "toy/Dialect/Registration.h"
//% if simplify
#include "toy/Transforms/Simplify.h"
//% endif
//% if inlining
#include "toy/Transforms/Inlining.h"
#include "toy/Transforms/ShapeInference.h"
//% endif
//% if structs
#include "toy/Compat/Create.h"
#include "toy/Dialect/Ops.h"
#include "toy/Dialect/StructOps.h"
//% endif

using namespace mlir;
using namespace toy;

#include "toy/Dialect/OpsDialect.cpp.inc"

/// Runs once for each context that loads the dialect.
void ToyDialect::initialize() {
  registerCoreOps(*this);
  //% if inlining
  registerInlining(*this);
  registerShapeInference(*getContext());
  //% endif
  //% if structs
  registerStructs();
  //% endif
}

//% if simplify
void ToyDialect::getCanonicalizationPatterns(
    RewritePatternSet &patterns) const {
  populateSimplifyPatterns(patterns);
}

//% endif
//% if structs
Operation *ToyDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                           Type type, Location location) {
  if (auto fields = dyn_cast<ArrayAttr>(value))
    return createOp<StructConstantOp>(builder, location, type, fields);
  return createOp<ConstantOp>(builder, location,
                              cast<DenseElementsAttr>(value));
}

//% endif
void toy::registerToyDialect(DialectRegistry &registry) {
  registry.insert<ToyDialect>();
}
