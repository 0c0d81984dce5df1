#pragma once

#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/Config/llvm-config.h"

namespace toy {

/// Puts a copy of the callee's body after `call`, and moves the uses over.
inline mlir::LogicalResult inlineCopyOf(mlir::CallableOpInterface callee,
                                        mlir::CallOpInterface call,
                                        mlir::InlinerInterface &rules) {
  mlir::Region *body = callee.getCallableRegion();
#if LLVM_VERSION_MAJOR >= 21
  auto clone = [](mlir::OpBuilder &, mlir::Region *from, mlir::Block *,
                  mlir::Block *next, mlir::IRMapping &mapping, bool) {
    from->cloneInto(next->getParent(), next->getIterator(), mapping);
  };
  return mlir::inlineCall(rules, clone, call, callee, body);
#else
  return mlir::inlineCall(rules, call, callee, body);
#endif
}

} // namespace toy
