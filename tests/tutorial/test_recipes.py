"""The steps of the official tutorial's chapters, taken for a new operation with no `//% if` anywhere."""

import re

import pytest

pytestmark = pytest.mark.slow

EDITS = [
    # Chapter 2: a record with a builder, a verifier and a syntax that are written in C++.
    (
        "include/toy/Dialect/Ops.td",
        "def ReshapeOp :",
        """def NegOp : Toy_Op<"neg", [Pure, DeclareOpInterfaceMethods<ShapeInferenceOpInterface>]> {
          let arguments = (ins Toy_Type:$input);
          let results = (outs F64Tensor);
          let builders = [OpBuilder<(ins "::mlir::Value":$input)>];
          let hasCustomAssemblyFormat = 1;
          let hasVerifier = 1;
          let hasCanonicalizer = 1;
          let hasFolder = 1;
        }""",
    ),
    (
        "lib/Dialect/Ops.cpp",
        "LogicalResult ReshapeOp::verify",
        """void NegOp::build(OpBuilder &b, OperationState &state, Value x) { build(b, state, x.getType(), x); }
        LogicalResult NegOp::verify() { return success(areCompatible(getInput().getType(), getType())); }
        void NegOp::print(OpAsmPrinter &out) { out << " of " << getInput() << " as " << getType(); }
        ParseResult NegOp::parse(OpAsmParser &in, OperationState &state) {
          OpAsmParser::UnresolvedOperand x;
          return failure(in.parseKeyword("of") || in.parseOperand(x) ||
                         in.parseKeywordType("as", state.types.emplace_back()) ||
                         in.resolveOperand(x, state.types[0], state.operands));
        }
        OpFoldResult NegOp::fold(FoldAdaptor known) {
          auto x = dyn_cast_or_null<SplatElementsAttr>(known.getInput());
          if (!x || x.getType() != getType()) return nullptr;
          return DenseElementsAttr::get(x.getType(), -x.getSplatValue<double>());
        }""",
    ),
    (
        "lib/IRGen/IRGen.cpp",
        "    return emitFunctionCall(call, needsValue);",
        'if (call.callee == "neg") return builder.create<NegOp>(location, emitValue(*call.arguments[0]));',
    ),
    # Chapter 3: a declared rule, which the operation offers to the canonicalizer.
    (
        "include/toy/Dialect/Canonicalize.td",
        "// A constraint is",
        "def CancelNegs : Pat<(NegOp (NegOp $x)), (replaceWithValue $x)>;",
    ),
    (
        "lib/Dialect/Canonicalize.cpp",
        "void ReshapeOp::getCanon",
        "void NegOp::getCanonicalizationPatterns(RewritePatternSet &all, MLIRContext *c) { all.add<CancelNegs>(c); }",
    ),
    # Chapter 4: the interface's method.
    (
        "lib/Dialect/Interfaces.cpp",
        "void CastOp::inferShapes",
        "void NegOp::inferShapes() { getResult().setType(cast<TensorType>(getInput().getType())); }",
    ),
    # Chapters 5 and 6: an untyped conversion pattern, whose result MLIR lowers further.
    (
        "lib/Conversion/ToyToAffine.cpp",
        "/// A store for each element.",
        """struct NegOpLowering : ConversionPattern {
          NegOpLowering(MLIRContext *c) : ConversionPattern(NegOp::getOperationName(), 1, c) {}
          LogicalResult matchAndRewrite(Operation *op, ArrayRef<Value> inputs,
                                        ConversionPatternRewriter &r) const final {
            return lowerOpToLoops(op, TensorToMemRef(), r, [&](ValueRange at) {
              return r.create<arith::NegFOp>(op->getLoc(), r.create<AffineLoadOp>(op->getLoc(), inputs[0], at));
            });
          }
        };""",
    ),
    ("lib/Conversion/ToyToAffine.cpp", "    patterns.add<LargeConstant", "patterns.add<NegOpLowering>(context);"),
]
PROGRAM = "def flip(x) { return neg(x); } def main() { print(flip([1, 2])); print(neg(neg([3, 4]))); print(neg(5)); }"


def test_each_recipe_reaches_its_chapter_and_leaves_the_earlier_ones_whole(checkout):
    for name, anchor, text in EDITS:
        checkout.edit(f"toy/{name}", anchor, f"{text}\n{anchor}")

    def output(chapter, *flags, source=PROGRAM):
        return checkout("run", "-", "--chapter", chapter, *flags, stdin=source).check().stdout

    assert output(2).count("toy.neg of") == 4
    assert output(2, "--", "-x", "mlir", source=output(2)) == output(2)
    assert output(3, "--opt").count("toy.neg of") == 2
    # Chapters 4 to 6 lose no phrase of the record, so chapter 7 stands for them.
    simplified = output(7, "--emit", "mlir", "--opt")
    assert re.search(r"toy\.neg of %\d as tensor<2xf64>", simplified)
    assert "dense<-5.000000e+00>" in simplified
    assert output(7, "--emit", "mlir-affine").count("arith.negf %") == 1
    assert output(7) == "-1.000000 -2.000000 3.000000 4.000000 -5.000000 "
