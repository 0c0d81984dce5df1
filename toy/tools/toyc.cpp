// The compiler: reads a program, takes it as far as `-emit` says, and shows it.

#include "toy/Driver/CommandLine.h"
#include "toy/Driver/Debugging.h"
#include "toy/Driver/Stage.h"
#include "toy/Frontend/Parser.h"
//% if ir
#include "toy/Driver/Dialects.h"
#include "toy/Driver/IRFiles.h"
#include "toy/IRGen/IRGen.h"
//% endif
//% if simplify
#include "toy/Pipelines/Pipelines.h"
//% endif
//% if affine
#include "toy/Hardening/LoweredCalls.h"
//% endif
//% if llvm
#include "toy/Hardening/NativeLimits.h"
#include "toy/Target/Execution.h"
//% endif
//% if linalg
#include "toy/Driver/AllDialects.h"
#include "toy/Driver/FastStages.h"
//% endif

//% if ir
#include "mlir/Pass/PassManager.h"
//% endif
#include "llvm/Support/InitLLVM.h"
//% if llvm

#include <cerrno>
#include <cstdio>
//% endif

using namespace toy;
namespace cl = llvm::cl;

namespace {
cl::OptionCategory &category = getToyOptions();

cl::opt<std::string> inputPath(cl::Positional, cl::init("-"), cl::cat(category),
                               cl::desc("[file, or - for standard input]"));

cl::opt<std::string> outputPath("o", cl::cat(category), cl::value_desc("file"),
                                cl::desc("Write here; - is standard output"));

const cl::ValuesClass stageNames = {
    {"ast", AST, "the syntax tree"},
    //% if ir
    {"mlir", ToyIR, "IR in the toy dialect"},
    {"bytecode", Bytecode, "the same IR, as bytecode"},
    //% endif
    //% if affine
    {"mlir-affine", AffineIR, "IR with loops over buffers"},
    //% endif
    //% if linalg
    {"mlir-linalg", LinalgIR, "IR with fused linalg on tensors"},
    {"mlir-vector", VectorIR, "IR with tiles of vectors, over buffers"},
    //% endif
    //% if gpu
    {"mlir-gpu", GPUIR, "IR with kernels"},
    {"ptx", PTX, "the kernels, for NVIDIA"},
    {"hsaco", HSACO, "the kernels, as a code object for AMD"},
    //% endif
    //% if llvm
    {"mlir-llvm", LLVMDialect, "IR in the LLVM dialect"},
    {"llvm", LLVMIR, "LLVM IR"},
    //% if linalg
    {"obj", Object, "an object file"},
    //% endif
    {"jit", Run, "what the program prints when it runs"},
    //% endif
};

cl::opt<Stage> stage("emit", cl::cat(category), cl::desc("What to show"),
                     stageNames);

//% if ir
enum Language { ByFileName, SourceLanguage, IRLanguage };

cl::opt<Language> language(
    "x", cl::cat(category),
    cl::desc("The input's language, if its name does not tell"),
    cl::values(clEnumValN(SourceLanguage, "toy", "a Toy program"),
               clEnumValN(IRLanguage, "mlir", "IR, as text or bytecode")));

cl::opt<bool> emitBytecode("emit-bytecode", cl::cat(category),
                           cl::desc("Write any -emit=mlir... as bytecode"));

//% endif
//% if simplify
cl::opt<bool> optimize("opt", cl::cat(category), cl::desc("Optimize"));

//% endif
//% if llvm
cl::opt<bool> lineTables("g", cl::cat(category),
                         cl::desc("Give LLVM the line of each instruction"));

//% endif
} // namespace

static ExitStatus showAST(const Source &source) {
  std::optional<ast::Module> program = parse(source);
  if (!program)
    return Failure;
  return writeOutput(
      outputPath, [&](llvm::raw_ostream &os) { dump(*program, source, os); });
}

//% if simplify
static void addPasses(mlir::PassManager &passes) {
  //% if linalg
  addExportPass(passes);
  // `lowerFast` goes on from there.
  if (stage > AffineIR)
    return buildSimplifyPipeline(passes);
  //% endif
  //% if affine
  if (stage >= AffineIR) {
    // Lowering cannot do without this: it needs one function, and every shape.
    buildSimplifyPipeline(passes);
    ToAffineOptions affineOptions;
    affineOptions.optimize = optimize.getValue();
    buildToAffinePipeline(passes, affineOptions);
    //% if llvm
    ToLLVMOptions llvmOptions;
    llvmOptions.lineTables = lineTables.getValue();
    if (stage >= LLVMDialect)
      buildToLLVMPipeline(passes, llvmOptions);
    //% endif
    return;
  }
  //% endif
  if (optimize)
    buildSimplifyPipeline(passes);
}

//% endif
//% if llvm
static CodegenOptions getCodegenOptions() {
  CodegenOptions options;
  options.optimize = optimize;
  addNativeLimits(options); // Hardening.
  return options;
}

static ExitStatus showLLVMIR(mlir::ModuleOp module) {
  std::optional<std::string> text =
      translateToLLVMIR(module, getCodegenOptions());
  if (!text)
    return Failure;
  return writeOutput(outputPath, [&](llvm::raw_ostream &os) { os << *text; });
}

static ExitStatus run(mlir::ModuleOp module) {
  if (outputPath.empty() || outputPath == "-" ||
      std::freopen(outputPath.c_str(), "w", stdout)) {
    if (mlir::failed(runJit(module, getCodegenOptions())))
      return Failure;
    if (!std::fflush(stdout) && !std::ferror(stdout))
      return Success;
  }
  return refuse("cannot write the program's output: " +
                llvm::Twine(std::strerror(errno)));
}

//% endif
//% if ir
static bool holdsIR(const Source &source) {
  if (language != ByFileName)
    return language == IRLanguage;
  return source.getName().ends_with_insensitive(".mlir") || isBytecode(source);
}

static ExitStatus compile(const Source &source) {
  mlir::DialectRegistry registry;
  registerDialects(registry);
  //% if affine
  keepLoweredCalls(registry);
  //% endif
  //% if linalg
  registerAllDialectsAndPasses(registry);
  //% endif
  mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
  reportDiagnostics(context, source);

  mlir::OwningOpRef<mlir::ModuleOp> module =
      holdsIR(source) ? readIR(context, source) : generateIR(context, source);
  if (!module)
    return Failure;

  mlir::PassManager passes(&context, "builtin.module");
  if (mlir::failed(mlir::applyPassManagerCLOptions(passes)))
    return WrongCall;
  mlir::applyDefaultTimingPassManagerCLOptions(passes);
  //% if simplify
  addPasses(passes);
  //% endif
  if (mlir::failed(passes.run(*module)))
    return Failure;

  //% if linalg
  if (stage > AffineIR)
    if (ExitStatus status = lowerFast(*module, stage, optimize, lineTables))
      return status;
  if (stage == Object)
    return writeObject(*module, getCodegenOptions(), outputPath);
  //% endif
  //% if gpu
  if (stage == PTX || stage == HSACO)
    return writeKernels(*module, stage, outputPath);
  //% endif
  //% if llvm
  if (stage >= LLVMIR)
    return stage == Run ? run(*module) : showLLVMIR(*module);
  //% endif
  bool asBytecode = emitBytecode || stage == Bytecode;
  if (asBytecode && outputPath.empty()) {
    if (llvm::outs().is_displayed())
      return refuse("bytecode is not for a terminal; use -o FILE", WrongCall);
    outputPath = "-";
  }
  return writeOutput(outputPath, [&](llvm::raw_ostream &os) {
    writeIR(*module, asBytecode, os);
  });
}

//% endif
int main(int argc, char **argv) {
  llvm::InitLLVM crashReports(argc, argv);
  enableDebugging();
  //% if ir
  stage = ToyIR;
  registerMLIROptions();
  //% endif
  if (!parseCommandLine(argc, argv, category, "The Toy compiler\n"))
    return WrongCall;
  if (isSameFile(inputPath, outputPath))
    return refuse("the output would overwrite the input", WrongCall);
  //% if llvm
  if (emitBytecode && stage >= LLVMIR)
    return refuse("-emit-bytecode goes with -emit=mlir...", WrongCall);
  //% endif
  //% if gpu
  if (emitBytecode && (stage == PTX || stage == HSACO))
    return refuse("kernels are no IR, and have no bytecode", WrongCall);
  //% endif
  //% if linalg
  if (printScheduleIfAsked())
    return Success;
  if (const char *problem = findFlagProblem(stage))
    return refuse(problem, WrongCall);
  //% endif

  std::optional<Source> source = Source::read(inputPath);
  if (!source)
    return Failure;
  //% if ir
  if (stage != AST)
    return compile(*source);
  if (holdsIR(*source) || emitBytecode)
    return refuse("-emit=ast is for Toy source, and is always text", WrongCall);
  //% endif
  return showAST(*source);
}
