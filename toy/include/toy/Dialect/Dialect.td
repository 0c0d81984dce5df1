// The dialect: the namespace of Toy's operations, and its hooks into MLIR.

#ifndef TOY_DIALECT_TD
#define TOY_DIALECT_TD

include "mlir/IR/OpBase.td"

def Toy_Dialect : Dialect {
  let name = "toy";
  let cppNamespace = "::toy";
  let summary = "Immutable tensors of f64, in functions that take any shape";
  //% if structs

  // Folding gives an attribute; the dialect turns it back into an operation.
  let hasConstantMaterializer = 1;

  let useDefaultTypePrinterParser = 1;
  let extraClassDeclaration = [{ void registerTypes(); }];
  //% endif
}

// A trait that is written in C++, in Limits.h.
def WithinLimits : NativeOpTrait<"WithinLimits"> {
  let cppNamespace = "::toy";
}

// Every operation of Toy derives from this, and so gets the prefix `toy.`.
class Toy_Op<string mnemonic, list<Trait> traits = []>
    : Op<Toy_Dialect, mnemonic, traits # [WithinLimits]>;

#endif // TOY_DIALECT_TD
