// The build turns Schedule.mlir into a string literal, so that the compiler
// needs no file beside it.

#include "toy/Native/Schedule.h"

#include "llvm/Support/MathExtras.h"

#include <algorithm>

const char *const toy::defaultSchedule =
#include "toy/Native/Schedule.mlir.inc"
    ;

toy::Tiles toy::chooseTiles(unsigned lanes, unsigned registers) {
  // The sums take three quarters of the registers; the operands need the rest.
  unsigned columns = lanes * std::max(registers / 8, 1u);
  // Narrower panels would have A pass through the cache more often.
  return {6, columns, static_cast<unsigned>(llvm::alignTo(24, columns))};
}
