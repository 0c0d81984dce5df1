// The three steps toward kernels for which MLIR has no pass.

#include "toy/Dialect/Ops.h"
#include "toy/GPU/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Utils/Utils.h"

namespace toy {
#define GEN_PASS_DEF_FLATTENLOOPSPASS
#define GEN_PASS_DEF_GATHERKERNELSPASS
#define GEN_PASS_DEF_MOVETODEVICEPASS
#include "toy/GPU/Passes.h.inc"
} // namespace toy

using namespace mlir;
using namespace toy;

// With no tokens to wait for or to give, each of these waits until it is done.

static Value allocateOnDevice(OpBuilder &builder, Value like) {
  return builder
      .create<gpu::AllocOp>(like.getLoc(), like.getType(),
                            /*asyncToken=*/Type(), ValueRange(), ValueRange(),
                            ValueRange())
      .getMemref();
}

static void freeOnDevice(OpBuilder &builder, Value buffer) {
  builder.create<gpu::DeallocOp>(buffer.getLoc(), /*asyncToken=*/Type(),
                                 ValueRange(), buffer);
}

static Operation *copyAcross(OpBuilder &builder, Location at, Value from,
                             Value to) {
  return builder.create<gpu::MemcpyOp>(at, /*asyncToken=*/Type(), ValueRange(),
                                       to, from);
}

namespace {
struct FlattenLoopsPass : toy::impl::FlattenLoopsPassBase<FlattenLoopsPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation()->walk([&](scf::ParallelOp loop) {
      auto axes = llvm::seq(loop.getNumLoops());
      collapseParallelLoops(rewriter, loop,
                            std::vector<unsigned>(axes.begin(), axes.end()));
    });
  }
};

/// Only kernels compute, so every buffer can live on the device. The host needs
/// one of its own just for a literal on its way in, or a print on its way out.
struct MoveToDevicePass : toy::impl::MoveToDevicePassBase<MoveToDevicePass> {
  void runOnOperation() override {
    if (getOperation().isExternal())
      return;
    Block &body = getOperation().front();
    for (Operation *op : llvm::to_vector(llvm::make_pointer_range(body))) {
      OpBuilder builder(op);
      if (auto allocation = dyn_cast<memref::AllocOp>(op)) {
        allocation.replaceAllUsesWith(allocateOnDevice(builder, allocation));
        op->erase();
      } else if (auto deallocation = dyn_cast<memref::DeallocOp>(op)) {
        freeOnDevice(builder, deallocation.getMemref());
        op->erase();
      } else if (auto literal = dyn_cast<memref::GetGlobalOp>(op)) {
        builder.setInsertionPointAfter(op);
        Value copy = allocateOnDevice(builder, literal);
        literal.getResult().replaceAllUsesExcept(
            copy, copyAcross(builder, op->getLoc(), literal, copy));
        builder.setInsertionPoint(body.getTerminator());
        freeOnDevice(builder, copy);
      } else if (auto print = dyn_cast<PrintOp>(op)) {
        auto type = cast<MemRefType>(print.getInput().getType());
        Value copy = builder.create<memref::AllocOp>(op->getLoc(), type);
        copyAcross(builder, op->getLoc(), print.getInput(), copy);
        print.getInputMutable().assign(copy);
        builder.setInsertionPointAfter(op);
        builder.create<memref::DeallocOp>(op->getLoc(), copy);
      }
    }
  }
};

/// Outlining gives each kernel a module of its own, and all of them one name.
struct GatherKernelsPass : toy::impl::GatherKernelsPassBase<GatherKernelsPass> {
  void runOnOperation() override {
    ModuleOp host = getOperation();
    auto separate = llvm::to_vector(host.getOps<gpu::GPUModuleOp>());
    auto builder = OpBuilder::atBlockEnd(host.getBody());
    auto all = builder.create<gpu::GPUModuleOp>(host.getLoc(), "kernels");
    host->setAttr(gpu::GPUDialect::getContainerModuleAttrName(),
                  builder.getUnitAttr());
    builder.setInsertionPointToEnd(all.getBody());
    unsigned count = 0;
    host.walk([&](gpu::LaunchFuncOp launch) {
      Operation *kernel = builder.clone(*host.lookupSymbol(launch.getKernel()));
      SymbolTable::setSymbolName(kernel, "kernel" + std::to_string(count++));
      launch.setKernelAttr(SymbolRefAttr::get(all.getNameAttr(),
                                              FlatSymbolRefAttr::get(kernel)));
    });
    for (gpu::GPUModuleOp module : separate)
      module.erase();
  }
};
} // namespace
