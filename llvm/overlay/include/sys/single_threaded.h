// The C++ library uses this header if it can find one. The system's declares a
// variable that the toolchain's older C library lacks, so nothing would link.
#pragma once
static const char __libc_single_threaded = 0;
