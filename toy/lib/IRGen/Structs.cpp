#include "toy/IRGen/Structs.h"
#include "toy/Compat/Create.h"
#include "toy/Dialect/StructOps.h"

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

LogicalResult Structs::check(Operand operand, const ast::Variable &variable,
                             Position position) const {
  Type wanted = getType(variable), found = operand.value.getType();
  if (!wanted)
    return failure();
  if (areCompatible(wanted, found) &&
      (!operand.definition || operand.definition == resolve(variable).syntax))
    return success();

  InFlightDiagnostic error = locator.error(position);
  if (isTensor(wanted))
    error << "expected a tensor";
  else
    error << "expected struct '" << variable.structName << "'";
  if (operand.definition)
    return error << ", found struct '" << operand.definition->name << "'";
  if (isTensor(found))
    return error << ", found a tensor";
  if (isTensor(wanted))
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

Operand Structs::emitLiteral(const ast::StructLiteral &literal) {
  Type type;
  Attribute fields = getAttribute(literal, type);
  if (!fields)
    return {};
  return {createOp<StructConstantOp>(builder, locator.at(literal.position),
                                     type, cast<ArrayAttr>(fields))};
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

Operand Structs::emitAccess(Operand owner, const ast::Expr &field,
                            Position position) {
  auto *name = dyn_cast<ast::Name>(&field);
  if (!name) {
    locator.error(position) << "expected the name of a field after '.'";
    return {};
  }
  auto type = dyn_cast<StructType>(owner.value.getType());
  if (!type) {
    locator.error(position) << "a tensor has no field '" << name->text << "'";
    return {};
  }
  const ast::Struct *definition =
      owner.definition ? owner.definition : guessDefinition(type, *name);
  if (!definition)
    return {};
  const ast::Variable *found = findField(*definition, name->text);
  if (!found) {
    locator.error(position) << "struct '" << definition->name
                            << "' has no field '" << name->text << "'";
    return {};
  }
  uint64_t index = found - definition->fields.data();
  return {createOp<StructAccessOp>(builder, locator.at(position),
                                   type.getFields()[index], owner.value, index),
          resolve(*found).syntax};
}

void toy::sortCalleesFirst(std::vector<const ast::Function *> &functions) {
  llvm::StringMap<const ast::Function *> unvisited;
  for (const ast::Function *function : functions)
    unvisited[function->name] = function;

  // Depth first, on a stack of our own: call chains can be very long.
  struct Visit {
    const ast::Function *function;
    size_t nextExpression;
  };
  std::vector<Visit> stack;
  auto visit = [&](StringRef name) {
    if (const ast::Function *function = unvisited.lookup(name)) {
      unvisited.erase(name);
      stack.push_back({function, 0});
    }
  };
  for (const ast::Function *root : std::exchange(functions, {})) {
    visit(root->name);
    while (!stack.empty()) {
      auto &[function, next] = stack.back();
      if (next == function->expressions.size()) {
        functions.push_back(function);
        stack.pop_back();
      } else if (auto *call =
                     dyn_cast<ast::Call>(function->expressions[next++].get())) {
        visit(call->callee);
      }
    }
  }
}
