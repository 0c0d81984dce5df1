// The entry point of mlir-translate, which no package has as a library.

#include "mlir/InitAllTranslations.h"
#include "mlir/Tools/mlir-translate/MlirTranslateMain.h"

int main(int count, char **words) {
  mlir::registerAllTranslations();
  return mlir::mlirTranslateMain(count, words, "Translates to and from MLIR")
      .failed();
}
