// Walks the syntax tree and builds an operation for each step of the program.
// Toy's values never change, so a variable is only a name for an SSA value.

#include "toy/IRGen/IRGen.h"
#include "toy/Compat/Create.h"
#include "toy/Dialect/Ops.h"
#include "toy/Frontend/Parser.h"
#include "toy/IRGen/Support.h"
//% if structs
#include "toy/IRGen/Structs.h"
//% endif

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
class Generator {
public:
  Generator(MLIRContext &context, StringRef file)
      : builder(&context), locator{builder.getStringAttr(file)},
        anyTensor(UnrankedTensorType::get(builder.getF64Type())) {}

  LogicalResult generate(const ast::Module &program, ModuleOp module) {
    //% if structs
    if (failed(structs.define(program)))
      return failure();
    //% endif
    // All functions are declared first, so a call may come before its callee.
    std::vector<const ast::Function *> order;
    builder.setInsertionPointToEnd(module.getBody());
    for (const ast::Function &function : program.functions) {
      if (failed(declare(function)))
        return failure();
      order.push_back(&function);
    }
    //% if structs
    sortCalleesFirst(order);
    //% endif
    for (const ast::Function *function : order)
      if (failed(emitBody(functions[function->name])))
        return failure();
    return success();
  }

private:
  struct Callee {
    const ast::Function *syntax = nullptr;
    FuncOp op;
    //% if structs
    const ast::Struct *resultDefinition = nullptr;
    bool isCalled = false;
    //% endif
  };

  struct Binding {
    Operand operand;
    Position position;
  };

  LogicalResult declare(const ast::Function &function) {
    if (function.name == "print" || function.name == "transpose")
      return locator.error(function.position)
             << "'" << function.name << "' is built in, and cannot be defined";
    Callee &callee = functions[function.name];
    if (callee.syntax)
      return locator.redefined(function.name, function.position,
                               callee.syntax->position);

    SmallVector<Type> parameters(function.parameters.size(), anyTensor);
    //% if structs
    for (size_t i = 0; i < parameters.size(); ++i)
      if (!(parameters[i] = structs.getType(function.parameters[i])))
        return failure();
    //% endif
    SmallVector<Type> results(returnsValue(function), anyTensor);
    callee.syntax = &function;
    callee.op =
        createOp<FuncOp>(builder, locator.at(function.position), function.name,
                         builder.getFunctionType(parameters, results),
                         /*arg_attrs=*/nullptr, /*res_attrs=*/nullptr);
    return success();
  }

  LogicalResult bind(const ast::Variable &variable, Operand operand) {
    //% if structs
    if (!variable.structName.empty())
      operand.definition = structs.find(variable.structName);
    //% endif
    auto [entry, isNew] =
        scope.try_emplace(variable.name, Binding{operand, variable.position});
    if (isNew)
      return success();
    return locator.redefined(variable.name, variable.position,
                             entry->second.position);
  }

  LogicalResult emitBody(Callee &function) {
    Block *entry = function.op.addEntryBlock();
    builder.setInsertionPointToEnd(entry);
    scope = {};
    for (BlockArgument argument : entry->getArguments())
      if (failed(bind(function.syntax->parameters[argument.getArgNumber()],
                      {argument})))
        return failure();

    const std::vector<ast::Statement> &body = function.syntax->body;
    for (size_t i = 0; i < body.size(); ++i) {
      if (body[i].kind == ast::Statement::Return) {
        if (i + 1 < body.size())
          emitWarning(locator.at(body[i + 1].position),
                      "code after 'return' never runs");
        return emitReturn(body[i], function);
      }
      if (failed(emitStatement(body[i])))
        return failure();
    }
    // Every block ends in a terminator, whether the source has one or not.
    createOp<ReturnOp>(builder, function.op.getLoc(), Value());
    return success();
  }

  LogicalResult emitReturn(const ast::Statement &statement,
                           [[maybe_unused]] Callee &function) {
    Operand result;
    if (statement.value && !(result = emitValue(*statement.value)).value)
      return failure();
    createOp<ReturnOp>(builder, locator.at(statement.position), result.value);
    //% if structs
    // A function may return a struct, so its type follows from its value.
    if (!result.value)
      return success();
    if (function.isCalled && !isTensor(result.value.getType()))
      return locator.error(function.syntax->position)
             << "recursion is not supported: '" << function.syntax->name
             << "' ends up calling itself";
    function.op.setFunctionType(builder.getFunctionType(
        function.op.getArgumentTypes(), result.value.getType()));
    function.resultDefinition = result.definition;
    //% endif
    return success();
  }

  LogicalResult emitStatement(const ast::Statement &statement) {
    if (statement.kind == ast::Statement::Expression) {
      // Here alone, a call need not give a value.
      if (auto *call = dyn_cast<ast::Call>(statement.value))
        return emitCall(*call, /*result=*/nullptr);
      return success(emitValue(*statement.value).value != nullptr);
    }

    const ast::Variable &variable = statement.variable;
    bool hasShape = !variable.shape.empty();
    Operand operand = hasShape ? Operand{emitTensor(*statement.value)}
                               : emitValue(*statement.value);
    if (!operand.value)
      return failure();
    if (hasShape) {
      Type type = locator.getType(variable.shape, variable.position);
      if (!type)
        return failure();
      operand.value = createOp<ReshapeOp>(
          builder, locator.at(variable.position), type, operand.value);
    }
    //% if structs
    if (!variable.structName.empty() &&
        failed(structs.check(operand, variable, statement.value->position)))
      return failure();
    //% endif
    return bind(variable, operand);
  }

  /// The value is null after an error.
  Operand emitValue(const ast::Expr &expr) {
    Operand result;
    switch (expr.kind) {
    case ast::Expr::LiteralKind:
      if (auto elements = locator.getAttribute(cast<ast::Literal>(expr)))
        result.value =
            createOp<ConstantOp>(builder, locator.at(expr.position), elements);
      break;
    case ast::Expr::NameKind:
      result = scope.lookup(cast<ast::Name>(expr).text).operand;
      if (!result.value)
        locator.error(expr.position)
            << "unknown variable '" << cast<ast::Name>(expr).text << "'";
      break;
    case ast::Expr::BinaryKind: {
      auto spine = ast::getLeftSpine(cast<ast::Binary>(expr));
      result = emitValue(*spine.back()->left);
      for (; result.value && !spine.empty(); spine.pop_back())
        result = emitBinary(*spine.back(), result);
      break;
    }
    case ast::Expr::CallKind:
      if (failed(emitCall(cast<ast::Call>(expr), &result)))
        return {};
      break;
    //% if structs
    case ast::Expr::StructLiteralKind:
      result = structs.emitLiteral(cast<ast::StructLiteral>(expr));
      break;
      //% endif
    }
    return result;
  }

  Value expectTensor(Operand operand, [[maybe_unused]] const ast::Expr &expr) {
    //% if structs
    if (operand.value && failed(structs.check(operand, {}, expr.position)))
      return nullptr;
    //% endif
    return operand.value;
  }

  Value emitTensor(const ast::Expr &expr) {
    return expectTensor(emitValue(expr), expr);
  }

  Operand emitBinary(const ast::Binary &binary, Operand left) {
    //% if structs
    if (binary.symbol == '.')
      return structs.emitAccess(left, *binary.right, binary.position);
    //% endif
    Value lhs = expectTensor(left, *binary.left);
    Value rhs = lhs ? emitTensor(*binary.right) : nullptr;
    if (!rhs)
      return {};

    Location location = locator.at(binary.position);
    switch (binary.symbol) {
    case '+':
      return {createOp<AddOp>(builder, location, anyTensor, lhs, rhs)};
    case '*':
      return {createOp<MulOp>(builder, location, anyTensor, lhs, rhs)};
    }
    emitError(location) << "'" << binary.symbol
                        << "' has no operation yet: adding one is the "
                           "reader's first exercise";
    return {};
  }

  LogicalResult checkCall(const ast::Call &call, size_t parameters,
                          bool lacksWantedValue) {
    if (call.arguments.size() != parameters)
      return locator.error(call.position)
             << "'" << call.callee << "' takes " << parameters
             << (parameters == 1 ? " argument" : " arguments") << ", not "
             << call.arguments.size();
    if (lacksWantedValue)
      return locator.error(call.position)
             << "'" << call.callee << "' returns no value";
    return success();
  }

  /// `result` is null where no value is wanted.
  LogicalResult emitCall(const ast::Call &call, Operand *result) {
    bool isPrint = call.callee == "print";
    if (!isPrint && call.callee != "transpose")
      return emitFunctionCall(call, result);

    if (failed(checkCall(call, 1, isPrint && result)))
      return failure();
    Value input = emitTensor(*call.arguments.front());
    if (!input)
      return failure();
    Location location = locator.at(call.position);
    if (isPrint) {
      createOp<PrintOp>(builder, location, input);
      return success();
    }
    Value transposed =
        createOp<TransposeOp>(builder, location, anyTensor, input);
    if (result)
      result->value = transposed;
    return success();
  }

  LogicalResult emitFunctionCall(const ast::Call &call, Operand *result) {
    auto found = functions.find(call.callee);
    if (found == functions.end())
      return locator.error(call.position)
             << "unknown function '" << call.callee << "'";
    Callee &callee = found->second;
    bool hasValue = !callee.op.getResultTypes().empty();
    if (failed(checkCall(call, callee.syntax->parameters.size(),
                         result && !hasValue)))
      return failure();

    SmallVector<Value> arguments;
    for (const ast::Expr *expr : call.arguments) {
      Operand argument = emitValue(*expr);
      if (!argument.value)
        return failure();
      //% if structs
      if (failed(structs.check(argument,
                               callee.syntax->parameters[arguments.size()],
                               expr->position)))
        return failure();
      //% endif
      arguments.push_back(argument.value);
    }

    Type type = anyTensor;
    //% if structs
    type = hasValue ? callee.op.getResultTypes().front() : Type();
    callee.isCalled = true;
    if (result)
      result->definition = callee.resultDefinition;
    //% endif
    auto op = createOp<GenericCallOp>(builder, locator.at(call.position), type,
                                      call.callee, ValueRange(arguments));
    if (result)
      result->value = op.getResult();
    return success();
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
  context.getOrLoadDialect("toy");
  OwningOpRef<ModuleOp> module = ModuleOp::create(UnknownLoc::get(&context));
  if (failed(
          Generator(context, source.getName()).generate(*program, *module)) ||
      failed(verify(*module)))
    return nullptr;
  return module;
}
