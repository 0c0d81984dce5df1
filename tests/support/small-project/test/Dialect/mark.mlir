// RUN: tally-opt %s | FileCheck %s

// CHECK: tally.mark 3
tally.mark 3
