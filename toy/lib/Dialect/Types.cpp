// The parts of the struct type that Types.td leaves to C++.

#include "toy/Dialect/Types.h"
#include "toy/Dialect/Dialect.h"
#include "toy/Dialect/Limits.h"

#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace toy;

#define GET_TYPEDEF_CLASSES
#include "toy/Dialect/OpsTypes.cpp.inc"

/// Nested fields count too: a struct of two copies of the one before doubles.
static constexpr size_t maxFields = 1000;

static size_t countFields(ArrayRef<Type> fields) {
  size_t count = fields.size();
  for (Type field : fields)
    if (auto nested = dyn_cast<StructType>(field); nested && count <= maxFields)
      count += countFields(nested.getElementTypes());
  return count;
}

LogicalResult StructType::verify(function_ref<InFlightDiagnostic()> emitError,
                                 ArrayRef<Type> fields) {
  for (Type field : fields)
    if (!isSupportedTensor(field) && !llvm::isa<StructType>(field))
      return emitError() << "a struct cannot hold " << field;
  if (countFields(fields) > maxFields)
    return emitError() << "this struct has more than the limit of " << maxFields
                       << " fields, nested ones included";
  return success();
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
    writer.writeTypes(cast<StructType>(type).getElementTypes());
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

/// Not in Dialect.cpp, because adding a type needs its storage class.
void ToyDialect::registerTypes() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "toy/Dialect/OpsTypes.cpp.inc"
      >();
  addInterfaces<StructBytecode>();
}
