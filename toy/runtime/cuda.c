// What MLIR's host code calls, done with NVIDIA's driver API. The driver is
// loaded when the program starts, so building one needs nothing of CUDA.

#include <dlfcn.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The driver's types, as cuda.h has them. With that header, it has the say.
#ifndef CUDA_VERSION
typedef int CUresult, CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
#endif

// Each function that is used: its name in libcuda, and its parameters.
#define DRIVER_API(X)                                                          \
  X(cuInit, unsigned)                                                          \
  X(cuGetErrorString, CUresult, const char **)                                 \
  X(cuDeviceGet, CUdevice *, int)                                              \
  X(cuDevicePrimaryCtxRetain, CUcontext *, CUdevice)                           \
  X(cuCtxSetCurrent, CUcontext)                                                \
  X(cuModuleLoadData, CUmodule *, const void *)                                \
  X(cuModuleGetFunction, CUfunction *, CUmodule, const char *)                 \
  X(cuMemAlloc_v2, CUdeviceptr *, size_t)                                      \
  X(cuMemFree_v2, CUdeviceptr)                                                 \
  X(cuMemcpy, CUdeviceptr, CUdeviceptr, size_t)                                \
  X(cuStreamSynchronize, CUstream)                                             \
  X(cuLaunchKernel, CUfunction, unsigned, unsigned, unsigned, unsigned,        \
    unsigned, unsigned, unsigned, CUstream, void **, void **)

#define DECLARE(name, ...) CUresult (*name)(__VA_ARGS__);
static struct {
  DRIVER_API(DECLARE)
} driver;

static void fail(const char *what, const char *why) {
  fprintf(stderr, "error: %s: %s\n", what, why);
  exit(1);
}

static const char *describe(CUresult result) {
  const char *why = NULL;
  driver.cuGetErrorString(result, &why);
  return why ? why : "an unknown error";
}

static void check(CUresult result, const char *what) {
  if (result != 0)
    fail(what, describe(result));
}

#define CALL(name, ...)                                                        \
  check(driver.name(__VA_ARGS__), "CUDA's " #name " failed")

// The driver opens files. One that took the place of a closed stdout would get
// the program's output. Writing to what takes the place here fails, as before.
static void holdClosedStreams(void) {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream)
    if (fcntl(stream, F_GETFD) < 0)
      open("/dev/null", O_RDONLY);
}

static void start(void) {
  if (driver.cuInit)
    return;
  holdClosedStreams();
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library)
    fail("this program needs an NVIDIA GPU, and there is no CUDA driver",
         dlerror());
#define FIND(name, ...)                                                        \
  if (!(*(void **)&driver.name = dlsym(library, #name)))                       \
    fail("the CUDA driver is too old", dlerror());
  DRIVER_API(FIND)

  CUdevice device;
  CUcontext context;
  CALL(cuInit, 0);
  CALL(cuDeviceGet, &device, 0);
  CALL(cuDevicePrimaryCtxRetain, &context, device);
  CALL(cuCtxSetCurrent, context);
}

CUmodule mgpuModuleLoadJIT(const void *ptx, int optimizationLevel) {
  CUmodule module;
  start();
  CUresult result = driver.cuModuleLoadData(&module, ptx);
  if (result == 0)
    return module;
  const char *arch = strstr(ptx, "sm_");
  fprintf(stderr,
          "error: CUDA's cuModuleLoadData failed: %s\n"
          "The kernels need driver 520 or later, and a GPU of sm_%d or later.\n"
          "For an older GPU, compile them with -arch, as in `toyforge compile "
          "... -- -arch sm_60`.\n",
          describe(result), arch ? atoi(arch + 3) : 0);
  exit(1);
}

// The driver frees it as the program ends, and may have shut down by now.
void mgpuModuleUnload(CUmodule module) {}

CUfunction mgpuModuleGetFunction(CUmodule module, const char *name) {
  CUfunction function;
  CALL(cuModuleGetFunction, &function, module, name);
  return function;
}

// All work goes to the default stream, which keeps it in order.
CUstream mgpuStreamCreate(void) {
  start();
  return NULL;
}

void mgpuStreamDestroy(CUstream stream) {}

void mgpuStreamSynchronize(CUstream stream) {
  CALL(cuStreamSynchronize, stream);
}

void mgpuLaunchKernel(CUfunction kernel, intptr_t blocksX, intptr_t blocksY,
                      intptr_t blocksZ, intptr_t threadsX, intptr_t threadsY,
                      intptr_t threadsZ, int32_t sharedBytes, CUstream stream,
                      void **arguments, void **extra, size_t argumentCount) {
  CALL(cuLaunchKernel, kernel, blocksX, blocksY, blocksZ, threadsX, threadsY,
       threadsZ, sharedBytes, stream, arguments, extra);
}

void *mgpuMemAlloc(uint64_t bytes, CUstream stream, bool isHostShared) {
  CUdeviceptr address;
  CALL(cuMemAlloc_v2, &address, bytes);
  return (void *)address;
}

// A kernel that was launched earlier may still be using the buffer.
void mgpuMemFree(void *address, CUstream stream) {
  mgpuStreamSynchronize(stream);
  CALL(cuMemFree_v2, (CUdeviceptr)address);
}

// Host and device share one space of addresses, so the driver knows the way.
void mgpuMemcpy(void *to, void *from, size_t bytes, CUstream stream) {
  CALL(cuMemcpy, (CUdeviceptr)to, (CUdeviceptr)from, bytes);
}
