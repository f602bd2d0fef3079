// The parts of checkModule.
#pragma once

#include "dialects/spirv/ops.h"
#include "spirv_binary/check.h"

namespace skerry::spirv::binary {

inline constexpr std::string_view theModule = "the module's 'requires'";

struct CheckedModule {
  SpirvModuleOp op;
  /// What it declares.
  Features features;
  bool isVulkan;
  Symbols symbols{op};
};

void checkEntryPoints(const CheckedModule& module);
void checkVulkanOp(const CheckedModule& module, OpRef op);
/// Whether an entry point of this kind may reach the op.
bool isAllowedIn(OpRef op, ExecutionModel model);
/// Of a variable in the interface of a fragment shader.
void checkInterpolation(OpRef variable);
/// Of a spirv.GlobalVariable. `laidOut` has the types whose layouts have been checked.
void checkVariable(const CheckedModule& module, OpRef variable, DenseSet<Type>& laidOut);
/// That a shader's function branches only in the ways that selections and loops allow.
void checkStructure(OpRef function);

} // namespace skerry::spirv::binary
