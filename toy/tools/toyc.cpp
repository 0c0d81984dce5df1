// The compiler: reads a program, takes it as far as `-emit` says, and shows it.

#include "toy/Driver/CommandLine.h"
#include "toy/Driver/Debugging.h"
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
#include "toy/Target/Execution.h"
//% endif
//% if linalg
#include "toy/Driver/AllDialects.h"
#include "toy/Hardening/LinalgLimits.h"
#include "toy/Native/Passes.h"
#include "toy/Native/Schedule.h"
#include "toy/Pipelines/Linalg.h"
#include "toy/Target/Object.h"
#include "toy/Transforms/Passes.h"
//% endif
//% if gpu
#include "toy/GPU/Passes.h"
#include "toy/Pipelines/GPU.h"
#include "toy/Target/Kernels.h"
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
/// In the order in which a program passes through them.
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

cl::OptionCategory category("Toy options");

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
//% if linalg
cl::opt<std::string>
    schedule("schedule", cl::cat(category), cl::value_desc("file"),
             cl::desc("A transform script in place of Toy's own"));

cl::opt<bool>
    printSchedule("print-schedule", cl::cat(category),
                  cl::desc("Print Toy's own script, and do nothing else"));

cl::opt<std::string> cpu("cpu", cl::cat(category), cl::value_desc("name"),
                         cl::desc("The processor, or native; by default any"));

cl::list<std::string>
    exports("export", cl::cat(category), cl::value_desc("f(2x3,3x4)"),
            cl::desc("Compile this function for C, and no main"));

//% endif
//% if gpu
cl::opt<std::string> arch("arch", cl::cat(category), cl::value_desc("name"),
                          cl::desc("The GPU; by default sm_75 or gfx90a"));

cl::opt<bool> forCUDA("cuda", cl::cat(category),
                      cl::desc("Launch the kernels on a GPU, not on the CPU"));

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
  if (!exports.empty())
    passes.addPass(createExportPass({{exports.begin(), exports.end()}}));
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
static ExitStatus showLLVMIR(mlir::ModuleOp module) {
  std::optional<std::string> text = translateToLLVMIR(module, optimize);
  if (!text)
    return Failure;
  return writeOutput(outputPath, [&](llvm::raw_ostream &os) { os << *text; });
}

static ExitStatus run(mlir::ModuleOp module) {
  if (outputPath.empty() || outputPath == "-" ||
      std::freopen(outputPath.c_str(), "w", stdout)) {
    if (mlir::failed(runJit(module, optimize)))
      return Failure;
    if (!std::fflush(stdout) && !std::ferror(stdout))
      return Success;
  }
  return refuse("cannot write the program's output: " +
                llvm::Twine(std::strerror(errno)));
}

//% endif
//% if linalg
static ExitStatus writeBinary(const std::string &bytes) {
  if (outputPath.empty() && llvm::outs().is_displayed())
    return refuse("this output is not for a terminal; use -o FILE", WrongCall);
  return writeOutput(outputPath.empty() ? "-" : outputPath.c_str(),
                     [&](llvm::raw_ostream &os) { os << bytes; });
}

static ExitStatus showObject(mlir::ModuleOp module) {
  llvm::Expected<std::string> bytes = emitObject(module, cpu, optimize);
  return bytes ? writeBinary(*bytes) : refuse(toString(bytes.takeError()));
}

//% if gpu
static bool makesKernels() { return stage >= GPUIR && exports.empty(); }

static ExitStatus showKernels(mlir::ModuleOp module) {
  std::optional<std::string> file =
      stage == PTX ? emitPTX(module, arch) : emitHSACO(module, arch);
  if (!file)
    return Failure;
  if (stage == HSACO)
    return writeBinary(*file);
  return writeOutput(outputPath, [&](llvm::raw_ostream &os) { os << *file; });
}

//% endif
/// Returns why the flags of the fast stages do not go together, or null.
static const char *findFlagProblem() {
  if (!cpu.empty() && stage == Run && cpu != "native")
    return "the JIT always uses this machine's processor";
  if (!exports.empty() && (stage == Run || stage == AffineIR || stage == AST))
    return "-export goes with -emit=obj, and the stages that lead there";
  if (!schedule.empty() && stage < VectorIR)
    return "-schedule goes with -emit=mlir-vector, and the stages after it";
  //% if gpu
  if (!schedule.empty() && makesKernels())
    return "kernels have no schedule; use -emit=mlir-vector, or chapter 8";
  if (!exports.empty() && (forCUDA || (stage >= GPUIR && stage <= HSACO)))
    return "an exported function has no kernels";
  if (forCUDA && (stage < LLVMDialect || stage == Run))
    return "-cuda goes with -emit=obj, and the stages that lead there";
  if (emitBytecode && (stage == PTX || stage == HSACO))
    return "-emit-bytecode goes with -emit=mlir...";
  if (arch.empty())
    arch = stage == HSACO ? "gfx90a" : "sm_75";
  if (stage == HSACO ? !isAMDArch(arch) : !isNVIDIAArch(arch))
    return "-arch takes sm_50 to sm_90, or with -emit=hsaco a name such as "
           "gfx90a";
  //% endif
  return nullptr;
}

/// Adds the passes from simplified Toy to the stage that is asked for.
static void addLinalgPasses(mlir::PassManager &passes, VectorUnit unit) {
  if (exports.empty())
    passes.addPass(createIsolateMainPass());
  buildToLinalgPipeline(passes);
  if (stage == LinalgIR)
    return;
  //% if gpu
  if (makesKernels()) {
    buildBufferizePipeline(passes);
    return buildToGPUPipeline(passes);
  }
  //% endif
  passes.addPass(
      createApplySchedulePass({schedule, unit.lanes, unit.registers}));
  buildBufferizePipeline(passes);
  if (!exports.empty())
    passes.nest("func.func").addPass(createCheckAllocationsPass());
}

static void addLLVMPasses(mlir::PassManager &passes) {
  ToLLVMOptions options;
  options.lineTables = lineTables.getValue();
  //% if gpu
  if (forCUDA)
    buildCUDAPipeline(passes, arch);
  else
    passes.addPass(createSimulateGPUPass());
  //% endif
  buildLowerVectorsPipeline(passes);
  buildToLLVMPipeline(passes, options);
}

/// The way on depends on how large the program is once it has been inlined.
static ExitStatus lowerFast(mlir::ModuleOp module) {
  llvm::Expected<VectorUnit> unit =
      getVectorUnit(stage == Run ? "native" : cpu.c_str());
  if (!unit)
    return refuse(toString(unit.takeError()), WrongCall);
  mlir::PassManager passes(module->getName());
  if (mlir::failed(mlir::applyPassManagerCLOptions(passes)))
    return WrongCall;
  mlir::applyDefaultTimingPassManagerCLOptions(passes);

  // Hardening: a program past the limits can still run, as plain loops.
  if (mlir::Operation *op = findOpPastLinalgLimits(module)) {
    bool needsLinalg =
        stage < LLVMDialect || !exports.empty() || !schedule.empty();
    //% if gpu
    needsLinalg |= forCUDA;
    //% endif
    if (needsLinalg) {
      op->emitError("this is past the limit of ")
          << linalgLimits << " for linalg";
      return Failure;
    }
    ToAffineOptions options;
    options.optimize = optimize.getValue();
    buildToAffinePipeline(passes, options);
  } else if (holdsTensors(module)) {
    addLinalgPasses(passes, *unit);
  }
  if (stage >= LLVMDialect)
    addLLVMPasses(passes);
  return mlir::failed(passes.run(module)) ? Failure : Success;
}

//% endif
//% if ir
static bool holdsIR(const Source &source) {
  if (language != ByFileName)
    return language == IRLanguage;
  return source.getName().ends_with(".mlir") || isBytecode(source);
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
  if (ExitStatus status = stage > AffineIR ? lowerFast(*module) : Success)
    return status;
  if (stage == Object)
    return showObject(*module);
  //% endif
  //% if gpu
  if (stage == PTX || stage == HSACO)
    return showKernels(*module);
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
  //% if linalg
  if (printSchedule)
    return writeOutput("-",
                       [](llvm::raw_ostream &os) { os << defaultSchedule; });
  if (const char *problem = findFlagProblem())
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
