// A type of the dialect's own, and the operations on it.

#ifndef TOY_STRUCT_OPS_TD
#define TOY_STRUCT_OPS_TD

include "mlir/IR/AttrTypeBase.td"
include "toy/Dialect/Base.td"
include "toy/Transforms/ShapeInference.td"

def Toy_StructType : TypeDef<Toy_Dialect, "Struct"> {
  let mnemonic = "struct";
  let summary = "a struct";
  let description = [{
    A context keeps one instance of each type, so structs with the same field
    types are the same type, whatever the source called them.

    ```mlir
    !toy.struct<tensor<*xf64>, !toy.struct<tensor<*xf64>>>
    ```
  }];
  let parameters = (ins OptionalArrayRefParameter<"::mlir::Type">:$fields);
  let assemblyFormat = "`<` (`>`) : ($fields^ `>`)?";
  let genVerifyDecl = 1;
}

def Toy_StructConstantOp : Toy_PureOp<"struct_constant", [ConstantLike]> {
  let summary = "A struct literal";
  let description = [{
    The attribute has one entry for each field: dense elements for a tensor,
    and another array for a struct.
  }];
  let arguments = (ins ArrayAttr:$fields);
  let results = (outs Toy_StructType:$result);
  let assemblyFormat = "$fields attr-dict `:` qualified(type($result))";
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Toy_StructAccessOp : Toy_PureOp<"struct_access", [
    DeclareOpInterfaceMethods<Toy_ShapeInferenceOpInterface>]> {
  let summary = "One field of a struct";
  let arguments = (ins Toy_StructType:$owner, I64Attr:$index);
  let results = (outs Toy_Value:$result);
  let assemblyFormat = [{
    $owner `[` $index `]` attr-dict `:` qualified(type($owner))
    `->` type($result)
  }];
  let hasFolder = 1;
  let hasVerifier = 1;
}

#endif // TOY_STRUCT_OPS_TD
