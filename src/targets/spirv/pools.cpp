#include "targets/spirv/pools.h"

#include "analysis/addresses.h"
#include "dialects/llvm/constant_image.h"
#include "dialects/llvm/kernels.h"
#include "ir/walk.h"
#include "passes/legalize/steps.h"
#include "targets/spirv/steps.h"
#include "targets/spirv/variables.h"

namespace skerry::spirv {
namespace {

constexpr Home firstObject = 3;
/// A driver may give each thread its own copy of a constant in a pool.
constexpr uint64_t largestConstantPool = 4096;
constexpr uint64_t largestPool = uint64_t(1) << 30, nullBytes = 8;

/// Of a pointer that comes from an integer or out of an aggregate.
Home homeByType(Type pointer) {
  switch (ll::addressSpace(pointer)) {
  case GenericSpace: return label::mixed;
  case SharedSpace: return commonShared;
  case PrivateSpace: return commonPrivate;
  default: return globalHome;
  }
}

} // namespace

/// What a pool's element must suit. An access takes several elements, and a load may also take part of one. A store or
/// an atomic can do that only by atomics, so the element is as narrow as the stores unless an atomic is wider.
struct Pools::Accesses {
  void add(OpRef access, const Pool& pool, const ll::DataLayout& layout) {
    const Type type = accessedType(access);
    const uint64_t size = layout.storeSize(type);
    if (isAtomic(access) && pool.space == SharedSpace) widestAtomic = std::max(widestAtomic, size);
    if (!access.is(ll::Load)) narrowestStore = std::min(narrowestStore, size);
    isUniform &= !lane || lane == scalarType(type);
    lane = scalarType(type);
  }

  Type element(Context& context, const Pool& pool) const {
    if (!lane || pool.space == PushConstantSpace) return types::i32;
    if (isUniform && (bitWidth(lane) >= 32 || narrowestStore == bitWidth(lane) / 8)) return lane;
    const uint64_t plain = pool.space == ConstantSpace ? 4 : std::min<uint64_t>(narrowestStore, 4);
    return integerType(context, 8 * std::max(plain, widestAtomic));
  }

  Type lane;
  bool isUniform = true;
  uint64_t narrowestStore = UINT64_MAX, widestAtomic = 0;
  /// Every getelementptr moves by a multiple of this.
  uint64_t granule = 8;
};

Pools::Pools(FunctionState& kernel, uint32_t argumentBytes)
    : kernel(kernel),
      pools{{}, {.space = SharedSpace, .home = commonShared}, {.space = PrivateSpace, .home = commonPrivate}} {
  arguments = pools.size();
  pools.push_back({.space = PushConstantSpace, .size = argumentBytes, .home = arguments});
  homes = propagateLabels(kernel.cfg(), [&](Value source) { return findObject(source); });
  findExposed();
  if ((needsData() ? llvm::alignTo(argumentBytes, 8) + 8 : argumentBytes) > mostPushConstantBytes) expose(arguments);
  if (llvm::any_of(llvm::enumerate(pools), [](const auto& each) { return each.value().home != each.index(); }))
    homes = propagateLabels(kernel.cfg(), [&](Value source) {
      const Home found = findObject(source);
      return found < pools.size() ? pools[found].home : found;
    });
  layOutCommon(commonShared);
  layOutCommon(commonPrivate);
  chooseElements();
}

bool Pools::needsData() const {
  return llvm::any_of(pools, [](const Pool& pool) { return pool.source && pool.home == globalHome; });
}

Pool Pools::describeVariable(OpRef op) const {
  const ll::GlobalOp variable(op);
  const Type type = variable.globalType().asType();
  Pool pool{.source = op, .size = kernel.layout.size(type), .isDynamic = ll::isDynamicShared(op)};
  pool.alignment =
      pool.isDynamic ? localAlignment : std::max(op.number(Common::Alignment), kernel.layout.alignment(type));
  if (pool.size > largestPool || pool.alignment > largestPool) fail(op, "is too large for a variable of SPIR-V");
  const bool isKnown =
      variable.constant() && !variable.externallyInitialized() && (variable.value() || !op.region().empty());
  if (variable.addrSpace() == SharedSpace)
    pool.space = SharedSpace;
  else if (isKnown && pool.size <= largestConstantPool && ll::imageOf(op, kernel.layout).relocations.empty())
    pool.space = ConstantSpace;
  return pool;
}

Home Pools::findObject(Value source) {
  if (const Home known = objects.lookup(source)) return known;
  const OpRef op = kernel.body.definition(source);
  const auto add = [&](Pool pool) {
    pool.home = pool.space == GlobalSpace ? globalHome : pools.size();
    pools.push_back(pool);
    return static_cast<Home>(pools.size() - 1);
  };
  if (!op) return objects[source] = arguments;
  if (op.is(ll::Undef) || op.is(ll::Poison)) return label::any;
  if (op.is(ll::Alloca))
    return objects[source] =
               add({PrivateSpace, op, slotSize(op, kernel.layout).value_or(0), alignmentOf(op, kernel.layout)});
  const Home byType = homeByType(op.resultType());
  if (!op.is(ll::AddressOf)) return op.is(ll::Zero) && byType == label::mixed ? globalHome : byType;
  const OpRef symbol = addressedSymbol(op, kernel.module.symbols);
  if (symbol.is(ll::Func)) return globalHome;
  Home& object = ll::isDynamicShared(symbol) ? dynamicShared : variables[symbolName(symbol)];
  if (object == globalHome) object = add(describeVariable(symbol));
  return objects[source] = object;
}

void Pools::expose(Home object) {
  if (object < firstObject || object >= pools.size()) return;
  Pool& pool = pools[object];
  pool.home = pool.space == SharedSpace ? commonShared : pool.space == PrivateSpace ? commonPrivate : globalHome;
}

/// An index into push constants must be the same in all threads, so only constant ones are left to them.
void Pools::findExposed() {
  const auto flow = [&](Value from, Value to) {
    if (homes[from] != homes[to] || homes[from] == arguments) expose(homes[from]);
  };
  forEachOp(kernel.region, [&](OpRef op) {
    if (op.is(ll::Select))
      for (const Value input : op.operands().drop_front()) flow(input, op.result());
    else if (op.is(ll::PtrToInt) || (op.is(ll::Gep) && op.operands().size() > 1 && homes[op.result()] == arguments))
      expose(homes[op.operand(0)]);
    else if (op.is(ll::InsertValue) || op.is(ll::InsertElement))
      expose(homes[op.operand(1)]);
    for (const Successor& edge : op.successors())
      for (const auto [passed, argument] : llvm::zip(op.argumentsOf(edge), kernel.body.arguments(edge.block)))
        flow(passed, argument);
  });
}

void Pools::layOutCommon(Home home) {
  Pool& common = pools[home];
  const auto place = [&](Pool& member) {
    member.offset = llvm::alignTo(std::max(common.size, nullBytes), member.alignment);
    common.size = member.offset + member.size;
    common.isDynamic = member.isDynamic;
    if (common.size > largestPool) fail(member.source, "does not fit among the kernel's other variables");
  };
  for (Pool& member : llvm::drop_begin(pools, firstObject))
    if (member.home == home && !member.isDynamic) place(member);
  if (pools[dynamicShared].home == home) place(pools[dynamicShared]);
}

void Pools::chooseElements() {
  SmallVector<Accesses, 8> accesses(pools.size());
  forEachOp(kernel.region, [&](OpRef op) {
    if (op.is(ll::Gep) && homes[op.result()] < pools.size() && homes[op.result()] >= firstObject) {
      const ll::GepOffset offset = ll::offsetOfGep(op, kernel.layout);
      uint64_t& granule = accesses[homes[op.result()]].granule;
      granule = llvm::MinAlign(granule, offset.constant);
      for (const ll::GepOffset::Term& term : offset.terms) granule = llvm::MinAlign(granule, term.scale);
    }
    if (!isAccess(op)) return;
    const Home home = homeOf(accessedAddress(op));
    for (const Home each :
         home == label::mixed ? SmallVector<Home, 2>{commonShared, commonPrivate} : SmallVector<Home, 2>{home})
      accesses[each].add(op, pools[each], kernel.layout);
  });
  for (const auto [home, pool, seen] : llvm::enumerate(pools, accesses)) {
    pool.element = seen.element(kernel.context(), pool);
    pool.unit = home < firstObject ? 1 : std::min<uint64_t>(seen.granule, bitWidth(pool.element) / 8);
  }
}

} // namespace skerry::spirv
