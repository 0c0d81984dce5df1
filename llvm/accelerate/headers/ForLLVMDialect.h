// For MLIR's LLVM dialect, and what converts to or from it.
#include "ForMLIR.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
