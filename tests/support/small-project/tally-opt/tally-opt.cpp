#include "Tally/Tally.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry dialects;
  dialects.insert<tally::TallyDialect>();
  return failed(mlir::MlirOptMain(argc, argv, __FILE__, dialects));
}
