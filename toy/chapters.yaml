# What each chapter is made of. A chapter has its own features and those of all chapters before it.
# Inside a file, `//% if FEATURE` ... `//% endif` keeps lines for the chapters with that feature.
format: 1

chapters:
  1: [frontend]
  2: [ir]
  3: [simplify]
  4: [inlining]
  5: [affine]
  6: [llvm]
  7: [structs]

# Each is built on the one before. A source file gets the last one that it shares an #include with.
precompiled: [precompiled/Support.h, precompiled/IR.h, precompiled/Lowering.h]

# The conditions in these files switch hooks of the dialect's class, and nothing in the code generated for
# operations. So .td files that include them are still compiled once. Put no other condition there.
hooks_only: [include/toy/Dialect/Dialect.td]

features:
  frontend:
    summary: the lexer, the parser and the syntax tree
    files:
      - include/toy/Driver/CommandLine.h
      - include/toy/Frontend/*
      - lib/Driver/CommandLine.cpp
      - lib/Frontend/*
      - cmake/*
      - precompiled/Support.h
    programs:
      tools/toyc.cpp: []

  ir:
    summary: the toy dialect, and IR generation
    files:
      - include/toy/Compat/Create.h
      - include/toy/Dialect/Base.td
      - include/toy/Dialect/Dialect.*
      - include/toy/Dialect/Ops.*
      - include/toy/Dialect/ProgramOps.*
      - include/toy/Dialect/Registration.h
      - include/toy/Dialect/Types.h
      - include/toy/Driver/Dialects.h
      - include/toy/Driver/Guards.h
      - include/toy/Driver/IRFiles.h
      - include/toy/IRGen/IRGen.h
      - include/toy/IRGen/Support.h
      - lib/Dialect/Dialect.cpp
      - lib/Dialect/Ops.cpp
      - lib/Dialect/ProgramOps.cpp
      - lib/Dialect/Types.cpp
      - lib/Driver/Guards.cpp
      - lib/Driver/IRFiles.cpp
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
      include/toy/Dialect/ProgramOps.td:
        ProgramOps.h.inc: -gen-op-decls
        ProgramOps.cpp.inc: -gen-op-defs
    libraries: [MLIRBytecodeWriter, MLIRFunctionInterfaces, MLIRInferTypeOpInterface, MLIRParser, MLIRPass,
                MLIRSideEffectInterfaces]
    # Built on request, with the libraries that only they need.
    programs:
      tools/toy-opt.cpp: [MLIROptLib, MLIRTransforms]
      tools/toy-lsp-server.cpp: [MLIRLspServerLib]

  simplify:
    summary: rewrite patterns, in C++ and in TableGen
    files:
      - include/toy/Compat/Canonicalizer.h
      - include/toy/Transforms/ReshapeRules.td
      - include/toy/Transforms/Simplify.h
      - lib/Transforms/Simplify.cpp
    tablegen:
      include/toy/Transforms/ReshapeRules.td:
        ReshapeRules.cpp.inc: -gen-rewriters
    libraries: [MLIRTransforms]

  inlining:
    summary: inlining, casts and shape inference, through interfaces
    files:
      - include/toy/Compat/InlineCall.h
      - include/toy/Dialect/CastOp.td
      - include/toy/Transforms/Inlining.h
      - include/toy/Transforms/ShapeInference.*
      - lib/Transforms/Inlining.cpp
      - lib/Transforms/ShapeInference.cpp
    tablegen:
      include/toy/Dialect/CastOp.td:
        CastOp.h.inc: -gen-op-decls
        CastOp.cpp.inc: -gen-op-defs
      include/toy/Transforms/ShapeInference.td:
        ShapeInference.h.inc: -gen-op-interface-decls
        ShapeInference.cpp.inc: -gen-op-interface-defs
    libraries: [MLIRAnalysis, MLIRCastInterfaces]

  affine:
    summary: lowering to loops over buffers
    files:
      - include/toy/Compat/AffinePasses.h
      - include/toy/Lowering/Affine.h
      - include/toy/Lowering/Loops.h
      - lib/Lowering/FusionRules.cpp
      - lib/Lowering/LowerToAffine.cpp
      - lib/Lowering/OptimizeLoops.cpp
      - lib/Lowering/SplitFunction.cpp
      - precompiled/Lowering.h
    libraries: [MLIRAffineTransforms, MLIRFuncDialect]

  llvm:
    summary: lowering to LLVM, and the JIT
    files:
      - include/toy/Lowering/LLVM.h
      - include/toy/Lowering/Native.h
      - lib/Lowering/Audit.cpp
      - lib/Lowering/Execution.cpp
      - lib/Lowering/ExpandPrints.cpp
      - lib/Lowering/LowerToLLVM.cpp
      - lib/Lowering/Native.cpp
    libraries: [MLIRAffineToStandard, MLIRArithToLLVM, MLIRBuiltinToLLVMIRTranslation, MLIRControlFlowToLLVM,
                MLIRExecutionEngine, MLIRFuncToLLVM, MLIRLLVMIRTransforms, MLIRLLVMToLLVMIRTranslation,
                MLIRMemRefToLLVM, MLIRSCFToControlFlow]

  structs:
    summary: a type of the dialect's own
    files:
      - include/toy/Dialect/StructOps.*
      - include/toy/IRGen/Structs.h
      - lib/Dialect/StructOps.cpp
      - lib/IRGen/Structs.cpp
    tablegen:
      include/toy/Dialect/StructOps.td:
        StructOps.h.inc: -gen-op-decls
        StructOps.cpp.inc: -gen-op-defs
        StructTypes.h.inc: -gen-typedef-decls
        StructTypes.cpp.inc: -gen-typedef-defs
