// The passes on the way from loops to kernels. MLIR's own do the rest, and
// Pipelines/GPU.cpp lists them.

include "mlir/Pass/PassBase.td"

def FlattenLoopsPass : Pass<"toy-flatten-loops"> {
  let summary = "Give each parallel loop a single index";
  let description = [{
    Whatever the shape, only the last block of threads is then short of work,
    and neighbouring threads store neighbouring elements.
  }];
}

def MoveToDevicePass : Pass<"toy-move-to-device", "::mlir::func::FuncOp"> {
  let summary = "Keep the buffers on the GPU, and copy literals and prints";
  let dependentDialects = ["::mlir::gpu::GPUDialect"];
}

def GatherKernelsPass : Pass<"toy-gather-kernels", "::mlir::ModuleOp"> {
  let summary = "Put all kernels in one gpu.module, which makes one file";
}

def SimulateGPUPass : Pass<"toy-simulate-gpu", "::mlir::ModuleOp"> {
  let summary = "Run each kernel on the CPU, once for every block and thread";
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::func::FuncDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}
