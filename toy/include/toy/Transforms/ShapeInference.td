// An interface lets a pass ask a question of operations that it does not know.

#ifndef TOY_SHAPE_INFERENCE_TD
#define TOY_SHAPE_INFERENCE_TD

include "mlir/IR/Interfaces.td"

def Toy_ShapeInferenceOpInterface : OpInterface<"ShapeInferenceOpInterface"> {
  let cppNamespace = "::toy";
  let description = "An operation whose result type follows from its operands.";
  let methods = [
    InterfaceMethod<[{
      Returns the result type, as exact as the operands allow. Returns null
      after reporting operands that do not go together.
    }], "::mlir::Type", "inferResultType">
  ];
}

#endif // TOY_SHAPE_INFERENCE_TD
