#include "toy/Driver/Dialects.h"
#include "toy/Dialect/Dialect.h"
//% if affine

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
//% if llvm
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
//% endif
#include "mlir/Dialect/MemRef/IR/MemRef.h"
//% endif

using namespace mlir;

void toy::registerDialects(DialectRegistry &registry) {
  registry.insert<ToyDialect>();
  //% if affine
  registry.insert<affine::AffineDialect, arith::ArithDialect, func::FuncDialect,
                  memref::MemRefDialect>();
  //% endif
  //% if llvm
  registry.insert<LLVM::LLVMDialect>();
  //% endif
}
