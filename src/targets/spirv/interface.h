// How a host launches the kernels of a SPIR-V module that Skerry compiled. The module carries this as JSON, in
// OpSourceExtension strings. docs/spirv-targets.md describes it for users.
#pragma once

#include "support/adt.h"

#include <array>

namespace skerry::spirv {

enum class Api : uint8_t { Vulkan, OpenCl };

/// Vulkan's specialisation constants, all 32-bit integers. A module declares only those that it needs.
enum SpecId : uint32_t { BlockSizeX, BlockSizeY, BlockSizeZ, DynamicSharedBytes };

/// On Vulkan, dynamic shared memory starts with the launch's own bytes. Each Local argument follows at a multiple of
/// this.
inline constexpr uint32_t localAlignment = 128;

struct KernelParameter {
  /// On Vulkan: a 64-bit device address; a 32-bit offset into dynamic shared memory; a number; the bytes of a vector
  /// or a struct. On OpenCL, what clSetKernelArg takes for each; only it has the last two.
  enum class Kind : uint8_t { Buffer, Local, Scalar, Bytes, Image, Sampler };

  Kind kind = Kind::Buffer;
  /// As in MLIR: "i32", "vector<4xf32>".
  std::string type;
  /// Vulkan: its place among the kernel's argument bytes.
  uint32_t offset = 0;
  uint32_t size = 0;
};

struct KernelInterface {
  /// Of the entry point, and of the source's function.
  std::string name;
  /// The source's, in order.
  std::vector<KernelParameter> parameters;
  /// Zeros if the launch chooses.
  std::array<uint32_t, 3> blockSize = {};
  /// 0 if any will do. Otherwise the subgroups must have this size, and be full as far as the block allows.
  uint32_t subgroupSize = 0;
  uint64_t staticSharedBytes = 0;
  /// Whether it uses CUDA's `extern __shared__` array. On OpenCL that is one more Local argument, after the others.
  bool hasDynamicShared = false;

  // The rest is for Vulkan.

  /// A multiple of 4.
  uint32_t argumentBytes = 0;
  /// The argument bytes are the push constants; or, if this is set, they lie in a buffer whose address is.
  bool hasArgumentBuffer = false;
  /// Where the address of the ModuleData goes among the push constants, if the kernel needs it.
  std::optional<uint32_t> dataOffset;
  uint32_t pushConstantBytes = 0;
};

/// Vulkan: one buffer, which the host makes, with the module's variables and its log.
struct ModuleData {
  struct Variable {
    std::string name;
    uint64_t offset = 0, size = 0;
  };

  /// 0 if there is none.
  uint64_t size = 0;
  /// Zeros follow.
  std::string initialBytes;
  /// The 64-bit numbers at these offsets get the buffer's address added.
  std::vector<uint64_t> relocations;
  std::vector<Variable> variables;

  /// The bytes to start with, for a buffer at `address`.
  std::string imageAt(uint64_t address) const;
};

struct Interface {
  Api api = Api::Vulkan;
  std::vector<KernelInterface> kernels;
  ModuleData data;
};

std::string toJson(const Interface& interface, bool isIndented);
/// The strings that carry it, in order.
std::vector<std::string> toSourceExtensions(const Interface& interface);
/// Of a binary module; nothing if Skerry did not compile it. Throws if it is damaged.
std::optional<Interface> readInterface(std::string_view binary);

/// What the kernels of a Vulkan launch left in the module's data.
struct Log {
  /// By printf.
  std::string text;
  /// Empty unless a thread trapped, or failed an assertion.
  std::string fault;
};
Log readLog(const ModuleData& layout, std::string_view bytes);

} // namespace skerry::spirv
