// Stands in for libcuda.so.1: its memory is the host's, and every kernel is saxpy, plus $FAKE_ERROR.
// $FAKE_CHIP is its compute capability. With $FAKE_ASSERT a kernel fails, and with $FAKE_STRUCT it takes one by value.
// A caller's own buffer on GPU n has n + 1 in its address's top byte, so that the host cannot read it.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DOES_NOTHING(name) int name(void) { return 0; }
DOES_NOTHING(cuInit)
DOES_NOTHING(cuDevicePrimaryCtxRetain)
DOES_NOTHING(cuModuleUnload)
DOES_NOTHING(cuFuncSetAttribute)
DOES_NOTHING(cuEventCreate)
DOES_NOTHING(cuEventRecord)
DOES_NOTHING(cuEventDestroy_v2)
DOES_NOTHING(cuMemFree_v2)

static int chosenGpu, isIdle;
int cuDeviceGet(int* device, int number) { return *device = chosenGpu = number, isIdle = 0, 0; }
int cuPointerGetAttribute(int* number, int attribute, uintptr_t address) {
  *number = (int)(address >> 56) - 1;
  return attribute != 9 || *number < 0;
}
static float* reach(const void* parameter) {
  const uintptr_t address = *(const uintptr_t*)parameter, tag = address >> 56;
  if (tag != 0 && (tag != chosenGpu + 1 || !isIdle)) abort();
  return (float*)(address << 8 >> 8);
}

static int pushedContexts;
int cuCtxPushCurrent_v2(void) { return ++pushedContexts, 0; }
int cuCtxPopCurrent_v2(void) { return --pushedContexts, 0; }
int cuDevicePrimaryCtxRelease_v2(void) {
  if (pushedContexts != 0) abort();
  return 0;
}

int cuDeviceGetAttribute(int* value, int attribute) {
  const int chip = getenv("FAKE_CHIP") ? atoi(getenv("FAKE_CHIP")) : 86;
  return *value = attribute == 75 ? chip / 10 : chip % 10, 0;
}
int cuEventQuery(void) { return getenv("FAKE_ASSERT") ? 710 : 0; }
int cuCtxSynchronize(void) {
  isIdle = 1;
  if (getenv("FAKE_ASSERT")) fputs("Assertion failed\n", stderr);
  return cuEventQuery();
}
int cuModuleLoadDataEx(void** module, const char* ptx) {
  *module = (void*)ptx;
  return strstr(ptx, getenv("FAKE_CHIP") ? ".target sm_121" : ".target sm_86") ? 0 : 209;
}
int cuModuleGetFunction(void** function, const char* ptx, const char* name) {
  char entry[256];
  snprintf(entry, sizeof entry, ".entry %s(", name);
  return strstr(ptx, entry) ? 0 : 500;
}
int cuMemAlloc_v2(void** pointer, size_t size) { return *pointer = malloc(size), 0; }
int cuMemcpyHtoD_v2(void* to, const void* from, size_t size) { return memcpy(to, from, size), 0; }
int cuMemcpyDtoH_v2(void* to, const void* from, size_t size) { return memcpy(to, from, size), 0; }
int cuEventElapsedTime(float* time) { return *time = 0.25f, 0; }
int cuGetErrorString(int status, const char** text) { return *text = status == 209 ? "no kernel image" : "device-side assert", 0; }

int cuLaunchKernel(void* function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                   unsigned shared, void* stream, void** parameters) {
  if (getenv("FAKE_STRUCT")) return **(float**)parameters[1] = ((float*)parameters[0])[1], 0;
  const float a = *(float*)parameters[0], *x = reach(parameters[1]);
  float* y = reach(parameters[2]);
  for (unsigned i = 0; i < gx * bx && i < *(unsigned*)parameters[3]; ++i) y[i] += a * x[i];
  if (getenv("FAKE_ERROR")) y[2] += atof(getenv("FAKE_ERROR"));
  return 0;
}
