// usage: bytecode INPUT [OUTPUT]
// Reads IR as text or bytecode and prints it. Saves it as bytecode in OUTPUT.

#include "mlir-c/IR.h"

#include <stdio.h>

static void append(MlirStringRef piece, void *file) {
  fwrite(piece.data, 1, piece.length, file);
}

int main(int argc, char **argv) {
  if (argc < 2)
    return 2;
  MlirContext context = mlirContextCreateWithThreading(false);
  MlirModule module = mlirModuleCreateParseFromFile(
      context, mlirStringRefCreateFromCString(argv[1]));
  if (mlirModuleIsNull(module))
    return 1;
  MlirOperation root = mlirModuleGetOperation(module);
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  mlirOpPrintingFlagsUseLocalScope(flags);
  mlirOperationPrintWithFlags(root, flags, append, stdout);
  if (argc < 3)
    return 0;
  FILE *output = fopen(argv[2], "wb");
  if (!output)
    return 2;
  mlirOperationWriteBytecode(root, append, output);
  return fclose(output) != 0;
}
