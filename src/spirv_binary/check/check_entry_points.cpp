// Entry points: their functions, their interfaces and their execution modes.
#include "ir/symbol_table.h"
#include "ir/walk.h"
#include "spirv_binary/check/checks.h"
#include "spirv_binary/format.h"

#include <llvm/ADT/SetVector.h>

namespace skerry::spirv::binary {
namespace {

class EntryPointChecker {
public:
  explicit EntryPointChecker(const CheckedModule& module) : module(module) {}

  void run() {
    SmallVector<OpRef> entryPoints;
    bool hasGraph = false;
    forEachOp(module.op.region(), [&](OpRef op) {
      if (op.is(EntryPoint)) entryPoints.push_back(op);
      if (op.is(DeclareExecutionMode) || op.is(ExecutionModeId)) modes[op.attr("fn")].push_back(op);
      if (op.is(Func)) collectUses(op);
      hasGraph |= op.is(ARMGraphEntryPoint);
      hasSizeConstant |= op.has(Symbol) && op.attr("built_in") == stringAttr(op.context(), "WorkgroupSize");
    });
    if (entryPoints.empty() && !hasGraph && !module.features.has(Capability::Linkage))
      fail(module.op, "has no 'spirv.EntryPoint'{}", module.isVulkan ? "" : ", and lacks the capability Linkage");
    for (const OpRef entry : entryPoints) check(EntryPointOp(entry));
    forEachOp(module.op.region(), [&](OpRef op) {
      if (op.is(DeclareExecutionMode) || op.is(ExecutionModeId)) checkMode(op);
    });
  }

private:
  /// The first op that names each function or variable, and the ops that only some kinds of entry point may reach.
  using Uses = SmallVector<OpRef, 4>;

  OpRef symbolOf(OpRef user) const {
    return module.symbols.find(leafName(user.attr(user.is(AddressOf) ? "variable" : "callee")));
  }

  void collectUses(OpRef function) {
    llvm::SmallDenseSet<Op, 16> seen;
    Uses& found = uses[function.id()];
    walk(function, [&](OpRef op) {
      if (!op.is(AddressOf) && !op.is(FunctionCall)) {
        if (!isAllowedIn(op, ExecutionModel::Vertex)) found.push_back(op);
        return;
      }
      const OpRef symbol = symbolOf(op);
      if (seen.insert(symbol.id()).second) found.push_back(op);
      if (op.is(FunctionCall)) callers.try_emplace(symbol.id(), op);
    });
  }

  void check(EntryPointOp entry) {
    const OpRef function = module.symbols.find(leafName(entry.fn()));
    const Attr name = entry.attr(key::entryName) ? entry.attr(key::entryName) : leafName(entry.fn());
    const bool isKernel = entry.executionModel() == ExecutionModel::Kernel;
    const Type signature = FuncOp(function).functionType();
    if (!names.insert({name, static_cast<uint32_t>(entry.executionModel())}).second)
      fail(entry, "has the name {}, as an earlier entry point of its kind does", name);
    if (isKernel == module.isVulkan) fail(entry, "is a {}, which the target lacks", entry.executionModel());
    if (function.region().empty()) fail(entry, "names {}, which has no body", entry.fn());
    if (!functionResults(signature).empty()) fail(function, "is an entry point, so it cannot have a result");
    if (!isKernel && !functionInputs(signature).empty())
      fail(function, "is a shader's entry point, so it cannot have arguments; --spirv-lower-abi-attrs binds them");
    if (const OpRef call = callers.lookup(function.id())) fail(call, "calls {}, which is an entry point", entry.fn());
    entered.insert(entry.fn());
    checkInterface(entry, function);
    checkRequiredModes(entry);
  }

  bool belongsInInterface(OpRef variable) const {
    const StorageClass storage = storageClassOf(GlobalVariableOp(variable).type());
    return module.features.version >= Version::v1_4 || storage == StorageClass::Input ||
           storage == StorageClass::Output;
  }

  void checkInterface(EntryPointOp entry, OpRef function) {
    llvm::SmallDenseSet<Op, 16> listed;
    for (const Attr name : entry.interface().children()) {
      const OpRef variable = module.symbols.find(leafName(name));
      if (!belongsInInterface(variable))
        fail(entry, "lists {}, but before SPIR-V 1.4 an interface has only Input and Output variables", name);
      if (!listed.insert(variable.id()).second && module.features.version >= Version::v1_4)
        fail(entry, "lists {} twice", name);
      if (entry.executionModel() == ExecutionModel::Fragment) checkInterpolation(variable);
    }
    checkReached(entry, function, listed);
  }

  void checkReached(EntryPointOp entry, OpRef function, const llvm::SmallDenseSet<Op, 16>& listed) {
    // Depth first; a function is true while its callees are being visited.
    DenseMap<Op, bool> isOpen{{function.id(), true}};
    for (SmallVector<std::pair<Op, size_t>> path{{function.id(), 0}}; !path.empty();) {
      const Uses& used = uses.find(path.back().first)->second;
      if (path.back().second == used.size()) {
        isOpen[path.pop_back_val().first] = false;
        continue;
      }
      const OpRef user = used[path.back().second++];
      if (!isAllowedIn(user, entry.executionModel()))
        fail(user, "cannot be reached from {}, a {} entry point", entry.fn(), entry.executionModel());
      if (!user.is(AddressOf) && !user.is(FunctionCall)) continue;
      const OpRef symbol = symbolOf(user);
      if (user.is(AddressOf)) {
        if (belongsInInterface(symbol) && !listed.contains(symbol.id()))
          throw Error(entry.location(), format("the interface of the entry point {} lacks the variable @{}", entry.fn(),
                                               symbolName(symbol).bytes()))
              .note(user.location(), "it is used here");
        checkBinding(symbol);
      } else if (const auto [place, isNew] = isOpen.try_emplace(symbol.id(), true); isNew) {
        path.emplace_back(symbol.id(), 0);
      } else if (place->second && module.isVulkan) {
        fail(user, "is recursive, which Vulkan does not allow");
      }
    }
  }

  void checkBinding(OpRef used) const {
    using enum StorageClass;
    const GlobalVariableOp variable(used);
    const bool isResource =
        llvm::is_contained({Uniform, UniformConstant, StorageBuffer}, storageClassOf(variable.type()));
    if (module.isVulkan && isResource && !variable.builtIn() && !(variable.hasBinding() && variable.hasDescriptorSet()))
      fail(used, "is a resource that an entry point uses, so it needs 'bind(SET, BINDING)'");
  }

  void checkRequiredModes(EntryPointOp entry) {
    const auto hasAny = [&](ArrayRef<ExecutionMode> wanted) {
      return llvm::any_of(modes[entry.fn()], [&](OpRef op) {
        return llvm::is_contained(wanted,
                                  static_cast<ExecutionMode>(op.number(DeclareExecutionModeOp::Field::executionMode)));
      });
    };
    using enum ExecutionMode;
    if (entry.executionModel() == ExecutionModel::GLCompute && !hasSizeConstant &&
        !hasAny({LocalSize, LocalSizeId, TileShadingRateQCOM}))
      fail(entry, "needs the execution mode LocalSize, or a constant that is the built-in WorkgroupSize");
    if (entry.executionModel() == ExecutionModel::Fragment && (!hasAny(OriginUpperLeft) || hasAny(OriginLowerLeft)))
      fail(entry, "needs the execution mode OriginUpperLeft, and no other origin");
  }

  void checkMode(OpRef op) const {
    using Field = DeclareExecutionModeOp::Field;
    const auto mode = static_cast<ExecutionMode>(op.number(Field::executionMode));
    const size_t wanted = findEnumerant(mode)->parameters.size(), given = op.attr(Field::values).children().size();
    if (!entered.contains(op.attr(Field::fn))) fail(op, "names {}, which is no entry point", op.attr(Field::fn));
    if (given != wanted) fail(op, "has {} values, but {} takes {}", given, mode, wanted);
  }

  const CheckedModule& module;
  DenseMap<Op, Uses> uses;
  DenseMap<Op, OpRef> callers;
  DenseMap<Attr, SmallVector<OpRef, 2>> modes;
  DenseSet<std::pair<Attr, uint32_t>> names;
  DenseSet<Attr> entered;
  bool hasSizeConstant = false;
};

} // namespace

void checkEntryPoints(const CheckedModule& module) { EntryPointChecker(module).run(); }

} // namespace skerry::spirv::binary
