// Prints the syntax tree, as `-emit=ast` shows it.

#include "toy/Frontend/Parser.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace toy;
using namespace toy::ast;
using llvm::ArrayRef;
using llvm::cast;

namespace {
struct Dumper {
  llvm::StringRef file;
  llvm::raw_ostream &os;

  llvm::raw_ostream &startLine(unsigned depth) { return os.indent(2 * depth); }

  void endLine(Position position) {
    os << " @" << file << ":" << position.line << ":" << position.column
       << "\n";
  }

  /// Prints a tensor of this shape, using up its elements from `values`.
  void dumpElements(ArrayRef<int64_t> shape, const double *&values) {
    if (shape.empty()) {
      os << *values++;
      return;
    }
    os << "<";
    llvm::interleaveComma(shape, os);
    os << ">[ ";
    for (int64_t row = 0; row < shape.front(); ++row) {
      os << (row ? ", " : "");
      dumpElements(shape.drop_front(), values);
    }
    os << "]";
  }

  void dumpBinary(const Binary &root, unsigned depth) {
    std::vector<const Binary *> spine = getLeftSpine(root);
    for (const Binary *binary : spine) {
      startLine(depth++) << "BinOp: " << binary->symbol;
      endLine(binary->position);
    }
    dumpExpr(*spine.back()->left, depth);
    for (const Binary *binary : llvm::reverse(spine))
      dumpExpr(*binary->right, depth--);
  }

  void dumpCall(const Call &call, unsigned depth) {
    if (call.callee == "print")
      startLine(depth) << "Print [";
    else
      startLine(depth) << "Call '" << call.callee << "' [";
    endLine(call.position);
    for (const Expr *argument : call.arguments)
      dumpExpr(*argument, depth + 1);
    startLine(depth) << "]\n";
  }

  void dumpExpr(const Expr &expr, unsigned depth) {
    switch (expr.kind) {
    case Expr::BinaryKind:
      return dumpBinary(cast<Binary>(expr), depth);
    case Expr::CallKind:
      return dumpCall(cast<Call>(expr), depth);
    case Expr::NameKind:
      startLine(depth) << "var: " << cast<Name>(expr).text;
      break;
    case Expr::LiteralKind: {
      const auto &literal = cast<Literal>(expr);
      const double *values = literal.values.data();
      startLine(depth) << (literal.shape.empty() ? "" : "Literal: ");
      dumpElements(literal.shape, values);
      break;
    }
    //% if structs
    case Expr::StructLiteralKind:
      startLine(depth) << "Struct Literal: ";
      for (const Expr *field : cast<StructLiteral>(expr).fields)
        dumpExpr(*field, depth + 1);
      startLine(depth);
      break;
      //% endif
    }
    endLine(expr.position);
  }

  void dumpVariable(const Variable &variable) {
    startLine(4) << "VarDecl " << variable.name << "<";
    //% if structs
    os << variable.structName;
    //% endif
    llvm::interleaveComma(variable.shape, os);
    os << ">";
    endLine(variable.position);
  }

  void dumpStatement(const Statement &statement) {
    if (statement.kind == Statement::Expression)
      return dumpExpr(*statement.value, 4);
    if (statement.kind == Statement::Declaration)
      dumpVariable(statement.variable);
    else
      startLine(4) << "Return\n";
    if (statement.value)
      dumpExpr(*statement.value, 5);
    else
      startLine(5) << "(void)\n";
  }

  void dumpFunction(const Function &function) {
    startLine(2) << "Function \n";
    startLine(3) << "Proto '" << function.name << "'";
    endLine(function.position);
    startLine(3) << "Params: [";
    llvm::interleaveComma(function.parameters, os,
                          [&](const Variable &each) { os << each.name; });
    os << "]\n";
    startLine(3) << "Block {\n";
    for (const Statement &statement : function.body)
      dumpStatement(statement);
    startLine(3) << "} // Block\n";
  }

  //% if structs
  void dumpStruct(const Struct &definition) {
    startLine(2) << "Struct: " << definition.name;
    endLine(definition.position);
    startLine(3) << "Variables: [\n";
    for (const Variable &field : definition.fields)
      dumpVariable(field);
    startLine(3) << "]\n";
  }

  //% endif
  void dumpModule(const Module &module) {
    startLine(1) << "Module:\n";
    //% if structs
    // Names point into the source, so their addresses give the source order.
    ArrayRef<Struct> structs = module.structs;
    auto dumpStructsBefore = [&](const char *end) {
      while (!structs.empty() && (!end || structs.front().name.data() < end)) {
        dumpStruct(structs.front());
        structs = structs.drop_front();
      }
    };
    //% endif
    for (const Function &function : module.functions) {
      //% if structs
      dumpStructsBefore(function.name.data());
      //% endif
      dumpFunction(function);
    }
    //% if structs
    dumpStructsBefore(nullptr);
    //% endif
  }
};
} // namespace

void toy::dump(const Module &module, const Source &source,
               llvm::raw_ostream &os) {
  Dumper{source.getName(), os}.dumpModule(module);
}
