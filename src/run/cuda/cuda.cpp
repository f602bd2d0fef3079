#include "run/cuda/cuda.h"

#include <llvm/ADT/ScopeExit.h>

namespace skerry::cuda {
namespace {

// The numbers of the CUDA driver API.
constexpr int capabilityMajor = 75, capabilityMinor = 76;
constexpr int errorLogBuffer = 5, errorLogBufferSize = 6;
constexpr int mostDynamicSharedBytes = 8;
constexpr int notReady = 600;

using DevicePointer = unsigned long long;
constexpr void* defaultStream = nullptr;

} // namespace

template <class... Arguments>
int Gpu::tryCall(const char* name, Arguments... arguments) const {
  return library.function<int(Arguments...)>(name)(arguments...);
}

template <class... Arguments>
void Gpu::call(const char* name, Arguments... arguments) const {
  check(name, tryCall(name, arguments...));
}

void Gpu::check(const char* name, int status, std::string_view detail) const {
  if (status == 0) return;
  const char* cause = nullptr;
  tryCall("cuGetErrorString", status, &cause);
  fail(user, "the CUDA driver's {} failed: {}{}{}", name, cause ? cause : format("error {}", status),
       detail.empty() ? "" : "\n", detail);
}

Gpu::Gpu() : library("libcuda.so.1", "CUDA driver", {}) {
  void* context = nullptr;
  call("cuInit", 0U);
  call("cuDeviceGet", &device, 0);
  call("cuDevicePrimaryCtxRetain", &context, device);
  call("cuCtxSetCurrent", context);
  releaseContext = library.function<int(int)>("cuDevicePrimaryCtxRelease_v2");
}

Gpu::~Gpu() {
  if (!abandoned) releaseContext(device);
}

std::string Gpu::chip() const {
  int major = 0, minor = 0;
  call("cuDeviceGetAttribute", &major, capabilityMajor, device);
  call("cuDeviceGetAttribute", &minor, capabilityMinor, device);
  return format("sm_{}{}", major, minor);
}

void* Gpu::loadModule(const std::string& ptx) const {
  std::array<char, 4096> log = {};
  int options[] = {errorLogBuffer, errorLogBufferSize};
  void* values[] = {log.data(), std::bit_cast<void*>(log.size() - 1)};
  void* module = nullptr;
  const int status = tryCall("cuModuleLoadDataEx", &module, ptx.c_str(), 2U, &options[0], &values[0]);
  check("cuModuleLoadDataEx", status, log.data());
  return module;
}

void Gpu::waitFor(void* event, const Deadline& deadline) {
  int status = 0;
  waitForKernel([&] { return (status = tryCall("cuEventQuery", event)) != notReady; }, deadline, abandoned, user);
  check("kernel", status);
}

std::vector<float> Gpu::run(const std::string& ptx, const Launch& launch, ArrayRef<bool> byValue, unsigned repeat,
                            const Deadline& deadline, Location kernel) {
  user = kernel;
  void *module = loadModule(ptx), *function = nullptr, *start = nullptr, *stop = nullptr;
  const size_t count = launch.arguments.size();
  std::vector<DevicePointer> pointers(count);
  const llvm::scope_exit release([&] {
    if (abandoned) return;
    for (const DevicePointer pointer : pointers)
      if (pointer != 0) tryCall("cuMemFree_v2", pointer);
    for (void* event : {start, stop})
      if (event) tryCall("cuEventDestroy_v2", event);
    tryCall("cuModuleUnload", module);
  });
  call("cuModuleGetFunction", &function, module, launch.kernel.c_str());
  call("cuFuncSetAttribute", function, mostDynamicSharedBytes, static_cast<int>(launch.sharedBytes));
  call("cuEventCreate", &start, 0U);
  call("cuEventCreate", &stop, 0U);

  std::vector<APInt> scalars(count);
  std::vector<const void*> parameters(count);
  for (const auto [i, argument] : llvm::enumerate(launch.arguments)) {
    using enum KernelArgument::Form;
    if (argument.form == LocalMemory) fail(user, "CUDA has no local: arguments; give --shared-bytes");
    const size_t first = launch.firstWithSameData(i);
    if (argument.form == Buffer && !byValue[i] && first == i)
      call("cuMemAlloc_v2", &pointers[i], std::max<size_t>(argument.data.size(), 1));
    if (argument.form == Scalar) scalars[i] = bitsOf(argument.scalar);
    parameters[i] = argument.form == Scalar ? static_cast<const void*>(scalars[i].getRawData())
                    : byValue[i]            ? static_cast<const void*>(argument.data.data())
                                            : &pointers[first];
  }

  std::vector<float> times(repeat);
  for (float& time : times) {
    for (const auto [argument, pointer] : llvm::zip(launch.arguments, pointers))
      if (pointer != 0) call("cuMemcpyHtoD_v2", pointer, argument.data.data(), argument.data.size());
    call("cuEventRecord", start, defaultStream);
    call("cuLaunchKernel", function, launch.grid[0], launch.grid[1], launch.grid[2], launch.block[0], launch.block[1],
         launch.block[2], launch.sharedBytes, defaultStream, parameters.data(), static_cast<void**>(nullptr));
    call("cuEventRecord", stop, defaultStream);
    waitFor(stop, deadline);
    call("cuEventElapsedTime", &time, start, stop);
  }
  call("cuCtxSynchronize"); // It flushes what the kernel printed.
  for (const auto [argument, pointer] : llvm::zip(launch.arguments, pointers))
    if (pointer != 0) call("cuMemcpyDtoH_v2", argument.data.data(), pointer, argument.data.size());
  return times;
}

} // namespace skerry::cuda
