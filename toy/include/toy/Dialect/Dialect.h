// The class ToyDialect, as generated from Dialect.td.

#pragma once

#include "mlir/IR/Dialect.h"

#include "toy/Dialect/OpsDialect.h.inc"
