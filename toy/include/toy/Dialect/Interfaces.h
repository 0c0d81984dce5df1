// The class ShapeInference, as generated from Interfaces.td.

#pragma once

#include "mlir/IR/OpDefinition.h"

#include "toy/Dialect/Interfaces.h.inc"
