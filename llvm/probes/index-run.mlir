// With j = 5 and out[i] = i + j, appends the digits table[indices[i]] and out[i] for each i: 75 26 97 48.
memref.global constant @table : memref<4xi64> = dense<[2, 4, 7, 9]>
memref.global constant @indices : memref<4xindex> = dense<[2, 0, 3, 1]>

func.func @main() -> i64 {
  %table = memref.get_global @table : memref<4xi64>
  %indices = memref.get_global @indices : memref<4xindex>
  %out = memref.alloca() : memref<4xindex>
  %first = arith.constant 0 : index
  %step = arith.constant 1 : index
  %count = arith.constant 4 : index
  %j = arith.constant 5 : index
  %none = arith.constant 0 : i64
  %ten = arith.constant 10 : i64
  cf.br ^loop(%first, %none : index, i64)
^loop(%i: index, %digits: i64):
  %sum = arith.addi %i, %j : index
  memref.store %sum, %out[%i] : memref<4xindex>
  %index = memref.load %indices[%i] : memref<4xindex>
  %gathered = memref.load %table[%index] : memref<4xi64>
  %stored = memref.load %out[%i] : memref<4xindex>
  %digit = arith.index_cast %stored : index to i64
  %0 = arith.muli %digits, %ten : i64
  %1 = arith.addi %0, %gathered : i64
  %2 = arith.muli %1, %ten : i64
  %3 = arith.addi %2, %digit : i64
  %next = arith.addi %i, %step : index
  %more = arith.cmpi ult, %next, %count : index
  cf.cond_br %more, ^loop(%next, %3 : index, i64), ^done
^done:
  return %3 : i64
}
