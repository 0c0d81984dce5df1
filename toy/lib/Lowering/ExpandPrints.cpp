#include "toy/Dialect/ProgramOps.h"
#include "toy/Lowering/LLVM.h"
#include "toy/Lowering/Loops.h"

using namespace mlir;

void toy::expandPrints(ModuleOp module, const Output &output) {
  module.walk([&](PrintOp op) {
    auto type = dyn_cast<MemRefType>(op.getInput().getType());
    if (!type)
      return;
    OpBuilder builder(op);
    Location at = op.getLoc();
    auto loops =
        buildLoops(builder, at, type.getShape(), [&](ValueRange index) {
          Value element =
              createOp<affine::AffineLoadOp>(builder, at, op.getInput(), index);
          output.writeElement(builder, at, element);
        });
    for (size_t inner = 1; inner < loops.size(); ++inner) {
      builder.setInsertionPointAfter(loops[inner]);
      output.endLine(builder, at);
    }
    op.erase();
  });
}
