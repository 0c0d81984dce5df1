// The input file, and messages that point into it.

#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/Twine.h"

#include <optional>
#include <string>
#include <vector>

namespace toy {

/// A place in the source. Both numbers start at 1, and columns count bytes.
struct Position {
  unsigned line = 1;
  unsigned column = 1;
};

class Source {
public:
  /// Reads a file, or standard input for "-". Reports why if it cannot.
  static std::optional<Source> read(llvm::StringRef path);

  Source(llvm::StringRef name, std::string text);

  llvm::StringRef getName() const { return name; }
  llvm::StringRef getText() const { return text; }

  /// Prints `file:line:column: severity: message`, the line, and a caret.
  void report(Position position, llvm::StringRef severity,
              const llvm::Twine &message) const;

private:
  llvm::StringRef getLine(unsigned number) const;

  std::string name;
  std::string text;
  /// Split only as far as messages have needed.
  mutable std::vector<llvm::StringRef> lines;
};

} // namespace toy
