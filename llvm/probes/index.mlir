// Only verified: arithmetic on tensors has no direct lowering.
func.func @arithmetic(%a: index, %b: tensor<4xindex>) -> (i1, tensor<4xi1>) {
  %sum = arith.addi %a, %a : index
  %product = arith.muli %sum, %a : index
  %less = arith.cmpi slt, %sum, %product : index
  %sums = arith.addi %b, %b : tensor<4xindex>
  %products = arith.muli %sums, %b : tensor<4xindex>
  %lesser = arith.cmpi slt, %sums, %products : tensor<4xindex>
  return %less, %lesser : i1, tensor<4xi1>
}
