// A type of the dialect's own. From this record mlir-tblgen writes its class,
// its storage (StructTypeStorage), its parser and its printer.

#ifndef TOY_TYPES_TD
#define TOY_TYPES_TD

include "mlir/IR/AttrTypeBase.td"
include "toy/Dialect/Dialect.td"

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
  let parameters = (ins
    OptionalArrayRefParameter<"::mlir::Type">:$elementTypes);
  let assemblyFormat = "`<` (`>`) : ($elementTypes^ `>`)?";
  let genVerifyDecl = 1;
}

#endif // TOY_TYPES_TD
