#include "toy/Driver/FastStages.h"
#include "toy/Hardening/LinalgLimits.h"
#include "toy/Hardening/ProgramErrors.h"
#include "toy/Hardening/Steps.h"
#include "toy/Native/Passes.h"
#include "toy/Native/Schedule.h"
#include "toy/Pipelines/Linalg.h"
#include "toy/Pipelines/Pipelines.h"
#include "toy/Target/Object.h"
#include "toy/Transforms/Passes.h"
//% if gpu
#include "toy/GPU/Passes.h"
#include "toy/Pipelines/GPU.h"
#include "toy/Target/Kernels.h"
//% endif

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace toy;
namespace cl = llvm::cl;

namespace {
cl::opt<std::string>
    schedulePath("schedule", cl::cat(getToyOptions()), cl::value_desc("file"),
                 cl::desc("A transform script in place of Toy's own"));

cl::opt<bool>
    printSchedule("print-schedule", cl::cat(getToyOptions()),
                  cl::desc("Print Toy's own script, and do nothing else"));

cl::opt<std::string>
    cpuName("cpu", cl::cat(getToyOptions()), cl::value_desc("name"),
            cl::desc("The processor, or native; by default any"));

cl::opt<unsigned>
    threadCount("max-threads", cl::cat(getToyOptions()), cl::init(1),
                cl::desc("How many threads may share a large product"));

cl::list<std::string>
    exportedFunctions("export", cl::cat(getToyOptions()),
                      cl::value_desc("f(2x3,3x4)"),
                      cl::desc("Compile this function for C, and no main"));

//% if gpu
cl::opt<std::string> archName("arch", cl::cat(getToyOptions()),
                              cl::value_desc("name"),
                              cl::desc("The GPU; by default sm_75 or gfx90a"));

cl::opt<bool> forCUDA("cuda", cl::cat(getToyOptions()),
                      cl::desc("Launch the kernels on a GPU, not on the CPU"));

//% endif
} // namespace

bool toy::printScheduleIfAsked() {
  if (printSchedule)
    llvm::outs() << defaultSchedule;
  return printSchedule;
}

void toy::addExportPass(mlir::PassManager &passes) {
  if (!exportedFunctions.empty())
    passes.addPass(createExportPass(
        {{exportedFunctions.begin(), exportedFunctions.end()}}));
}

static ExitStatus writeBinary(const std::string &bytes,
                              llvm::StringRef outputPath) {
  if (outputPath.empty() && llvm::outs().is_displayed())
    return refuse("this output is not for a terminal; use -o FILE", WrongCall);
  return writeOutput(outputPath.empty() ? "-" : outputPath,
                     [&](llvm::raw_ostream &os) { os << bytes; });
}

ExitStatus toy::writeObject(mlir::ModuleOp module, CodegenOptions options,
                            llvm::StringRef outputPath) {
  options.preparations.push_back(reportProgramErrors); // Hardening.
  llvm::Expected<std::string> bytes = emitObject(module, cpuName, options);
  return bytes ? writeBinary(*bytes, outputPath)
               : refuse(toString(bytes.takeError()));
}

//% if gpu
static bool makesKernels(Stage stage) {
  return stage >= GPUIR && exportedFunctions.empty();
}

ExitStatus toy::writeKernels(mlir::ModuleOp module, Stage stage,
                             llvm::StringRef outputPath) {
  std::optional<std::string> file =
      stage == PTX ? emitPTX(module, archName) : emitHSACO(module, archName);
  if (!file)
    return Failure;
  if (stage == HSACO)
    return writeBinary(*file, outputPath);
  return writeOutput(outputPath, [&](llvm::raw_ostream &os) { os << *file; });
}

//% endif
const char *toy::findFlagProblem(Stage stage) {
  if (!cpuName.empty() && stage == Run && cpuName != "native")
    return "the JIT always uses this machine's processor";
  if (!exportedFunctions.empty() &&
      (stage == Run || stage == AffineIR || stage == AST))
    return "-export goes with -emit=obj, and the stages that lead there";
  if (!schedulePath.empty() && stage < VectorIR)
    return "-schedule goes with -emit=mlir-vector, and the stages after it";
  if (threadCount < 1 || threadCount > 1024)
    return "-max-threads takes a number from 1 to 1024";
  //% if gpu
  if (threadCount > 1 && makesKernels(stage))
    return "-max-threads is not for kernels; use -export, or chapter 8";
  if (!schedulePath.empty() && makesKernels(stage))
    return "kernels have no schedule; use -emit=mlir-vector, or chapter 8";
  if (!exportedFunctions.empty() &&
      (forCUDA || (stage >= GPUIR && stage <= HSACO)))
    return "an exported function has no kernels";
  if (forCUDA && (stage < LLVMDialect || stage == Run))
    return "-cuda goes with -emit=obj, and the stages that lead there";
  if (archName.empty())
    archName = stage == HSACO ? "gfx90a" : "sm_75";
  if (stage == HSACO ? !isAMDArch(archName) : !isNVIDIAArch(archName))
    return "-arch takes sm_50 to sm_90, or with -emit=hsaco a name such as "
           "gfx90a";
  //% endif
  return nullptr;
}

/// Adds the passes from simplified Toy to the stage that is asked for.
static void addLinalgPasses(mlir::PassManager &passes, Stage stage,
                            VectorUnit unit) {
  buildToLinalgPipeline(passes);
  if (stage == LinalgIR)
    return;
  // Hardening. A script of the user's may fuse steps, so it gets them together.
  if (schedulePath.empty())
    passes.addPass(createOutlineStepsPass());
  //% if gpu
  if (makesKernels(stage)) {
    buildBufferizePipeline(passes);
    return buildToGPUPipeline(passes);
  }
  //% endif
  // A script of the user's makes its own parallel loops.
  if (threadCount > 1 && schedulePath.empty())
    passes.addPass(createSplitProductsPass(
        {chooseTiles(unit.lanes, unit.registers).panelWidth}));
  passes.addPass(
      createApplySchedulePass({schedulePath, unit.lanes, unit.registers}));
  buildBufferizePipeline(passes);
  if (threadCount > 1)
    passes.addPass(createRunOnThreadsPass({threadCount}));
  if (exportedFunctions.empty())
    return;
  passes.addPass(createHoistScratchPass()); // Hardening.
  passes.addNestedPass<mlir::func::FuncOp>(createCheckAllocationsPass());
  passes.addPass(createAllowOverlapPass());
}

static void addLLVMPasses(mlir::PassManager &passes, bool lineTables) {
  ToLLVMOptions options;
  options.lineTables = lineTables;
  //% if gpu
  if (forCUDA)
    buildCUDAPipeline(passes, archName);
  else
    passes.addPass(createSimulateGPUPass());
  //% endif
  buildLowerVectorsPipeline(passes);
  buildToLLVMPipeline(passes, options);
}

ExitStatus toy::lowerFast(mlir::ModuleOp module, Stage stage, bool optimize,
                          bool lineTables) {
  llvm::Expected<VectorUnit> unit =
      getVectorUnit(stage == Run ? "native" : cpuName.c_str());
  if (!unit)
    return refuse(toString(unit.takeError()), WrongCall);
  mlir::PassManager passes(module->getName());
  if (mlir::failed(mlir::applyPassManagerCLOptions(passes)))
    return WrongCall;
  mlir::applyDefaultTimingPassManagerCLOptions(passes);

  if (exportedFunctions.empty())
    passes.addPass(createIsolateMainPass());
  // Hardening: a program past the limits can still run, as plain loops.
  if (mlir::Operation *op = findOpPastLinalgLimits(module)) {
    bool needsLinalg = stage < LLVMDialect || !exportedFunctions.empty() ||
                       !schedulePath.empty();
    //% if gpu
    needsLinalg |= forCUDA;
    //% endif
    if (needsLinalg) {
      op->emitError("this is past the limit of ")
          << linalgLimits << " for linalg";
      return Failure;
    }
    ToAffineOptions options;
    options.optimize = optimize;
    buildToAffinePipeline(passes, options);
  } else if (holdsTensors(module)) {
    addLinalgPasses(passes, stage, *unit);
  }
  if (stage >= LLVMDialect)
    addLLVMPasses(passes, lineTables);
  return mlir::failed(passes.run(module)) ? Failure : Success;
}
