// The dialect: the namespace of Toy's operations, and its hooks into MLIR.

#ifndef TOY_DIALECT_TD
#define TOY_DIALECT_TD

include "mlir/IR/DialectBase.td"

def Toy_Dialect : Dialect {
  let name = "toy";
  let cppNamespace = "::toy";
  let summary = "Immutable tensors of f64, in functions that take any shape";
  //% if simplify

  // `-canonicalize` asks the dialect for its rewrite patterns.
  let hasCanonicalizer = 1;
  //% endif
  //% if structs

  // Folding gives an attribute; the dialect turns it back into an operation.
  let hasConstantMaterializer = 1;
  let useDefaultTypePrinterParser = 1;
  let extraClassDeclaration = [{ void registerStructs(); }];
  //% endif
}

#endif // TOY_DIALECT_TD
