// Reads the ELF object that LLVM writes for the R600 family and Mesa loads.
#pragma once

#include "targets/r600/isa/chips.h"

namespace skerry::r600::isa {

enum class Stage : uint8_t { Kernel, Vertex, Pixel, Geometry };
std::string_view toString(Stage stage);

/// A range of `.text`, in bytes.
struct Symbol {
  std::string name;
  uint32_t offset = 0, size = 0;
};

/// A kernel or a shader, with what `.AMDGPU.config` says of it.
struct EntryPoint : Symbol {
  Stage stage = Stage::Kernel;
  unsigned gprs = 0, stackEntries = 0, ldsDwords = 0;
  bool killsPixels = false;
};

struct Object {
  std::string file;
  const Chip* chip = nullptr;
  /// With its relocations applied.
  std::string text;
  /// Both in the order of their addresses.
  std::vector<EntryPoint> entryPoints;
  std::vector<Symbol> tables;
};

/// Whether the bytes start as a 32-bit ELF file for an AMD GPU does.
bool isObject(std::string_view bytes);
/// Throws if the object is damaged.
Object readObject(std::string file, std::string_view bytes);

} // namespace skerry::r600::isa
