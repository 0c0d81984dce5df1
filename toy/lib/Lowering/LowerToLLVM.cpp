// Lowering is transitive: `toy.print` only has to become affine loops, and
// MLIR's own patterns take those through scf and cf to the LLVM dialect.

#include "toy/Compat/Create.h"
#include "toy/Lowering/Affine.h"
#include "toy/Lowering/LLVM.h"
#include "toy/Transforms/Inlining.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/LLVMIR/Transforms/Passes.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace toy;

/// The time of LLVM's loop optimizations grows steeply with a nest's depth, so
/// a function with buffers of a higher rank than this is left as it is.
static bool isTooDeepToOptimize(func::FuncOp function) {
  constexpr int64_t maxOptimizedRank = 5;
  bool isTooDeep = false;
  function.walk([&](Operation *op) {
    for (Type type : op->getOperandTypes())
      if (auto buffer = dyn_cast<MemRefType>(type))
        isTooDeep |= buffer.getRank() > maxOptimizedRank;
  });
  return isTooDeep;
}

namespace {
/// The C library's `printf`, and the two formats that Toy gives it.
struct Printf : Output {
  explicit Printf(ModuleOp module) {
    OpBuilder builder(module.getContext());
    Location nowhere = builder.getUnknownLoc();
    auto type = LLVM::LLVMFunctionType::get(
        builder.getI32Type(), LLVM::LLVMPointerType::get(module.getContext()),
        /*isVarArg=*/true);
    printf = module.lookupSymbol<LLVM::LLVMFuncOp>("printf");
    SymbolTable symbols(module);
    if (!printf)
      symbols.insert(printf = createOp<LLVM::LLVMFuncOp>(builder, nowhere,
                                                         "printf", type));

    auto addString = [&](StringRef name, std::string text) {
      text.push_back('\0');
      auto global = createOp<LLVM::GlobalOp>(
          builder, nowhere,
          LLVM::LLVMArrayType::get(builder.getI8Type(), text.size()),
          /*isConstant=*/true, LLVM::Linkage::Internal, name,
          builder.getStringAttr(text));
      symbols.insert(global);
      return global;
    };
    elementFormat = addString("format.element", "%f ");
    newline = addString("format.newline", "\n");
  }

  void call(OpBuilder &builder, Location location, LLVM::GlobalOp format,
            ValueRange values = {}) const {
    SmallVector<Value> arguments = {
        createOp<LLVM::AddressOfOp>(builder, location, format)};
    arguments.append(values.begin(), values.end());
    createOp<LLVM::CallOp>(builder, location, printf, arguments);
  }

  void writeElement(OpBuilder &builder, Location location,
                    Value element) const override {
    call(builder, location, elementFormat, element);
  }

  void endLine(OpBuilder &builder, Location location) const override {
    call(builder, location, newline);
  }

  LLVM::LLVMFuncOp printf;
  LLVM::GlobalOp elementFormat, newline;
};

struct LowerToLLVMPass : PassWrapper<LowerToLLVMPass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LowerToLLVMPass)

  explicit LowerToLLVMPass(bool flattenLocations = false)
      : flattenLocations(flattenLocations) {}

  StringRef getName() const override { return "LowerToLLVM"; }
  StringRef getArgument() const override { return "toy-to-llvm"; }
  StringRef getDescription() const override {
    return "Lower loops, buffers and toy.print to the LLVM dialect";
  }
  void getDependentDialects(DialectRegistry &registry) const override {
    registerAffineDialects(registry);
    registerLLVMDialect(registry);
    // The dialects on the way must be loaded too.
    createLowerAffinePass()->getDependentDialects(registry);
    registry.insert<cf::ControlFlowDialect>();
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    // IR that was saved after this pass has nothing left to lower.
    if (!module.getOps<func::FuncOp>().empty()) {
      DenseSet<Attribute> tooDeep;
      for (auto function : module.getOps<func::FuncOp>())
        if (isTooDeepToOptimize(function))
          tooDeep.insert(function.getSymNameAttr());
      if (failed(convert(module)))
        return signalPassFailure();
      limitOptimization(module, tooDeep);
    }
    if (failed(makeEntryPoint(module)))
      return signalPassFailure();
    // A line table has one place for an instruction: the line in the callee.
    if (flattenLocations)
      module.walk([](Operation *op) {
        if (auto line = op->getLoc()->findInstanceOf<FileLineColLoc>())
          op->setLoc(line);
      });
  }

  LogicalResult convert(ModuleOp module) {
    expandPrints(module, Printf(module));

    MLIRContext *context = &getContext();
    // With every shape fixed, a function needs only a buffer's address.
    LowerToLLVMOptions options(context);
    options.useBarePtrCallConv = true;
    LLVMTypeConverter types(context, options);

    RewritePatternSet patterns(context);
    populateAffineToStdConversionPatterns(patterns);
    populateSCFToControlFlowConversionPatterns(patterns);
    cf::populateControlFlowToLLVMConversionPatterns(types, patterns);
    arith::populateArithToLLVMConversionPatterns(types, patterns);
    populateFuncToLLVMConversionPatterns(types, patterns);
    populateFinalizeMemRefToLLVMConversionPatterns(types, patterns);

    ConversionTarget target(*context);
    target.addLegalDialect<LLVM::LLVMDialect>();
    target.addLegalOp<ModuleOp>();
    return applyFullConversion(module, target, std::move(patterns));
  }

  /// As in C, `main` is external and gives the exit status, so `lli` and
  /// `clang` can use it.
  static LogicalResult makeEntryPoint(ModuleOp module) {
    auto main = module.lookupSymbol<LLVM::LLVMFuncOp>("main");
    if (!main || main.isExternal())
      return success();
    main.setLinkage(LLVM::Linkage::External);
    if (main.getNumArguments() || main.getNumResults())
      return success();
    if (!SymbolTable::symbolKnownUseEmpty(main, module))
      return main.emitError("'main' starts the program, and cannot be called");
    OpBuilder builder(main);
    Type status = builder.getI32Type();
    main.setFunctionType(LLVM::LLVMFunctionType::get(status, {}));
    main.walk([&](LLVM::ReturnOp op) {
      builder.setInsertionPoint(op);
      Value zero = createOp<LLVM::ConstantOp>(builder, op.getLoc(), status, 0);
      op.getArgMutable().assign(zero);
    });
    return success();
  }

  /// LLVM must not undo splitIfLarge, nor labour over the calls in `main`.
  static void limitOptimization(ModuleOp module,
                                const DenseSet<Attribute> &tooDeep) {
    SmallVector<LLVM::LLVMFuncOp> defined;
    for (auto function : module.getOps<LLVM::LLVMFuncOp>())
      if (!function.isExternal())
        defined.push_back(function);
    bool isSplit = defined.size() > 1;
    for (LLVM::LLVMFuncOp function : defined) {
      bool isLeftAlone = tooDeep.contains(function.getSymNameAttr()) ||
                         (isSplit && function.getSymName() == "main");
      function.setOptimizeNone(isLeftAlone);
      function.setNoInline(isSplit || isLeftAlone);
    }
  }

  bool flattenLocations;
};
} // namespace

void toy::registerLLVMDialect(DialectRegistry &registry) {
  registry.insert<LLVM::LLVMDialect>();
  registry.addExtension(+[](MLIRContext *, LLVM::LLVMDialect *dialect) {
    forbidInlining(*dialect);
  });
}

std::unique_ptr<Pass> toy::createLowerToLLVMPass() {
  return std::make_unique<LowerToLLVMPass>();
}

void toy::addLLVMPasses(OpPassManager &passes, bool lineTables) {
  passes.addPass(std::make_unique<LowerToLLVMPass>(lineTables));
  // A buffer became a struct of address, sizes and strides. Folding unpacks it.
  passes.addNestedPass<LLVM::LLVMFuncOp>(createCanonicalizerPass());
  passes.addPass(createAuditPass());
  if (lineTables)
    passes.addPass(LLVM::createDIScopeForLLVMFuncOpPass());
}
