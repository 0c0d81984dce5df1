include "mlir/Interfaces/CastInterfaces.td"
include "toy/Dialect/Base.td"
include "toy/Transforms/ShapeInference.td"

def Toy_CastOp : Toy_PureOp<"cast", [
    DeclareOpInterfaceMethods<CastOpInterface>,
    DeclareOpInterfaceMethods<Toy_ShapeInferenceOpInterface>]> {
  let summary = "The same tensor, with its shape forgotten or asserted";
  let description = [{
    Inlining puts one wherever an argument's type is not the parameter's. After
    shape inference both sides agree, and CastOpInterface folds it away.

    ```mlir
    %any = toy.cast %row : tensor<8xf64> to tensor<*xf64>
    ```
  }];
  let arguments = (ins Toy_Tensor:$source);
  let results = (outs Toy_Tensor:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `to` type($result)";
}
