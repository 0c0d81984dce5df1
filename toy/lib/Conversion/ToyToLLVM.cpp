// A full conversion: nothing but the LLVM dialect may remain. Lowering is
// transitive, so `toy.print` only has to become affine loops. MLIR's own
// patterns take those through scf and cf to LLVM's branches.

#include "toy/Conversion/Errors.h"
#include "toy/Conversion/Passes.h"
#include "toy/Dialect/Ops.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/DialectConversion.h"

namespace toy {
#define GEN_PASS_DEF_CONVERTTOYTOLLVMPASS
#include "toy/Conversion/Passes.h.inc"
} // namespace toy

using namespace mlir;
using namespace toy;

// A lookup goes through the module from its start, so these two insert there.

/// Declares the C library's `int printf(const char *, ...)`, once.
static LLVM::LLVMFuncOp getOrInsertPrintf(ModuleOp module, OpBuilder &builder) {
  if (auto declared = module.lookupSymbol<LLVM::LLVMFuncOp>("printf"))
    return declared;
  auto type = LLVM::LLVMFunctionType::get(
      builder.getI32Type(), builder.getType<LLVM::LLVMPointerType>(),
      /*isVarArg=*/true);
  OpBuilder::InsertionGuard restoreInsertionPoint(builder);
  builder.setInsertionPointToStart(module.getBody());
  return builder.create<LLVM::LLVMFuncOp>(builder.getUnknownLoc(), "printf",
                                          type);
}

/// Defines a C string, once.
static LLVM::GlobalOp getOrInsertString(ModuleOp module, OpBuilder &builder,
                                        StringRef name, std::string text) {
  if (auto defined = module.lookupSymbol<LLVM::GlobalOp>(name))
    return defined;
  text.push_back('\0');
  OpBuilder::InsertionGuard restoreInsertionPoint(builder);
  builder.setInsertionPointToStart(module.getBody());
  return builder.create<LLVM::GlobalOp>(
      builder.getUnknownLoc(),
      LLVM::LLVMArrayType::get(builder.getI8Type(), text.size()),
      /*isConstant=*/true, LLVM::Linkage::Internal, name,
      builder.getStringAttr(text));
}

/// A conversion takes new operations in the order in which they were made, and
/// a terminator can only be lowered with its loop. So the loop is made first.
static affine::AffineForOp createLoop(OpBuilder &builder, Location at,
                                      int64_t turns) {
  auto leaveEmpty = [](OpBuilder &, Location, Value, ValueRange) {};
  auto loop = builder.create<affine::AffineForOp>(at, 0, turns, /*step=*/1,
                                                  ValueRange(), leaveEmpty);
  OpBuilder::InsertionGuard restoreInsertionPoint(builder);
  builder.setInsertionPointToEnd(loop.getBody());
  builder.create<affine::AffineYieldOp>(at);
  return loop;
}

namespace {
/// A loop for each axis, a `printf` for each element, and one for each row.
struct PrintOpLowering : OpConversionPattern<PrintOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(PrintOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    // The loads want the buffer, not the struct that the adaptor has for it.
    Value buffer = op.getInput();
    auto type = dyn_cast<MemRefType>(buffer.getType());
    if (!type)
      return rewriter.notifyMatchFailure(op, "its input is still a tensor");

    Location at = op.getLoc();
    auto module = op->getParentOfType<ModuleOp>();
    auto callPrintf = [&](StringRef name, StringRef format, ValueRange values) {
      auto text = getOrInsertString(module, rewriter, name, format.str());
      SmallVector<Value> arguments = {
          rewriter.create<LLVM::AddressOfOp>(at, text)};
      llvm::append_range(arguments, values);
      rewriter.create<LLVM::CallOp>(at, getOrInsertPrintf(module, rewriter),
                                    arguments);
    };

    SmallVector<Value> indices;
    for (int64_t size : type.getShape()) {
      auto loop = createLoop(rewriter, at, size);
      // Each loop but the outermost is followed by the end of a line.
      if (!indices.empty())
        callPrintf("format.newline", "\n", {});
      indices.push_back(loop.getInductionVar());
      rewriter.setInsertionPointToStart(loop.getBody());
    }
    Value element = rewriter.create<memref::LoadOp>(at, buffer, indices);
    callPrintf("format.element", "%f ", element);
    rewriter.eraseOp(op);
    return success();
  }
};

struct ConvertToyToLLVMPass
    : toy::impl::ConvertToyToLLVMPassBase<ConvertToyToLLVMPass> {
  void runOnOperation() override {
    MLIRContext *context = &getContext();
    // This converter turns a buffer into a struct of address, sizes and
    // strides. With every shape fixed, a function needs to be given only the
    // address.
    LowerToLLVMOptions options(context);
    options.useBarePtrCallConv = true;
    LLVMTypeConverter types(context, options);

    RewritePatternSet patterns(context);
    patterns.add<PrintOpLowering>(context);
    populateAffineToStdConversionPatterns(patterns);
    populateSCFToControlFlowConversionPatterns(patterns);
    cf::populateControlFlowToLLVMConversionPatterns(types, patterns);
    arith::populateArithToLLVMConversionPatterns(types, patterns);
    populateFuncToLLVMConversionPatterns(types, patterns);
    populateFinalizeMemRefToLLVMConversionPatterns(types, patterns);

    ConversionTarget target(*context);
    target.addLegalDialect<LLVM::LLVMDialect>();
    // Other passes bridge old and new types with such casts, which cancel
    // later.
    target.addLegalOp<ModuleOp, UnrealizedConversionCastOp>();
    //% if gpu
    // MLIR's `gpu-to-llvm` comes after this pass.
    target.addLegalDialect("gpu");
    //% endif

    MissingPatternHint hint(context, "lib/Conversion/ToyToLLVM.cpp");
    ConversionConfig config;
    config.listener = &hint;
    if (failed(applyFullConversion(getOperation(), target, std::move(patterns),
                                   config)))
      signalPassFailure();
  }
};
} // namespace
