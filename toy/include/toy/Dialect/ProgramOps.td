// The operations that give a program its form: functions, calls and output.
// Those that compute are in Ops.td.

#ifndef TOY_PROGRAM_OPS_TD
#define TOY_PROGRAM_OPS_TD

include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/CallInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "toy/Dialect/Base.td"

def Toy_FuncOp : Toy_Op<"func", [
    FunctionOpInterface, HasParent<"::mlir::ModuleOp">, IsolatedFromAbove]> {
  let summary = "A function";
  let description = [{
    The body is a region of one block, whose arguments are the parameters.
    Unranked tensors make the function generic in shape.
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

def Toy_ReturnOp : Toy_PureOp<"return", [Terminator]> {
  let summary = "Ends a function, with or without a value";
  let arguments = (ins Optional<Toy_Value>:$value);
  let assemblyFormat = "($value^ `:` type($value))? attr-dict";
  let hasVerifier = 1;
}

def Toy_GenericCallOp : Toy_Op<"generic_call", [
    HasParent<"FuncOp">,
    DeclareOpInterfaceMethods<CallOpInterface>,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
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
    Variadic<Toy_Value>:$arguments,
    OptionalAttr<DictArrayAttr>:$arg_attrs,
    OptionalAttr<DictArrayAttr>:$res_attrs);
  let results = (outs Optional<Toy_Value>:$result);
  let assemblyFormat = [{
    $callee `(` $arguments `)` attr-dict `:` functional-type(operands, results)
  }];
  let builders = [
    OpBuilder<(ins "::mlir::Type":$result, "::llvm::StringRef":$callee,
                   "::mlir::ValueRange":$arguments), [{
      build($_builder, $_state, result, callee, arguments, nullptr, nullptr);
    }]>
  ];
}

// With no word on side effects, MLIR assumes the worst and leaves it in place.
def Toy_PrintOp : Toy_Op<"print"> {
  let summary = "Writes the elements to standard output";
  let arguments = (ins Type<CPred<"::toy::isPrintable($_self)">,
                            "a shaped value of f64">:$input);
  let assemblyFormat = "$input attr-dict `:` type($input)";
}

#endif // TOY_PROGRAM_OPS_TD
