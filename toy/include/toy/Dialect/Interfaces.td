// An interface lets a pass ask a question of operations that it does not know.

#ifndef TOY_INTERFACES_TD
#define TOY_INTERFACES_TD

include "mlir/IR/Interfaces.td"

def ShapeInferenceOpInterface : OpInterface<"ShapeInference"> {
  let cppNamespace = "::toy";
  let description = "An operation whose result type follows from its operands.";
  let methods = [
    InterfaceMethod<[{
      Sets the result's type, as exactly as the operands allow. Operands that
      do not go together are left for the verifier, which runs after each pass.
    }], "void", "inferShapes">
  ];
}

#endif // TOY_INTERFACES_TD
