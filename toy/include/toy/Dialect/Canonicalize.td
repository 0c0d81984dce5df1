// Rewrites as declarations: a tree to match, its replacement, and conditions.
// mlir-tblgen writes the C++ pattern for each.

include "mlir/IR/PatternBase.td"
include "toy/Dialect/Ops.td"

// reshape(reshape(x)) is reshape(x). A `$name` binds a value of the tree.
def ReshapeReshapeOptPattern : Pat<
    (ReshapeOp (ReshapeOp $input)),
    (ReshapeOp $input)>;

// A constraint is a C++ condition on bound values.
def TypesAreIdentical : Constraint<CPred<"$0.getType() == $1.getType()">>;

// A reshape to the shape that x already has is x.
def RedundantReshapeOptPattern : Pat<
    (ReshapeOp:$result $input),
    (replaceWithValue $input),
    [(TypesAreIdentical $input, $result)]>;

// Native code computes a part of the replacement. This calls Canonicalize.cpp.
def ReshapeConstant : NativeCodeCall<"reshapeElements($0, $1.getType())">;

// Another rewrite can bring a literal to a reshape that it does not fit. That
// reshape has to stay, so that the verifier can report it.
def Fits : Constraint<CPred<"canReshape($0.getType(), $1.getType())">>;

// The new literal is a copy, and a context never frees an attribute.
def IsCheapToCopy :
    Constraint<CPred<"$0.isSplat() || $0.size() <= maxSmallLiteral">>;

// The reshape of a literal is another literal.
def FoldConstantReshapeOptPattern : Pat<
    (ReshapeOp:$result (ConstantOp $elements)),
    (ConstantOp (ReshapeConstant $elements, $result)),
    [(Fits $elements, $result), (IsCheapToCopy $elements)]>;
