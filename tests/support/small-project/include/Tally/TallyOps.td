include "mlir/IR/OpBase.td"

def Tally_Dialect : Dialect {
  let name = "tally";
  let cppNamespace = "::tally";
}

def Tally_MarkOp : Op<Tally_Dialect, "mark"> {
  let summary = "Makes some strokes";
  let arguments = (ins I32Attr:$strokes);
  let assemblyFormat = "$strokes attr-dict";
  let hasVerifier = 1;
}
