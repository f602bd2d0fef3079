// A kernel launch, as every executor takes it.
#pragma once

#include "ir/op_ref.h"

#include <array>
#include <atomic>
#include <chrono>

namespace skerry {

struct KernelArgument {
  enum class Form : uint8_t { Buffer, Scalar, LocalMemory, Null };
  /// What a Buffer or a Scalar stands for on the R600 simulator. The last four receive a shader's exports.
  enum class Role : uint8_t {
    Plain,
    Value,
    Image,
    NormalizedImage,
    Cube,
    Sampler,
    Constants,
    Pixel,
    Position,
    Parameter,
    Stream
  };

  Form form = Form::Null;
  /// As the user wrote it, for messages.
  std::string name;
  /// A Buffer's bytes, which the kernel may change.
  MutableArrayRef<char> data;
  /// They are in an NVIDIA GPU's memory, where the host cannot read them.
  bool isOnGpu = false;
  /// A Scalar's integer or float attribute.
  Attr scalar;
  /// The number that a Scalar was given as, if it had no type. `findKernel` then gives it its parameter's.
  Attr untyped;
  /// The size of LocalMemory.
  uint32_t bytes = 0;

  Role role = Role::Plain;
  /// Where to bind it, if not after the last of its kind; for a Value, its alignment.
  std::optional<unsigned> slot = {};
  /// Of a Buffer's array, as NpyArray has them.
  std::string descriptor = {};
  std::vector<uint64_t> shape = {};
  bool isOutput = false;
};

/// The first `size` bytes of a Scalar or a Buffer, with zeros after its own.
std::string bytesOf(const KernelArgument& argument, size_t size);

using Dimensions = std::array<uint32_t, 3>;

inline uint64_t volume(Dimensions size) {
  return llvm::SaturatingMultiply<uint64_t>(uint64_t(size[0]) * size[1], size[2]);
}

struct Launch {
  std::string kernel;
  /// Counted in work-groups.
  Dimensions grid = {1, 1, 1};
  Dimensions block = {1, 1, 1};
  /// The user gave no block, so a SPIR-V module's own applies.
  bool isBlockDefault = false;
  uint32_t sharedBytes = 0;
  std::vector<KernelArgument> arguments;

  /// The first argument that is the same buffer as argument `index`, which may be that one.
  size_t firstWithSameData(size_t index) const;
};

/// When to give up on a running kernel.
struct StopRule {
  /// 0 for no limit.
  double seconds = 0;
  /// When someone sets this, such as a signal handler.
  const std::atomic<bool>* interrupt = nullptr;
};

/// A StopRule whose clock has started.
class Deadline {
public:
  explicit Deadline(StopRule rule) : rule(rule) {}
  /// Empty while there is none.
  std::string reasonToStop() const;

private:
  StopRule rule;
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
};

/// How many of the three dimensions the launch uses.
inline unsigned dimensionsOf(const Launch& launch) {
  return launch.grid[2] > 1 || launch.block[2] > 1 ? 3 : launch.grid[1] > 1 || launch.block[1] > 1 ? 2 : 1;
}

/// The kernel that the launch names, or the module's only one if it names none. Throws if there is none, or if the
/// arguments or the block do not suit it; the message then shows its signature.
OpRef findKernel(OpRef module, Launch& launch, bool hasClusters);

/// Throws, with the module's kernels, unless `name` was found, or is empty and there is only one.
void checkKernelChoice(std::string_view name, bool isFound, ArrayRef<std::string_view> kernels, Location module);

/// The type that parameter `index` of a function is a copy of; null unless it is `byval` or `byref`.
Type copiedType(OpRef function, unsigned index);

bool isForAmd(OpRef kernel);

} // namespace skerry
