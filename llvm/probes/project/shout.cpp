// Prints its one argument in capitals.

#include "llvm/Support/raw_ostream.h"

#include <memory>

int main(int argc, char **argv) {
  if (argc != 2)
    return 1;
  // A shared pointer asks the C library whether there are other threads.
  auto word = std::make_shared<llvm::StringRef>(argv[1]);
  auto copy = word;
  llvm::outs() << copy->upper() << "\n";
}
