// Hardening: skip it on a first reading.

#include "toy/Hardening/LoweredCalls.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
//% if llvm
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
//% endif
#include "mlir/Transforms/InliningUtils.h"

using namespace mlir;

namespace {
/// By default, the interface allows nothing.
struct NoInlining : DialectInlinerInterface {
  explicit NoInlining(Dialect *dialect) : DialectInlinerInterface(dialect) {}
};
} // namespace

template <typename LoweredDialect>
static void forbidInlining(MLIRContext *, LoweredDialect *dialect) {
  dialect->template addInterfaces<NoInlining>();
}

void toy::keepLoweredCalls(DialectRegistry &registry) {
  registry.addExtension(forbidInlining<func::FuncDialect>);
  //% if llvm
  registry.addExtension(forbidInlining<LLVM::LLVMDialect>);
  //% endif
}
