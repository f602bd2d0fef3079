// Vulkan's variables are typed, and no pointer to one can be chosen, stored or cast. So each is an array of one scalar
// type, a pool, and a pointer is a number. This finds which pool each pointer goes into, and what the pools look like.
#pragma once

#include "analysis/pointer_flow.h"
#include "passes/common/state.h"
#include "targets/spirv/target.h"

namespace skerry::spirv {

/// Where a pointer points: one of these three, an object's own pool, or `label::mixed` if only the run can tell.
using Home = uint32_t;
/// Global memory is reached by address. Constants whose addresses get around lie there too, in the module's data.
inline constexpr Home globalHome = 0;
/// Objects whose addresses get around share these pools. Offset 0 is left for the null pointer.
inline constexpr Home commonShared = 1, commonPrivate = 2;

/// The upper half of a pointer into the pool, as an integer. No device address has it.
inline int64_t tagOf(Home pool) { return 0x7f000000 + int64_t(pool); }

struct Pool {
  Space space = GlobalSpace;
  /// The variable or the slot; null for a common pool and for the arguments.
  OpRef source = {};
  uint64_t size = 0, alignment = 1;
  /// Whether the launch adds bytes at its end.
  bool isDynamic = false;

  /// Where it lies, if it has joined another.
  Home home = globalHome;
  uint64_t offset = 0;

  Type element = {};
  /// A pointer into it counts so many bytes: those of an element, or fewer.
  uint64_t unit = 1;
};

class Pools {
public:
  /// `kernel` is legal, has no casts between pointers, and has the one parameter of `gatherParameters`.
  Pools(FunctionState& kernel, uint32_t argumentBytes);

  Home homeOf(Value pointer) const { return homes[pointer] == label::any ? globalHome : homes[pointer]; }
  bool isUndefined(Value pointer) const { return homes[pointer] == label::any; }
  const Pool& operator[](Home home) const { return pools[home]; }
  /// What an llvm.alloca, the llvm.mlir.addressof of a variable, or the kernel's parameter points to.
  const Pool& objectOf(Value source) const { return pools[objects.lookup(source)]; }
  size_t count() const { return pools.size(); }
  /// Whether the kernel reaches any variable in the module's data.
  bool needsData() const;

  /// Vulkan promises no more.
  static constexpr uint32_t mostPushConstantBytes = 128;

private:
  struct Accesses;

  Home findObject(Value source);
  Pool describeVariable(OpRef variable) const;
  void expose(Home object);
  void findExposed();
  void layOutCommon(Home common);
  void chooseElements();

  FunctionState& kernel;
  SmallVector<Pool, 8> pools;
  IdMap<Value, Home> homes;
  DenseMap<Value, Home> objects;
  DenseMap<Attr, Home> variables;
  Home arguments = globalHome, dynamicShared = globalHome;
};

} // namespace skerry::spirv
