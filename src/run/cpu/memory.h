// A thread's reads and writes, with their checks: bounds, alignment, initialisation and races.
#pragma once

#include "run/cpu/work_group.h"

#include <llvm/Support/Endian.h>

namespace skerry::cpu {

/// The part of a value that one register holds.
struct Piece {
  size_t bytes() const { return (bits + 7U) / 8; }

  uint32_t offset; ///< In memory. Lanes of a vector that are not whole bytes have none.
  uint8_t bits;
};

/// How one instruction touches memory.
struct Access {
  Space space = Space::Generic;
  uint32_t size = 0;
  uint32_t alignment = 1;
  Atomicity atomicity = Atomicity::None;
  /// An atomic write that also publishes what its thread did before.
  bool releases = false;
  /// It is a compare-and-swap.
  bool compares = false;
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
  /// Writes a cell for each piece, in rising order, and zeros between them.
  void store(unsigned lane, Word address, ArrayRef<Cell> cells, ArrayRef<Piece> pieces);
  /// The same for cells of one size that follow each other.
  void store(unsigned lane, Word address, ArrayRef<Cell> cells);

  /// A whole access for each active lane. These two carry most of a kernel's traffic.
  void loadAll(const Word* addresses, ArrayRef<Piece> pieces, ArrayRef<Reg> outputs);
  void storeAll(const Word* addresses, ArrayRef<Piece> pieces, ArrayRef<Reg> values);

private:
  static Word copyIn(const char* from, size_t size) {
    using namespace llvm::support::endian;
    if (size == 4) return read32le(from);
    if (size == 8) return read64le(from);
    Word word = 0;
    for (size_t i = 0; i < size; ++i) word |= Word(static_cast<uint8_t>(from[i])) << (8 * i);
    return word;
  }
  void markUndefined(Cell& cell, Word state) const;
  [[noreturn]] void faultBounds(unsigned lane, Space space, Word address, std::string_view verb) const;
  DataRace describeRace(unsigned lane, const Place& place, const Race& race, std::string_view verb) const;
  void readRacily(unsigned lane, const Place& place, const Race& race);
  void writeRacily(unsigned lane, const Place& place, const Race& race, const char* value) const;
  [[noreturn]] void faultMisaligned(unsigned lane, const Place& place, std::string_view verb) const;
  Accessor& accessor(unsigned lane);
  void acquire(unsigned lane, const Place& place);
  Releases& releasesAt(const Place& place) const;
  void publish(unsigned lane, const Place& place);

  Warp& warp;
  WorkGroup& group;
  Access access;
  uint32_t site;
  bool checked;
  /// Whether it is in `loadAll`, and the lanes whose reads have raced there.
  bool isPlainLoad = false;
  LaneMask spoiled = 0;
  std::unique_lock<std::mutex> lock;
  Accessor by;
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
