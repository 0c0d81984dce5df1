// For MLIR's SPIR-V dialect, and what converts to or from it.
#include "ForMLIR.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Transforms/DialectConversion.h"
