"""Likely mistakes in answers to the exercises. Each is an edit to the solution."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Mistake:
    exercise: str
    what: str
    caught_by: tuple
    """All the exercise's tests that it fails."""
    file: str
    right: str
    wrong: str


OPS = "toy/lib/Dialect/Ops.cpp"
RULES = "toy/include/toy/Dialect/Canonicalize.td"
PASS = "toy/lib/Transforms/KeepReachable.cpp"
TO_LLVM = "toy/lib/Conversion/ToyToLLVM.cpp"
TYPES = "toy/lib/Dialect/Types.cpp"
SCHEDULE = "exercises/schedule/fuse.mlir"

MISTAKES = [
    Mistake(
        "subtraction",
        "takes x - x for zero",
        ("infinity.toy",),
        "toy/lib/IRGen/IRGen.cpp",
        "    case '-':\n",
        """    case '-':
      if (lhs == rhs)
        return builder.create<ConstantOp>(location, DenseElementsAttr::get(
            RankedTensorType::get({}, builder.getF64Type()), 0.0));
""",
    ),
    Mistake(
        "verifier",
        "accepts too few rows",
        ("result.mlir",),
        OPS,
        "shape.front() != end - begin",
        "shape.front() > end - begin",
    ),
    Mistake(
        "verifier",
        "reports a later mistake first",
        ("range.mlir",),
        OPS,
        "  if (begin < 0 || begin >= end)\n",
        """  if (getInput().getType().hasRank() && getInput().getType().getRank() == 0)
    return emitOpError("cannot take rows of a scalar");
  if (begin < 0 || begin >= end)
""",
    ),
    Mistake(
        "rewrite-rule",
        "forgets a condition in the rule for products",
        ("stays.mlir",),
        RULES,
        "def MergeTransposesOfMul : MergeTransposes<MulOp>;",
        """def MergeTransposesOfMul : Pat<
    (MulOp:$result (TransposeOp $x), (TransposeOp:$rhs $y)),
    (TransposeOp (MulOp $x, $y, (returnType (TransposedType $result)))), [(IsUsedOnce $rhs)]>;""",
    ),
    Mistake(
        "rewrite-rule",
        "knows only the shapes of matrices",
        ("merges.mlir",),
        RULES,
        'NativeCodeCall<"getTransposedType(cast<TensorType>($0.getType()))">',
        """NativeCodeCall<[{[](TensorType type) -> TensorType {
      return type.hasRank() ? type.clone({type.getDimSize(1), type.getDimSize(0)}) : type;
    }(cast<TensorType>($0.getType()))}]>""",
    ),
    Mistake(
        "pass-option",
        "goes on after its error, and crashes",
        ("no-root.mlir",),
        PASS,
        "return signalPassFailure();",
        "signalPassFailure();",
    ),
    Mistake(
        "pass-option",
        "looks into one loop but not into two",
        ("another-dialect.mlir",),
        PASS,
        "      if (Operation *callee",
        """      if (call->getParentOp() == reached[next] || call->getParentOp()->getParentOp() == reached[next])
      if (Operation *callee""",
    ),
    Mistake(
        "matrix-product",
        "accepts a longer axis on the right",
        ("errors.toy",),
        "toy/lib/Dialect/Shapes.cpp",
        "left.back() != right.front()",
        "left.back() > right.front()",
    ),
    Mistake(
        "matrix-product",
        "takes new memory for zero",
        ("matrices.toy", "other-ranks.toy"),
        "toy/lib/Conversion/ToyToAffine.cpp",
        "rewriter.create<arith::ConstantOp>(\n          op.getLoc(), rewriter.getF64FloatAttr(0));",
        """rewriter.create<AffineLoadOp>(op.getLoc(),
          rewriter.create<memref::AllocOp>(op.getLoc(), MemRefType::get({}, rewriter.getF64Type())), ValueRange());""",
    ),
    Mistake(
        "print-label",
        "gives like labels one global",
        ("awkward-text.mlir",),
        TO_LLVM,
        '"label." + llvm::toHex(*label)',
        '"label." + label->lower()',
    ),
    Mistake(
        "print-label",
        "gives printf the label as its format",
        ("awkward-text.mlir",),
        TO_LLVM,
        'callPrintf("format.label", "%s\\n", address);',
        'callPrintf("line." + llvm::toHex(*label), label->str() + "\\n", {});',
    ),
    Mistake(
        "array-type",
        "accepts any tensor of f64",
        ("invalid.mlir",),
        TYPES,
        "if (!isSupportedTensor(element) &&",
        "auto tensor = dyn_cast<TensorType>(element);\n  if (!(tensor && tensor.getElementType().isF64()) &&",
    ),
    Mistake(
        "array-type",
        "writes an array to bytecode as a struct",
        ("bytecode.mlir",),
        TYPES,
        "    if (!isa<StructType>(type))\n      return failure();\n",
        "",
    ),
    Mistake(
        "fold",
        "takes 0.0 for -0.0",
        ("stays.mlir",),
        OPS,
        "splat.getSplatValue<APFloat>().isExactlyValue(identity)",
        "splat.getSplatValue<double>() == identity",
    ),
    Mistake(
        "fold",
        "looks left only if there is no splat on the right",
        ("folds.mlir",),
        OPS,
        "  if (isIdentity(adaptor.getLhs()))",
        "  if (!isa_and_present<SplatElementsAttr>(adaptor.getRhs()) && isIdentity(adaptor.getLhs()))",
    ),
    Mistake(
        "schedule",
        "leaves the whole product behind",
        ("short-strip.toy", "strips.toy"),
        SCHEDULE,
        "transform.apply_dce",
        "// transform.apply_dce",
    ),
    Mistake(
        "schedule",
        "moves the short strip out of the loop",
        ("short-strip.toy",),
        SCHEDULE,
        "    }\n    // The whole",
        """      %for = transform.cast %with_both : !op to !transform.op<"scf.for">
      transform.sequence %for : !transform.op<"scf.for"> failures(suppress) {
      ^bb1(%uneven: !transform.op<"scf.for">):
        %whole, %rest = transform.loop.peel %uneven : (!transform.op<"scf.for">) -> (!op, !op)
      }
    }
    // The whole""",
    ),
    # A change to Ops.td rebuilds most of the compiler, and so would undoing it for a later mistake.
    Mistake(
        "subtraction",
        "is Commutative",
        ("order.toy",),
        "toy/include/toy/Dialect/Ops.td",
        'def SubOp : Toy_ElementwiseOp<"sub"> {',
        """def SubOp : Toy_ElementwiseOp<"sub"> {
  let traits = [DeclareOpInterfaceMethods<ShapeInferenceOpInterface>, HasParent<"FuncOp">, Pure, Commutative];""",
    ),
]
