#include "run/opencl/opencl.h"

#include "passes/opencl/sampler.h"
#include "run/image_argument.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <cstdlib>
#include <functional>
#include <mutex>

namespace skerry::opencl {
namespace {

using Form = SpirvParameter::Form;

#define OPENCL(name) SKERRY_DRIVER_FUNCTION(loader, name)
#define CHECKED(name, ...) check(#name, OPENCL(name)(__VA_ARGS__))
/// The object that a call makes, which lasts as long as the Dispatch.
#define CREATE(name, release, ...) keep(#name, OPENCL(name)(__VA_ARGS__, &status), OPENCL(release))

constexpr std::pair<cl_int, std::string_view> statusNames[] = {
    {CL_MEM_OBJECT_ALLOCATION_FAILURE, "the device is out of memory"},
    {CL_OUT_OF_RESOURCES, "the device is out of resources, or the kernel has a fault, which --on cpu would find"},
    {CL_OUT_OF_HOST_MEMORY, "the host is out of memory"},
    {CL_BUILD_PROGRAM_FAILURE, "the driver's compiler refused the module"},
    {CL_INVALID_VALUE, "a value is not valid"},
    {CL_INVALID_ARG_SIZE, "an argument has the wrong size"},
    {CL_INVALID_WORK_GROUP_SIZE, "the size of the work-group does not suit the kernel or the device"},
    {CL_INVALID_WORK_ITEM_SIZE, "the work-group is too long for the device"},
    {CL_INVALID_BUFFER_SIZE, "a buffer is too large for the device"},
    {CL_INVALID_IMAGE_SIZE, "an image is too large for the device"},
    {CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "OpenCL has no image of such channels"},
    {CL_IMAGE_FORMAT_NOT_SUPPORTED, "the device has no image of such channels"},
};

/// A driver's compiler need not notice that the device lacks these.
constexpr std::pair<spirv::Capability, llvm::StringRef> optionalCapabilities[] = {
    {spirv::Capability::Float64, "cl_khr_fp64"},
    {spirv::Capability::Int64Atomics, "cl_khr_int64_base_atomics"},
};

/// The string that a query of OpenCL gives; empty if it fails.
std::string textOf(function_ref<cl_int(size_t, void*, size_t*)> query) {
  size_t size = 0;
  if (query(0, nullptr, &size) != CL_SUCCESS) return {};
  std::string text(size + 1, '\0');
  query(size, text.data(), nullptr);
  return text.substr(0, text.find('\0'));
}

/// An array of the host, and its copy on the device.
struct Image {
  MutableArrayRef<char> host;
  cl_mem onDevice;
  std::array<size_t, 3> size;
};

constexpr std::array<size_t, 3> origin = {};

cl_mem_object_type kindOf(const SpirvParameter& image) {
  switch (image.dim) {
  case spirv::Dim::Buffer: return CL_MEM_OBJECT_IMAGE1D_BUFFER;
  case spirv::Dim::Dim1D: return image.isArrayed ? CL_MEM_OBJECT_IMAGE1D_ARRAY : CL_MEM_OBJECT_IMAGE1D;
  case spirv::Dim::Dim3D: return CL_MEM_OBJECT_IMAGE3D;
  default: return image.isArrayed ? CL_MEM_OBJECT_IMAGE2D_ARRAY : CL_MEM_OBJECT_IMAGE2D;
  }
}

/// PoCL 7.1 loads a value again where it is used after a barrier, though the memory may have changed. Only the
/// environment can tell it not to.
void avoidFaultOfPocl() {
  static std::once_flag once;
  std::call_once(once, [] { setenv("POCL_PREGION_VALUE_REMAT", "0", /*replace=*/0); });
}

class Dispatch {
public:
  Dispatch(const SpirvInterface& entry, const SpirvLaunch& fitted, const DeviceOptions& options)
      : entry(entry), launch(fitted.launch), loader("libOpenCL.so.1", "OpenCL loader", entry.user) {
    avoidFaultOfPocl();
    choose(options.choice, fitted.constants.empty() ? "OpenCL 2.1" : "OpenCL 2.2");
    context = CREATE(clCreateContext, clReleaseContext, nullptr, 1, &device, nullptr, nullptr);
    const cl_queue_properties profiled[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    queue = CREATE(clCreateCommandQueueWithProperties, clReleaseCommandQueue, context, device, profiled);
    kernel = CREATE(clCreateKernel, clReleaseKernel, build(fitted.constants), entry.name.c_str());
    bindArguments();
  }
  Dispatch(const Dispatch&) = delete;
  Dispatch& operator=(const Dispatch&) = delete;
  ~Dispatch() {
    if (!abandoned) return;
    for (Object& object : objects) std::ignore = object.release();
  }

  /// Returns the milliseconds that the kernel took.
  float submit(const Deadline& deadline) {
    for (const auto& [host, buffer] : buffers)
      CHECKED(clEnqueueWriteBuffer, queue, buffer, CL_TRUE, 0, host.size(), host.data(), 0, nullptr, nullptr);
    for (const auto& [host, image, size] : images)
      CHECKED(clEnqueueWriteImage, queue, image, CL_TRUE, origin.data(), size.data(), 0, 0, host.data(), 0, nullptr,
              nullptr);
    std::array<size_t, 3> global = {}, local = {};
    for (size_t axis = 0; axis < 3; ++axis) global[axis] = launch.grid[axis] * (local[axis] = launch.block[axis]);
    checkFit(local);
    cl_event event = nullptr;
    status = OPENCL(clEnqueueNDRangeKernel)(queue, kernel, dimensionsOf(launch), nullptr, global.data(), local.data(),
                                            0, nullptr, &event);
    keep("clEnqueueNDRangeKernel", event, OPENCL(clReleaseEvent));
    CHECKED(clFlush, queue);
    const auto isDone = [&] {
      CHECKED(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, nullptr);
      check("kernel", status);
      return status == CL_COMPLETE;
    };
    waitForKernel(isDone, deadline, abandoned, entry.user);
    cl_ulong start = 0, end = 0;
    CHECKED(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START, sizeof(start), &start, nullptr);
    CHECKED(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END, sizeof(end), &end, nullptr);
    return static_cast<float>(end - start) / 1e6F;
  }

  void copyBack() const {
    for (const auto& [host, buffer] : buffers)
      CHECKED(clEnqueueReadBuffer, queue, buffer, CL_TRUE, 0, host.size(), host.data(), 0, nullptr, nullptr);
    for (const auto& [host, image, size] : images)
      CHECKED(clEnqueueReadImage, queue, image, CL_TRUE, origin.data(), size.data(), 0, 0, host.data(), 0, nullptr,
              nullptr);
    CHECKED(clFinish, queue); // It flushes what the kernel printed.
  }

private:
  using Object = std::unique_ptr<void, std::function<void(void*)>>;

  void check(const char* call, cl_int result, const std::string& detail = {}) const {
    if (result >= 0) return;
    const auto* known = llvm::find_if(statusNames, [&](const auto& row) { return row.first == result; });
    fail(entry.user, "OpenCL's {} failed: {}{}{}", call,
         known == std::end(statusNames) ? format("error {}", result) : std::string(known->second),
         detail.empty() ? "" : "\n", detail);
  }

  template <class Handle>
  Handle keep(const char* call, Handle handle, cl_int (*release)(Handle)) {
    check(call, status);
    objects.emplace_back(handle, [release](void* kept) { release(static_cast<Handle>(kept)); });
    return handle;
  }

  template <class Number>
  Number numberOf(cl_device_id one, cl_device_info what) const {
    Number number = 0;
    OPENCL(clGetDeviceInfo)(one, what, sizeof(number), &number, nullptr);
    return number;
  }

  /// `least` is a version, as a device spells its own.
  DeviceCandidate describe(cl_device_id one, std::string_view least) const {
    const auto text = [&](cl_device_info what) {
      return textOf([&](auto... rest) { return OPENCL(clGetDeviceInfo)(one, what, rest...); });
    };
    DeviceCandidate candidate = {text(CL_DEVICE_NAME),
                                 (numberOf<cl_device_type>(one, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0};
    if (text(CL_DEVICE_IL_VERSION).find("SPIR-V") == std::string::npos)
      candidate.flaw = "does not take SPIR-V";
    else if (text(CL_DEVICE_VERSION) < least) // The loader would call a function that its driver does not have.
      candidate.flaw = format("lacks {}", least);
    else if (numberOf<cl_uint>(one, CL_DEVICE_ADDRESS_BITS) != entry.pointerBits)
      candidate.flaw = format("lacks the module's {}-bit addresses", entry.pointerBits);
    if (candidate.flaw.empty() && entry.needs(spirv::Capability::ImageBasic) &&
        numberOf<cl_bool>(one, CL_DEVICE_IMAGE_SUPPORT) == 0)
      candidate.flaw = "has no images";
    for (const auto& [capability, extension] : optionalCapabilities)
      if (candidate.flaw.empty() && entry.needs(capability) &&
          !llvm::StringRef(text(CL_DEVICE_EXTENSIONS)).contains(extension))
        candidate.flaw = format("lacks {} for the capability {}", extension.str(), capability);
    return candidate;
  }

  void choose(std::string_view choice, std::string_view least) {
    constexpr cl_uint most = 64;
    std::array<cl_platform_id, most> platforms = {};
    cl_uint platformCount = 0;
    OPENCL(clGetPlatformIDs)(most, platforms.data(), &platformCount);
    std::vector<cl_device_id> all;
    for (cl_platform_id platform : ArrayRef(platforms).take_front(platformCount)) {
      std::array<cl_device_id, most> own = {};
      cl_uint count = 0;
      OPENCL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, most, own.data(), &count);
      llvm::append_range(all, ArrayRef(own).take_front(count));
    }
    const auto candidates =
        llvm::to_vector(llvm::map_range(all, [&](cl_device_id one) { return describe(one, least); }));
    const size_t chosen = chooseDevice(candidates, choice, "OpenCL", entry.user);
    device = all[chosen];
    deviceName = candidates[chosen].name;
  }

  cl_program build(const std::map<uint32_t, SpecConstant>& constants) {
    cl_program program = CREATE(clCreateProgramWithIL, clReleaseProgram, context, entry.words.data(),
                                entry.words.size() * sizeof(uint32_t));
    for (const auto& [id, constant] : constants)
      CHECKED(clSetProgramSpecializationConstant, program, id, elementBytes(constant.type), &constant.value);
    const cl_int result = OPENCL(clBuildProgram)(program, 1, &device, "", nullptr, nullptr);
    check("clBuildProgram", result, textOf([&](auto... rest) {
            return OPENCL(clGetProgramBuildInfo)(program, device, CL_PROGRAM_BUILD_LOG, rest...);
          }));
    return program;
  }

  cl_mem bufferOf(MutableArrayRef<char> host) {
    for (const auto& [known, buffer] : buffers)
      if (known.data() == host.data()) return buffer;
    cl_mem buffer = CREATE(clCreateBuffer, clReleaseMemObject, context, CL_MEM_READ_WRITE,
                           std::max<size_t>(host.size(), 1), nullptr);
    if (!host.empty()) buffers.emplace_back(host, buffer);
    return buffer;
  }

  /// An array's layers are its outermost axis.
  cl_mem imageOf(const SpirvParameter& parameter, const KernelArgument& argument) {
    const auto isSame = [&](const KernelArgument& other) { return other.data.data() == argument.data.data(); };
    if (llvm::count_if(launch.arguments, isSame) > 1)
      fail(entry.user, "{} is an image, so it can be given only once", argument.name);
    const ImageArgument given(argument, [&](const std::string& why) { fail(entry.user, "{}", why); });
    const std::array<size_t, 3> size = {size_t(given.size[0]), size_t(given.size[1]), size_t(given.size[2])};
    const unsigned axes = (parameter.dim == spirv::Dim::Dim3D   ? 3
                           : parameter.dim == spirv::Dim::Dim2D ? 2
                                                                : 1) +
                          parameter.isArrayed;
    if (axes > size.size() || llvm::any_of(llvm::drop_begin(size, axes), [](size_t side) { return side != 1; }) ||
        (parameter.isDepth && given.channels != 1))
      fail(entry.user, "the shape of {} does not suit a{} image with {} coordinate{}", argument.name,
           parameter.isDepth ? " depth" : "n", axes, axes == 1 ? "" : "s");
    const cl_image_format channels = {parameter.isDepth ? CL_DEPTH : given.order(), given.dataType()};
    cl_image_desc shape = {kindOf(parameter), size[0], size[1], size[2], size[axes - 1]};
    if (parameter.dim == spirv::Dim::Buffer)
      shape.buffer =
          CREATE(clCreateBuffer, clReleaseMemObject, context, CL_MEM_READ_WRITE, argument.data.size(), nullptr);
    cl_mem image = CREATE(clCreateImage, clReleaseMemObject, context, CL_MEM_READ_WRITE, &channels, &shape, nullptr);
    images.push_back({argument.data, image, size});
    return image;
  }

  cl_sampler samplerOf(uint64_t bits) {
    const cl_sampler_properties properties[] = {
        CL_SAMPLER_NORMALIZED_COORDS,
        bits & sampler::normalized,
        CL_SAMPLER_ADDRESSING_MODE,
        CL_ADDRESS_NONE + sampler::addressingOf(bits),
        CL_SAMPLER_FILTER_MODE,
        cl_filter_mode((bits & sampler::linear) != 0 ? CL_FILTER_LINEAR : CL_FILTER_NEAREST),
        0};
    return CREATE(clCreateSamplerWithProperties, clReleaseSampler, context, properties);
  }

  void bindArguments() {
    cl_uint index = 0;
    const auto pass = [&](size_t size, const void* value) { CHECKED(clSetKernelArg, kernel, index++, size, value); };
    for (const auto [parameter, argument] : llvm::zip(entry.parameters, launch.arguments)) {
      const bool isBuffer = parameter.form == Form::Pointer && argument.form == KernelArgument::Form::Buffer;
      cl_mem buffer = isBuffer                        ? bufferOf(argument.data)
                      : parameter.form == Form::Image ? imageOf(parameter, argument)
                                                      : nullptr;
      switch (parameter.form) {
      case Form::Scalar:
      case Form::Bytes: pass(parameter.size, bytesOf(argument, parameter.size).data()); break;
      case Form::LocalPointer: pass(std::max(argument.bytes, 1U), nullptr); break;
      case Form::Sampler: {
        cl_sampler made = samplerOf(argument.scalar.value());
        pass(sizeof(cl_sampler), static_cast<const void*>(&made));
        break;
      }
      default: pass(sizeof(cl_mem), static_cast<const void*>(&buffer));
      }
    }
    if (entry.compiled.hasDynamicShared) pass(std::max(launch.sharedBytes, 1U), nullptr);
  }

  void checkFit(const std::array<size_t, 3>& local) const {
    cl_ulong shared = 0;
    CHECKED(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof(shared), &shared, nullptr);
    if (const auto limit = numberOf<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE); shared > limit)
      fail(entry.user, "the launch needs {} bytes of shared memory, and {} allows {}", shared, deviceName, limit);
    if (entry.subgroupSize == 0) return;
    size_t width = 0;
    OPENCL(clGetKernelSubGroupInfo)(kernel, device, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizeof(local),
                                    local.data(), sizeof(width), &width, nullptr);
    if (width != entry.subgroupSize && width != std::min<uint64_t>(entry.subgroupSize, volume(launch.block)))
      fail(entry.user, "the kernel needs a subgroup width of {}, which {} lacks", entry.subgroupSize, deviceName);
  }

  const SpirvInterface& entry;
  const Launch& launch;
  DriverLibrary loader;
  /// OpenCL counts references, so these may be released in any order.
  std::vector<Object> objects;
  std::vector<std::pair<MutableArrayRef<char>, cl_mem>> buffers;
  std::vector<Image> images;
  std::string deviceName;
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  cl_kernel kernel = nullptr;
  /// Of the last call that made an object.
  cl_int status = CL_SUCCESS;
  bool abandoned = false;
};

} // namespace

std::vector<float> run(const SpirvInterface& entry, const SpirvLaunch& fitted, const DeviceOptions& options) {
  Dispatch dispatch(entry, fitted, options);
  const Deadline deadline(options.stop);
  std::vector<float> times(options.repeat);
  for (float& time : times) time = dispatch.submit(deadline);
  dispatch.copyBack();
  return times;
}

} // namespace skerry::opencl
