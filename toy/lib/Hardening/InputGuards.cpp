// Hardening: skip it on a first reading.

#include "toy/Hardening/InputGuards.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

#include <unistd.h>

using namespace toy;
using llvm::StringRef;

static constexpr size_t maxNesting = 1024;
static constexpr size_t maxExpandedMiB = 1024;

static bool continuesAlias(char c) {
  return llvm::isAlnum(c) || c == '_' || c == '.' || c == '$' || c == '-';
}

/// Returns the last index of the string or comment at `i`, or `i` itself.
static size_t skipQuoted(StringRef text, size_t i) {
  if (text[i] == '"') {
    while (++i < text.size() && text[i] != '"' && text[i] != '\n')
      i += text[i] == '\\';
  } else if (text[i] == '/' && text.substr(i).starts_with("//")) {
    i = std::min(text.find_first_of("\r\n", i), text.size()) - 1;
  }
  return i;
}

bool toy::checkTextLimits(const Source &source) {
  struct Extent {
    size_t depth = 0, bytes = 0;
  };
  llvm::StringMap<Extent> aliases;
  // What is being measured: an alias that is being defined, or all the rest.
  Extent rest, *current = &rest;
  StringRef text = source.getText();
  size_t depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    size_t start = i;
    char c = text[i];
    Extent used;
    if (c == '#' || c == '!') {
      i += text.substr(i + 1).take_while(continuesAlias).size();
      StringRef name = text.slice(start, i + 1);
      StringRef after = text.substr(i + 1).ltrim();
      if (depth == 0 && after.consume_front("=")) {
        current = &aliases[name];
        i = after.ltrim().begin() - text.begin() - 1;
      } else {
        used = aliases.lookup(name);
      }
    } else if (c == '(' || c == '[' || c == '{' || c == '<') {
      ++depth;
    } else if (c == ')' || c == ']' || c == '}' || c == '>') {
      depth -= depth > 0 && !(c == '>' && text[i - 1] == '-');
    } else if (c == '\n' && depth == 0) {
      current = &rest;
    } else {
      i = skipQuoted(text, i);
    }

    current->depth = std::max(current->depth, depth + used.depth);
    current->bytes += i + 1 - start + used.bytes;
    bool isTooDeep = current->depth > maxNesting;
    if (!isTooDeep && current->bytes <= maxExpandedMiB << 20)
      continue;
    StringRef before = text.take_front(start);
    source.report(
        {unsigned(before.count('\n') + 1),
         unsigned(start - before.rfind('\n'))},
        "error",
        "Parse error: with aliases written out, more than the limit of " +
            (isTooDeep ? std::to_string(maxNesting) + " nested brackets"
                       : std::to_string(maxExpandedMiB) + " MiB"));
    return false;
  }
  return true;
}

static std::string crashMessage;

/// Memory may be in any state, so this only makes two system calls.
static void reportCrash(int) {
  [[maybe_unused]] ssize_t written =
      write(STDERR_FILENO, crashMessage.data(), crashMessage.size());
  _exit(1);
}

CrashAsError::CrashAsError(const Source &source) {
  crashMessage = source.getName().str() +
                 ":1:1: error: MLIR could not read this file: it is damaged, "
                 "or nested too deeply\n";
  struct sigaction action = {};
  action.sa_handler = reportCrash;
  // InitLLVM has set a stack aside, so this works when ours has overflowed.
  action.sa_flags = SA_ONSTACK;
  for (size_t i = 0; i < std::size(signals); ++i)
    sigaction(signals[i], &action, &previous[i]);
}

CrashAsError::~CrashAsError() {
  for (size_t i = 0; i < std::size(signals); ++i)
    sigaction(signals[i], &previous[i], nullptr);
}
