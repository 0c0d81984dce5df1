// For passes that add functions before the conversion to LLVM.

#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace toy {

/// Whether a function can be given this as a bare address.
inline bool isPlainBuffer(mlir::Type type) {
  auto buffer = llvm::dyn_cast<mlir::MemRefType>(type);
  return buffer && buffer.hasStaticShape() && buffer.getLayout().isIdentity();
}

/// The linker still sees a function that is only private, and one library could
/// then call another's of the same name.
inline void makeInternal(mlir::func::FuncOp function) {
  function.setPrivate();
  function->setAttr("llvm.linkage",
                    mlir::LLVM::LinkageAttr::get(
                        function.getContext(), mlir::LLVM::Linkage::Internal));
}

} // namespace toy
