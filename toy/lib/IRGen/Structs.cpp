#include "toy/IRGen/Structs.h"
#include "toy/Dialect/Ops.h"
#include "toy/Dialect/Shapes.h"

using namespace mlir;
using namespace toy;

static const ast::Variable *findField(const ast::Struct &definition,
                                      StringRef name) {
  for (const ast::Variable &field : definition.fields)
    if (field.name == name)
      return &field;
  return nullptr;
}

Type Structs::makeType(ArrayRef<Type> fields, Position position) const {
  auto report = [&] { return locator.error(position); };
  return StructType::getChecked(report, builder.getContext(), fields);
}

LogicalResult Structs::define(const ast::Module &program) {
  for (const ast::Struct &definition : program.structs) {
    if (const ast::Struct *first = find(definition.name))
      return locator.redefined(definition.name, definition.position,
                               first->position);
    SmallVector<Type> types;
    for (const ast::Variable &field : definition.fields) {
      if (!field.structName.empty() && !find(field.structName))
        return locator.error(field.position)
               << "unknown struct '" << field.structName
               << "': a field's struct must be complete before this one";
      types.push_back(getType(field));
    }
    Type type = makeType(types, definition.position);
    if (!type)
      return failure();
    for (const ast::Variable &field : definition.fields) {
      auto &structs = owners[{type, field.name}];
      if (!structs.empty() && structs.back() == &definition)
        return locator.redefined(field.name, field.position,
                                 findField(definition, field.name)->position);
      structs.push_back(&definition);
    }
    entries[definition.name] = {&definition, type};
  }
  return success();
}

const ast::Struct *Structs::find(StringRef name) const {
  return entries.lookup(name).syntax;
}

Structs::Entry Structs::resolve(const ast::Variable &variable) const {
  if (variable.structName.empty())
    return {};
  Entry &entry = resolved[&variable];
  if (!entry.syntax)
    entry = entries.lookup(variable.structName);
  return entry;
}

Type Structs::getType(const ast::Variable &variable) const {
  if (variable.structName.empty())
    return UnrankedTensorType::get(builder.getF64Type());
  Type type = resolve(variable).type;
  if (!type)
    locator.error(variable.position)
        << "unknown struct '" << variable.structName
        << "': a tensor is declared with 'var', or as a bare parameter";
  return type;
}

LogicalResult Structs::check(Value value, const ast::Expr &expr,
                             const ast::Variable &variable) const {
  const ast::Struct *definition = getDefinition(expr);
  Type wanted = getType(variable), found = value.getType();
  if (!wanted)
    return failure();
  if (areCompatible(wanted, found) &&
      (!definition || definition == resolve(variable).syntax))
    return success();

  InFlightDiagnostic error = locator.error(expr.position);
  if (isa<TensorType>(wanted))
    error << "expected a tensor";
  else
    error << "expected struct '" << variable.structName << "'";
  if (definition)
    return error << ", found struct '" << definition->name << "'";
  if (isa<TensorType>(found))
    return error << ", found a tensor";
  if (isa<TensorType>(wanted))
    return error << ", found a struct";
  return error << ", whose fields are " << wanted << ", found " << found;
}

Attribute Structs::getAttribute(const ast::Expr &literal, Type &type) const {
  if (auto *tensor = dyn_cast<ast::Literal>(&literal)) {
    // A field's type leaves the shape open, as a parameter's does.
    type = UnrankedTensorType::get(builder.getF64Type());
    return locator.getAttribute(*tensor);
  }
  SmallVector<Attribute> values;
  SmallVector<Type> types;
  for (const ast::Expr *field : cast<ast::StructLiteral>(literal).fields)
    if (!values.emplace_back(getAttribute(*field, types.emplace_back())))
      return nullptr;
  type = makeType(types, literal.position);
  return type ? builder.getArrayAttr(values) : nullptr;
}

Value Structs::emitLiteral(const ast::StructLiteral &literal) {
  Type type;
  Attribute fields = getAttribute(literal, type);
  if (!fields)
    return nullptr;
  return builder.create<StructConstantOp>(locator.at(literal.position), type,
                                          cast<ArrayAttr>(fields));
}

/// A literal has no name, so the field must identify its struct.
const ast::Struct *Structs::guessDefinition(Type type,
                                            const ast::Name &field) const {
  auto candidates = owners.lookup({type, field.text});
  if (candidates.size() == 1)
    return candidates.front();
  locator.error(field.position)
      << (candidates.empty() ? "no struct" : "more than one struct")
      << " with this value's layout has a field '" << field.text
      << "'; name the struct, as in 'Point p = {...};'";
  return nullptr;
}

Value Structs::emitAccess(Value owner, const ast::Binary &access) {
  Position position = access.position;
  auto *name = dyn_cast<ast::Name>(access.right);
  if (!name) {
    locator.error(position) << "expected the name of a field after '.'";
    return nullptr;
  }
  auto type = dyn_cast<StructType>(owner.getType());
  if (!type) {
    locator.error(position) << "a tensor has no field '" << name->text << "'";
    return nullptr;
  }
  const ast::Struct *definition = getDefinition(*access.left);
  if (!definition)
    definition = guessDefinition(type, *name);
  if (!definition)
    return nullptr;
  const ast::Variable *found = findField(*definition, name->text);
  if (!found) {
    locator.error(position) << "struct '" << definition->name
                            << "' has no field '" << name->text << "'";
    return nullptr;
  }
  uint64_t index = found - definition->fields.data();
  setDefinition(access, resolve(*found).syntax);
  return builder.create<StructAccessOp>(
      locator.at(position), type.getElementTypes()[index], owner, index);
}

void toy::sortCalleesFirst(std::vector<ast::Function> &functions) {
  std::vector<ast::Function> original = std::exchange(functions, {});
  llvm::StringMap<ast::Function *> unvisited;
  for (ast::Function &function : original)
    unvisited[function.name] = &function;

  // Depth first, on a stack of our own: call chains can be very long.
  struct Visit {
    ast::Function *function;
    size_t nextExpression;
  };
  std::vector<Visit> stack;
  auto visit = [&](StringRef name) {
    if (ast::Function *function = unvisited.lookup(name)) {
      unvisited.erase(name);
      stack.push_back({function, 0});
    }
  };
  for (const ast::Function &root : original) {
    visit(root.name);
    while (!stack.empty()) {
      auto &[function, next] = stack.back();
      if (next == function->expressions.size()) {
        functions.push_back(std::move(*function));
        stack.pop_back();
      } else if (auto *call =
                     dyn_cast<ast::Call>(function->expressions[next++].get())) {
        visit(call->callee);
      }
    }
  }
}
