// For the AMDGPU back end, whose subtarget header brings large generated
// tables.
#include "ForCodeGen.h"

#include "AMDGPU.h"
#include "GCNSubtarget.h"
#include "SIMachineFunctionInfo.h"
