// Reads a transform script, and has MLIR's interpreter run it on the program.

#include "toy/Driver/IRFiles.h"
#include "toy/Native/Passes.h"
#include "toy/Native/Schedule.h"

#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/Dialect/Transform/Transforms/TransformInterpreterUtils.h"
#include "mlir/IR/Builders.h"

namespace toy {
#define GEN_PASS_DEF_APPLYSCHEDULEPASS
#include "toy/Native/Passes.h.inc"
} // namespace toy

using namespace mlir;
using namespace toy;

namespace {
struct ApplySchedulePass : toy::impl::ApplySchedulePassBase<ApplySchedulePass> {
  using ApplySchedulePassBase::ApplySchedulePassBase;

  /// No dialect can be loaded once passes run, so the script is read before.
  LogicalResult initialize(MLIRContext *context) override {
    std::optional<Source> source =
        file.empty() ? Source("schedule", defaultSchedule) : Source::read(file);
    if (!source)
      return failure();
    script = std::make_shared<OwningOpRef<ModuleOp>>(readIR(*context, *source));
    return success(script->get() != nullptr);
  }

  void runOnOperation() override {
    transform::TransformOpInterface entry =
        transform::detail::findTransformEntryPoint(script->get(), nullptr);
    if (!entry)
      return signalPassFailure();

    auto [rows, columns, panelWidth] = chooseTiles(lanes, registers);
    Builder builder(&getContext());
    RaggedArray<transform::MappedValue> arguments;
    arguments.push_back(ArrayRef<Operation *>(getOperation()));
    for (unsigned size : {rows, columns, lanes.getValue(), panelWidth})
      if (arguments.size() < entry->getRegion(0).getNumArguments())
        arguments.push_back(
            ArrayRef<Attribute>(builder.getI64IntegerAttr(size)));
    if (failed(transform::applyTransformNamedSequence(
            std::move(arguments), entry, nullptr,
            transform::TransformOptions())))
      signalPassFailure();
  }

  std::shared_ptr<OwningOpRef<ModuleOp>> script;
};
} // namespace
