// What a host must know to launch an entry point of a SPIR-V binary, and a launch fitted to that.
// It is read from the binary's declarations alone, so a driver's results owe nothing to Skerry's reader.
#pragma once

#include "dialects/spirv/availability.h"
#include "dialects/spirv/specializations.h"
#include "run/launch.h"
#include "targets/spirv/interface.h"

#include <map>

namespace skerry {

struct SpirvParameter {
  enum class Form : uint8_t {
    Descriptor, ///< A buffer at `set`, `binding` and `element`.
    Pointer,
    LocalPointer,
    Scalar,
    Bytes, ///< A vector or an aggregate, by value.
    Image, ///< OpenCL's.
    Sampler,
  };

  Form form = Form::Bytes;
  std::string name;
  Type scalar;
  /// The offset is among a shader's push constants.
  uint64_t offset = 0, size = 0;
  uint32_t set = 0, binding = 0, element = 0;
  bool isUniform = false;
  /// Of an image.
  spirv::Dim dim = spirv::Dim::Dim2D;
  bool isArrayed = false, isDepth = false;
};

struct SpecConstant {
  Type type;
  uint64_t value = 0;
};

/// Atomics that need a capability. A device may have them for shared memory only, or for buffers only.
struct AtomicUse {
  spirv::Capability capability;
  bool isShared;

  bool operator==(const AtomicUse&) const = default;
};

struct SpirvInterface {
  /// Reads the entry point that is named, or the only one. Throws if there is none, or if it is not for compute.
  SpirvInterface(Context& context, std::string_view binary, std::string_view entryPoint, Location user);

  /// Whether the module declares it, or one that implies it.
  bool needs(spirv::Capability capability) const { return capabilities.has(capability); }
  uint32_t minorVersion() const { return words[1] >> 8 & 0xff; }
  /// The module with one more execution mode on the entry point, and the extension that brings it.
  std::vector<uint32_t> wordsWith(spirv::ExecutionMode mode, std::string_view extension) const;
  bool hasAddresses() const { return needs(spirv::Capability::PhysicalStorageBufferAddresses); }

  Location user;
  std::vector<uint32_t> words;
  std::string name;
  /// Of the Kernel model, for OpenCL; or else a shader.
  bool isKernel = false;
  unsigned pointerBits = 64;
  /// The id of the entry point's.
  uint32_t function = 0;
  spirv::Features capabilities{spirv::Version::v1_0};
  SmallVector<std::string> extensions;
  SmallVector<AtomicUse> atomics;
  /// Of a shader's arrays and structs in shared memory, as far as their sizes are fixed.
  uint64_t staticSharedBytes = 0;
  /// A shader's are its descriptors, in order, and then the members of its push constants.
  std::vector<SpirvParameter> parameters;
  /// Of a module that Skerry compiled; empty for any other.
  spirv::KernelInterface compiled;
  spirv::ModuleData data;
  /// By SpecId, with their defaults.
  std::map<uint32_t, SpecConstant> constants;
  /// Zeros if any size will do.
  Dimensions block = {};
  std::array<std::optional<uint32_t>, 3> blockIds;
  /// The execution modes that have one parameter, such as DenormPreserve and its width.
  SmallVector<std::pair<spirv::ExecutionMode, uint32_t>> modes;
  /// 0 if any will do.
  uint32_t subgroupSize = 0;
};

struct SpirvLaunch {
  /// Throws if the launch does not suit the entry point; the message then shows its parameters.
  SpirvLaunch(Context& context, const SpirvInterface& entry, Launch given,
              const spirv::Specializations& specializations);

  /// Has an argument for each parameter, and its block settled. For a shader, `local:` has become a scalar offset.
  Launch launch;
  /// Those that the launch sets.
  std::map<uint32_t, SpecConstant> constants;
  /// A shader's dynamic shared memory, with its `local:` arguments.
  uint64_t sharedBytes = 0;
};

} // namespace skerry
