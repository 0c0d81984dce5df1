// Stands in for libcuda where there is no GPU. It logs the calls and runs no
// kernel. cuda.h checks its signatures. FAIL names a function that is to fail.

#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static CUresult note(const char *name, size_t first, size_t second) {
  fprintf(stderr, "%s %zu %zu\n", name, first, second);
  const char *failing = getenv("FAIL");
  return failing && !strcmp(failing, name) ? CUDA_ERROR_OUT_OF_MEMORY
                                           : CUDA_SUCCESS;
}

static const char *loaded;

CUresult cuInit(unsigned flags) {
  // A real driver keeps its device open.
  fopen("/dev/null", "w");
  return note(__func__, flags, 0);
}

CUresult cuDeviceGet(CUdevice *device, int number) { return *device = number; }
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  return CUDA_SUCCESS;
}
CUresult cuCtxSetCurrent(CUcontext context) { return note(__func__, 0, 0); }
CUresult cuStreamSynchronize(CUstream stream) { return CUDA_SUCCESS; }

CUresult cuGetErrorString(CUresult error, const char **text) {
  *text = error == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory" : "not found";
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  loaded = image;
  // The text must end in a null byte, right after the last kernel.
  return note(__func__, strstr(loaded, ".target sm_") != NULL,
              strlen(strrchr(loaded, '}')) < 4);
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module,
                             const char *name) {
  return strstr(loaded, name) ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  *address = (CUdeviceptr)calloc(1, bytes);
  return note(__func__, bytes, 0);
}

CUresult cuMemFree(CUdeviceptr address) {
  free((void *)address);
  return note(__func__, 0, 0);
}

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  memcpy((void *)to, (void *)from, bytes);
  return note(__func__, bytes, 0);
}

CUresult cuLaunchKernel(CUfunction kernel, unsigned blocksX, unsigned blocksY,
                        unsigned blocksZ, unsigned threadsX, unsigned threadsY,
                        unsigned threadsZ, unsigned sharedBytes,
                        CUstream stream, void **arguments, void **extra) {
  return note(__func__, blocksX * blocksY * blocksZ,
              threadsX * threadsY * threadsZ);
}
