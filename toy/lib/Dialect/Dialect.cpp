#include "toy/Dialect/Dialect.h"
#include "toy/Dialect/Registration.h"
//% if simplify
#include "toy/Transforms/Simplify.h"
//% endif
//% if inlining
#include "toy/Transforms/Inlining.h"
#include "toy/Transforms/ShapeInference.h"
//% endif

using namespace toy;

#include "toy/Dialect/Dialect.cpp.inc"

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
    mlir::RewritePatternSet &patterns) const {
  populateSimplifyPatterns(patterns);
}

//% endif
void toy::registerToyDialect(mlir::DialectRegistry &registry) {
  registry.insert<ToyDialect>();
}
