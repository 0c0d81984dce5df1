// RUN: not tally-opt %s 2>&1 | FileCheck %s

// CHECK: more than five strokes
tally.mark 6
