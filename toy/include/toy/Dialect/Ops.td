// Toy's operations. From these records mlir-tblgen writes a C++ class for each,
// with accessors, builders, a verifier, a parser and a printer. What a record
// only declares, such as `hasVerifier`, is defined in lib/Dialect/.

#ifndef TOY_OPS_TD
#define TOY_OPS_TD

include "mlir/IR/SymbolInterfaces.td"
//% if inlining
include "mlir/Interfaces/CallInterfaces.td"
include "mlir/Interfaces/CastInterfaces.td"
//% endif
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "toy/Dialect/Dialect.td"
//% if inlining
include "toy/Dialect/Interfaces.td"
//% endif
//% if structs
include "toy/Dialect/Types.td"
//% endif
//% without simplify, leave out: let hasCanonicalizer = 1;
//% without simplify, leave out: let hasCanonicalizeMethod = 1;
//% without inlining, leave out: DeclareOpInterfaceMethods<CallOpInterface>
//% without inlining, leave out: DeclareOpInterfaceMethods<ShapeInferenceOpInterface>
//% without structs, leave out: Toy_StructType

// What a function may take and return.
def Toy_Type : AnyTypeOf<[F64Tensor, Toy_StructType]>;

//===----------------------------------------------------------------------===//
// Tensors
//===----------------------------------------------------------------------===//

// `Pure` says that an operation only computes its result. That is all MLIR
// needs to delete an unused one, or to merge two that are alike.
def ConstantOp : Toy_Op<"constant", [
    AllTypesMatch<["value", "result"]>,
    //% if structs
    ConstantLike,
    //% endif
    HasParent<"FuncOp">, Pure]> {
  let summary = "A literal";
  let description = [{
    What is known while compiling is an attribute, not an operand.

    ```mlir
    %row = toy.constant dense<[0.5, 8.0]> : tensor<2xf64>
    ```
  }];
  let arguments = (ins F64ElementsAttr:$value);
  let results = (outs StaticShapeTensorOf<[F64]>:$result);
  let assemblyFormat = "attr-dict $value";
  let builders = [
    OpBuilder<(ins "::mlir::DenseElementsAttr":$value), [{
      build($_builder, $_state, value.getType(), value);
    }]>
  ];
  //% if structs
  let hasFolder = 1;
  //% endif
}

// A class holds what several records have in common.
class Toy_ElementwiseOp<string mnemonic> : Toy_Op<mnemonic, [
    DeclareOpInterfaceMethods<ShapeInferenceOpInterface>,
    HasParent<"FuncOp">, Pure]> {
  let arguments = (ins F64Tensor:$lhs, F64Tensor:$rhs);
  let results = (outs F64Tensor:$result);
  let assemblyFormat = [{
    $lhs `,` $rhs attr-dict `:`
    custom<ElementwiseTypes>(type($lhs), type($rhs), type($result))
  }];
  let hasVerifier = 1;
}

def AddOp : Toy_ElementwiseOp<"add"> {
  let summary = "The sum of two tensors, element by element";
  let description = [{
    The operands have one shape, and so has the result. If all three types are
    the same, the type is written once.

    ```mlir
    %total = toy.add %net, %tax : tensor<4xf64>
    ```
  }];
}

def MulOp : Toy_ElementwiseOp<"mul"> {
  let summary = "The product of two tensors, element by element";
  let description = [{
    This is not the product of matrices: the operands have one shape.

    ```mlir
    %area = toy.mul %w, %h : (tensor<4xf64>, tensor<4xf64>) -> tensor<*xf64>
    ```
  }];
}

//% if linalg
def MatmulOp : Toy_Op<"matmul", [
    DeclareOpInterfaceMethods<ShapeInferenceOpInterface>,
    HasParent<"FuncOp">, Pure]> {
  let summary = "The product of two matrices";
  let description = [{
    The left one has as many columns as the right one has rows. The terms of
    each sum may be added in any order, and with fused multiplications.

    ```mlir
    %c = toy.matmul %a, %b : (tensor<2x3xf64>, tensor<3x4xf64>) -> tensor<*xf64>
    ```
  }];
  let arguments = (ins F64Tensor:$lhs, F64Tensor:$rhs);
  let results = (outs F64Tensor:$result);
  let assemblyFormat =
      "$lhs `,` $rhs attr-dict `:` functional-type(operands, results)";
  let hasVerifier = 1;
}

//% endif
def TransposeOp : Toy_Op<"transpose", [
    DeclareOpInterfaceMethods<ShapeInferenceOpInterface>,
    HasParent<"FuncOp">, Pure]> {
  let summary = "A tensor with the order of its axes reversed";
  let description = [{
    Rows become columns. A tensor with fewer than two axes stays as it is.

    ```mlir
    %tall = toy.transpose(%wide : tensor<2x5xf64>) to tensor<5x2xf64>
    ```
  }];
  let arguments = (ins F64Tensor:$input);
  let results = (outs F64Tensor:$result);
  let assemblyFormat =
      "`(` $input `:` type($input) `)` attr-dict `to` type($result)";
  let hasVerifier = 1;
  let hasCanonicalizer = 1;
}

def ReshapeOp : Toy_Op<"reshape", [HasParent<"FuncOp">, Pure]> {
  let summary = "The same elements in another shape";
  let description = [{
    Elements keep their row-major order. A single element fills any shape.

    ```mlir
    %grid = toy.reshape(%row : tensor<8xf64>) to tensor<4x2xf64>
    ```
  }];
  let arguments = (ins F64Tensor:$input);
  let results = (outs StaticShapeTensorOf<[F64]>:$result);
  let assemblyFormat =
      "`(` $input `:` type($input) `)` attr-dict `to` type($result)";
  let hasVerifier = 1;
  let hasCanonicalizer = 1;
}

//% if inlining
def CastOp : Toy_Op<"cast", [
    DeclareOpInterfaceMethods<CastOpInterface>,
    DeclareOpInterfaceMethods<ShapeInferenceOpInterface>,
    HasParent<"FuncOp">, Pure]> {
  let summary = "The same tensor, with its shape forgotten or asserted";
  let description = [{
    Inlining puts one wherever an argument's type is not the parameter's. After
    shape inference both sides agree, and CastOpInterface folds it away.

    ```mlir
    %any = toy.cast %row : tensor<8xf64> to tensor<*xf64>
    ```
  }];
  let arguments = (ins F64Tensor:$input);
  let results = (outs F64Tensor:$result);
  let assemblyFormat = "$input attr-dict `:` type($input) `to` type($result)";
}

//% endif
// An operation that is not `Pure` stays in place, though it has no result.
def PrintOp : Toy_Op<"print"> {
  let summary = "Writes the elements to standard output";
  let description = [{
    Each row of a matrix gets a line of its own.

    ```mlir
    toy.print %grid : tensor<4x2xf64>
    ```
  }];
  //% if not affine
  let arguments = (ins F64Tensor:$input);
  //% elif not linalg
  // It is lowered last, so it must also take the buffer that a tensor becomes.
  let arguments = (ins AnyTypeOf<[F64Tensor, F64MemRef]>:$input);
  //% else
  // It is lowered last, so it must also take the buffer that a tensor becomes.
  // Deallocation must know that it does not free that buffer. An operation that
  // only reads would be deleted, so it counts as writing too.
  let arguments = (ins
    Arg<AnyTypeOf<[F64Tensor, F64MemRef]>, "the value", [MemRead, MemWrite]>:$input);
  //% endif
  let assemblyFormat = "$input attr-dict `:` type($input)";
}

//===----------------------------------------------------------------------===//
// Functions
//===----------------------------------------------------------------------===//

def FuncOp : Toy_Op<"func", [
    FunctionOpInterface, HasParent<"::mlir::ModuleOp">, IsolatedFromAbove]> {
  let summary = "A function";
  let description = [{
    The body is a region of one block, whose arguments are the parameters.
    Unranked tensors make the function generic in shape.

    ```mlir
    toy.func @show(%any: tensor<*xf64>) {
      toy.print %any : tensor<*xf64>
      toy.return
    }
    ```
  }];
  let arguments = (ins
    SymbolNameAttr:$sym_name,
    TypeAttrOf<FunctionType>:$function_type,
    OptionalAttr<DictArrayAttr>:$arg_attrs,
    OptionalAttr<DictArrayAttr>:$res_attrs);
  let regions = (region SizedRegion<1>:$body);
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;

  // What FunctionOpInterface asks of an operation.
  let extraClassDeclaration = [{
    ::mlir::Region *getCallableRegion() { return &getBody(); }
    ::llvm::ArrayRef<::mlir::Type> getResultTypes();
    ::llvm::ArrayRef<::mlir::Type> getArgumentTypes();
  }];
}

def ReturnOp : Toy_Op<"return", [HasParent<"FuncOp">, Pure, Terminator]> {
  let summary = "Ends a function, with or without a value";
  let description = [{
    The value must suit the result that the function declares.

    ```mlir
    toy.return %total : tensor<4xf64>
    ```
  }];
  let arguments = (ins Optional<Toy_Type>:$input);
  let assemblyFormat = "($input^ `:` type($input))? attr-dict";
  let hasVerifier = 1;
}

def GenericCallOp : Toy_Op<"generic_call", [
    DeclareOpInterfaceMethods<CallOpInterface>,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>, HasParent<"FuncOp">]> {
  let summary = "A call, with arguments of any shape";
  let description = [{
    The callee is a symbol, not an operand. A call of a function that returns
    nothing may still have a result, which must stay unused.

    ```mlir
    %area = toy.generic_call @square(%side) : (tensor<3xf64>) -> tensor<*xf64>
    ```
  }];
  let arguments = (ins
    FlatSymbolRefAttr:$callee,
    Variadic<Toy_Type>:$inputs,
    OptionalAttr<DictArrayAttr>:$arg_attrs,
    OptionalAttr<DictArrayAttr>:$res_attrs);
  let results = (outs Optional<Toy_Type>:$result);
  let assemblyFormat = [{
    $callee `(` $inputs `)` attr-dict `:` functional-type(operands, results)
  }];
  let builders = [
    OpBuilder<(ins "::mlir::Type":$result, "::llvm::StringRef":$callee,
                   "::mlir::ValueRange":$inputs), [{
      build($_builder, $_state, result, callee, inputs, nullptr, nullptr);
    }]>
  ];
}

//% if structs
//===----------------------------------------------------------------------===//
// Structs
//===----------------------------------------------------------------------===//

def StructConstantOp : Toy_Op<"struct_constant", [
    ConstantLike, HasParent<"FuncOp">, Pure]> {
  let summary = "A struct literal";
  let description = [{
    The attribute has one entry for each field: dense elements for a tensor,
    and another array for a struct.

    ```mlir
    %box = toy.struct_constant [dense<4.0> : tensor<f64>]
        : !toy.struct<tensor<*xf64>>
    ```
  }];
  let arguments = (ins ArrayAttr:$fields);
  let results = (outs Toy_StructType:$result);
  let assemblyFormat = "$fields attr-dict `:` qualified(type($result))";
  let hasFolder = 1;
  let hasVerifier = 1;
}

def StructAccessOp : Toy_Op<"struct_access", [
    DeclareOpInterfaceMethods<ShapeInferenceOpInterface>,
    HasParent<"FuncOp">, Pure]> {
  let summary = "One field of a struct";
  let description = [{
    Fields have no names in the IR, and count from 0.

    ```mlir
    %side = toy.struct_access %box[0]
        : !toy.struct<tensor<*xf64>> -> tensor<*xf64>
    ```
  }];
  let arguments = (ins Toy_StructType:$input, I64Attr:$index);
  let results = (outs Toy_Type:$result);
  let assemblyFormat = [{
    $input `[` $index `]` attr-dict `:` qualified(type($input))
    `->` type($result)
  }];
  let hasFolder = 1;
  let hasVerifier = 1;
}

//% endif
#endif // TOY_OPS_TD
