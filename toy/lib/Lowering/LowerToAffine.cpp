// A dialect conversion: a target says what may remain, and patterns replace all
// else. Each tensor becomes a buffer, and each operation the loops that fill
// it. `toy.print` stays for now, since dialects can be mixed freely.

#include "toy/Dialect/Ops.h"
#include "toy/Lowering/Affine.h"
#include "toy/Lowering/Loops.h"
#include "toy/Transforms/Inlining.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace toy;
using affine::AffineLoadOp;
using affine::AffineStoreOp;

/// A larger literal is data in the program, not an instruction per element.
static constexpr int64_t maxStoredElements = 64;

static MemRefType getBufferType(Value tensor) {
  auto type = cast<RankedTensorType>(tensor.getType());
  return MemRefType::get(type.getShape(), type.getElementType());
}

/// Toy has no branches, so a buffer can simply live as long as its function.
static Value allocateResult(OpBuilder &builder, Operation *op) {
  OpBuilder::InsertionGuard restoreInsertionPoint(builder);
  builder.setInsertionPointToStart(op->getBlock());
  Value buffer = createOp<memref::AllocOp>(builder, op->getLoc(),
                                           getBufferType(op->getResult(0)));
  builder.setInsertionPoint(&op->getBlock()->back());
  createOp<memref::DeallocOp>(builder, op->getLoc(), buffer);
  return buffer;
}

/// Replaces `op` by a new buffer, whose every element is `compute(indices)`.
static LogicalResult replaceByLoops(ConversionPatternRewriter &rewriter,
                                    Operation *op,
                                    function_ref<Value(ValueRange)> compute) {
  Value buffer = allocateResult(rewriter, op);
  ArrayRef<int64_t> shape = cast<MemRefType>(buffer.getType()).getShape();
  buildLoops(rewriter, op->getLoc(), shape, [&](ValueRange indices) {
    createOp<AffineStoreOp>(rewriter, op->getLoc(), compute(indices), buffer,
                            indices);
  });
  rewriter.replaceOp(op, buffer);
  return success();
}

/// Splits a position in row-major order into an index for each dimension.
static SmallVector<AffineExpr> delinearize(AffineExpr position,
                                           ArrayRef<int64_t> shape) {
  SmallVector<AffineExpr> indices(shape.size());
  for (size_t axis = shape.size(); axis-- > 0;) {
    // The first index that varies stays in range by itself.
    bool isFirst = shape[axis] > 1 &&
                   ShapedType::getNumElements(shape.take_front(axis)) == 1;
    indices[axis] = isFirst ? position : position % shape[axis];
    position = position.floorDiv(shape[axis]);
  }
  return indices;
}

namespace {
/// What the patterns of one run share.
struct Literals {
  explicit Literals(ModuleOp module) : symbols(module) {}

  SymbolTable symbols;
  DenseMap<Attribute, memref::GlobalOp> globals;
};

// In each pattern, the adaptor gives the operands as already converted: buffers
// where `op` itself still sees tensors.

template <typename ToyOp, typename ScalarOp>
struct LowerElementwise : OpConversionPattern<ToyOp> {
  using OpConversionPattern<ToyOp>::OpConversionPattern;

  LogicalResult
  matchAndRewrite(ToyOp op, typename ToyOp::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Location at = op.getLoc();
    return replaceByLoops(rewriter, op, [&](ValueRange indices) -> Value {
      Value lhs =
          createOp<AffineLoadOp>(rewriter, at, adaptor.getLhs(), indices);
      Value rhs =
          createOp<AffineLoadOp>(rewriter, at, adaptor.getRhs(), indices);
      return createOp<ScalarOp>(rewriter, at, lhs, rhs);
    });
  }
};

struct LowerTranspose : OpConversionPattern<TransposeOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(TransposeOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    return replaceByLoops(rewriter, op, [&](ValueRange indices) -> Value {
      SmallVector<Value> reversed(llvm::reverse(indices));
      return createOp<AffineLoadOp>(rewriter, op.getLoc(), adaptor.getInput(),
                                    reversed);
    });
  }
};

struct LowerReshape : OpConversionPattern<ReshapeOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(ReshapeOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    ArrayRef<int64_t> shape = op.getType().getShape();
    AffineExpr position = rewriter.getAffineConstantExpr(0);
    for (size_t axis = 0; axis < shape.size(); ++axis)
      position = position * shape[axis] + rewriter.getAffineDimExpr(axis);
    // Every index into a single element comes out as 0, so that one fills all.
    AffineMap toInput = AffineMap::get(
        shape.size(), /*symbolCount=*/0,
        delinearize(position, op.getInput().getType().getShape()),
        getContext());
    return replaceByLoops(rewriter, op, [&](ValueRange indices) -> Value {
      return createOp<AffineLoadOp>(rewriter, op.getLoc(), adaptor.getInput(),
                                    toInput, indices);
    });
  }
};

struct LowerConstant : OpConversionPattern<ConstantOp> {
  LowerConstant(MLIRContext *context, Literals &literals)
      : OpConversionPattern(context), literals(literals) {}

  LogicalResult
  matchAndRewrite(ConstantOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    DenseElementsAttr elements = op.getValue();
    auto makeElement = [&](int64_t position) -> Value {
      double value = elements.getValues<double>()[position];
      return createOp<arith::ConstantOp>(rewriter, op.getLoc(),
                                         rewriter.getF64FloatAttr(value));
    };

    if (elements.size() <= maxStoredElements) {
      Value buffer = allocateResult(rewriter, op);
      for (int64_t position = 0; position < elements.size(); ++position) {
        auto indices = delinearize(rewriter.getAffineConstantExpr(position),
                                   elements.getType().getShape());
        createOp<AffineStoreOp>(
            rewriter, op.getLoc(), makeElement(position), buffer,
            AffineMap::get(0, 0, indices, getContext()), ValueRange());
      }
      rewriter.replaceOp(op, buffer);
      return success();
    }
    if (elements.isSplat())
      return replaceByLoops(rewriter, op,
                            [&](ValueRange) { return makeElement(0); });
    Value buffer = createOp<memref::GetGlobalOp>(
        rewriter, op.getLoc(), getBufferType(op), getGlobal(op).getSymName());
    rewriter.replaceOp(op, buffer);
    return success();
  }

  memref::GlobalOp getGlobal(ConstantOp op) const {
    memref::GlobalOp &global = literals.globals[op.getValue()];
    if (!global) {
      OpBuilder builder(getContext());
      global = createOp<memref::GlobalOp>(
          builder, op.getLoc(),
          "literal." + std::to_string(literals.globals.size()),
          builder.getStringAttr("private"), getBufferType(op), op.getValue(),
          /*constant=*/true, /*alignment=*/nullptr);
      literals.symbols.insert(global);
    }
    return global;
  }

  Literals &literals;
};

struct LowerPrint : OpConversionPattern<PrintOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(PrintOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    rewriter.modifyOpInPlace(op,
                             [&] { op->setOperand(0, adaptor.getInput()); });
    return success();
  }
};

struct LowerToAffinePass
    : PassWrapper<LowerToAffinePass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LowerToAffinePass)

  StringRef getName() const override { return "LowerToAffine"; }
  StringRef getArgument() const override { return "toy-to-affine"; }
  StringRef getDescription() const override {
    return "Lower main, with its shapes known, to loops over buffers";
  }
  void getDependentDialects(DialectRegistry &registry) const override {
    registerAffineDialects(registry);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto main = module.lookupSymbol<FunctionOpInterface>("main");
    if (!main) {
      module.emitError("the program has no 'main' function to start from");
      return signalPassFailure();
    }
    // IR that was saved after lowering has nothing left to do here.
    if (!isa<FuncOp>(main.getOperation()))
      return;
    if (failed(checkMain(main)))
      return signalPassFailure();

    func::FuncOp lowered = moveBody(main);
    for (FuncOp function : llvm::make_early_inc_range(module.getOps<FuncOp>()))
      function.erase();
    if (failed(convertBody(lowered)) || failed(splitIfLarge(lowered)))
      signalPassFailure();
  }

  static LogicalResult checkMain(FunctionOpInterface main) {
    if (main.getNumArguments())
      return main.emitError("'main' cannot have parameters");
    if (main.getNumResults())
      return main.front().back().emitError("'main' cannot return a value");
    for (Operation &op : main.front())
      if (op.getNumResults() &&
          !isa<RankedTensorType>(op.getResult(0).getType()))
        return op.emitOpError("has no shape yet: inline, infer shapes and "
                              "canonicalize before lowering");
    return success();
  }

  static func::FuncOp moveBody(FunctionOpInterface main) {
    OpBuilder builder(main);
    auto lowered = createOp<func::FuncOp>(builder, main.getLoc(), "main",
                                          builder.getFunctionType({}, {}));
    lowered.getBody().takeBody(main.getFunctionBody());
    Operation &oldReturn = lowered.front().back();
    builder.setInsertionPoint(&oldReturn);
    createOp<func::ReturnOp>(builder, oldReturn.getLoc());
    oldReturn.erase();
    return lowered;
  }

  LogicalResult convertBody(func::FuncOp main) {
    MLIRContext *context = &getContext();
    ConversionTarget target(*context);
    target.addLegalDialect<affine::AffineDialect, arith::ArithDialect,
                           func::FuncDialect, memref::MemRefDialect>();
    target.addDynamicallyLegalOp<PrintOp>(
        [](PrintOp op) { return isa<MemRefType>(op.getInput().getType()); });

    Literals literals(getOperation());
    RewritePatternSet patterns(context);
    patterns.add<LowerElementwise<AddOp, arith::AddFOp>>(context);
    patterns.add<LowerElementwise<MulOp, arith::MulFOp>>(context);
    patterns.add<LowerPrint, LowerReshape, LowerTranspose>(context);
    patterns.add<LowerConstant>(context, literals);
    return applyFullConversion(main, target, std::move(patterns));
  }
};
} // namespace

void toy::registerAffineDialects(DialectRegistry &registry) {
  registry.insert<affine::AffineDialect, arith::ArithDialect, func::FuncDialect,
                  memref::MemRefDialect>();
  registry.addExtension(+[](MLIRContext *, func::FuncDialect *dialect) {
    forbidInlining(*dialect);
  });
}

std::unique_ptr<Pass> toy::createLowerToAffinePass() {
  return std::make_unique<LowerToAffinePass>();
}

void toy::addAffinePasses(OpPassManager &passes, bool optimize) {
  passes.addPass(createLowerToAffinePass());
  OpPassManager &eachFunction = passes.nest<func::FuncOp>();
  eachFunction.addPass(createCanonicalizerPass());
  eachFunction.addPass(createCSEPass());
  if (optimize)
    eachFunction.addPass(createOptimizeLoopsPass());
}
