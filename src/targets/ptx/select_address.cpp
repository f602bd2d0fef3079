// Ops that make pointers.
#include "dialects/llvm/intrinsics.ops.h"
#include "targets/ptx/select.h"

namespace skerry::ptx {
namespace {

constexpr Availability dynamicStack = since(Chip::sm_52, 73);

/// `result` = `base` + `term`.
void addTerm(Emitter& out, Operand result, Operand base, const ll::GepOffset::Term& term) {
  const std::string_view size = sizeName(result.bank);
  std::optional<NarrowSource> narrow = narrowSourceOf(out, term.index);
  if (!narrow && bitWidth(out.body.type(term.index)) <= 32) narrow = {out.converted(Bank::B32, term.index, true), true};
  const Operand scale = Operand::literal(result.bank == Bank::B32 ? static_cast<int32_t>(term.scale) : term.scale);
  // ptxas makes one instruction of these two, but several of `mad.wide`.
  if (narrow && result.bank == Bank::B64 && term.scale > 1 && llvm::isInt<32>(term.scale)) {
    const Operand product =
        out.compute(Bank::B64, {"mul.wide", narrow->isSigned ? ".s32" : ".u32"}, {narrow->source, scale});
    return out.write({"add.s64"}, {result, base, product});
  }

  Operand index = narrow && result.bank == Bank::B32 ? narrow->source : out.converted(result.bank, term.index, true);
  if (!llvm::isPowerOf2_64(scale.value)) return out.write({"mad.lo.s", size}, {result, index, scale, base});
  if (scale.value != 1)
    index = out.compute(result.bank, {"shl.b", size}, {index, Operand::literal(llvm::Log2_64(scale.value))});
  out.write({"add.s", size}, {result, base, index});
}

void selectGep(Emitter& out, OpRef op) {
  const ll::GepOffset offset = ll::offsetOfGep(op, out.target.layout);
  const Operand result = out.values[op.result()];
  const bool isResultNeeded = out.values.isNeeded(result);
  Operand sum = out.values[op.operand(0)];
  for (const ll::GepOffset::Term& term : offset.terms) {
    Operand next = out.values.address(op.result());
    next.value = 0;
    if (&term != &offset.terms.back() || (offset.constant != 0 && next.isSameRegister(result)))
      next = out.values.newRegister(result.bank);
    addTerm(out, next, std::exchange(sum, next), term);
  }
  if (offset.constant != 0 && isResultNeeded)
    out.write({"add.s", sizeName(result.bank)},
              {result, sum, out.converted(result.bank, Operand::literal(offset.constant), 64)});
}

void requireSpace(Emitter& out, OpRef op, Space space) {
  if (space == Space::Tensor) fail(op, "cannot convert a pointer to tensor memory");
  if (space == Space::Cluster) out.require(op, since(Chip::sm_90));
  if (space == Space::Param) out.require(op, since(Chip::sm_70, 77));
}

/// Sets a pointer from an address, which may be a symbol, have an offset and be in another space.
void setPointer(Emitter& out, OpRef op, Operand result, Space to, Operand address) {
  const Space from = address.space;
  const int64_t offset = std::exchange(address.value, 0);
  const Bank bank = from == to ? result.bank : Bank::B64;
  Operand value = address;
  if (!address.isRegister()) {
    value = from == to && offset == 0 ? result : out.values.newRegister(bank);
    out.write({"mov.u", sizeName(bank)}, {value, address});
  }
  if (offset != 0) value = out.compute(value.bank, {"add.s", sizeName(value.bank)}, {value, Operand::literal(offset)});
  // A short pointer may have strayed below zero, and later steps bring the wide one back.
  value = out.converted(bank, value, bitsOf(value.bank), from == Space::Shared);
  const auto step = [&](std::string_view name, Space space, bool isLast) {
    requireSpace(out, op, space);
    const Operand next = isLast && result.bank == Bank::B64 ? result : out.values.newRegister(Bank::B64);
    out.write({name, qualifier(space), ".u64"}, {next, std::exchange(value, next)});
  };
  if (from != to && from != Space::Generic) step("cvta", from, to == Space::Generic);
  if (from != to && to != Space::Generic) step("cvta.to", to, true);
  out.convert(result, value, bitsOf(value.bank));
}

/// A new register that holds an address in local memory.
Operand allocateDynamically(Emitter& out, ll::AllocaOp op) {
  out.require(op, dynamicStack);
  const ll::DataLayout& layout = out.target.layout;
  const auto alignment =
      static_cast<int64_t>(std::max({op.number(Common::Alignment), layout.alignment(op.elemType()), uint64_t(8)}));
  const Operand size = Operand::literal(static_cast<int64_t>(layout.size(op.elemType())));
  const Operand padded =
      out.compute(Bank::B64, {"mad.lo.s64"}, {out.converted(Bank::B64, op.arraySize()), size, Operand::literal(7)});
  const Operand bytes = out.compute(Bank::B64, {"and.b64"}, {padded, Operand::literal(-8)});
  return out.compute(Bank::B64, {"alloca.u64"}, {bytes, Operand::literal(alignment)});
}

Operand inSpace(Operand operand, Space space) {
  operand.space = space;
  return operand;
}

/// ptxas may move an indexed array into registers, at a compare and a select for each element at each access, and it
/// underestimates the cost if one pointer walks the array. A byte load that nothing uses keeps the array where it is.
void keepInMemory(Emitter& out, Operand local) {
  constexpr unsigned manyAccesses = 16, fewBytes = 16;
  if (out.walkingLocalAccesses >= manyAccesses && out.values.locals[local.number].size > fewBytes)
    out.compute(Bank::B32, {"ld.local.u8"}, {local.inBrackets()});
}

void restoreStack(Emitter& out, OpRef op) {
  out.require(op, dynamicStack);
  const Operand saved = out.values.newRegister(Bank::B64);
  setPointer(out, op, saved, Space::Local, out.address(op.operand(0)));
  out.write({"stackrestore.u64"}, {saved});
}

} // namespace

void selectAddress(Emitter& out, OpRef op) {
  if (op.is(ll::Gep)) return selectGep(out, op);
  if (op.is(ll::IntrStackrestore)) return restoreStack(out, op);
  const Operand result = out.values[op.result()];
  Operand address = out.values.address(op.result());
  if (op.is(ll::Alloca) && !address.isRegister()) keepInMemory(out, address);
  if (!out.values.isNeeded(result)) return;
  if (op.is(ll::IntrStacksave)) {
    out.require(op, dynamicStack);
    address = inSpace(out.compute(Bank::B64, {"stacksave.u64"}, {}), Space::Local);
  } else if (op.is(ll::AddrSpaceCast) && address.isSameRegister(result)) {
    if (result.space == Space::Param && out.values.address(op.operand(0)).space == Space::Local)
      fail(op, "casts to the parameter space, which only the address of a grid constant can be");
    address = inSpace(out.inRegister(op.operand(0)), static_cast<Space>(ll::addressSpace(op.operandType(0))));
  } else if (address.isSameRegister(result)) {
    address = inSpace(allocateDynamically(out, ll::AllocaOp(op)), Space::Local);
  }
  setPointer(out, op, result, result.space, address);
}

} // namespace skerry::ptx
