#pragma once

#include "toy/Dialect/ProgramOps.h"
#include "toy/Transforms/ShapeInference.h"

#define GET_TYPEDEF_CLASSES
#include "toy/Dialect/StructTypes.h.inc"

#define GET_OP_CLASSES
#include "toy/Dialect/StructOps.h.inc"
