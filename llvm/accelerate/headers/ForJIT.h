// For the JIT.
#include "ForIR.h"
#include "ForObject.h"
#include "llvm/ExecutionEngine/JITLink/JITLink.h"
#include "llvm/ExecutionEngine/Orc/Core.h"
