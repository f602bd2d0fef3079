#include "run/cuda/cuda.h"

#include "dialects/nvvm/chips.h"

#include <llvm/ADT/ScopeExit.h>

namespace skerry::cuda {
namespace {

// The numbers of the CUDA driver API.
constexpr int capabilityMajor = 75, capabilityMinor = 76;
constexpr int errorLogBuffer = 5, errorLogBufferSize = 6;
constexpr int mostDynamicSharedBytes = 8, allowsLargeClusters = 14;
constexpr int deviceOfPointer = 9;
constexpr int notReady = 600;

using DevicePointer = unsigned long long;
constexpr void* defaultStream = nullptr;

DevicePointer addressOf(const KernelArgument& onGpu) { return std::bit_cast<DevicePointer>(onGpu.data.data()); }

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

int Gpu::numberOfGpuWith(ArrayRef<KernelArgument> arguments) const {
  std::optional<int> chosen;
  for (const KernelArgument& argument : arguments) {
    if (!argument.isOnGpu || argument.data.empty()) continue;
    int number = 0;
    check("cuPointerGetAttribute", tryCall("cuPointerGetAttribute", &number, deviceOfPointer, addressOf(argument)),
          format("Is argument {} in a GPU's memory?", argument.name));
    if (chosen && number != *chosen)
      fail(user, "argument {} is on GPU {}, but an earlier one is on GPU {}", argument.name, number, *chosen);
    chosen = number;
  }
  return chosen.value_or(0);
}

Gpu::Gpu(ArrayRef<KernelArgument> arguments)
    : library("libcuda.so.1", "CUDA driver", {}), popContext(library.function<int(void**)>("cuCtxPopCurrent_v2")),
      releaseContext(library.function<int(int)>("cuDevicePrimaryCtxRelease_v2")) {
  void* context = nullptr;
  call("cuInit", 0U);
  call("cuDeviceGet", &device, numberOfGpuWith(arguments));
  call("cuDevicePrimaryCtxRetain", &context, device);
  call("cuCtxPushCurrent_v2", context);
}

Gpu::~Gpu() {
  void* context = nullptr;
  popContext(&context);
  if (!abandoned) releaseContext(device);
}

std::string Gpu::chip() const {
  int major = 0, minor = 0;
  call("cuDeviceGetAttribute", &major, capabilityMajor, device);
  call("cuDeviceGetAttribute", &minor, capabilityMinor, device);
  for (int number = 10 * major + minor; number > 0; --number)
    if (std::string name = format("sm_{}", number); nvvm::findChip(name)) return name;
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
  if (status != 0) tryCall("cuCtxSynchronize"); // It prints the text of a failed assertion.
  check("kernel", status);
}

std::vector<float> Gpu::run(const std::string& ptx, const Launch& launch, ArrayRef<Parameter> parameters,
                            unsigned repeat, const Deadline& deadline, Location kernel) {
  user = kernel;
  void *module = loadModule(ptx), *function = nullptr, *start = nullptr, *stop = nullptr;
  const size_t count = launch.arguments.size();
  std::vector<DevicePointer> copies(count), residents(count);
  const llvm::scope_exit release([&] {
    if (abandoned) return;
    for (const DevicePointer pointer : copies)
      if (pointer != 0) tryCall("cuMemFree_v2", pointer);
    for (void* event : {start, stop})
      if (event) tryCall("cuEventDestroy_v2", event);
    tryCall("cuModuleUnload", module);
  });
  call("cuModuleGetFunction", &function, module, launch.kernel.c_str());
  call("cuFuncSetAttribute", function, mostDynamicSharedBytes, static_cast<int>(launch.sharedBytes));
  tryCall("cuFuncSetAttribute", function, allowsLargeClusters, 1); // Of more than 8 blocks, if the chip has any.
  call("cuEventCreate", &start, 0U);
  call("cuEventCreate", &stop, 0U);

  std::vector<std::string> values(count);
  std::vector<const void*> addresses(count);
  for (const auto [i, argument, parameter] : llvm::enumerate(launch.arguments, parameters)) {
    using enum KernelArgument::Form;
    if (argument.form == LocalMemory) fail(user, "CUDA has no local: arguments; give --shared-bytes");
    if (argument.form != Buffer || parameter.isByValue) {
      addresses[i] = (values[i] = bytesOf(argument, parameter.size)).data();
      continue;
    }
    if (argument.isOnGpu) {
      addresses[i] = &(residents[i] = addressOf(argument));
      continue;
    }
    const size_t first = launch.firstWithSameData(i);
    if (copies[first] == 0) call("cuMemAlloc_v2", &copies[first], std::max<size_t>(argument.data.size(), 1));
    addresses[i] = &copies[first];
  }
  // The caller may still be filling them, on a stream that the default one does not wait for.
  if (llvm::any_of(launch.arguments, std::mem_fn(&KernelArgument::isOnGpu))) call("cuCtxSynchronize");

  std::vector<float> times(repeat);
  for (float& time : times) {
    for (const auto [argument, pointer] : llvm::zip(launch.arguments, copies))
      if (pointer != 0) call("cuMemcpyHtoD_v2", pointer, argument.data.data(), argument.data.size());
    call("cuEventRecord", start, defaultStream);
    call("cuLaunchKernel", function, launch.grid[0], launch.grid[1], launch.grid[2], launch.block[0], launch.block[1],
         launch.block[2], launch.sharedBytes, defaultStream, addresses.data(), static_cast<void**>(nullptr));
    call("cuEventRecord", stop, defaultStream);
    waitFor(stop, deadline);
    call("cuEventElapsedTime", &time, start, stop);
  }
  call("cuCtxSynchronize"); // It flushes what the kernel printed.
  for (const auto [argument, pointer] : llvm::zip(launch.arguments, copies))
    if (pointer != 0) call("cuMemcpyDtoH_v2", argument.data.data(), pointer, argument.data.size());
  return times;
}

} // namespace skerry::cuda
