// The passes that take a program from one set of dialects to the next. A pass
// lists the dialects whose operations it makes, so that MLIR loads them first.

include "mlir/Pass/PassBase.td"

def ConvertToyToAffinePass : Pass<"convert-toy-to-affine", "::mlir::ModuleOp"> {
  let summary = "Lower tensors of known shape to loops over buffers";
  let description = [{
    Only `toy.print` is left of Toy, and it takes a buffer.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect",
    "::mlir::arith::ArithDialect",
    "::mlir::func::FuncDialect",
    "::mlir::memref::MemRefDialect"
  ];
}
//% if llvm

def ConvertToyToLLVMPass : Pass<"convert-toy-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Lower loops, buffers and toy.print to the LLVM dialect";
  let description = [{
    The dialects that an operation passes through on its way count as made too.
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect",
    "::mlir::affine::AffineDialect",
    "::mlir::arith::ArithDialect",
    "::mlir::cf::ControlFlowDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}
//% endif
//% if linalg

def ConvertToyToLinalgPass : Pass<"convert-toy-to-linalg", "::mlir::ModuleOp"> {
  let summary = "Lower tensors of known shape to linalg on tensors";
  let description = [{
    Only `toy.print` is left of Toy. It and the functions' parameters take
    buffers already, through operations of the bufferization dialect.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::bufferization::BufferizationDialect",
    "::mlir::func::FuncDialect",
    "::mlir::linalg::LinalgDialect",
    "::mlir::tensor::TensorDialect"
  ];
}
//% endif
