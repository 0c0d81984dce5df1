// 12 factorial, by a loop.
func.func @main() -> i64 {
  %one = arith.constant 1 : i64
  %twelve = arith.constant 12 : i64
  cf.br ^loop(%one, %one : i64, i64)
^loop(%n: i64, %product: i64):
  %next_product = arith.muli %product, %n : i64
  %next = arith.addi %n, %one : i64
  %more = arith.cmpi sle, %next, %twelve : i64
  cf.cond_br %more, ^loop(%next, %next_product : i64, i64), ^done
^done:
  return %next_product : i64
}
