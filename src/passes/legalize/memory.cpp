// Cuts loads and stores into those that the target has, and turns memcpy, memmove and memset into such.
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/llvm/symbols.h"
#include "passes/legalize/steps.h"

namespace skerry::legal {
namespace {

/// A block of memory that takes more accesses than this is handled by a loop.
constexpr uint64_t mostUnrolledAccesses = 32;

unsigned spaceOf(Term pointer) { return ll::addressSpace(pointer.type()); }

/// The most bytes that one access may move with that alignment.
uint64_t widestAt(uint64_t alignment, unsigned space, const Legality& target) {
  const bool suffices = target.wordAlignmentSuffices && 8 * alignment >= target.wordBits;
  return std::min(suffices ? UINT64_MAX : alignment, target.widestAccess(space));
}

/// Whether a register, or each of several, holds exactly the bytes of one such scalar.
bool fillsRegister(Type scalar, const Legality& target) {
  const uint64_t bits = target.layout.bits(scalar);
  return bits >= 8 && llvm::isPowerOf2_64(bits) && (bits <= target.wordBits || !isInteger(scalar));
}

/// Calls `visit(offset, size)` for the largest aligned pieces, of at most `widest` bytes, that make up `size`.
void forEachChunk(uint64_t size, uint64_t widest, function_ref<void(int64_t, uint64_t)> visit) {
  for (uint64_t offset = 0, chunk = 0; offset < size; offset += chunk) {
    chunk = std::min(widest, llvm::bit_floor(size - offset));
    visit(static_cast<int64_t>(offset), chunk);
  }
}

/// An integer of that many bytes, or a vector of words.
Type chunkType(Context& context, uint64_t bytes, const Legality& target) {
  if (8 * bytes <= target.wordBits) return integerType(context, 8 * bytes);
  return vectorType(context, {static_cast<int64_t>(8 * bytes / target.wordBits)},
                    integerType(context, target.wordBits));
}

/// A load or store, as smaller ones that have its attributes.
class AccessCutter {
public:
  explicit AccessCutter(const Expansion& expansion)
      : builder(expansion.builder), op(expansion.op), target(expansion.target), type(accessedType(op)),
        address(builder, accessedAddress(op)), alignment(alignmentOf(op, target.layout)),
        widest(widestAt(alignment, spaceOf(address), target)) {}

  Term run() { return isVector(type) && target.layout.bits(elementType(type)) % 8 == 0 ? cutLanes() : cutBits(); }

private:
  /// Stores `value`, or loads if the op does.
  Term access(int64_t offset, Type piece, function_ref<Term()> value) {
    const Value pointer = address.offset(offset).value;
    const OpRef smaller = op.is(ll::Load) ? builder.add(ll::Load, piece, {pointer}, op.attrs())
                                          : builder.add(ll::Store, {}, {value().value, pointer}, op.attrs());
    smaller.setNumber(Common::Alignment, llvm::MinAlign(alignment, offset));
    return {builder, smaller.result()};
  }

  Term cutLanes() {
    const Type element = elementType(type);
    const uint64_t laneBytes = target.layout.storeSize(element);
    const bool sharesAccesses = fillsRegister(element, target) && widest > laneBytes;
    const Term stored(builder, op.operand(0));
    Terms lanes;
    const auto cut = [&](int64_t offset, uint64_t size) {
      const auto first = static_cast<unsigned>(offset / laneBytes), count = static_cast<unsigned>(size / laneBytes);
      const Type piece = count == 1 ? element : vectorType(builder.context(), {count}, element);
      const Term loaded = access(offset, piece, [&] {
        return count == 1 ? stored.lane(first)
                          : makeVector(builder, piece, [&](unsigned i) { return stored.lane(first + i); });
      });
      for (unsigned i = 0; i < count && op.is(ll::Load); ++i) lanes.push_back(count == 1 ? loaded : loaded.lane(i));
    };
    if (sharesAccesses)
      forEachChunk(laneBytes * laneCount(type), widest, cut);
    else
      for (unsigned i = 0; i < laneCount(type); ++i) cut(static_cast<int64_t>(i * laneBytes), laneBytes);
    return op.is(ll::Load) ? makeVector(type, lanes) : Term();
  }

  Term cutBits() {
    const auto bits = static_cast<unsigned>(target.layout.bits(type)), padded = llvm::alignTo(bits, 8U);
    Term value =
        op.is(ll::Load) ? integer(builder, padded, 0) : Term(builder, op.operand(0)).asBits(bits).resize(padded);
    forEachChunk(padded / 8, widest, [&](int64_t offset, uint64_t size) {
      const Type piece = chunkType(builder.context(), size, target);
      const Term loaded = access(offset, piece, [&] { return (value >> 8 * offset).resize(8 * size).fromBits(piece); });
      if (op.is(ll::Load)) value = value | loaded.asBits(8 * size).resize(padded) << 8 * offset;
    });
    return op.is(ll::Load) ? value.resize(bits).fromBits(type) : Term();
  }

  Builder& builder;
  OpRef op;
  const Legality& target;
  Type type;
  Term address;
  uint64_t alignment, widest;
};

/// A memcpy, memmove or memset.
class BlockTransfer {
public:
  explicit BlockTransfer(const Expansion& expansion);
  void run();

private:
  Term read(Term::Other offset, uint64_t size);
  void write(Term::Other offset, uint64_t size, Term value);
  void transferUnrolled(int64_t start, uint64_t size);
  /// Offsets from `begin` up to `end`, in steps of `size`.
  void transferLoop(Term begin, Term end, uint64_t size, bool isBackward);
  void transferAll(bool isBackward);

  Builder& builder;
  OpRef op;
  const Legality& target;
  Term destination, source, length;
  bool isFill, isVolatile;
  uint64_t widest;
};

BlockTransfer::BlockTransfer(const Expansion& expansion)
    : builder(expansion.builder), op(expansion.op), target(expansion.target), destination(expansion.operand(0)),
      source(expansion.operand(1)), isFill(isInteger(source.type())), isVolatile(op.attr("isVolatile").value() != 0),
      widest(std::min(statedAlignment(op, 0), target.widestAccess(spaceOf(destination)))) {
  if (!isFill) widest = std::min({widest, statedAlignment(op, 1), target.widestAccess(spaceOf(source))});
  const unsigned width = target.layout.indexBits(spaceOf(destination));
  length = op.operands().size() > 2 ? expansion.operand(2).resize(width)
                                    : integer(builder, width, static_cast<int64_t>(op.attr("len").value()));
}

Term BlockTransfer::read(Term::Other offset, uint64_t size) {
  const Type type = chunkType(builder.context(), size, target);
  if (isFill) {
    const unsigned width = bitWidth(scalarType(type));
    const std::optional<int64_t> known = source.knownInteger();
    const APInt pattern = APInt::getSplat(width, APInt(8, known.value_or(1) & 255));
    Term word(builder, ll::constantFromBits(builder, scalarType(type), pattern));
    if (!known) word = source.resize(width) * word;
    return isVector(type) ? makeVector(builder, type, [&](unsigned) { return word; }) : word;
  }
  const OpRef load = ll::load(builder, type, source.offset(offset).value, size);
  load.setNumber(Common::Volatile, isVolatile);
  return {builder, load.result()};
}

void BlockTransfer::write(Term::Other offset, uint64_t size, Term value) {
  ll::store(builder, value.value, destination.offset(offset).value, size).setNumber(Common::Volatile, isVolatile);
}

/// Everything is read before anything is written, so the blocks may overlap.
void BlockTransfer::transferUnrolled(int64_t start, uint64_t size) {
  Terms values;
  forEachChunk(size, widest, [&](int64_t offset, uint64_t chunk) { values.push_back(read(start + offset, chunk)); });
  ArrayRef<Term> rest = values;
  forEachChunk(size, widest,
               [&](int64_t offset, uint64_t chunk) { write(start + offset, chunk, rest.consume_front()); });
}

void BlockTransfer::transferLoop(Term begin, Term end, uint64_t size, bool isBackward) {
  const auto step = static_cast<int64_t>(size);
  const auto loop = [&](MutableArrayRef<Term>) {
    repeat(builder, Unrolling::Allowed, {isBackward ? end : begin}, [&](MutableArrayRef<Term> state) {
      const Term offset = isBackward ? state[0] - step : state[0];
      write(offset, size, read(offset, size));
      state[0] = isBackward ? offset : offset + step;
      return state[0].differsFrom(isBackward ? begin : end);
    });
  };
  if (end.knownInteger())
    loop({});
  else
    when(begin.differsFrom(end), {}, loop);
}

void BlockTransfer::transferAll(bool isBackward) {
  const std::optional<int64_t> known = length.knownInteger();
  const int64_t mask = -static_cast<int64_t>(widest);
  const Term bulk = known ? length.constant(*known & mask) : length & mask;
  const auto transferRest = [&] {
    if (known)
      transferUnrolled(*known & mask, *known & ~mask);
    else if (widest > 1)
      transferLoop(bulk, length, 1, isBackward);
  };
  if (isBackward) transferRest();
  transferLoop(length.constant(0), bulk, widest, isBackward);
  if (!isBackward) transferRest();
}

void BlockTransfer::run() {
  if (const std::optional<int64_t> known = length.knownInteger(); known && *known / widest <= mostUnrolledAccesses)
    return transferUnrolled(0, *known);
  if (!op.is(ll::IntrMemmove) ||
      (spaceOf(source) != spaceOf(destination) && spaceOf(source) != 0 && spaceOf(destination) != 0))
    return transferAll(false);
  const Type common = source.type() == destination.type() ? source.type() : ll::pointerType(builder.context());
  const Term from = source.cast(ll::AddrSpaceCast, common),
             isBackward = from.isBelow(destination.cast(ll::AddrSpaceCast, common));
  when(isBackward, {}, [&](MutableArrayRef<Term>) { transferAll(true); });
  when(~isBackward, {}, [&](MutableArrayRef<Term>) { transferAll(false); });
}

Term loadPointer(Term address) {
  return {address.builder(),
          ll::load(address.builder(), ll::pointerType(address.builder().context()), address.value).result()};
}

/// A va_list is a pointer to the arguments that are left, each at its type's alignment.
Term nextVariadicArgument(const Expansion& expansion) {
  const ll::DataLayout& layout = expansion.target.layout;
  const Term list = expansion.operand(0), next = loadPointer(list);
  const Term address =
      next.offset(-next.asBits(layout.pointerBits(0)) & static_cast<int64_t>(layout.alignment(expansion.type()) - 1));
  ll::store(expansion.builder, address.offset(static_cast<int64_t>(layout.size(expansion.type()))).value, list.value);
  return {expansion.builder, ll::load(expansion.builder, expansion.type(), address.value).result()};
}

} // namespace

uint64_t statedAlignment(OpRef op, unsigned index) {
  const Attr stated = ll::argumentAttr(op, index, "llvm.align");
  return stated ? llvm::MinAlign(stated.value(), uint64_t(1) << 32) : 1;
}

bool needsCutting(OpRef access, const Legality& target) {
  const Type type = accessedType(access);
  const uint64_t size = target.layout.storeSize(type);
  if (!fillsRegister(scalarType(type), target) || !llvm::isPowerOf2_64(size)) return true;
  const uint64_t alignment = alignmentOf(access, target.layout);
  if (!isVector(type)) return alignment < size;
  return size > widestAt(alignment, ll::addressSpace(access.body().type(accessedAddress(access))), target);
}

Replacement expandMemory(const Expansion& expansion) {
  switch (expansion.op.opcode()) {
  case ll::Load:
  case ll::Store:
    if (!needsCutting(expansion.op, expansion.target)) return std::nullopt;
    return AccessCutter(expansion).run();
  case ll::IntrMemcpy:
  case ll::IntrMemcpyInline:
  case ll::IntrMemmove:
  case ll::IntrMemset:
  case ll::IntrMemsetInline: BlockTransfer(expansion).run(); return Term();
  case ll::VaArg: return nextVariadicArgument(expansion);
  case ll::IntrVacopy:
    ll::store(expansion.builder, loadPointer(expansion.operand(1)).value, expansion.op.operand(0));
    return Term();
  default: return std::nullopt;
  }
}

} // namespace skerry::legal
