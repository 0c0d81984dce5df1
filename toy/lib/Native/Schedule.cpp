// The build turns Schedule.mlir into a string literal, so that the compiler
// needs no file beside it.

#include "toy/Native/Schedule.h"

const char *const toy::defaultSchedule =
#include "toy/Native/Schedule.mlir.inc"
    ;
