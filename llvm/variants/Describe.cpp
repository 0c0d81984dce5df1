// What gdb calls to show IR; see printers.py. Each function takes the pointer
// inside one of MLIR's handles.

#include "mlir/IR/Operation.h"
#include "llvm/Support/raw_ostream.h"

using namespace mlir;

template <typename Print>
static const char *describe(Print print) {
  static std::string &text = *new std::string;
  text.clear();
  llvm::raw_string_ostream stream(text);
  print(stream);
  return text.c_str();
}

static OpPrintingFlags briefly() {
  return OpPrintingFlags().useLocalScope().skipRegions();
}

// Nothing else calls these, and the linker must keep them.
#define FOR_GDB extern "C" [[gnu::used, gnu::retain]]

FOR_GDB const char *toyforgeOperation(Operation *op) {
  return describe([&](auto &stream) { op->print(stream, briefly()); });
}

FOR_GDB const char *toyforgeValue(const void *value) {
  return describe([&](auto &stream) {
    Value::getFromOpaquePointer(value).print(stream, briefly());
  });
}

FOR_GDB const char *toyforgeType(const void *type) {
  return describe([&](auto &out) { out << Type::getFromOpaquePointer(type); });
}

FOR_GDB const char *toyforgeAttribute(const void *attribute) {
  return describe(
      [&](auto &out) { out << Attribute::getFromOpaquePointer(attribute); });
}

/// Keeps the methods that people call in a debugger.
FOR_GDB void toyforgeDump(Operation *op) {
  op->dump();
  op->getBlock()->dump();
  op->getName().dump();
  op->getOperand(0).dump();
  op->getOperand(0).getType().dump();
  op->getAttrDictionary().dump();
}
