// A thread's reads and writes, with their checks: bounds, alignment, initialisation and races.
#pragma once

#include "run/cpu/work_group.h"

#include <cstring>

namespace skerry::cpu {

/// How one instruction touches memory.
struct Access {
  Space space = Space::Generic;
  uint32_t size = 0;
  uint32_t alignment = 1;
  Atomicity atomicity = Atomicity::None;
  /// An atomic write that also publishes what its thread did before.
  bool releases = false;
};

/// The bytes of one access, which are within bounds.
struct Place {
  Space space;
  Word address; ///< Within its space.
  char* data;
  char* state; ///< Null in global memory, where all is defined.
  Buffer* buffer;
};

/// The active lanes' accesses for one instruction. An atomic one holds the device's lock while this lives.
class MemoryPort {
public:
  MemoryPort(Warp& warp, const Access& access, uint32_t site);

  /// Each checks the address, and notes the access for races. `read` leaves the copying to its caller.
  Place read(unsigned lane, Word address);
  /// `state` is null if all is defined. Undefined bytes must not be written to global memory.
  void write(unsigned lane, const Place& place, const char* value, const char* state = nullptr);
  Place locate(unsigned lane, Word address, std::string_view verb) const;

  /// A piece of what was read, of up to 8 bytes.
  Cell load(const Place& place, size_t offset, size_t size) const {
    Cell cell{copyIn(place.data + offset, size)};
    if (place.state)
      if (const Word state = copyIn(place.state + offset, size); state != 0) markUndefined(cell, state);
    return cell;
  }
  /// Writes cells of `sizes[i]` bytes at `offsets[i]`, in rising order, and zeros between them.
  void store(unsigned lane, Word address, ArrayRef<Cell> cells, ArrayRef<uint32_t> offsets, ArrayRef<uint8_t> sizes);
  /// The same for cells of one size that follow each other.
  void store(unsigned lane, Word address, ArrayRef<Cell> cells);

private:
  static Word copyIn(const char* from, size_t size) {
    Word word = 0;
    if (size == 4)
      std::memcpy(&word, from, 4);
    else if (size == 8)
      std::memcpy(&word, from, 8);
    else
      std::memcpy(&word, from, size);
    return word;
  }
  void markUndefined(Cell& cell, Word state) const;
  [[noreturn]] void faultBounds(unsigned lane, Space space, Word address, std::string_view verb) const;
  [[noreturn]] void faultRace(unsigned lane, const Place& place, const Race& race, std::string_view verb) const;
  Releases& releasesAt(const Place& place) const;
  void publish(unsigned lane, const Place& place);

  Warp& warp;
  WorkGroup& group;
  Access access;
  uint32_t site;
  bool checked;
  std::unique_lock<std::mutex> lock;
};

/// Adds `size` bytes to the thread's stack, and returns their local address.
Word allocateOnStack(Warp& warp, unsigned lane, uint64_t size, uint64_t alignment, uint32_t site);
/// Marks the allocation that starts at a local address as uninitialised again.
void forgetContents(Thread& thread, Word address);

/// memmove and memset. Undefined bytes are carried along.
void copyBytes(Warp& warp, unsigned lane, uint32_t site, Space toSpace, Word to, Space fromSpace, Word from, Word size);
void fillBytes(Warp& warp, unsigned lane, uint32_t site, Space space, Word to, char value, Word size);
/// The characters at a generic address, up to a NUL.
std::string readString(Warp& warp, unsigned lane, uint32_t site, Word address);

} // namespace skerry::cpu
