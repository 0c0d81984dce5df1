// Walks the syntax tree and builds an operation for each step of the program.
// Toy's values never change, so a variable is only a name for an SSA value.

#include "toy/IRGen/IRGen.h"
#include "toy/Dialect/Ops.h"
#include "toy/Frontend/Parser.h"
#include "toy/IRGen/Support.h"
//% if structs
#include "toy/IRGen/Structs.h"
//% endif

#include "mlir/IR/Builders.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir;
using namespace toy;

static bool returnsValue(const ast::Function &function) {
  for (const ast::Statement &statement : function.body)
    if (statement.kind == ast::Statement::Return)
      return statement.value;
  return false;
}

namespace {
/// What fails here has reported why, and returns failure or a null value.
class Generator {
public:
  Generator(MLIRContext &context, StringRef file)
      : builder(&context), locator{builder.getStringAttr(file)},
        anyTensor(UnrankedTensorType::get(builder.getF64Type())) {}

  LogicalResult generate(ast::Module program, ModuleOp module) {
    //% if structs
    if (failed(structs.define(program)))
      return failure();
    //% endif
    // All functions are declared first, so a call may come before its callee.
    builder.setInsertionPointToEnd(module.getBody());
    for (const ast::Function &function : program.functions)
      if (failed(declare(function)))
        return failure();
    //% if structs
    sortCalleesFirst(program.functions);
    //% endif
    for (const ast::Function &function : program.functions)
      if (failed(emitBody(function)))
        return failure();
    return success();
  }

private:
  struct Callee {
    FuncOp op;
    Position position;
    ArrayRef<ast::Variable> parameters;
    //% if structs
    const ast::Struct *resultDefinition = nullptr;
    bool isCalled = false;
    //% endif
  };

  struct Binding {
    Value value;
    Position position;
    //% if structs
    const ast::Struct *definition = nullptr;
    //% endif
  };

  LogicalResult declare(const ast::Function &function) {
    if (function.name == "print" || function.name == "transpose")
      return locator.error(function.position)
             << "'" << function.name << "' is built in, and cannot be defined";
    Callee &callee = functions[function.name];
    if (callee.op)
      return locator.redefined(function.name, function.position,
                               callee.position);

    SmallVector<Type> parameters(function.parameters.size(), anyTensor);
    //% if structs
    for (size_t i = 0; i < parameters.size(); ++i)
      if (!(parameters[i] = structs.getType(function.parameters[i])))
        return failure();
    //% endif
    SmallVector<Type> results(returnsValue(function), anyTensor);
    auto op = builder.create<FuncOp>(
        locator.at(function.position), function.name,
        builder.getFunctionType(parameters, results), /*arg_attrs=*/nullptr,
        /*res_attrs=*/nullptr);
    //% if inlining
    // Only calls keep a private function alive, so it goes once it is inlined.
    if (function.name != "main")
      op.setPrivate();
    //% endif
    callee = {op, function.position, function.parameters};
    return success();
  }

  LogicalResult bind(const ast::Variable &variable, Value value) {
    auto [entry, isNew] =
        scope.try_emplace(variable.name, Binding{value, variable.position});
    if (!isNew)
      return locator.redefined(variable.name, variable.position,
                               entry->second.position);
    //% if structs
    entry->second.definition = structs.find(variable.structName);
    //% endif
    return success();
  }

  LogicalResult emitBody(const ast::Function &function) {
    Block *entry = functions[function.name].op.addEntryBlock();
    builder.setInsertionPointToEnd(entry);
    scope = {};
    for (auto [parameter, argument] :
         llvm::zip(function.parameters, entry->getArguments()))
      if (failed(bind(parameter, argument)))
        return failure();

    const std::vector<ast::Statement> &body = function.body;
    for (size_t i = 0; i < body.size(); ++i) {
      if (body[i].kind == ast::Statement::Return) {
        if (i + 1 < body.size())
          emitWarning(locator.at(body[i + 1].position),
                      "code after 'return' never runs");
        return emitReturn(body[i]);
      }
      if (failed(emitStatement(body[i])))
        return failure();
    }
    // Every block ends in a terminator, whether the source has one or not.
    builder.create<ReturnOp>(locator.at(function.position), Value());
    return success();
  }

  LogicalResult emitReturn(const ast::Statement &statement) {
    Value result;
    if (statement.value && !(result = emitValue(*statement.value)))
      return failure();
    builder.create<ReturnOp>(locator.at(statement.position), result);
    //% if structs
    if (result)
      return setResultType(result.getType(), *statement.value);
    //% endif
    return success();
  }

  //% if structs
  /// A function may return a struct, so its type follows from its value.
  LogicalResult setResultType(Type type, const ast::Expr &returned) {
    auto op = cast<FuncOp>(builder.getBlock()->getParentOp());
    Callee &function = functions[op.getSymName()];
    if (function.isCalled && isa<StructType>(type))
      return locator.error(function.position)
             << "recursion is not supported: '" << op.getSymName()
             << "' ends up calling itself";
    op.setFunctionType(builder.getFunctionType(op.getArgumentTypes(), type));
    function.resultDefinition = structs.getDefinition(returned);
    return success();
  }

  //% endif
  LogicalResult emitStatement(const ast::Statement &statement) {
    if (statement.kind == ast::Statement::Declaration)
      return emitDeclaration(statement.variable, *statement.value);
    // Here alone, a call need not give a value.
    if (auto *call = dyn_cast<ast::Call>(statement.value))
      return success(emitCall(*call, /*needsValue=*/false) != nullptr);
    return success(emitValue(*statement.value) != nullptr);
  }

  LogicalResult emitDeclaration(const ast::Variable &variable,
                                const ast::Expr &expr) {
    Value value = emitValue(expr);
    if (!value)
      return failure();
    //% if structs
    // A plain `var` takes whatever it is given, a struct included.
    bool isPlain = variable.shape.empty() && variable.structName.empty();
    if (!isPlain && failed(structs.check(value, expr, variable)))
      return failure();
    //% endif
    if (!variable.shape.empty()) {
      Type type = locator.getType(variable.shape, variable.position);
      if (!type)
        return failure();
      value =
          builder.create<ReshapeOp>(locator.at(variable.position), type, value);
    }
    if (failed(bind(variable, value)))
      return failure();
    //% if structs
    if (isPlain)
      scope[variable.name].definition = structs.getDefinition(expr);
    //% endif
    return success();
  }

  Value emitValue(const ast::Expr &expr) {
    switch (expr.kind) {
    case ast::Expr::LiteralKind:
      if (auto elements = locator.getAttribute(cast<ast::Literal>(expr)))
        return builder.create<ConstantOp>(locator.at(expr.position), elements);
      return nullptr;
    case ast::Expr::NameKind:
      return lookUp(cast<ast::Name>(expr));
    case ast::Expr::BinaryKind: {
      auto spine = ast::getLeftSpine(cast<ast::Binary>(expr));
      Value result = emitValue(*spine.back()->left);
      for (; result && !spine.empty(); spine.pop_back())
        result = emitBinary(*spine.back(), result);
      return result;
    }
    case ast::Expr::CallKind:
      if (Operation *op = emitCall(cast<ast::Call>(expr), /*needsValue=*/true))
        return op->getResult(0);
      return nullptr;
    //% if structs
    case ast::Expr::StructLiteralKind:
      return structs.emitLiteral(cast<ast::StructLiteral>(expr));
      //% endif
    }
    llvm_unreachable("an expression of no known kind");
  }

  Value lookUp(const ast::Name &name) {
    Binding binding = scope.lookup(name.text);
    if (!binding.value)
      locator.error(name.position) << "unknown variable '" << name.text << "'";
    //% if structs
    structs.setDefinition(name, binding.definition);
    //% endif
    return binding.value;
  }

  Value emitBinary(const ast::Binary &binary, Value lhs) {
    //% if structs
    if (binary.symbol == '.')
      return structs.emitAccess(lhs, binary);
    //% endif
    Value rhs = emitValue(*binary.right);
    if (!rhs)
      return nullptr;
    //% if structs
    if (failed(structs.checkTensor(lhs, *binary.left)) ||
        failed(structs.checkTensor(rhs, *binary.right)))
      return nullptr;
    //% endif

    Location location = locator.at(binary.position);
    switch (binary.symbol) {
    case '+':
      return builder.create<AddOp>(location, anyTensor, lhs, rhs);
    //% if linalg
    case '@':
      return builder.create<MatmulOp>(location, anyTensor, lhs, rhs);
    //% endif
    case '*':
      return builder.create<MulOp>(location, anyTensor, lhs, rhs);
    }
    emitError(location) << "'" << binary.symbol
                        << "' has no operation yet: adding one is the "
                           "reader's first exercise";
    return nullptr;
  }

  /// Checks a call against what its callee takes, and builds the arguments.
  FailureOr<SmallVector<Value>>
  emitArguments(const ast::Call &call, ArrayRef<ast::Variable> parameters,
                bool lacksNeededValue = false) {
    if (call.arguments.size() != parameters.size())
      return locator.error(call.position)
             << "'" << call.callee << "' takes " << parameters.size()
             << (parameters.size() == 1 ? " argument" : " arguments")
             << ", not " << call.arguments.size();
    if (lacksNeededValue)
      return locator.error(call.position)
             << "'" << call.callee << "' returns no value";

    SmallVector<Value> arguments;
    for (const ast::Expr *expr : call.arguments) {
      Value argument = emitValue(*expr);
      if (!argument)
        return failure();
      //% if structs
      if (failed(structs.check(argument, *expr, parameters[arguments.size()])))
        return failure();
      //% endif
      arguments.push_back(argument);
    }
    return arguments;
  }

  /// A built-in function is an operation of its own.
  Operation *emitCall(const ast::Call &call, bool needsValue) {
    Location location = locator.at(call.position);
    // A parameter that takes any tensor.
    ast::Variable tensor;
    if (call.callee == "print") {
      auto inputs = emitArguments(call, {tensor}, needsValue);
      if (failed(inputs))
        return nullptr;
      return builder.create<PrintOp>(location, inputs->front());
    }
    if (call.callee == "transpose") {
      auto inputs = emitArguments(call, {tensor});
      if (failed(inputs))
        return nullptr;
      return builder.create<TransposeOp>(location, anyTensor, inputs->front());
    }
    return emitFunctionCall(call, needsValue);
  }

  Operation *emitFunctionCall(const ast::Call &call, bool needsValue) {
    auto found = functions.find(call.callee);
    if (found == functions.end()) {
      locator.error(call.position)
          << "unknown function '" << call.callee << "'";
      return nullptr;
    }
    Callee &callee = found->second;
    bool hasValue = !callee.op.getResultTypes().empty();
    auto inputs =
        emitArguments(call, callee.parameters, needsValue && !hasValue);
    if (failed(inputs))
      return nullptr;

    Type type = anyTensor;
    //% if structs
    type = hasValue ? callee.op.getResultTypes().front() : Type();
    callee.isCalled = true;
    structs.setDefinition(call, callee.resultDefinition);
    //% endif
    return builder.create<GenericCallOp>(locator.at(call.position), type,
                                         call.callee, ValueRange(*inputs));
  }

  OpBuilder builder;
  Locator locator;
  /// `tensor<*xf64>`: a tensor whose shape is not known yet.
  Type anyTensor;
  llvm::StringMap<Callee> functions;
  llvm::StringMap<Binding> scope;
  //% if structs
  Structs structs{builder, locator};
  //% endif
};
} // namespace

OwningOpRef<ModuleOp> toy::generateIR(MLIRContext &context,
                                      const Source &source) {
  std::optional<ast::Module> program = parse(source);
  if (!program)
    return nullptr;
  context.loadDialect<ToyDialect>();
  OwningOpRef<ModuleOp> module = ModuleOp::create(UnknownLoc::get(&context));
  Generator generator(context, source.getName());
  if (failed(generator.generate(std::move(*program), *module)) ||
      failed(verify(*module)))
    return nullptr;
  return module;
}
