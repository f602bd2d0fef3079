// Rules for addresses and for the loads and stores through them.
// An address becomes a chain of getelementptrs with one index each, and then one constant offset in bytes. So
// neighbouring accesses share a base, and a target finds each one's immediate offset in a single op.
#include "analysis/addresses.h"

#include "analysis/functions.h"
#include "dialects/llvm/globals.ops.h"
#include "passes/optimize/simplify/rules.h"

namespace skerry::rules {
namespace {

/// Splits an offset into scaled indices and a constant.
class OffsetSplitter {
public:
  OffsetSplitter(Simplifier& simplifier, unsigned indexWidth) : simplifier(simplifier), indexWidth(indexWidth) {}

  /// Adds `index`, sign-extended, times `scale`.
  void add(Value index, uint64_t scale, unsigned depth = 4) {
    if (!ll::fitsInWord(simplifier.type(index))) return keep(index, scale);
    const unsigned width = simplifier.width(index);
    const OpRef op = simplifier.body.definition(index);
    if (const std::optional<uint64_t> bits = simplifier.constantOf(index)) {
      constant += ll::toSigned(*bits, width) * scale;
    } else if (isSignExtension(op) && simplifier.width(op.operand(0)) >= 32 && depth > 0) {
      add(op.operand(0), scale, depth - 1);
    } else if (!hidesConstant(index, depth)) {
      keep(index, scale);
    } else if (const std::optional<uint64_t> factor = factorOf(op)) {
      add(op.operand(0), scale * *factor, depth - 1);
    } else if (op.is(ll::Xor)) {
      addFlipped(simplifier.matchXor(index), scale);
    } else if (op.is(ll::Sub)) {
      constant += *simplifier.constantOf(op.operand(0)) * scale;
      keep(simplifier.binary(ll::Sub, simplifier.constant(op.resultType(), 0), op.operand(1)), scale);
    } else if (op.is(ll::ZExt)) {
      const WithConstant sum = simplifier.matchPlus(op.operand(0));
      constant += sum.constant * scale;
      keep(simplifier.cast(ll::ZExt, sum.value, op.resultType()), scale);
    } else {
      for (const Value operand : op.operands()) add(operand, scale, depth - 1);
    }
  }

  SmallVector<ll::GepOffset::Term, 4> terms;
  uint64_t constant = 0;

private:
  static bool isSignExtension(OpRef op) {
    return op.is(ll::SExt) || (op.is(ll::ZExt) && promises(op, promise::nonNegative));
  }

  void keep(Value index, uint64_t scale) { terms.push_back({index, static_cast<int64_t>(scale)}); }

  /// Whether extending the op's result is the same as extending its operands.
  bool commutesWithExtension(OpRef op) const {
    if (op.is(ll::Or)) return promises(op, promise::disjoint);
    return bitWidth(op.resultType()) >= indexWidth || promises(op, promise::noSignedWrap);
  }

  /// Of a multiplication by a small positive constant.
  std::optional<uint64_t> factorOf(OpRef op) const {
    constexpr unsigned factorBits = 16;
    const auto bits = op.is(ll::Mul) || op.is(ll::Shl) ? simplifier.constantOf(op.operand(1)) : std::nullopt;
    if (!bits || *bits > (op.is(ll::Mul) ? 1U << factorBits : factorBits)) return std::nullopt;
    const uint64_t factor = op.is(ll::Mul) ? *bits : uint64_t(1) << *bits;
    return factor != 0 && factor < ll::signBit(bitWidth(op.resultType())) ? std::optional(factor) : std::nullopt;
  }

  /// The bits of an xor's constant that it only sets, so that they are in effect added.
  uint64_t addedBits(WithConstant flipped) const {
    if (!flipped) return 0;
    return flipped.constant & simplifier.known[flipped.value].zeros & ~ll::signBit(simplifier.width(flipped.value));
  }

  void addFlipped(WithConstant flipped, uint64_t scale) {
    constant += addedBits(flipped) * scale;
    keep(simplifier.binary(ll::Xor, flipped.value, flipped.constant & ~addedBits(flipped)), scale);
  }

  bool hidesConstant(Value value, unsigned depth) const {
    const OpRef op = simplifier.body.definition(value);
    if (!op || depth == 0) return false;
    if (op.is(ll::Xor)) return addedBits(simplifier.matchXor(value)) != 0;
    if (op.is(ll::Sub)) // C - x is C + -x, and neither wraps if C and x are not negative.
      return simplifier.constantOf(op.operand(0)).value_or(0) != 0 && simplifier.isNonNegative(op.operand(0)) &&
             simplifier.isNonNegative(op.operand(1));
    if (op.is(ll::ZExt) && !isSignExtension(op))
      return (simplifier.matchPlus(op.operand(0)).promised & promise::noUnsignedWrap) != 0;
    if (isSignExtension(op)) return simplifier.width(op.operand(0)) >= 32 && hidesConstant(op.operand(0), depth - 1);
    if (factorOf(op)) return commutesWithExtension(op) && hidesConstant(op.operand(0), depth - 1);
    if ((!op.is(ll::Add) && !op.is(ll::Or)) || !commutesWithExtension(op)) return false;
    return simplifier.constantOf(op.operand(1)) || hidesConstant(op.operand(0), depth - 1) ||
           hidesConstant(op.operand(1), depth - 1);
  }

  Simplifier& simplifier;
  unsigned indexWidth;
};

Attr gepAttrs(Context& context, int32_t index, Type element) {
  AttrDraft draft(context, ll::Gep);
  draft.set(ll::GepOp::Field::rawConstantIndices, denseArrayAttr(context, ArrayRef<int32_t>(index)));
  draft.set(ll::GepOp::Field::elemType, element);
  return draft.finish().stored;
}

Attr scaledAttrs(Simplifier& simplifier, int64_t scale) {
  Context& context = simplifier.body.context();
  Attr& attrs = simplifier.scaledGeps[scale];
  if (!attrs)
    attrs = gepAttrs(context, ll::dynamicIndex, scale == 1 ? types::i8 : ll::arrayType(context, scale, types::i8));
  return attrs;
}

Attr offsetAttrs(Simplifier& simplifier, int64_t offset) {
  Attr& attrs = simplifier.offsetGeps[offset];
  if (!attrs) attrs = gepAttrs(simplifier.body.context(), static_cast<int32_t>(offset), types::i8);
  return attrs;
}

/// Scales and offsets beyond this stay as they are written.
constexpr unsigned offsetBits = 29;

/// Makes `op` the last link of the chain, and builds the others.
Value rebuild(Simplifier& simplifier, OpRef op, Value base, ArrayRef<ll::GepOffset::Term> terms, int64_t offset,
              uint32_t flags) {
  if (terms.empty() && offset == 0) return base;
  for (const auto [index, scale] : offset == 0 ? terms.drop_back() : terms)
    base = simplifier.make(ll::Gep, op.resultType(), {base, index}, {scaledAttrs(simplifier, scale), flags});
  const Value operands[] = {base, offset == 0 ? terms.back().index : Value()};
  const ArrayRef<Value> used = ArrayRef(operands).take_front(offset == 0 ? 2 : 1);
  if (used != ArrayRef<Value>(op.operands())) simplifier.body.setOperands(op.id(), used);
  op.setAttrs({offset == 0 ? scaledAttrs(simplifier, terms.back().scale) : offsetAttrs(simplifier, offset), flags});
  return {};
}

/// The variable that the pointer points into, if nothing ever writes it.
ll::GlobalOp constantVariable(Simplifier& simplifier, Value pointer) {
  const OpRef source = simplifier.definedBy(underlyingObject(simplifier.body, pointer), ll::AddressOf);
  const OpRef symbol =
      source ? simplifier.function.module.symbols.find(leafName(ll::AddressOfOp(source).globalName())) : OpRef();
  return (symbol.is(ll::Global) && ll::GlobalOp(symbol).constant() ? symbol : OpRef()).as<ll::GlobalOp>();
}

Value loadConstant(Simplifier& simplifier, OpRef load, ll::GlobalOp global) {
  const Type type = load.resultType();
  const Address address = splitAddress(simplifier.body, load.operand(0), simplifier.function.layout);
  const OpRef cast = simplifier.definedBy(address.base, ll::AddrSpaceCast);
  if (!ll::fitsInWord(type) || !simplifier.definedBy(cast ? cast.operand(0) : address.base, ll::AddressOf) ||
      global.externallyInitialized() || !hasExactDefinition(global))
    return {};
  const Attr value = global.value();
  if ((value.is(kind::Integer) || value.is(kind::Float)) && typeOf(value) == type && global.globalType() == type)
    return address.offset == 0 ? simplifier.constant(type, value.value()) : Value();

  Type element = global.globalType();
  while (element.is(ll::Array)) element = elementType(element);
  if (!value.is(kind::DenseElements) || element != type || elementType(typeOf(value)) != type) return {};
  const auto size = static_cast<int64_t>(simplifier.function.layout.size(type));
  if (address.offset < 0 || address.offset % size != 0 || address.offset / size >= elementCount(typeOf(value)))
    return {};
  return simplifier.constant(type, elementBits(value, address.offset / size).getZExtValue());
}

/// Whether the load could run at `pointer` whatever happens: it is within a stack slot, or a choice of such places.
bool isWithinSlots(Simplifier& simplifier, OpRef load, Value pointer, unsigned depth = 3) {
  if (const OpRef choice = simplifier.definedBy(pointer, ll::Select))
    return depth > 0 && isWithinSlots(simplifier, load, choice.operand(1), depth - 1) &&
           isWithinSlots(simplifier, load, choice.operand(2), depth - 1);
  const ll::DataLayout& layout = simplifier.function.layout;
  const auto [base, offset] = splitAddress(simplifier.body, pointer, layout);
  const OpRef slot = simplifier.definedBy(base, ll::Alloca);
  const std::optional<uint64_t> size = slot ? slotSize(slot, layout) : std::nullopt;
  return size && offset >= 0 && offset + layout.storeSize(load.resultType()) <= *size &&
         llvm::MinAlign(alignmentOf(slot, layout), offset) >= alignmentOf(load, layout);
}

/// A load through a choice of stack slots as a choice of loads, so that the slots can become values.
Value loadBothSlots(Simplifier& simplifier, OpRef load) {
  const OpRef choice = simplifier.definedBy(load.operand(0), ll::Select);
  const Type type = load.resultType();
  if (!choice || !hasFixedSize(type) || !isWithinSlots(simplifier, load, choice.result())) return {};
  const Value ifTrue = simplifier.make(ll::Load, type, {choice.operand(1)}, {{}, load.node().flags});
  const Value ifFalse = simplifier.make(ll::Load, type, {choice.operand(2)}, {{}, load.node().flags});
  return simplifier.make(ll::Select, type, {choice.operand(0), ifTrue, ifFalse});
}

} // namespace

Value address(Simplifier& simplifier, OpRef op) {
  const ll::DataLayout& layout = simplifier.function.layout;
  if (!ll::isPointer(op.resultType()) || !hasFixedSize(ll::GepOp(op).elemType())) return {};
  const ll::GepOffset given = ll::offsetOfGep(op, layout);
  const unsigned indexWidth = layout.indexBits(ll::addressSpace(op.resultType()));
  OffsetSplitter splitter(simplifier, indexWidth);
  for (const auto [index, scale] : given.terms) splitter.add(index, scale);

  Value base = op.operand(0);
  uint32_t flags = op.node().flags;
  bool onlyAdvances = given.constant >= 0 && static_cast<int64_t>(splitter.constant) >= 0;
  uint64_t offset = given.constant + splitter.constant;
  if (const OpRef inner = simplifier.definedBy(base, ll::Gep);
      inner && inner.operands().size() == 1 && hasFixedSize(ll::GepOp(inner).elemType())) {
    const int64_t earlier = ll::offsetOfGep(inner, layout).constant;
    base = inner.operand(0);
    offset += earlier;
    flags &= inner.node().flags;
    onlyAdvances &= earlier >= 0;
  }
  if (!llvm::isInt<offsetBits>(static_cast<int64_t>(offset))) return {};
  for (const auto [index, scale] : splitter.terms) {
    if (scale <= 0 || !llvm::isInt<offsetBits>(scale)) return {};
    onlyAdvances &= ll::fitsInWord(simplifier.type(index)) && simplifier.isNonNegative(index);
  }
  // Reordered steps stay between the first pointer and the last only if none goes back.
  const bool isOneStep = splitter.terms.size() + (offset != 0 ? 1 : 0) == 1 && base == op.operand(0) &&
                         splitter.constant == 0 && given.terms.size() == splitter.terms.size();
  return rebuild(simplifier, op, base, splitter.terms, static_cast<int64_t>(offset),
                 isOneStep || onlyAdvances ? flags : 0);
}

Value access(Simplifier& simplifier, OpRef op) {
  if (!isPlainAccess(op)) return {};
  if (op.is(ll::Load)) {
    if (const ll::GlobalOp global = constantVariable(simplifier, op.operand(0))) {
      if (const Value constant = loadConstant(simplifier, op, global)) return constant;
      if (!ll::LoadOp(op).invariant()) ll::LoadOp(op).setInvariant(true);
    }
    if (const Value chosen = loadBothSlots(simplifier, op)) return chosen;
  }
  constexpr unsigned widestAlignmentBits = 5;
  const unsigned zeros = simplifier.known[op.operands().back()].trailingZeros();
  const uint64_t alignment = uint64_t(1) << std::min(zeros, widestAlignmentBits);
  if (zeros != 0 && alignment > alignmentOf(op, simplifier.function.layout)) op.setNumber(Common::Alignment, alignment);
  return {};
}

} // namespace skerry::rules
