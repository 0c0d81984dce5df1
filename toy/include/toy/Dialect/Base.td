// The classes and type constraints that Toy's operations are written with.

#ifndef TOY_BASE_TD
#define TOY_BASE_TD

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "toy/Dialect/Dialect.td"

class Toy_Op<string mnemonic, list<Trait> traits = []>
    : Op<Toy_Dialect, mnemonic, traits>;

// `Pure` says that an operation only computes its result. That is all MLIR
// needs to delete an unused one, or to merge two that are alike.
class Toy_PureOp<string mnemonic, list<Trait> traits = []>
    : Toy_Op<mnemonic, !listconcat([Pure, HasParent<"FuncOp">], traits)>;

// A constraint is a predicate that the generated verifier checks.
def Toy_Tensor : Type<CPred<"::toy::isTensor($_self)">,
    "a tensor of f64, unranked or with a fixed shape within Toy's limits",
    "::mlir::TensorType">;

def Toy_ShapedTensor : Type<
    And<[Toy_Tensor.predicate, HasStaticShapePred]>,
    "a tensor of f64 with a fixed shape within Toy's limits",
    "::mlir::RankedTensorType">;

def Toy_Value : Type<CPred<"::toy::isValue($_self)">, "a value of Toy">;

#endif // TOY_BASE_TD
