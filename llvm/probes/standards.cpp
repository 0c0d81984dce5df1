// Passes MLIR's ranges through the C++ library, and says which standard it was
// compiled as.

#include "mlir/IR/Block.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/BuiltinTypes.h"
#include "llvm/Support/raw_ostream.h"

#include <algorithm>
#include <chrono>
#include <vector>
#if __cplusplus >= 202002L
#include <format>
#include <ranges>
#endif

int main() {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  mlir::Block block;
  for (unsigned width : {8, 16, 32})
    block.addArgument(mlir::IntegerType::get(&context, width),
                      mlir::UnknownLoc::get(&context));

  mlir::ValueRange values = block.getArguments();
  llvm::SmallVector<mlir::Value> reversed(llvm::reverse(values));
  std::vector<mlir::Type> types(values.getTypes().begin(),
                                values.getTypes().end());
  llvm::outs() << __cplusplus / 100 % 100 << " " << reversed.front().getType()
               << " " << types.front() << "\n";
}
