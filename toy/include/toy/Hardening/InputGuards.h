// Hardening: skip it on a first reading. MLIR's readers have no limits, and
// trust their input in places.

#pragma once

#include "toy/Frontend/Source.h"

#include <csignal>

namespace toy {

/// Refuses IR text that, with its aliases written out, is too deep or too long.
bool checkTextLimits(const Source &source);

/// While this lives, a crash is reported as damage to `source`, with status 1.
class CrashAsError {
public:
  explicit CrashAsError(const Source &source);
  ~CrashAsError();

private:
  static constexpr int signals[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV};
  struct sigaction previous[std::size(signals)];
};

} // namespace toy
