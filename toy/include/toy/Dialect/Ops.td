// Toy's operations on tensors. From these records mlir-tblgen writes a C++
// class for each, with accessors, builders, a verifier, a parser and a printer.

#ifndef TOY_OPS_TD
#define TOY_OPS_TD

include "toy/Dialect/Base.td"

def Toy_ConstantOp : Toy_PureOp<"constant", [
    AllTypesMatch<["value", "result"]>, ConstantLike]> {
  let summary = "A literal";
  let description = [{
    What is known while compiling is an attribute, not an operand.

    ```mlir
    %row = toy.constant dense<[0.5, 8.0]> : tensor<2xf64>
    ```
  }];
  let arguments = (ins F64ElementsAttr:$value);
  let results = (outs Toy_ShapedTensor:$result);
  let assemblyFormat = "attr-dict $value";
  let hasFolder = 1;
  let builders = [
    OpBuilder<(ins "::mlir::DenseElementsAttr":$value), [{
      build($_builder, $_state, value.getType(), value);
    }]>
  ];
}

// The operands may disagree for as long as the result has no shape: a call
// that is never made, or made with other shapes, is no error yet.
class Toy_ElementwiseOp<string mnemonic> : Toy_PureOp<mnemonic, [
    PredOpTrait<"the operands have the result's shape",
                CPred<"::toy::operandsMatchResult(&$_op)">>]> {
  let arguments = (ins Toy_Tensor:$lhs, Toy_Tensor:$rhs);
  let results = (outs Toy_Tensor:$result);
  let assemblyFormat = [{
    $lhs `,` $rhs attr-dict `:`
    custom<ElementwiseTypes>(type($lhs), type($rhs), type($result))
  }];
}

def Toy_AddOp : Toy_ElementwiseOp<"add"> {
  let summary = "The sum of two tensors, element by element";
}

def Toy_MulOp : Toy_ElementwiseOp<"mul"> {
  let summary = "The product of two tensors, element by element";
}

class Toy_RearrangingOp<string mnemonic, Type resultType>
    : Toy_PureOp<mnemonic> {
  let arguments = (ins Toy_Tensor:$input);
  let results = (outs resultType:$result);
  let assemblyFormat =
      "`(` $input `:` type($input) `)` attr-dict `to` type($result)";
  let hasVerifier = 1;
}

def Toy_TransposeOp : Toy_RearrangingOp<"transpose", Toy_Tensor> {
  let summary = "A tensor with the order of its axes reversed";
}

def Toy_ReshapeOp : Toy_RearrangingOp<"reshape", Toy_ShapedTensor> {
  let summary = "The same elements in another shape";
  let description = [{
    Elements keep their row-major order. A single element fills any shape.

    ```mlir
    %grid = toy.reshape(%row : tensor<8xf64>) to tensor<4x2xf64>
    ```
  }];
  let extraClassDeclaration = [{
    /// Reports an error if the input is known not to fit.
    ::llvm::LogicalResult checkElementCount();
  }];
}

#endif // TOY_OPS_TD
