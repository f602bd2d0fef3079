// What Skerry does to a module for one of AMD's chips before LLVM sees it.
#pragma once

#include "llvm_bridge/device_library.h"
#include "llvm_bridge/machine/machine.h"
#include "support/kernel_usage.h"

namespace skerry::amdgpu {

/// gfx900 and all that came after it, oldest first.
std::vector<std::string_view> chips();
/// One of each instruction set.
inline constexpr std::string_view typicalChips[] = {"gfx906",  "gfx908",  "gfx90a",  "gfx942", "gfx950",
                                                    "gfx1030", "gfx1100", "gfx1200", "gfx1250"};

inline constexpr std::string_view abiFlagName = "amdhsa_code_object_version";
inline constexpr std::string_view libraryPrefixes[] = {"__ocml_", "__ockl_"};
bool isLibraryName(std::string_view name);

/// A chip, with what the module and the user say about how it is to be used.
class Target {
public:
  /// `features` override the module's. Throws if the chip lacks the wave size that they come to.
  Target(OpRef module, std::string_view chip, std::string_view features);

  /// The `__oclc_` variables, by which ROCm's libraries choose their code.
  std::vector<NamedInteger> libraryConstants() const;

  /// Whether the module states its code object version where LLVM looks for it.
  bool hasAbiFlag = false;
  Machine machine;
  unsigned waveSize = 0;
  /// The code object version, times 100.
  unsigned abi = 600;
  /// Bitcode files that the module asks for.
  std::vector<std::string> libraries;

private:
  void readTargetAttribute(OpRef module);
  void chooseWaveSize(OpRef module);
  bool hasFlag(std::string_view name) const { return static_cast<bool>(lookup(flags, name)); }

  Attr flags;
};

/// Rewrites what front ends leave for later: Triton's kernel attributes, launch sizes, and stack slots in address
/// space 0.
void prepare(OpRef module, const Target& target);

/// Throws at the first op or intrinsic that the chip lacks, or whose operands have another chip's shapes.
void checkIntrinsics(OpRef module, const Target& target);

/// `object` is one that LLVM has just made.
std::vector<KernelUsage> usageOf(std::string_view object);

/// The few of LLVM's passes that still pay after Skerry's optimiser, for CodeOptions::passes.
std::string passesFor(unsigned level);

/// For CodeOptions::afterPasses, on gfx11.
void keepTrapsFromEndingBlocks(llvm::Module& module);

} // namespace skerry::amdgpu
