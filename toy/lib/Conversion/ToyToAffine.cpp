// A dialect conversion has three parts: a type converter, a target that says
// what may remain, and patterns that replace all else. Here each tensor becomes
// a buffer, and each operation the loops that fill it. The conversion is
// partial: `toy.print` stays for now, since dialects can be mixed freely.

#include "toy/Conversion/Errors.h"
#include "toy/Conversion/Passes.h"
#include "toy/Dialect/Ops.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/DialectConversion.h"

namespace toy {
#define GEN_PASS_DEF_CONVERTTOYTOAFFINEPASS
#include "toy/Conversion/Passes.h.inc"
} // namespace toy

using namespace mlir;
using namespace toy;
using affine::AffineLoadOp;
using affine::AffineStoreOp;

//===----------------------------------------------------------------------===//
// Buffers and loops
//===----------------------------------------------------------------------===//

namespace {
/// A type with no rule here, such as `tensor<*xf64>`, cannot be converted.
struct TensorToMemRef : TypeConverter {
  TensorToMemRef() {
    addConversion([](MemRefType buffer) { return buffer; });
    addConversion([](RankedTensorType tensor) {
      return MemRefType::get(tensor.getShape(), tensor.getElementType());
    });
  }
};
} // namespace

/// Toy has no branches, so a buffer can simply live as long as its function.
static Value allocateResult(Operation *op, const TypeConverter &types,
                            OpBuilder &builder) {
  auto type = types.convertType<MemRefType>(op->getResult(0).getType());
  OpBuilder::InsertionGuard restoreInsertionPoint(builder);
  builder.setInsertionPointToStart(op->getBlock());
  Value buffer = builder.create<memref::AllocOp>(op->getLoc(), type);
  builder.setInsertionPoint(&op->getBlock()->back());
  builder.create<memref::DeallocOp>(op->getLoc(), buffer);
  return buffer;
}

/// Replaces `op` by a new buffer, whose every element is `compute(indices)`.
/// During that call, the rewriter inserts into the innermost loop.
static LogicalResult lowerOpToLoops(Operation *op, const TypeConverter &types,
                                    ConversionPatternRewriter &rewriter,
                                    function_ref<Value(ValueRange)> compute) {
  Value buffer = allocateResult(op, types, rewriter);
  ArrayRef<int64_t> shape = cast<MemRefType>(buffer.getType()).getShape();
  SmallVector<int64_t> zeros(shape.size(), 0), ones(shape.size(), 1);
  affine::buildAffineLoopNest(
      rewriter, op->getLoc(), /*lbs=*/zeros, /*ubs=*/shape, /*steps=*/ones,
      [&](OpBuilder &, Location location, ValueRange indices) {
        Value element = compute(indices);
        rewriter.create<AffineStoreOp>(location, element, buffer, indices);
      });
  rewriter.replaceOp(op, buffer);
  return success();
}

/// Splits a position in row-major order into an index for each dimension.
static SmallVector<AffineExpr> splitPosition(AffineExpr position,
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

//===----------------------------------------------------------------------===//
// Data
//===----------------------------------------------------------------------===//

using Globals = DenseMap<Attribute, memref::GlobalOp>;

/// Adds a global for each large literal whose elements differ. Equal literals
/// share one, which no pattern could see to: it keeps nothing between matches.
static Globals createGlobals(ModuleOp module, const TypeConverter &types) {
  SymbolTable symbols(module);
  Globals globals;
  OpBuilder builder(module.getContext());
  for (FuncOp function : module.getOps<FuncOp>())
    for (ConstantOp op : function.getOps<ConstantOp>()) {
      DenseElementsAttr elements = op.getValue();
      if (elements.size() <= maxSmallLiteral || elements.isSplat() ||
          globals.contains(elements))
        continue;
      auto global = builder.create<memref::GlobalOp>(
          op.getLoc(), "literal." + std::to_string(globals.size() + 1),
          builder.getStringAttr("private"),
          types.convertType<MemRefType>(op.getType()), elements,
          /*constant=*/true, /*alignment=*/nullptr);
      // This puts it at the module's end, and renames it if the name is taken.
      symbols.insert(global);
      globals[elements] = global;
    }
  return globals;
}

//===----------------------------------------------------------------------===//
// Patterns
//===----------------------------------------------------------------------===//

// In each pattern, the adaptor gives the operands as already converted: buffers
// where `op` itself still sees tensors. Every change goes through the rewriter,
// so that the conversion knows of it.

namespace {
struct TransposeOpLowering : OpConversionPattern<TransposeOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(TransposeOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    auto compute = [&](ValueRange indices) -> Value {
      SmallVector<Value> reversed(llvm::reverse(indices));
      return rewriter.create<AffineLoadOp>(op.getLoc(), adaptor.getInput(),
                                           reversed);
    };
    return lowerOpToLoops(op, *getTypeConverter(), rewriter, compute);
  }
};

template <typename ToyOp, typename ScalarOp>
struct ElementwiseOpLowering : OpConversionPattern<ToyOp> {
  using OpConversionPattern<ToyOp>::OpConversionPattern;

  LogicalResult
  matchAndRewrite(ToyOp op, typename ToyOp::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Location at = op.getLoc();
    auto compute = [&](ValueRange indices) -> Value {
      Value lhs = rewriter.create<AffineLoadOp>(at, adaptor.getLhs(), indices);
      Value rhs = rewriter.create<AffineLoadOp>(at, adaptor.getRhs(), indices);
      return rewriter.create<ScalarOp>(at, lhs, rhs);
    };
    return lowerOpToLoops(op, *this->getTypeConverter(), rewriter, compute);
  }
};

struct ReshapeOpLowering : OpConversionPattern<ReshapeOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(ReshapeOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    ArrayRef<int64_t> shape = op.getType().getShape();
    AffineExpr position = rewriter.getAffineConstantExpr(0);
    for (size_t axis = 0; axis < shape.size(); ++axis)
      position = position * shape[axis] + rewriter.getAffineDimExpr(axis);
    // Every index into a single element comes out as 0, so that one fills all.
    auto input = cast<MemRefType>(adaptor.getInput().getType());
    auto toInput =
        AffineMap::get(shape.size(), /*symbolCount=*/0,
                       splitPosition(position, input.getShape()), getContext());
    auto compute = [&](ValueRange indices) -> Value {
      return rewriter.create<AffineLoadOp>(op.getLoc(), adaptor.getInput(),
                                           toInput, indices);
    };
    return lowerOpToLoops(op, *getTypeConverter(), rewriter, compute);
  }
};

//% if linalg
/// The plain three loops, which are what chapter 8 sets out to beat.
struct MatmulOpLowering : OpConversionPattern<MatmulOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(MatmulOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    auto compute = [&](ValueRange index) -> Value {
      Value zero = rewriter.create<arith::ConstantOp>(
          op.getLoc(), rewriter.getF64FloatAttr(0));
      auto addTerm = [&](OpBuilder &body, Location at, Value k,
                         ValueRange sum) {
        Value lhs = body.create<AffineLoadOp>(at, adaptor.getLhs(),
                                              ValueRange{index[0], k});
        Value rhs = body.create<AffineLoadOp>(at, adaptor.getRhs(),
                                              ValueRange{k, index[1]});
        Value term = body.create<arith::MulFOp>(at, lhs, rhs);
        Value next = body.create<arith::AddFOp>(at, sum[0], term);
        body.create<affine::AffineYieldOp>(at, next);
      };
      int64_t terms = op.getLhs().getType().getDimSize(1);
      return rewriter
          .create<affine::AffineForOp>(op.getLoc(), 0, terms, /*step=*/1, zero,
                                       addTerm)
          .getResult(0);
    };
    return lowerOpToLoops(op, *getTypeConverter(), rewriter, compute);
  }
};

//% endif
/// A store for each element.
struct ConstantOpLowering : OpConversionPattern<ConstantOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(ConstantOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Value buffer = allocateResult(op, *getTypeConverter(), rewriter);
    int64_t position = 0;
    for (FloatAttr value : op.getValue().getValues<FloatAttr>()) {
      auto indices = splitPosition(rewriter.getAffineConstantExpr(position++),
                                   op.getType().getShape());
      Value element = rewriter.create<arith::ConstantOp>(op.getLoc(), value);
      rewriter.create<AffineStoreOp>(
          op.getLoc(), element, buffer,
          AffineMap::get(0, 0, indices, getContext()), ValueRange());
    }
    rewriter.replaceOp(op, buffer);
    return success();
  }
};

/// A large literal is one loop if its elements are all equal, and otherwise
/// data in the program. Of two patterns for one operation, that with the higher
/// benefit is tried first.
struct LargeConstantOpLowering : OpConversionPattern<ConstantOp> {
  LargeConstantOpLowering(const TypeConverter &types, MLIRContext *context,
                          const Globals &globals)
      : OpConversionPattern(types, context, /*benefit=*/2), globals(globals) {}

  LogicalResult
  matchAndRewrite(ConstantOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    DenseElementsAttr elements = op.getValue();
    if (elements.size() <= maxSmallLiteral)
      return rewriter.notifyMatchFailure(op, "the literal is small");
    if (elements.isSplat())
      return lowerOpToLoops(op, *getTypeConverter(), rewriter, [&](ValueRange) {
        return rewriter.create<arith::ConstantOp>(
            op.getLoc(), elements.getSplatValue<FloatAttr>());
      });

    memref::GlobalOp global = globals.lookup(elements);
    if (!global)
      return rewriter.notifyMatchFailure(op, "a fold has just made it");
    rewriter.replaceOpWithNewOp<memref::GetGlobalOp>(op, global.getType(),
                                                     global.getSymName());
    return success();
  }

  const Globals &globals;
};

/// The operation stays, and only its operand changes.
struct PrintOpLowering : OpConversionPattern<PrintOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(PrintOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    rewriter.modifyOpInPlace(op,
                             [&] { op->setOperand(0, adaptor.getInput()); });
    return success();
  }
};

/// The body moves over as it is, and the other patterns then find it there.
struct FuncOpLowering : OpConversionPattern<FuncOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(FuncOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    if (op.getNumResults())
      return rewriter.notifyMatchFailure(op, "its buffers end with it");
    const TypeConverter &types = *getTypeConverter();
    TypeConverter::SignatureConversion parameters(op.getNumArguments());
    if (failed(types.convertSignatureArgs(op.getArgumentTypes(), parameters)))
      return rewriter.notifyMatchFailure(op, "a parameter has no shape");

    auto lowered = rewriter.create<func::FuncOp>(
        op.getLoc(), op.getSymName(),
        rewriter.getFunctionType(parameters.getConvertedTypes(), {}));
    rewriter.inlineRegionBefore(op.getBody(), lowered.getBody(), lowered.end());
    rewriter.applySignatureConversion(&lowered.front(), parameters, &types);
    rewriter.eraseOp(op);
    return success();
  }
};

struct ReturnOpLowering : OpConversionPattern<ReturnOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(ReturnOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    rewriter.replaceOpWithNewOp<func::ReturnOp>(op, adaptor.getOperands());
    return success();
  }
};
} // namespace

//===----------------------------------------------------------------------===//
// The pass
//===----------------------------------------------------------------------===//

namespace {
struct ConvertToyToAffinePass
    : toy::impl::ConvertToyToAffinePassBase<ConvertToyToAffinePass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    MLIRContext *context = &getContext();
    TensorToMemRef types;
    if (failed(checkShapes(module, types)))
      return signalPassFailure();

    // A rule for one operation goes before the rule for its dialect.
    ConversionTarget target(*context);
    target.addIllegalDialect<ToyDialect>();
    target.addDynamicallyLegalOp<PrintOp>(
        [&](Operation *op) { return types.isLegal(op); });
    target.addLegalDialect<affine::AffineDialect, arith::ArithDialect,
                           func::FuncDialect, memref::MemRefDialect>();

    Globals globals = createGlobals(module, types);
    RewritePatternSet patterns(context);
    patterns.add<ElementwiseOpLowering<AddOp, arith::AddFOp>>(types, context);
    patterns.add<ElementwiseOpLowering<MulOp, arith::MulFOp>>(types, context);
    patterns.add<ConstantOpLowering, FuncOpLowering, PrintOpLowering,
                 ReshapeOpLowering, ReturnOpLowering, TransposeOpLowering>(
        types, context);
    patterns.add<LargeConstantOpLowering>(types, context, globals);
    //% if linalg
    patterns.add<MatmulOpLowering>(types, context);
    //% endif

    MissingPatternHint hint(context, "lib/Conversion/ToyToAffine.cpp");
    ConversionConfig config;
    config.listener = &hint;
    if (failed(applyPartialConversion(module, target, std::move(patterns),
                                      config)))
      signalPassFailure();
  }
};
} // namespace
