// A linalg operation says what each element is, and nothing of the order in
// which they are computed. The values stay tensors, so MLIR is free to fuse and
// tile them, and to decide later which buffers there will be.

#include "toy/Compat/Bufferization.h"
#include "toy/Conversion/Errors.h"
#include "toy/Conversion/Passes.h"
#include "toy/Dialect/Ops.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/DialectConversion.h"

namespace toy {
#define GEN_PASS_DEF_CONVERTTOYTOLINALGPASS
#include "toy/Conversion/Passes.h.inc"
} // namespace toy

using namespace mlir;
using namespace toy;

/// A scalar becomes a row of one element, so that every operation has a loop.
static RankedTensorType withAxis(Type type) {
  auto tensor = cast<RankedTensorType>(type);
  return tensor.getRank() ? tensor : tensor.clone({1});
}

static MemRefType getBufferType(Type type) {
  RankedTensorType tensor = withAxis(type);
  return MemRefType::get(tensor.getShape(), tensor.getElementType());
}

/// A linalg operation is given a tensor to write into. This one has a shape and
/// no contents.
static Value createEmpty(OpBuilder &builder, Operation *op) {
  RankedTensorType type = withAxis(op->getResult(0).getType());
  return builder.create<tensor::EmptyOp>(op->getLoc(), type.getShape(),
                                         type.getElementType());
}

static Value createFilled(OpBuilder &builder, Operation *op, FloatAttr value) {
  Value element = builder.create<arith::ConstantOp>(op->getLoc(), value);
  return builder
      .create<linalg::FillOp>(op->getLoc(), element, createEmpty(builder, op))
      .getResult(0);
}

/// Replaces `op` by a `linalg.generic`. `toInput` leads from an index of the
/// result to the elements of `inputs` that `compute` is given.
static LogicalResult
replaceByGeneric(ConversionPatternRewriter &rewriter, Operation *op,
                 ValueRange inputs, AffineMap toInput,
                 function_ref<Value(OpBuilder &, ValueRange)> compute) {
  unsigned rank = toInput.getNumDims();
  SmallVector<AffineMap> maps(inputs.size(), toInput);
  maps.push_back(rewriter.getMultiDimIdentityMap(rank));
  SmallVector<utils::IteratorType> loops(rank, utils::IteratorType::parallel);
  Value output = createEmpty(rewriter, op);
  rewriter.replaceOpWithNewOp<linalg::GenericOp>(
      op, output.getType(), inputs, output, maps, loops,
      [&](OpBuilder &body, Location at, ValueRange elements) {
        body.create<linalg::YieldOp>(at, compute(body, elements));
      });
  return success();
}

static Value copyElement(OpBuilder &, ValueRange elements) {
  return elements[0];
}

namespace {
template <typename ToyOp, typename ScalarOp>
struct ElementwiseOpLowering : OpConversionPattern<ToyOp> {
  using OpConversionPattern<ToyOp>::OpConversionPattern;

  LogicalResult
  matchAndRewrite(ToyOp op, typename ToyOp::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    auto same =
        rewriter.getMultiDimIdentityMap(withAxis(op.getType()).getRank());
    auto compute = [&](OpBuilder &body, ValueRange elements) -> Value {
      return body.create<ScalarOp>(op.getLoc(), elements[0], elements[1]);
    };
    return replaceByGeneric(rewriter, op, adaptor.getOperands(), same, compute);
  }
};

struct TransposeOpLowering : OpConversionPattern<TransposeOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(TransposeOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    auto axes = llvm::seq<unsigned>(withAxis(op.getType()).getRank());
    auto reversed = AffineMap::getPermutationMap(
        llvm::to_vector(llvm::reverse(axes)), getContext());
    return replaceByGeneric(rewriter, op, adaptor.getInput(), reversed,
                            copyElement);
  }
};

/// `linalg.matmul` adds to its output, so that starts at zero.
struct MatmulOpLowering : OpConversionPattern<MatmulOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(MatmulOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Value zeros = createFilled(rewriter, op, rewriter.getF64FloatAttr(0));
    rewriter.replaceOpWithNewOp<linalg::MatmulOp>(op, adaptor.getOperands(),
                                                  ValueRange(zeros));
    return success();
  }
};

/// All axes collapse into one, which expands into the new ones. Neither copies.
struct ReshapeOpLowering : OpConversionPattern<ReshapeOp> {
  using OpConversionPattern::OpConversionPattern;

  static ReassociationIndices allAxes(RankedTensorType type) {
    return llvm::to_vector<2>(llvm::seq(type.getRank()));
  }

  LogicalResult
  matchAndRewrite(ReshapeOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Value value = adaptor.getInput();
    RankedTensorType from = withAxis(value.getType()),
                     to = withAxis(op.getType());
    if (from.getNumElements() == 1) {
      SmallVector<AffineExpr> first(from.getRank(),
                                    rewriter.getAffineConstantExpr(0));
      auto toFirst = AffineMap::get(to.getRank(), 0, first, getContext());
      return replaceByGeneric(rewriter, op, value, toFirst, copyElement);
    }
    if (from.getRank() > 1)
      value = rewriter.create<tensor::CollapseShapeOp>(
          op.getLoc(), value, ArrayRef<ReassociationIndices>(allAxes(from)));
    if (to.getRank() > 1)
      value = rewriter.create<tensor::ExpandShapeOp>(
          op.getLoc(), to, value, ArrayRef<ReassociationIndices>(allAxes(to)));
    rewriter.replaceOp(op, value);
    return success();
  }
};

struct ConstantOpLowering : OpConversionPattern<ConstantOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(ConstantOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    DenseElementsAttr elements = op.getValue();
    if (elements.isSplat())
      rewriter.replaceOp(
          op, createFilled(rewriter, op, elements.getSplatValue<FloatAttr>()));
    else
      rewriter.replaceOpWithNewOp<arith::ConstantOp>(op, elements);
    return success();
  }
};

/// It asks for the tensor's buffer, and promises only to read it.
struct PrintOpLowering : OpConversionPattern<PrintOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(PrintOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Value tensor = adaptor.getInput();
    Value buffer = rewriter.create<ToBufferOp>(op.getLoc(),
                                               getBufferType(tensor.getType()),
                                               tensor, /*read_only=*/true);
    rewriter.modifyOpInPlace(op, [&] { op->setOperand(0, buffer); });
    return success();
  }
};

/// The caller provides a buffer for each parameter, and a last one for the
/// result. That one is written while the others are read, so it overlaps none.
struct FuncOpLowering : OpConversionPattern<FuncOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(FuncOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    TypeConverter::SignatureConversion parameters(op.getNumArguments());
    for (auto [index, type] : llvm::enumerate(op.getArgumentTypes()))
      parameters.addInputs(index, getBufferType(type));
    for (Type type : op.front().getTerminator()->getOperandTypes())
      parameters.addInputs(getBufferType(type));

    auto lowered = rewriter.create<func::FuncOp>(
        op.getLoc(), op.getSymName(),
        rewriter.getFunctionType(parameters.getConvertedTypes(), {}));
    if (lowered.getNumArguments() > op.getNumArguments())
      lowered.setArgAttr(op.getNumArguments(),
                         LLVM::LLVMDialect::getNoAliasAttrName(),
                         rewriter.getUnitAttr());
    rewriter.inlineRegionBefore(op.getBody(), lowered.getBody(), lowered.end());
    rewriter.applySignatureConversion(&lowered.front(), parameters,
                                      getTypeConverter());
    rewriter.eraseOp(op);
    return success();
  }
};

struct ReturnOpLowering : OpConversionPattern<ReturnOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(ReturnOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    if (Value result = adaptor.getInput())
      rewriter.create<bufferization::MaterializeInDestinationOp>(
          op.getLoc(), Type(), result, op->getBlock()->getArguments().back(),
          /*restrict=*/true, /*writable=*/true);
    rewriter.replaceOpWithNewOp<func::ReturnOp>(op);
    return success();
  }
};

/// A materialization bridges a value of one type to a use that wants another:
/// here, a parameter's buffer to the operations that want a tensor.
struct TensorsWithAnAxis : TypeConverter {
  TensorsWithAnAxis() {
    addConversion([](MemRefType buffer) { return buffer; });
    addConversion([](RankedTensorType tensor) { return withAxis(tensor); });
    addSourceMaterialization(readAsTensor);
    addTargetMaterialization(readAsTensor);
  }

  static Value readAsTensor(OpBuilder &builder, RankedTensorType type,
                            ValueRange buffers, Location at) {
    return builder.create<bufferization::ToTensorOp>(
        at, type, buffers.front(), /*restrict=*/true, /*writable=*/false);
  }
};

struct ConvertToyToLinalgPass
    : toy::impl::ConvertToyToLinalgPassBase<ConvertToyToLinalgPass> {
  void runOnOperation() override {
    MLIRContext *context = &getContext();
    TensorsWithAnAxis types;
    if (failed(checkShapes(getOperation(), types)))
      return signalPassFailure();

    ConversionTarget target(*context);
    target.addIllegalDialect<ToyDialect>();
    target.addDynamicallyLegalOp<PrintOp>(
        [](PrintOp op) { return isa<MemRefType>(op.getInput().getType()); });
    target.addLegalDialect<
        arith::ArithDialect, bufferization::BufferizationDialect,
        func::FuncDialect, linalg::LinalgDialect, tensor::TensorDialect>();

    RewritePatternSet patterns(context);
    patterns.add<ElementwiseOpLowering<AddOp, arith::AddFOp>>(types, context);
    patterns.add<ElementwiseOpLowering<MulOp, arith::MulFOp>>(types, context);
    patterns.add<ConstantOpLowering, FuncOpLowering, MatmulOpLowering,
                 PrintOpLowering, ReshapeOpLowering, ReturnOpLowering,
                 TransposeOpLowering>(types, context);

    MissingPatternHint hint(context, "lib/Conversion/ToyToLinalg.cpp");
    ConversionConfig config;
    config.listener = &hint;
    if (failed(applyPartialConversion(getOperation(), target,
                                      std::move(patterns), config)))
      signalPassFailure();
  }
};
} // namespace
