// C cannot call a function that is generic in shape. Each exported function
// gets a caller with fixed shapes, which takes over its name; inlining does the
// rest.

#include "toy/Dialect/Limits.h"
#include "toy/Dialect/Ops.h"
#include "toy/Native/Names.h"
#include "toy/Native/Passes.h"

#include "mlir/IR/Builders.h"
#include "llvm/ADT/StringExtras.h"

namespace toy {
#define GEN_PASS_DEF_EXPORTPASS
#include "toy/Native/Passes.h.inc"
} // namespace toy

using namespace mlir;
using namespace toy;

namespace {
struct Signature {
  StringRef name;
  SmallVector<Type> parameters;
};
} // namespace

/// Reads `f(2x3,scalar)`.
static FailureOr<Signature> parseSignature(StringRef text, ModuleOp module) {
  auto refuse = [&] {
    return module.emitError("cannot export '") << text << "': ";
  };
  auto [name, list] = text.trim().split('(');
  if (!list.consume_back(")"))
    return refuse() << "write a name and its shapes, as in f(2x3,3x4)";
  Signature signature = {name.trim(), {}};
  if (list.trim().empty())
    return signature;
  for (StringRef word : llvm::split(list, ',')) {
    SmallVector<int64_t> shape;
    if (word.trim() != "scalar")
      for (StringRef size : llvm::split(word, 'x'))
        if (size.trim().getAsInteger(10, shape.emplace_back()))
          return refuse() << "'" << word
                          << "' is no shape, as 2x3 and scalar are";
    if (std::string problem = findShapeProblem(shape); !problem.empty())
      return refuse() << problem;
    signature.parameters.push_back(
        RankedTensorType::get(shape, Float64Type::get(module.getContext())));
  }
  return signature;
}

static LogicalResult checkExport(FuncOp function, const Signature &signature) {
  auto refuse = [&] {
    return function.emitError("cannot export '") << signature.name << "': ";
  };
  if (function.isPublic())
    return refuse()
           << "it is exported twice, and C has one function for a name";
  if (const char *problem = findNameProblem(signature.name))
    return refuse() << problem;
  if (function.getNumArguments() != signature.parameters.size())
    return refuse() << "it has " << function.getNumArguments()
                    << " parameters, not " << signature.parameters.size();
  for (Type type : llvm::concat<const Type>(function.getArgumentTypes(),
                                            function.getResultTypes()))
    if (isa<StructType>(type))
      return refuse() << "it takes or returns a struct";
  return success();
}

static FuncOp createCaller(FuncOp callee, const Signature &signature) {
  OpBuilder builder(callee.getContext());
  Location at = callee.getLoc();
  auto caller = builder.create<FuncOp>(
      at, signature.name,
      builder.getFunctionType(signature.parameters, callee.getResultTypes()),
      /*arg_attrs=*/nullptr, /*res_attrs=*/nullptr);
  builder.setInsertionPointToEnd(caller.addEntryBlock());
  Type result = callee.getNumResults() ? callee.getResultTypes()[0] : Type();
  auto call = builder.create<GenericCallOp>(at, result, callee.getSymName(),
                                            ValueRange(caller.getArguments()));
  builder.create<ReturnOp>(at, call.getResult());
  return caller;
}

namespace {
struct ExportPass : toy::impl::ExportPassBase<ExportPass> {
  using ExportPassBase::ExportPassBase;

  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (FuncOp function : getOperation().getOps<FuncOp>())
      function.setPrivate();
    // All are found before any is renamed, since `f` may become `f_0`.
    SmallVector<std::pair<FuncOp, Signature>> exports;
    for (StringRef text : signatures) {
      FailureOr<Signature> signature = parseSignature(text, getOperation());
      FuncOp function = failed(signature) ? nullptr : find(*signature, symbols);
      if (!function)
        return signalPassFailure();
      function.setPublic();
      exports.emplace_back(function, *signature);
    }
    for (auto &[function, signature] : exports) {
      function.setPrivate();
      if (failed(symbols.renameToUnique(function, {})))
        return signalPassFailure();
      symbols.insert(createCaller(function, signature));
    }
    // A library has no `main`, and the inliner would keep one of that name.
    if (auto main = symbols.lookup<FuncOp>("main"))
      if (failed(symbols.renameToUnique(main, {})))
        signalPassFailure();
  }

  /// Returns the function to export, or null after an error.
  FuncOp find(const Signature &signature, const SymbolTable &symbols) {
    auto function = symbols.lookup<FuncOp>(signature.name);
    if (!function)
      getOperation().emitError("cannot export '")
          << signature.name << "': there is no such function";
    return function && succeeded(checkExport(function, signature)) ? function
                                                                   : nullptr;
  }
};
} // namespace
