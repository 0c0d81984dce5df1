// The passes on the way from Toy to fast code for a processor. MLIR's own do the
// rest, and Pipelines/Linalg.cpp lists them.

include "mlir/Pass/PassBase.td"

def ExportPass : Pass<"toy-export", "::mlir::ModuleOp"> {
  let summary = "Make some functions, with fixed shapes, the only public ones";
  let options = [
    ListOption<"signatures", "signatures", "std::string", "Each as in f(2x3,3x4)">
  ];
}

def SplitProductsPass : Pass<"toy-split-products"> {
  let summary = "Make a large product a parallel loop over panels of its columns";
  let dependentDialects = [
    "::mlir::affine::AffineDialect",
    "::mlir::scf::SCFDialect",
    "::mlir::tensor::TensorDialect"
  ];
  let options = [Option<"width", "width", "unsigned", "24", "The columns in a panel">];
}

def ApplySchedulePass : Pass<"toy-apply-schedule", "::mlir::ModuleOp"> {
  let summary = "Tile, pack and vectorize, as a transform script says";
  let description = [{
    The script's `@__transform_main` is given the module and, as far as it has
    parameters for them, the rows and the columns of a block that fits in the
    registers, the lanes of one register, and the width of a packed panel.
  }];
  let dependentDialects = ["::mlir::transform::TransformDialect"];
  let options = [
    Option<"file", "file", "std::string", "", "A script in place of Toy's own">,
    Option<"lanes", "lanes", "unsigned", "2", "The f64s in a vector register">,
    Option<"registers", "registers", "unsigned", "16", "How many of those there are">
  ];
}

def LowerCopiesPass : Pass<"toy-lower-copies"> {
  let summary = "Turn memref.copy into linalg.copy";
  let description = [{
    A strided `memref.copy` would become a call of MLIR's runtime library.
  }];
  let dependentDialects = ["::mlir::linalg::LinalgDialect"];
}

def RunOnThreadsPass : Pass<"toy-run-on-threads", "::mlir::ModuleOp"> {
  let summary = "Have threads take the turns of each scf.forall";
  let description = [{
    It follows bufferization. A loop stays as it is unless it counts from 0 in
    steps of 1 to a constant, and its buffers have fixed sizes.
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect",
    "::mlir::arith::ArithDialect",
    "::mlir::memref::MemRefDialect"
  ];
  let options = [Option<"threads", "threads", "unsigned", "2", "The most that run at once">];
}

def WidenSumsPass : Pass<"toy-widen-sums"> {
  let summary = "Pad each sum of outer products to a power of two as its width";
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def CheckAllocationsPass : Pass<"toy-check-allocations", "::mlir::func::FuncOp"> {
  let summary = "Have an exported function return 1 if memory is short, else 0";
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::scf::SCFDialect"];
}

def AllowOverlapPass : Pass<"toy-allow-overlap", "::mlir::ModuleOp"> {
  let summary = "Let an exported function's result overlap its arguments";
  let description = [{
    It follows `-toy-check-allocations`. A function whose last parameter is
    `llvm.noalias` gets a caller, which takes over its name and compares the
    addresses. Only if they overlap does the result go through a new buffer.
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect",
    "::mlir::arith::ArithDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}
