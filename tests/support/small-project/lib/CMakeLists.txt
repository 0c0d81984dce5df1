add_mlir_dialect_library(MLIRTally Tally.cpp DEPENDS MLIRTallyOpsIncGen LINK_LIBS PUBLIC MLIRIR)
