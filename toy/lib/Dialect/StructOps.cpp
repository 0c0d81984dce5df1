// Structs need no lowering. After inlining each one is a constant, so every
// access folds to a tensor and the struct is left unused.

#include "toy/Dialect/StructOps.h"
#include "toy/Dialect/Dialect.h"

#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace toy;

#define GET_TYPEDEF_CLASSES
#include "toy/Dialect/StructTypes.cpp.inc"

#define GET_OP_CLASSES
#include "toy/Dialect/StructOps.cpp.inc"

/// Nested fields count too: a struct of two copies of the one before doubles.
static constexpr size_t maxFields = 1000;

static size_t countFields(ArrayRef<Type> fields) {
  size_t count = fields.size();
  for (Type field : fields)
    if (auto nested = dyn_cast<StructType>(field); nested && count <= maxFields)
      count += countFields(nested.getFields());
  return count;
}

LogicalResult StructType::verify(function_ref<InFlightDiagnostic()> emitError,
                                 ArrayRef<Type> fields) {
  for (Type field : fields)
    if (!isValue(field))
      return emitError() << "a struct cannot hold " << field;
  if (countFields(fields) > maxFields)
    return emitError() << "this struct has more than the limit of " << maxFields
                       << " fields, nested ones included";
  return success();
}

static bool isValueOf(Attribute value, Type type) {
  auto structType = dyn_cast<StructType>(type);
  if (!structType) {
    auto elements = dyn_cast<DenseFPElementsAttr>(value);
    return elements && areCompatible(elements.getType(), type);
  }
  auto values = dyn_cast<ArrayAttr>(value);
  return values && std::equal(values.begin(), values.end(),
                              structType.getFields().begin(),
                              structType.getFields().end(), isValueOf);
}

LogicalResult StructConstantOp::verify() {
  if (isValueOf(getFields(), getType()))
    return success();
  return emitOpError("has values that do not match ") << getType();
}

OpFoldResult StructConstantOp::fold(FoldAdaptor) { return getFields(); }

LogicalResult StructAccessOp::verify() {
  ArrayRef<Type> fields = getOwner().getType().getFields();
  if (getIndex() >= fields.size())
    return emitOpError("reads field ")
           << int64_t(getIndex()) << " of a struct with " << fields.size();
  if (!areCompatible(fields[getIndex()], getType()))
    return emitOpError("gives ")
           << getType() << " for a field of " << fields[getIndex()];
  return success();
}

/// The adaptor holds each operand's value if that is constant, and null if not.
OpFoldResult StructAccessOp::fold(FoldAdaptor adaptor) {
  auto fields = dyn_cast_or_null<ArrayAttr>(adaptor.getOwner());
  if (!fields)
    return nullptr;
  // A fold must keep the type, so a tensor waits for shape inference.
  auto tensor = dyn_cast<DenseElementsAttr>(fields[getIndex()]);
  return tensor && tensor.getType() != getType() ? nullptr : fields[getIndex()];
}

/// Follows accesses back to a literal. Returns null if they lead elsewhere.
static Attribute findLiteral(Value value) {
  if (auto constant = value.getDefiningOp<StructConstantOp>())
    return constant.getFields();
  auto access = value.getDefiningOp<StructAccessOp>();
  Attribute owner = access ? findLiteral(access.getOwner()) : nullptr;
  return owner ? cast<ArrayAttr>(owner)[access.getIndex()] : nullptr;
}

Type StructAccessOp::inferResultType() {
  auto tensor = dyn_cast_or_null<DenseElementsAttr>(findLiteral(getResult()));
  return tensor ? tensor.getType() : getType();
}

namespace {
/// Without this, bytecode would hold each struct type as text. With it, a type
/// is a code and a list of references into the file's table of types.
struct StructBytecode : BytecodeDialectInterface {
  explicit StructBytecode(Dialect *dialect)
      : BytecodeDialectInterface(dialect) {}

  /// Saved files hold these numbers: add new ones, and never change one.
  enum Code : uint64_t { StructCode = 0 };

  LogicalResult writeType(Type type,
                          DialectBytecodeWriter &writer) const override {
    writer.writeVarInt(StructCode);
    writer.writeTypes(cast<StructType>(type).getFields());
    return success();
  }

  Type readType(DialectBytecodeReader &reader) const override {
    auto report = [&] { return reader.emitError(); };
    uint64_t code, count;
    if (failed(reader.readVarInt(code)) || failed(reader.readVarInt(count)))
      return nullptr;
    if (code != StructCode || count > maxFields) {
      report() << "malformed toy type: code " << code << ", " << count
               << " fields";
      return nullptr;
    }
    SmallVector<Type> fields(count);
    for (Type &field : fields)
      if (failed(reader.readType(field)))
        return nullptr;
    return StructType::getChecked(report, getContext(), ArrayRef(fields));
  }
};
} // namespace

void ToyDialect::registerStructs() {
  addTypes<StructType>();
  addOperations<StructConstantOp, StructAccessOp>();
  addInterfaces<StructBytecode>();
}
