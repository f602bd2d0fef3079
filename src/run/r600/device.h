// What a driver sets up for a launch: the memory, constants, images and outputs that the arguments become.
#pragma once

#include "run/launch.h"
#include "run/r600/image.h"
#include "targets/r600/isa/program.h"

#include <map>

namespace skerry::r600::sim {

/// Bytes at an address of a resource.
struct Region {
  std::string name;
  uint32_t address = 0;
  MutableArrayRef<char> data;
};

/// Regions in the order of their addresses, with gaps that no access may touch.
struct AddressSpace {
  std::vector<Region> regions;

  /// Null unless all the bytes are in one region.
  char* find(uint64_t address, unsigned size) const {
    for (const Region& region : regions)
      if (address >= region.address && address + size <= region.address + region.data.size())
        return &region.data[address - region.address];
    return nullptr;
  }
  /// Where a failed access was, in words.
  std::string describe(uint64_t address) const;
};

/// An array with a row of words for each vertex or pixel.
struct Rows {
  MutableArrayRef<char> data;
  size_t words = 0;

  char* at(uint64_t item, size_t word) const { return &data[4 * (item * words + word)]; }
};

class Device {
public:
  /// Throws if the arguments or the shape of the launch do not suit the program.
  Device(const isa::Program& program, const Launch& launch);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  const isa::Program& program;
  const Launch& launch;

  /// What vertex fetches read. A kernel's are those of `resource`, and a shader's are its constant buffers.
  std::map<unsigned, AddressSpace> buffers;
  std::map<unsigned, MutableArrayRef<char>> constants;
  /// By resource, by RAT, and by sampler id.
  std::map<unsigned, Image> textures, writtenImages;
  std::map<unsigned, Sampler> samplers;
  /// Where the regions of a work-group's local memory are; all groups use the same bytes in turn.
  AddressSpace local;

  /// A shader's inputs, by register. One that is `null` has no words.
  std::vector<Rows> inputs;
  std::map<std::pair<KernelArgument::Role, unsigned>, Rows> outputs;

  /// Fills local memory with junk for the next work-group.
  void forgetLocalMemory();

private:
  [[noreturn]] void refuse(const std::string& why) const;
  void checkShape() const;
  void bindKernel();
  void bindShader();
  uint32_t addGlobal(size_t index);
  void addParameter(ArrayRef<char> bytes, size_t alignment);
  void addParameters(ArrayRef<uint32_t> words);
  void addImageParameters(const KernelArgument& argument);
  unsigned slotFor(const KernelArgument& argument, unsigned first, unsigned end, unsigned& next) const;
  /// Returns how many images or samplers of its kind come before it.
  unsigned bindTextureState(const KernelArgument& argument);
  Image imageOf(const KernelArgument& argument) const;
  Rows rowsOf(const KernelArgument& argument) const;

  std::vector<char> parameters, code, localBytes;
  std::vector<uint32_t> globalAddresses;
  unsigned nextTexture = 0, nextRat = 0, nextSampler = 0;
};

} // namespace skerry::r600::sim
