// usage: bytecode INPUT [OUTPUT]
// Reads IR as text or bytecode and prints it. Saves it as bytecode in OUTPUT.

#include "mlir-c/IR.h"
#include "llvm/Config/llvm-config.h"

#include <stdio.h>

static void append(MlirStringRef piece, void *file) {
  fwrite(piece.data, 1, piece.length, file);
}

static MlirModule parse(MlirContext context, const char *path) {
#if LLVM_VERSION_MAJOR >= 21
  return mlirModuleCreateParseFromFile(context,
                                       mlirStringRefCreateFromCString(path));
#else
  // The parser needs a zero after the text.
  static _Alignas(64) char content[1 << 20];
  FILE *input = fopen(path, "rb");
  if (!input)
    return (MlirModule){NULL};
  size_t size = fread(content, 1, sizeof content - 1, input);
  fclose(input);
  return mlirModuleCreateParse(context, mlirStringRefCreate(content, size));
#endif
}

int main(int argc, char **argv) {
  if (argc < 2)
    return 2;
  MlirContext context = mlirContextCreateWithThreading(false);
  MlirModule module = parse(context, argv[1]);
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
