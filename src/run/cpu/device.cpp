#include "run/cpu/device.h"

#include "support/limits.h"

namespace skerry::cpu {

Word Device::addBuffer(std::string name, MutableArrayRef<char> data, bool isConstant) {
  buffers.push_back(std::make_unique<Buffer>(std::move(name), data, isConstant));
  return Word(buffers.size()) << bufferShift;
}

Word Device::addBuffer(std::string name, uint64_t size, bool isConstant, Location user) {
  if (size > limits::simulatedVariableBytes)
    fail(user, "{} takes {} bytes; the executor's limit is {}", name, size, limits::simulatedVariableBytes);
  return addBuffer(std::move(name), ownedData.emplace_back(size), isConstant);
}

Word Device::addShared(std::string name, uint64_t size, uint64_t alignment, Location user) {
  constexpr uint64_t gap = 256; // Left empty, to catch overruns.
  const uint64_t offset =
      llvm::alignTo(sharedSize + (sharedVariables.empty() ? 0 : gap), std::max<uint64_t>(alignment, 1));
  if (offset + size > limits::simulatedSharedBytes)
    fail(user, "{} takes shared memory past the executor's limit of {} bytes", name, limits::simulatedSharedBytes);
  sharedVariables.push_back({std::move(name), static_cast<uint32_t>(offset), static_cast<uint32_t>(size)});
  sharedSize = static_cast<uint32_t>(offset + size);
  return offset;
}

Word Device::addReserved(uint64_t size, Location user) {
  constexpr uint32_t offset = 256;
  if (size > reservedSharedBytes - offset) fail(user, "this variable's name is reserved");
  sharedVariables.insert(sharedVariables.begin(), {"the reserved memory", offset, static_cast<uint32_t>(size)});
  return offset;
}

std::string Device::describe(ThreadId thread) const {
  const Dimensions local = coordinates(thread % groupSpan(), launch.block);
  const Dimensions group = coordinates(thread / groupSpan(), launch.grid);
  return format("thread ({},{},{}) of work-group ({},{},{})", local[0], local[1], local[2], group[0], group[1],
                group[2]);
}

} // namespace skerry::cpu
