// Runs any of the passes, alone or in any order, as `mlir-opt` does.

#include "toy/Driver/Debugging.h"
#include "toy/Driver/Dialects.h"
//% if simplify
#include "toy/Hardening/LongReshapes.h"
#include "toy/Pipelines/Pipelines.h"
//% endif
//% if inlining
#include "toy/Hardening/Calls.h"
#include "toy/Transforms/Passes.h"
//% endif
//% if affine
#include "toy/Compat/AffinePasses.h"
#include "toy/Conversion/Passes.h"
#include "toy/Hardening/Loops.h"
#include "toy/Hardening/LoweredCalls.h"
//% endif
//% if llvm
#include "toy/Hardening/LLVM.h"
#include "toy/Target/Passes.h"
//% endif
//% if linalg
#include "toy/Pipelines/Linalg.h"
//% endif
//% if gpu
#include "toy/Pipelines/GPU.h"
//% endif
#if TOY_HAS_ALL_OF_MLIR
#include "toy/Compat/InitAll.h"
#endif

#include "mlir/Pass/PassRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace toy;

//% if simplify
/// Gives each of our pipelines and passes its flag.
static void registerToyPasses() {
  PassPipelineRegistration<>("toy-simplify", "Simplify a program within Toy",
                             buildSimplifyPipeline);
  registerToyReshapeHardeningPasses();
  //% if inlining
  PassPipelineRegistration<>("toy-inline",
                             "Inline all calls, and drop the private functions",
                             buildInlinePipeline);
  registerToyTransformsPasses();
  registerToyCallHardeningPasses();
  //% endif
  //% if affine
  PassPipelineRegistration<ToAffineOptions>("toy-to-affine",
                                            "Lower main to loops over buffers",
                                            buildToAffinePipeline);
  registerToyConversionPasses();
  registerToyLoopHardeningPasses();
  //% endif
  //% if llvm
  PassPipelineRegistration<ToLLVMOptions>(
      "toy-to-llvm", "Lower loops and buffers to the LLVM dialect",
      buildToLLVMPipeline);
  registerToyTargetPasses();
  registerToyLLVMHardeningPasses();
  //% endif
  //% if linalg
  registerLinalgPipelines();
  //% endif
  //% if gpu
  registerGPUPipelines();
  //% endif
}

//% endif
int main(int argc, char **argv) {
  enableDebugging();
  DialectRegistry registry;
  registerDialects(registry);
  //% if simplify
  registerToyPasses();
  //% endif

#if TOY_HAS_ALL_OF_MLIR
  registerAllOfMLIR(registry);
  const char *overview = "Toy's passes, and all of MLIR's\n";
#else
  registerTransformsPasses();
  //% if affine
  registerPass([] { return affine::createLoopFusionPass(); });
  registerPass(affine::createAffineScalarReplacementPass);
  keepLoweredCalls(registry);
  //% endif
  const char *overview =
      "Toy's passes, and MLIR's general ones: this was built "
      "without the libraries of the rest\n";
#endif
  return asMainReturnCode(MlirOptMain(argc, argv, overview, registry));
}
