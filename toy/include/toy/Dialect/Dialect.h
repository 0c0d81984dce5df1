#pragma once

#include "mlir/IR/Dialect.h"

#include "toy/Dialect/Dialect.h.inc"
