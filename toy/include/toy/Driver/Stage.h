#pragma once

namespace toy {

/// The values of `-emit`, in the order in which a program passes through them.
enum Stage {
  AST,
  //% if ir
  Bytecode,
  ToyIR,
  //% endif
  //% if affine
  AffineIR,
  //% endif
  //% if linalg
  LinalgIR,
  VectorIR,
  //% endif
  //% if gpu
  GPUIR,
  PTX,
  HSACO,
  //% endif
  //% if llvm
  LLVMDialect,
  LLVMIR,
  //% if linalg
  Object,
  //% endif
  Run,
  //% endif
};

} // namespace toy
