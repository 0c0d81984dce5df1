// Rewrites as declarations: a tree to match, its replacement, and conditions.
// mlir-tblgen writes the C++ pattern for each.

include "mlir/IR/PatternBase.td"
include "toy/Dialect/Ops.td"

def HaveOneType : Constraint<CPred<"$0.getType() == $1.getType()">>;

// A wrong reshape has to stay, so that its error can be reported.
def FitsInto : Constraint<CPred<
    "::toy::canReshape($0.getType(), cast<RankedTensorType>($1.getType()))">>;

// A literal in a new shape is a copy. Simplify.cpp rations the large ones.
def IsCheapToCopy : Constraint<CPred<"isCheapToCopy($0)">>;

def Reshaped : NativeCodeCall<"reshapeElements($0, $1.getType())">;

def DropReshapeToSameShape : Pat<
    (Toy_ReshapeOp:$result $input),
    (replaceWithValue $input),
    [(HaveOneType $input, $result)]>;

def SkipInnerReshape : Pat<
    (Toy_ReshapeOp:$outer (Toy_ReshapeOp:$inner $input)),
    (Toy_ReshapeOp $input),
    [(FitsInto $input, $inner), (FitsInto $inner, $outer)]>;

def ReshapeLiteral : Pat<
    (Toy_ReshapeOp:$result (Toy_ConstantOp:$literal $elements)),
    (Toy_ConstantOp (Reshaped $elements, $result)),
    [(FitsInto $literal, $result), (IsCheapToCopy $elements)]>;
