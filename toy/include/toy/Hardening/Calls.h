// Hardening: skip it on a first reading. The passes of Calls.td.

#pragma once

#include "mlir/Analysis/CallGraph.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace toy {

/// A module may also hold functions of other dialects, which are left alone.
bool isInToy(mlir::Operation *op);

struct CallTotals {
  /// The operations of all functions together, each with its calls inlined.
  uint64_t ops = 0;
  /// The longest chain of calls.
  unsigned depth = 0;
};

/// Fails, with an error, on recursion or on a result that would be too large.
mlir::FailureOr<CallTotals> measureCalls(const mlir::CallGraph &graph);

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "toy/Hardening/Calls.h.inc"

} // namespace toy
