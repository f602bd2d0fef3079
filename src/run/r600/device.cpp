#include "run/r600/device.h"

#include "ir/attributes.h"
#include "passes/opencl/sampler.h"
#include "run/image_argument.h"

#include <cstring>

namespace skerry::r600::sim {
namespace {

namespace sampler = opencl::sampler;
using Form = KernelArgument::Form;
using Role = KernelArgument::Role;

/// The sizes of the launch come before the arguments, which are aligned relative to their own start.
constexpr size_t firstArgument = 36;
/// Left free before each buffer, so that a null pointer or an overrun hits nothing.
constexpr uint64_t globalGap = 1 << 16;
constexpr unsigned localAlignment = 128;
constexpr unsigned constantBufferCount = 16, firstPosition = 60;

bool isImage(Role role) { return role == Role::Image || role == Role::NormalizedImage || role == Role::Cube; }

Sampler samplerOf(uint64_t bits) {
  using enum Sampler::Addressing;
  const uint64_t mode = bits & sampler::addressing;
  return {mode == sampler::border   ? Border
          : mode == sampler::repeat ? Repeat
          : mode == sampler::mirror ? Mirror
                                    : Edge,
          (bits & sampler::linear) != 0};
}

} // namespace

std::string AddressSpace::describe(uint64_t address) const {
  for (const Region& region : llvm::reverse(regions)) {
    const auto offset = static_cast<int64_t>(address - region.address);
    if (offset >= (region.address >= globalGap ? -int64_t(globalGap / 2) : 0) &&
        offset < int64_t(region.data.size() + globalGap))
      return format("byte {} of {}, which has {} bytes", offset, region.name, region.data.size());
  }
  return format("address {:#x}, which is in no buffer", address);
}

Device::Device(const isa::Program& program, const Launch& launch) : program(program), launch(launch) {
  checkShape();
  if (program.entry.stage == isa::Stage::Kernel)
    bindKernel();
  else
    bindShader();
}

void Device::refuse(const std::string& why) const {
  failInFile(program.object.file, format("{}: {}", program.entry.name, why));
}

void Device::checkShape() const {
  if (program.entry.stage == isa::Stage::Geometry) refuse("the simulator runs no geometry shaders");
  if (program.entry.stage == isa::Stage::Kernel && volume(launch.block) > maxGroupItems)
    refuse(format("a work-group has at most {} items, not {}", maxGroupItems, volume(launch.block)));
  if (llvm::SaturatingMultiply(volume(launch.grid), volume(launch.block)) > UINT32_MAX)
    refuse("the simulator runs fewer than 2^32 items");
  if (launch.sharedBytes > 0) refuse("--shared-bytes is not for R600; pass a local: argument");
}

void Device::bindKernel() {
  addParameters(launch.grid);
  for (unsigned axis = 0; axis < 3; ++axis) addParameters(launch.grid[axis] * launch.block[axis]);
  addParameters(launch.block);
  uint64_t localEnd = 4 * uint64_t(program.entry.ldsDwords);
  std::vector<std::tuple<std::string, uint64_t, uint64_t>> localParts = {{"the static local memory", 0, localEnd}};
  globalAddresses.resize(launch.arguments.size());
  for (const auto [i, argument] : llvm::enumerate(launch.arguments)) {
    if (isImage(argument.role)) {
      addImageParameters(argument);
    } else if (argument.role == Role::Value) {
      const uint64_t alignment = argument.slot.value_or(llvm::PowerOf2Ceil(argument.data.size()));
      if (!llvm::isPowerOf2_64(alignment)) refuse(format("the alignment of {} is no power of two", argument.name));
      addParameter(argument.data, alignment);
      addParameter({}, alignment);
    } else if (argument.form == Form::Scalar) {
      if (argument.role == Role::Sampler) bindTextureState(argument);
      const std::string bytes =
          bytesOf(argument, llvm::PowerOf2Ceil(llvm::divideCeil(bitWidth(typeOf(argument.scalar)), 8)));
      addParameter({bytes.data(), bytes.size()}, std::min<size_t>(bytes.size(), 8));
    } else if (argument.role != Role::Plain) {
      refuse(format("{} is an argument for a shader, and this is a kernel", argument.name));
    } else if (argument.form == Form::LocalMemory) {
      const uint64_t start = llvm::alignTo(localEnd, localAlignment);
      localParts.emplace_back(argument.name, start, argument.bytes);
      localEnd = start + argument.bytes;
      addParameters(uint32_t(start));
    } else {
      addParameters(argument.form == Form::Null ? 0 : addGlobal(i));
    }
  }
  addParameters({dimensionsOf(launch), 0, 0, 0});

  if (const unsigned most = 4 * program.chip().ldsDwords(); localEnd > most)
    refuse(format("it needs {} bytes of local memory; {} has {}", localEnd, program.chip().name, most));
  localBytes.resize(llvm::alignTo(localEnd, 4));
  for (const auto& [name, start, size] : localParts)
    if (size > 0) local.regions.push_back({name, uint32_t(start), MutableArrayRef(localBytes).slice(start, size)});
  code.assign(program.object.text.begin(), program.object.text.end());
  constants[0] = parameters;
  buffers[resource::Parameters].regions.push_back({"the arguments", 0, parameters});
  buffers[resource::Code].regions.push_back({"the code", 0, code});
  buffers.try_emplace(resource::Global);
}

uint32_t Device::addGlobal(size_t index) {
  uint32_t& address = globalAddresses[launch.firstWithSameData(index)];
  if (address != 0) return address;
  std::vector<Region>& regions = buffers[resource::Global].regions;
  const uint64_t end = regions.empty() ? 0 : regions.back().address + regions.back().data.size();
  const uint64_t start = llvm::alignTo(end + globalGap, 256);
  const KernelArgument& argument = launch.arguments[index];
  if (start + argument.data.size() > UINT32_MAX) refuse("the buffers do not fit in 32-bit addresses");
  address = uint32_t(start);
  regions.push_back({argument.name, address, argument.data});
  return address;
}

void Device::addParameter(ArrayRef<char> bytes, size_t alignment) {
  constexpr size_t constantBufferBytes = 65536;
  if (parameters.size() + alignment + bytes.size() > constantBufferBytes)
    refuse(format("the arguments take more than {} bytes", constantBufferBytes));
  if (parameters.size() > firstArgument)
    parameters.resize(firstArgument + llvm::alignTo(parameters.size() - firstArgument, alignment));
  llvm::append_range(parameters, bytes);
}

void Device::addParameters(ArrayRef<uint32_t> words) {
  addParameter({reinterpret_cast<const char*>(words.data()), 4 * words.size()}, 4);
}

void Device::addImageParameters(const KernelArgument& argument) {
  const ImageArgument image(argument, [&](const std::string& why) { refuse(why); });
  const auto [width, height, depth] = image.size;
  addParameters({bindTextureState(argument), uint32_t(width), uint32_t(height), uint32_t(depth), image.dataType(),
                 image.order()});
}

void Device::bindShader() {
  std::map<Role, unsigned> next;
  for (const KernelArgument& argument : launch.arguments) {
    if (isImage(argument.role) || argument.role == Role::Sampler) {
      bindTextureState(argument);
    } else if (argument.role == Role::Constants) {
      const unsigned slot = slotFor(argument, 0, constantBufferCount, next[argument.role]);
      constants[slot] = argument.data;
      buffers[slot].regions = {{argument.name, 0, argument.data}};
    } else if (argument.role >= Role::Pixel) {
      if (!argument.isOutput) refuse(format("{} receives exports, so it must be out: or inout:", argument.name));
      const unsigned first = argument.role == Role::Position ? firstPosition : 0;
      outputs[{argument.role, slotFor(argument, first, 64, next[argument.role])}] = rowsOf(argument);
    } else if (argument.role == Role::Plain && (argument.form == Form::Buffer || argument.form == Form::Null)) {
      inputs.push_back(argument.form == Form::Null ? Rows() : rowsOf(argument));
      if (inputs.back().words > 4 || inputs.size() > gprCount)
        refuse(format("{} does not fit in a register, which holds four words", argument.name));
    } else {
      refuse(format("{} is an argument for a kernel, and this is a {}", argument.name, program.entry.stage));
    }
  }
}

/// The slot that the argument names, or else the one after the last of its kind.
unsigned Device::slotFor(const KernelArgument& argument, unsigned first, unsigned end, unsigned& next) const {
  const unsigned slot = argument.slot.value_or(next == 0 ? first : next);
  if (slot >= end)
    refuse(format("{} would be in slot {}, and the last of its kind is {}", argument.name, slot, end - 1));
  next = slot + 1;
  return slot;
}

unsigned Device::bindTextureState(const KernelArgument& argument) {
  const size_t earlier = (argument.isOutput ? writtenImages : textures).size();
  if (argument.role == Role::Sampler)
    samplers[slotFor(argument, 0, samplerCount, nextSampler)] = samplerOf(bitsOf(argument.scalar).getZExtValue());
  else if (argument.isOutput)
    writtenImages[slotFor(argument, 1, ratCount, nextRat)] = imageOf(argument);
  else
    textures[slotFor(argument, resource::FirstImage, resource::Returned, nextTexture)] = imageOf(argument);
  return earlier;
}

Image Device::imageOf(const KernelArgument& argument) const {
  const ImageArgument given(argument, [&](const std::string& why) { refuse(why); });
  const ChannelFormat channel{static_cast<ChannelFormat::Kind>(given.kind), given.bytes, given.isSigned};
  Image image{argument.name,
              argument.data,
              channel,
              given.channels,
              std::max(given.axes, 2U),
              given.size,
              argument.role == Role::Cube};
  if (image.isCube && image.size[2] != 6) refuse(format("the shape of {} must be 6xHxWxC", argument.name));
  return image;
}

Rows Device::rowsOf(const KernelArgument& argument) const {
  const uint64_t items = volume(launch.grid) * volume(launch.block);
  if (argument.data.empty() || argument.data.size() % (4 * items) != 0 || !argument.descriptor.ends_with("4"))
    refuse(format("{} must have a row of 32-bit elements for each of the {} items that --grid and --block make",
                  argument.name, items));
  return {argument.data, argument.data.size() / (4 * items)};
}

void Device::forgetLocalMemory() {
  for (size_t at = 0; at < localBytes.size(); at += 4) std::memcpy(&localBytes[at], &junk, 4);
}

} // namespace skerry::r600::sim
