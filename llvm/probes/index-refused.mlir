func.func @compare(%a: f32) -> i1 {
  %less = arith.cmpi slt, %a, %a : f32
  return %less : i1
}
