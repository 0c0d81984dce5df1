// RUN: tally-opt %s --mlir-print-op-generic | grep strokes | count 1

tally.mark 1
