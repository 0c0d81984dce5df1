// RUN: not toyc -emit=mlir "%s" 2>&1 | FileCheck "%s"

toy.func @show(%x: tensor<2xf64>) {
  // CHECK: no-string.mlir:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}}'label'
  toy.print %x {label = 3} : tensor<2xf64>
  toy.return
}
