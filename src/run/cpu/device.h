// What all the work-groups of a launch share: the program, global memory and the plan of shared memory.
#pragma once

#include "run/cpu/program.h"
#include "run/cpu/races.h"
#include "run/launch.h"

#include <map>
#include <mutex>

namespace skerry::cpu {

enum class Space : uint8_t { Generic, Global, Shared, Local };

// Shared and local addresses are small offsets, and generic ones are those inside a window. Each global buffer is far
// from every other, so that a stray access never lands in another one.
inline constexpr Word windowSize = Word(1) << 33;
inline constexpr Word sharedWindow = windowSize, localWindow = 2 * windowSize, functionWindow = 3 * windowSize;
inline constexpr unsigned bufferShift = 36;

constexpr Word windowOf(Space space) {
  return space == Space::Shared ? sharedWindow : space == Space::Local ? localWindow : 0;
}
constexpr Space spaceOfGeneric(Word address) {
  return address / windowSize == 1 ? Space::Shared : address / windowSize == 2 ? Space::Local : Space::Global;
}

struct Buffer {
  Buffer(std::string name, MutableArrayRef<char> data, bool isConstant)
      : name(std::move(name)), data(data), isConstant(isConstant), races(data.size(), RaceDetector::Memory::Global) {}

  std::string name;
  MutableArrayRef<char> data;
  bool isConstant;
  RaceDetector races;
};

struct SharedVariable {
  std::string name;
  uint32_t offset, size;
};

/// What each address that atomics have written passes on to those that read it.
using Releases = DenseMap<Word, Knowledge>;

class Device {
public:
  explicit Device(const Launch& launch) : launch(launch) {}

  /// These return the address. A buffer without `data` is zeroed, and lives as long as the device.
  Word addBuffer(std::string name, MutableArrayRef<char> data, bool isConstant = false);
  Word addBuffer(std::string name, uint64_t size, bool isConstant, Location user);
  Word addShared(std::string name, uint64_t size, uint64_t alignment, Location user);
  /// The part of the reserved shared memory that CUDA's cooperative groups use.
  Word addReserved(uint64_t size, Location user);

  /// The buffer that is nearest to a global address; null if none is near.
  Buffer* bufferNear(Word address) const {
    const Word index = ((address + (Word(1) << (bufferShift - 1))) >> bufferShift) - 1;
    return index < buffers.size() ? buffers[index].get() : nullptr;
  }
  static int64_t offsetInBuffer(Word address) { return llvm::SignExtend64(address, bufferShift); }

  uint32_t groupSize() const { return static_cast<uint32_t>(volume(launch.block)); }
  /// Thread ids that a work-group takes: whole warps.
  uint32_t groupSpan() const { return static_cast<uint32_t>(llvm::alignTo(groupSize(), program.laneCount)); }
  /// "thread (1,0,0) of work-group (2,0,0)"
  std::string describe(ThreadId thread) const;

  const Launch& launch;
  Program program;
  /// The kernel's function and its parameters' values.
  const Function* entry = nullptr;
  std::vector<Word> entryArguments;
  std::vector<SharedVariable> sharedVariables;
  /// As on NVIDIA's chips, so no variable is at the null address. Only bounds are checked there, since cooperative
  /// groups clear it bit by bit and order their accesses by shuffles.
  static constexpr uint32_t reservedSharedBytes = 1024;
  uint32_t sharedSize = reservedSharedBytes;

  /// The buffer that `malloc` hands out.
  Word heap = 0;
  std::atomic<Word> heapUsed = 0;

  /// Held during an atomic instruction, and to change what follows it.
  std::mutex mutex;
  Releases releases;
  /// What each work-group printed.
  std::map<uint32_t, std::string> printed;

private:
  std::vector<std::unique_ptr<Buffer>> buffers;
  std::deque<std::vector<char>> ownedData;
};

/// The coordinates of item `index` in a box, x fastest.
inline Dimensions coordinates(uint32_t index, Dimensions size) {
  return {index % size[0], index / size[0] % size[1], index / size[0] / size[1]};
}

} // namespace skerry::cpu
