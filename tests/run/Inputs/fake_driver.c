// Stands in for libcuda.so.1: its memory is the host's, and every kernel is saxpy, plus $FAKE_ERROR.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DOES_NOTHING(name) int name(void) { return 0; }
DOES_NOTHING(cuInit)
DOES_NOTHING(cuDeviceGet)
DOES_NOTHING(cuDevicePrimaryCtxRetain)
DOES_NOTHING(cuDevicePrimaryCtxRelease_v2)
DOES_NOTHING(cuCtxSetCurrent)
DOES_NOTHING(cuCtxSynchronize)
DOES_NOTHING(cuModuleGetFunction)
DOES_NOTHING(cuModuleUnload)
DOES_NOTHING(cuFuncSetAttribute)
DOES_NOTHING(cuEventCreate)
DOES_NOTHING(cuEventRecord)
DOES_NOTHING(cuEventQuery)
DOES_NOTHING(cuMemFree_v2)

int cuDeviceGetAttribute(int* value, int attribute) { return *value = attribute == 75 ? 8 : 6, 0; }
int cuModuleLoadDataEx(void** module, const char* ptx) { return strstr(ptx, ".target sm_86") ? 0 : 209; }
int cuMemAlloc_v2(void** pointer, size_t size) { return *pointer = malloc(size), 0; }
int cuMemcpyHtoD_v2(void* to, const void* from, size_t size) { return memcpy(to, from, size), 0; }
int cuMemcpyDtoH_v2(void* to, const void* from, size_t size) { return memcpy(to, from, size), 0; }
int cuEventElapsedTime(float* time) { return *time = 0.25f, 0; }
int cuGetErrorString(int status, const char** text) { return *text = "no kernel image", 0; }

int cuLaunchKernel(void* function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                   unsigned shared, void* stream, void** parameters) {
  const float a = *(float*)parameters[0], *x = *(float**)parameters[1];
  float* y = *(float**)parameters[2];
  for (unsigned i = 0; i < gx * bx && i < *(unsigned*)parameters[3]; ++i) y[i] += a * x[i];
  if (getenv("FAKE_ERROR")) y[2] += atof(getenv("FAKE_ERROR"));
  return 0;
}
