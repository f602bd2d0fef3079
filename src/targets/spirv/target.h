// What Vulkan and OpenCL have, as the legaliser asks it.
#pragma once

#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/interfaces.h"
#include "dialects/spirv/availability.h"
#include "passes/legalize.h"
#include "passes/legalize/term.h"
#include "targets/spirv/interface.h"

namespace skerry::spirv {

struct Options {
  bool isVulkan() const { return api == Api::Vulkan; }
  /// Whether the output may have a capability that it asks for whenever that helps.
  bool allows(Capability capability) const { return !limits || limits->has(capability); }
  /// Whether it may have one that too few devices have for that.
  bool offers(Capability capability) const {
    return llvm::is_contained(offered, capability) || (limits && limits->has(capability));
  }
  /// Vulkan's own memory model, without which threads cannot share what they reach by address.
  bool hasMemoryModel() const {
    return isVulkan() && version >= Version::v1_3 && allows(Capability::VulkanMemoryModel);
  }
  /// Whether the instruction set GLSL.std.450 has to respect NaNs, infinities and signed zeros. Only FloatControls2
  /// can ask for that.
  bool keepsSpecialFloats() const { return !isVulkan() || offers(Capability::FloatControls2); }
  /// Whether floats of this type are kept as integers, and widened to be computed with.
  bool isStorageOnly(Type type) const {
    return isFloat(type) &&
           (type == types::f16 ? !hasHalves || !allows(Capability::Float16) : type != types::f32 && type != types::f64);
  }

  Api api = Api::Vulkan;
  Version version = Version::v1_0;
  /// From `--target-env`.
  std::optional<Features> limits = {};
  /// From `--features`.
  SmallVector<Capability, 4> offered = {};
  /// Whether the device has SPV_KHR_maximal_reconvergence.
  bool offersReconvergence = false;
  /// Unset for OpenCL C that only has halves in memory, which a device without cl_khr_fp16 must still take.
  bool hasHalves = true;
  /// The source is OpenCL C, whose f32 division and square root need not be rounded correctly.
  bool isFromOpenCl = false;
};

/// The address spaces of passes/common/renumber_spaces.h, and one for Vulkan's push constants.
enum Space : unsigned {
  GenericSpace,
  GlobalSpace,
  SharedSpace = 3,
  ConstantSpace,
  PrivateSpace,
  PushConstantSpace = 9
};

/// Scalars alone are computed with, since drivers take vectors apart anyway. Vectors of up to four lanes are loaded
/// and stored.
class Target final : public Legality {
public:
  Target(const Options& options, const ll::DataLayout& layout) : Legality(layout), options(options) {}

  bool has(OpRef op) const override;
  bool hasPacked(OpRef /*op*/, Type /*piece*/) const override { return false; }
  unsigned pieceLanes(Type /*vector*/) const override { return 1; }
  uint64_t widestAccess(unsigned /*space*/) const override { return 16; }
  std::optional<Value> expand(Builder& builder, OpRef op) const override;
  [[noreturn]] void reject(OpRef op) const override;

private:
  bool hasFloatOp(OpRef op) const;
  bool hasConversion(OpRef op) const;
  bool hasAccess(OpRef op) const;
  bool hasAtomicUpdate(OpRef op) const;
  bool needsIntegerAccess(OpRef op) const;

  const Options& options;
};

/// The flags of an op that meets no NaN or infinity, and the signs of whose zeros do not matter.
inline constexpr auto ordinaryFloats =
    ll::FastMath(unsigned(ll::FastMath::nnan) | unsigned(ll::FastMath::ninf) | unsigned(ll::FastMath::nsz));
/// Gives those flags to the op that made `term`.
legal::Term ordinarily(legal::Term term);
inline bool isAccess(OpRef op) {
  return op.is(ll::Load) || op.is(ll::Store) || op.is(ll::AtomicRmw) || op.is(ll::CmpXchg);
}
/// Of an access.
inline bool isAtomic(OpRef op) { return op.is(ll::CmpXchg) || op.number(Common::Ordering) != 0; }

inline std::string_view toString(Api api) { return api == Api::Vulkan ? "Vulkan" : "OpenCL"; }

} // namespace skerry::spirv
