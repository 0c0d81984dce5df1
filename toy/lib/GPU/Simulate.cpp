// Lets anyone check the kernels without a GPU. A kernel becomes a function that
// is told which thread it is, and a launch becomes two loops that call it. That
// is faithful because Toy's threads share nothing, and never wait for another.

#include "toy/GPU/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

namespace toy {
#define GEN_PASS_DEF_SIMULATEGPUPASS
#include "toy/GPU/Passes.h.inc"
} // namespace toy

using namespace mlir;

static std::string getFunctionName(StringRef module, StringRef kernel) {
  return (module + "." + kernel).str();
}

/// Any other operation of the gpu dialect is left, and reported as not lowered.
static void turnIntoFunction(IRRewriter &rewriter, gpu::GPUFuncOp kernel) {
  auto module = kernel->getParentOfType<gpu::GPUModuleOp>();
  Block &entry = kernel.front();
  Value block = entry.addArgument(rewriter.getIndexType(), kernel.getLoc());
  Value thread = entry.addArgument(rewriter.getIndexType(), kernel.getLoc());
  rewriter.setInsertionPoint(module);
  auto function = rewriter.create<func::FuncOp>(
      kernel.getLoc(), getFunctionName(module.getName(), kernel.getName()),
      rewriter.getFunctionType(entry.getArgumentTypes(), {}));
  function.setPrivate();
  function.getBody().takeBody(kernel.getBody());
  function.walk([&](Operation *op) {
    rewriter.setInsertionPoint(op);
    if (auto id = dyn_cast<gpu::BlockIdOp>(op);
        id && id.getDimension() == gpu::Dimension::x)
      rewriter.replaceOp(op, block);
    else if (auto id = dyn_cast<gpu::ThreadIdOp>(op);
             id && id.getDimension() == gpu::Dimension::x)
      rewriter.replaceOp(op, thread);
    else if (isa<gpu::ReturnOp>(op))
      rewriter.replaceOpWithNewOp<func::ReturnOp>(op);
  });
}

static LogicalResult turnIntoLoops(IRRewriter &rewriter,
                                   gpu::LaunchFuncOp launch) {
  for (Value size : {launch.getGridSizeY(), launch.getGridSizeZ(),
                     launch.getBlockSizeY(), launch.getBlockSizeZ()})
    if (!matchPattern(size, m_One()))
      return launch.emitOpError(
          "runs on the CPU only with blocks and threads along x alone");
  Value zero = rewriter.create<arith::ConstantIndexOp>(launch.getLoc(), 0);
  Value one = rewriter.create<arith::ConstantIndexOp>(launch.getLoc(), 1);
  std::string name =
      getFunctionName(launch.getKernelModuleName(), launch.getKernelName());
  scf::buildLoopNest(
      rewriter, launch.getLoc(), {zero, zero},
      {launch.getGridSizeX(), launch.getBlockSizeX()}, {one, one},
      [&](OpBuilder &body, Location at, ValueRange ids) {
        SmallVector<Value> arguments(launch.getKernelOperands());
        llvm::append_range(arguments, ids);
        body.create<func::CallOp>(at, name, TypeRange(), arguments);
      });
  rewriter.eraseOp(launch);
  return success();
}

static LogicalResult simulateOnHost(IRRewriter &rewriter, Operation *op) {
  if (auto async = dyn_cast<gpu::AsyncOpInterface>(op);
      async && async.getAsyncToken())
    return op->emitOpError("cannot run on the CPU, since it is asynchronous");
  rewriter.setInsertionPoint(op);
  if (auto launch = dyn_cast<gpu::LaunchFuncOp>(op))
    return turnIntoLoops(rewriter, launch);
  if (auto allocation = dyn_cast<gpu::AllocOp>(op))
    rewriter.replaceOpWithNewOp<memref::AllocOp>(op, allocation.getType(),
                                                 allocation.getDynamicSizes());
  else if (auto deallocation = dyn_cast<gpu::DeallocOp>(op))
    rewriter.replaceOpWithNewOp<memref::DeallocOp>(op,
                                                   deallocation.getMemref());
  else if (auto copy = dyn_cast<gpu::MemcpyOp>(op))
    rewriter.replaceOpWithNewOp<memref::CopyOp>(op, copy.getSrc(),
                                                copy.getDst());
  return success();
}

namespace {
struct SimulateGPUPass : toy::impl::SimulateGPUPassBase<SimulateGPUPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    WalkResult result = getOperation().walk([&](Operation *op) -> WalkResult {
      return simulateOnHost(rewriter, op);
    });
    if (result.wasInterrupted())
      return signalPassFailure();
    for (auto module :
         llvm::to_vector(getOperation().getOps<gpu::GPUModuleOp>())) {
      for (auto kernel : module.getOps<gpu::GPUFuncOp>())
        turnIntoFunction(rewriter, kernel);
      module.erase();
    }
  }
};
} // namespace
