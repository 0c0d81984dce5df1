// Hardening: skip it on a first reading. A conversion checks which operations
// are left, but not what hides inside their types and attributes. This pass
// walks those too.

#include "toy/Hardening/LLVM.h"

#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/BuiltinOps.h"

namespace toy {
#define GEN_PASS_DEF_AUDITPASS
#include "toy/Hardening/LLVM.h.inc"
} // namespace toy

using namespace mlir;

namespace {
struct AuditPass : toy::impl::AuditPassBase<AuditPass> {
  void runOnOperation() override {
    Operation *current = nullptr;
    auto report = [&](auto element) {
      if (element.getDialect().getNamespace() != "toy")
        return WalkResult::advance();
      current->emitOpError("still holds ") << element << " after lowering";
      signalPassFailure();
      return WalkResult::skip();
    };
    // The walker remembers what it has seen, so each find is reported once.
    AttrTypeWalker walker;
    walker.addWalk([&](Type type) { return report(type); });
    walker.addWalk([&](Attribute attribute) { return report(attribute); });

    getOperation().walk([&](Operation *op) {
      current = op;
      if (op->getName().getDialectNamespace() == "toy") {
        op->emitOpError("is left after lowering");
        signalPassFailure();
      }
      walker.walk<WalkOrder::PreOrder>(op->getAttrDictionary());
      walker.walk<WalkOrder::PreOrder>(Attribute(LocationAttr(op->getLoc())));
      for (Type type : op->getResultTypes())
        walker.walk<WalkOrder::PreOrder>(type);
      for (Region &region : op->getRegions())
        for (Block &block : region)
          for (Type type : block.getArgumentTypes())
            walker.walk<WalkOrder::PreOrder>(type);
    });
    markAllAnalysesPreserved();
  }
};
} // namespace
