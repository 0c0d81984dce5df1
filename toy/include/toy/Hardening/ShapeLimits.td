// Hardening: skip it on a first reading.

#ifndef TOY_SHAPE_LIMITS_TD
#define TOY_SHAPE_LIMITS_TD

include "mlir/IR/OpBase.td"

// A trait that is written in C++, in ShapeLimits.h.
def WithinLimits : NativeOpTrait<"WithinLimits"> {
  let cppNamespace = "::toy";
}

#endif // TOY_SHAPE_LIMITS_TD
