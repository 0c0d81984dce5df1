// A process has one function for each name. A library that defined `exp` would
// take the place of the C library's, for every caller.

#include "toy/Native/Names.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/DynamicLibrary.h"

#include <gnu/lib-names.h>

using namespace llvm;

static bool isIdentifier(StringRef name) {
  return !name.empty() && !isDigit(name.front()) &&
         all_of(name, [](char each) { return isAlnum(each) || each == '_'; });
}

/// These also have all that the generated code calls.
static bool isInCLibrary(StringRef name) {
  return any_of(ArrayRef<const char *>{LIBC_SO, LIBM_SO}, [&](auto file) {
    return sys::DynamicLibrary::getPermanentLibrary(file).getAddressOfSymbol(
        name.str().c_str());
  });
}

const char *toy::findNameProblem(StringRef name) {
  if (!isIdentifier(name))
    return "that is no name in C";
  if (name.starts_with("_") || name.contains("__"))
    return "C and C++ reserve the names that start with _ or contain __";
  // All but `main` come from the linker, or from the code that calls `main`.
  if (is_contained<StringRef>({"main", "data_start", "edata", "end", "etext"},
                              name))
    return "every C program has a symbol of that name";
  if (isInCLibrary(name))
    return "the C library has a symbol of that name";
  return nullptr;
}
