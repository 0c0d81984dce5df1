# What each chapter is made of. A chapter has its own features and those of all chapters before it.
# Inside a file, `//% if FEATURE` ... `//% endif` keeps lines for the chapters with that feature.
# A feature's `stages` are its values of -emit. The examples check a `dump` and `values`, but nothing that is `binary`, or
# that `varies` with the processor and MLIR's version.
format: 1

chapters:
  1: [frontend]
  2: [ir]
  3: [simplify]
  4: [inlining]
  5: [affine]
  6: [llvm]
  7: [structs]
  8: [linalg]
  9: [gpu]

# These are built only when --chapter names them.
on_request: [8, 9]

# Each is built on the one before. A source file gets the last one that it shares an #include with.
# They hold whole dialects, LLVM's intrinsics included, so that whatever operation a reader adds compiles.
precompiled: [precompiled/Support.h, precompiled/IR.h, precompiled/Lowering.h, precompiled/LLVM.h, precompiled/Linalg.h]

# These share most of their work, so each group is compiled as one file. Its `static` names must differ.
together:
  Dialect:
    - lib/Dialect/Canonicalize.cpp
    - lib/Dialect/Dialect.cpp
    - lib/Dialect/Interfaces.cpp
    - lib/Dialect/Ops.cpp
    - lib/Dialect/StructOps.cpp
    - lib/Dialect/Types.cpp
    - lib/Hardening/LongReshapes.cpp
    - lib/Hardening/SinkLiterals.cpp
    - lib/IRGen/IRGen.cpp
    - lib/IRGen/Structs.cpp
    - lib/Transforms/IsolateMain.cpp
    - lib/Transforms/PrepareCalls.cpp
  Pipelines:
    - lib/Conversion/ToyToLLVM.cpp
    - lib/Driver/Dialects.cpp
    - lib/Hardening/LoweredCalls.cpp
    - lib/Hardening/SharePrints.cpp
    - lib/Pipelines/Pipelines.cpp
  Syntax: [lib/Frontend/Dump.cpp, lib/Frontend/Parser.cpp]
  # None of the rest includes Ops.h, so each is compiled once for all chapters.
  Frontend: [lib/Driver/CommandLine.cpp, lib/Driver/Debugging.cpp, lib/Frontend/Hints.cpp, lib/Frontend/Source.cpp]
  Input: [lib/Dialect/Limits.cpp, lib/Dialect/Shapes.cpp, lib/Driver/IRFiles.cpp, lib/Hardening/InputGuards.cpp]
  Calls: [lib/Hardening/CheckCalls.cpp, lib/Hardening/InlineLargePrograms.cpp]
  Loops: [lib/Hardening/FusionRules.cpp, lib/Hardening/SplitMain.cpp, lib/Transforms/OptimizeLoops.cpp]
  Target:
    - lib/Hardening/Audit.cpp
    - lib/Hardening/LimitOptimization.cpp
    - lib/Hardening/NativeLimits.cpp
    - lib/Target/Execution.cpp
    - lib/Target/Passes.cpp

features:
  frontend:
    summary: the lexer, the parser and the syntax tree
    stages: {ast: dump}
    files:
      - include/toy/Driver/CommandLine.h
      - include/toy/Driver/Debugging.h
      - include/toy/Driver/Stage.h
      - include/toy/Frontend/*
      - lib/Driver/CommandLine.cpp
      - lib/Driver/Debugging.cpp
      - lib/Frontend/*
      - cmake/RunTableGen.cmake
      - cmake/Toy.cmake
      - precompiled/Support.h
    programs:
      tools/toyc.cpp: []
    tests: [test/lit.*, test/Frontend/*]

  ir:
    summary: the toy dialect, and IR generation
    stages: {bytecode: binary, mlir: dump}
    files:
      - cmake/AllOfMLIR.cmake
      - include/toy/Compat/InitAll.h
      - include/toy/Dialect/Dialect.*
      - include/toy/Dialect/Limits.h
      - include/toy/Dialect/Ops.*
      - include/toy/Dialect/Shapes.h
      - include/toy/Driver/Dialects.h
      - include/toy/Driver/IRFiles.h
      - include/toy/Hardening/InputGuards.h
      - include/toy/IRGen/IRGen.h
      - include/toy/IRGen/Support.h
      - lib/Dialect/Dialect.cpp
      - lib/Dialect/Limits.cpp
      - lib/Dialect/Ops.cpp
      - lib/Dialect/Shapes.cpp
      - lib/Driver/Dialects.cpp
      - lib/Driver/IRFiles.cpp
      - lib/Hardening/InputGuards.cpp
      - lib/IRGen/IRGen.cpp
      - precompiled/IR.h
    tablegen:
      # Named as MLIR's add_mlir_dialect names them, which makes them in a chapter's own project.
      include/toy/Dialect/Dialect.td:
        OpsDialect.h.inc: -gen-dialect-decls
        OpsDialect.cpp.inc: -gen-dialect-defs
      include/toy/Dialect/Ops.td:
        Ops.h.inc: -gen-op-decls
        Ops.cpp.inc: -gen-op-defs
    libraries: [MLIRBytecodeWriter, MLIRFunctionInterfaces, MLIRInferTypeOpInterface, MLIRParser, MLIRPass,
                MLIRSideEffectInterfaces]
    # Built on request, with the libraries that only they need.
    programs:
      tools/toy-opt.cpp: [MLIROptLib, MLIRTransforms, ToyAllOfMLIR]
      tools/toy-lsp-server.cpp: [MLIRLspServerLib]
    tests: [test/Dialect/all-dialects.mlir, test/Dialect/invalid.mlir, test/Dialect/ops.mlir, test/IRGen/functions.toy]

  simplify:
    summary: rewrite patterns, in C++ and in TableGen
    files:
      - include/toy/Compat/GreedyConfig.h
      - include/toy/Hardening/LongReshapes.h
      - include/toy/Pipelines/Pipelines.h
      - lib/Dialect/Canonicalize.cpp
      - lib/Hardening/LongReshapes.cpp
      - lib/Pipelines/Pipelines.cpp
    tablegen:
      include/toy/Dialect/Canonicalize.td:
        Canonicalize.cpp.inc: -gen-rewriters
      include/toy/Hardening/LongReshapes.td:
        LongReshapes.h.inc: -gen-pass-decls -name ToyReshapeHardening
    libraries: [MLIRTransforms]
    tests: [test/Dialect/canonicalize.mlir, test/Hardening/long-reshapes.mlir]

  inlining:
    summary: inlining, casts and shape inference, through interfaces
    files:
      - include/toy/Compat/InlineCall.h
      - include/toy/Dialect/Interfaces.h
      - include/toy/Hardening/Calls.h
      - include/toy/Transforms/Passes.h
      - lib/Dialect/Interfaces.cpp
      - lib/Hardening/CheckCalls.cpp
      - lib/Hardening/InlineLargePrograms.cpp
      - lib/Transforms/PrepareCalls.cpp
      - lib/Transforms/ShapeInference.cpp
    tablegen:
      include/toy/Dialect/Interfaces.td:
        Interfaces.h.inc: -gen-op-interface-decls
        Interfaces.cpp.inc: -gen-op-interface-defs
      include/toy/Hardening/Calls.td:
        Calls.h.inc: -gen-pass-decls -name ToyCallHardening
      include/toy/Transforms/Passes.td:
        Passes.h.inc: -gen-pass-decls -name ToyTransforms
    libraries: [MLIRAnalysis, MLIRCastInterfaces]
    tests:
      - test/Hardening/calls.mlir
      - test/Transforms/debug-output.mlir
      - test/Transforms/infer-shapes.mlir
      - test/Transforms/inline.mlir
      - test/Transforms/prepare-calls.mlir

  affine:
    summary: lowering to loops over buffers
    stages: {mlir-affine: dump}
    files:
      - include/toy/Compat/AffinePasses.h
      - include/toy/Conversion/Errors.h
      - include/toy/Conversion/Passes.h
      - include/toy/Hardening/Loops.h
      - include/toy/Hardening/LoweredCalls.h
      - include/toy/Transforms/OptimizeLoops.h
      - lib/Conversion/ToyToAffine.cpp
      - lib/Hardening/FusionRules.cpp
      - lib/Hardening/LoweredCalls.cpp
      - lib/Hardening/SinkLiterals.cpp
      - lib/Hardening/SplitMain.cpp
      - lib/Transforms/IsolateMain.cpp
      - lib/Transforms/OptimizeLoops.cpp
      - precompiled/Lowering.h
    tablegen:
      include/toy/Conversion/Passes.td:
        Passes.h.inc: -gen-pass-decls -name ToyConversion
      include/toy/Hardening/Loops.td:
        Loops.h.inc: -gen-pass-decls -name ToyLoopHardening
    libraries: [MLIRAffineTransforms, MLIRFuncDialect]
    tests:
      - test/Conversion/toy-to-affine.mlir
      - test/Hardening/split-main.mlir
      - test/Transforms/isolate-main.mlir
      - test/Transforms/optimize-loops.mlir

  llvm:
    summary: lowering to LLVM, and the JIT
    stages: {mlir-llvm: dump, llvm: dump, jit: values}
    files:
      - include/toy/Conversion/Functions.h
      - include/toy/Hardening/LLVM.h
      - include/toy/Hardening/NativeLimits.h
      - include/toy/Target/CodegenOptions.h
      - include/toy/Target/Execution.h
      - include/toy/Target/Native.h
      - include/toy/Target/Passes.h
      - lib/Conversion/ToyToLLVM.cpp
      - lib/Hardening/Audit.cpp
      - lib/Hardening/LimitOptimization.cpp
      - lib/Hardening/NativeLimits.cpp
      - lib/Hardening/SharePrints.cpp
      - lib/Target/Execution.cpp
      - lib/Target/Native.cpp
      - lib/Target/Passes.cpp
      - precompiled/LLVM.h
    tablegen:
      include/toy/Hardening/LLVM.td:
        LLVM.h.inc: -gen-pass-decls -name ToyLLVMHardening
      include/toy/Target/Passes.td:
        Passes.h.inc: -gen-pass-decls -name ToyTarget
    libraries: [MLIRAffineToStandard, MLIRArithToLLVM, MLIRBuiltinToLLVMIRTranslation, MLIRControlFlowToLLVM,
                MLIRExecutionEngine, MLIRFuncToLLVM, MLIRLLVMIRTransforms, MLIRLLVMToLLVMIRTranslation,
                MLIRMemRefToLLVM, MLIRReconcileUnrealizedCasts, MLIRSCFToControlFlow]
    tests: [test/Conversion/toy-to-llvm.mlir, test/Hardening/limit-optimization.mlir, test/Target/*]

  structs:
    summary: a type of the dialect's own
    files:
      - include/toy/Dialect/Types.h
      - include/toy/IRGen/Structs.h
      - lib/Dialect/StructOps.cpp
      - lib/Dialect/Types.cpp
      - lib/IRGen/Structs.cpp
    tablegen:
      include/toy/Dialect/Types.td:
        OpsTypes.h.inc: -gen-typedef-decls
        OpsTypes.cpp.inc: -gen-typedef-defs
    # This feature also gets each test that none lists.
    tests: [test/Dialect/structs.mlir, test/IRGen/structs.toy]

  linalg:
    summary: the matrix product, and fast native code through linalg and a transform script
    stages: {mlir-linalg: dump, mlir-vector: dump, obj: binary, mlir-llvm: varies, llvm: varies}
    files:
      - cmake/Embed.cmake
      - include/toy/Compat/Bufferization.h
      - include/toy/Compat/Peeling.h
      - include/toy/Driver/AllDialects.h
      - include/toy/Driver/FastStages.h
      - include/toy/Hardening/LinalgLimits.h
      - include/toy/Hardening/ProgramErrors.h
      - include/toy/Hardening/Steps.h
      - include/toy/Native/*
      - include/toy/Pipelines/Linalg.h
      - include/toy/Target/Object.h
      - lib/Conversion/ToyToLinalg.cpp
      - lib/Driver/AllDialects.cpp
      - lib/Driver/FastStages.cpp
      - lib/Hardening/LinalgLimits.cpp
      - lib/Hardening/OutlineLoops.cpp
      - lib/Hardening/OutlineSteps.cpp
      - lib/Hardening/ProgramErrors.cpp
      - lib/Native/*
      - lib/Pipelines/Linalg.cpp
      - lib/Target/Object.cpp
      - precompiled/Linalg.h
    tablegen:
      include/toy/Hardening/Steps.td:
        Steps.h.inc: -gen-pass-decls -name ToyStepHardening
      include/toy/Native/Passes.td:
        Passes.h.inc: -gen-pass-decls -name ToyNative
    # C++ can include each of these as a string literal, under its name and `.inc`.
    embedded: [include/toy/Native/Schedule.mlir]
    libraries: [ToyAllOfMLIR]
    tests: [test/Native/*]

  gpu:
    summary: kernels for NVIDIA's and AMD's GPUs, which also run on the CPU
    stages: {mlir-gpu: dump, ptx: dump, hsaco: binary}
    files:
      - include/toy/Compat/GPUPasses.h
      - include/toy/GPU/*
      - include/toy/Pipelines/GPU.h
      - include/toy/Target/Kernels.h
      - lib/GPU/*
      - lib/Pipelines/GPU.cpp
      - lib/Target/Kernels.cpp
      - runtime/cuda.c
    tablegen:
      include/toy/GPU/Passes.td:
        Passes.h.inc: -gen-pass-decls -name ToyGPU
    libraries: [MLIRGPUToLLVMIRTranslation, MLIRNVVMToLLVMIRTranslation, MLIRROCDLToLLVMIRTranslation, MLIRTargetLLVM]
    tests: [test/GPU/*]
