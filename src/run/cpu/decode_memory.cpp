// Addresses, loads, stores, atomics and fences.
#include "dialects/llvm/build.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/llvm/symbols.h"
#include "dialects/llvm/vector_intrinsics.ops.h"
#include "run/cpu/decoder.h"

namespace skerry::cpu {
namespace {

using ll::AtomicBinOp;
using ll::AtomicOrdering;

Access accessOf(Decoder& decoder, OpRef op, Value address, Type type, AtomicOrdering ordering) {
  const Attr scope = op.attr(Common::SyncScope);
  const std::string_view scopeName = scope ? scope.bytes() : "";
  const bool isNarrow =
      scopeName == "block" || scopeName.starts_with("workgroup") || scopeName.starts_with("wavefront");
  const bool isAtomic = ordering != AtomicOrdering::not_atomic || op.number(Common::Volatile) != 0;
  const uint64_t alignment = op.number(Common::Alignment);
  return {decoder.spaceOf(op.body().type(address)), static_cast<uint32_t>(decoder.layout.storeSize(type)),
          static_cast<uint32_t>(alignment != 0 ? alignment : decoder.layout.alignment(type)),
          !isAtomic  ? Atomicity::None
          : isNarrow ? Atomicity::WithinGroup
                     : Atomicity::WithinDevice,
          ordering >= AtomicOrdering::release};
}

/// A vector whose lanes are not whole bytes lies in memory as one integer, within an aggregate too.
void collectStoredPieces(Decoder& decoder, Context& context, Type type, uint64_t offset,
                         SmallVectorImpl<Piece>& pieces) {
  if (ll::isAggregate(type)) {
    for (uint64_t i = 0; i < ll::memberCount(type) && decoder.layout.size(type) != 0; ++i)
      collectStoredPieces(decoder, context, ll::memberType(type, i), offset + decoder.layout.offsetOf(type, i), pieces);
    return;
  }
  if (isVector(type) && decoder.laneBits(type) % 8 != 0)
    type = integerType(context, static_cast<unsigned>(decoder.layout.bits(type)));
  for (const Piece piece : decoder.piecesOf(type))
    pieces.push_back({static_cast<uint32_t>(offset + piece.offset), piece.bits});
}

ArrayRef<Piece> storedPiecesOf(Decoder& decoder, Context& context, Type type) {
  const ArrayRef<Piece> inRegisters = decoder.piecesOf(type);
  if (llvm::all_of(inRegisters, [](Piece piece) { return piece.bits % 8 == 0; })) return inRegisters;
  SmallVector<Piece> pieces;
  collectStoredPieces(decoder, context, type, 0, pieces);
  return decoder.keep<Piece>(pieces);
}

void decodeLoad(Decoder& decoder, ll::LoadOp op) {
  const ArrayRef<Piece> pieces = storedPiecesOf(decoder, op.context(), op.resultType());
  SmallVector<Reg> loaded(pieces.size());
  for (Reg& reg : loaded) reg = decoder.temporary();
  const Access access = accessOf(decoder, op, op.addr(), op.resultType(), op.ordering());
  decoder.load(loaded, pieces, decoder.in(op, 0), access);
  if (access.space == Space::Global && access.atomicity == Atomicity::None) decoder.afterGlobalLoad();
  decoder.define(op.result(), decoder.repack(loaded, pieces, decoder.piecesOf(op.resultType())));
}

void decodeStore(Decoder& decoder, ll::StoreOp op) {
  const Type type = op.operandType(0);
  const ArrayRef<Piece> pieces = storedPiecesOf(decoder, op.context(), type);
  decoder.storeTo(decoder.in(op, 1), decoder.repack(decoder.in(op.value()), decoder.piecesOf(type), pieces), pieces,
                  accessOf(decoder, op, op.addr(), type, op.ordering()));
}

/// llvm.intr.masked.*. A store's value comes first; then the address and the mask, and a load's other values.
void decodeMasked(Decoder& decoder, OpRef op) {
  const bool loads = op.resultCount() == 1;
  const bool isCompressed = op.is(ll::IntrMaskedExpandload) || op.is(ll::IntrMaskedCompressstore);
  const Type element = elementType(loads ? op.resultType() : op.operandType(0)),
             pointer = op.operandType(loads ? 0 : 1);
  const ArrayRef<Piece> pieces = decoder.piecesOf(element);
  const auto size = static_cast<uint32_t>(decoder.layout.size(element));
  if (pieces.size() != 1 || pieces[0].bits != 8 * size) decoder.refuse(format("a masked access of {}", element));
  const uint64_t alignment = isCompressed ? 1 : std::max<uint64_t>(1, op.attr("alignment").value());
  const Access access{decoder.spaceOf(pointer), size, static_cast<uint32_t>(llvm::MinAlign(alignment, size))};
  const Regs addresses = decoder.in(op.operand(loads ? 0 : 1)), mask = decoder.in(op.operand(loads ? 1 : 2));
  const Regs values = loads ? decoder.out(op) : decoder.in(op.operand(0));
  Reg next = addresses.front();
  for (size_t lane = 0; lane < values.size(); ++lane) {
    const Reg address = isVector(pointer) ? addresses[lane] : next;
    if (loads)
      decoder.move(values[lane], op.operands().size() > 2 ? decoder.in(op.operand(2))[lane] : decoder.poison(8 * size));
    decoder.guarded(mask[lane], [&] {
      if (loads)
        decoder.load(values[lane], pieces, address, access);
      else
        decoder.storeTo(address, values[lane], pieces, access);
    });
    next = decoder.lanewise({next, isCompressed ? mask[lane] : decoder.constant(1)}, 64, Spread::Upwards,
                            [size](Word base, Word count, Word) { return base + count * size; });
  }
}

void decodeAtomicRmw(Decoder& decoder, ll::AtomicRmwOp op) {
  const Type type = op.resultType();
  const Regs results = decoder.out(op);
  if (results.size() != laneCount(type)) decoder.refuse(format("an atomic on {}", type));
  const auto [update, arithmetic] = Decoder::atomicUpdate(op.binOp(), scalarType(type), decoder.laneBits(type));
  Access access = accessOf(decoder, op, op.ptr(), scalarType(type), op.ordering());
  access.alignment = access.size;
  for (size_t lane = 0; lane < results.size(); ++lane) {
    const Reg address = decoder.apply(ll::Add, types::i64, {decoder.in(op, 0), decoder.constant(lane * access.size)});
    decoder.atomic(results[lane], address, decoder.in(op.val())[lane], access, update, arithmetic);
  }
}

void decodeCmpXchg(Decoder& decoder, ll::CmpXchgOp op) {
  const Regs results = decoder.out(op);
  if (results.size() != 2) decoder.refuse(format("an atomic on {}", op.operandType(1)));
  decoder.atomic(results, decoder.in(op, 0), {decoder.in(op, 1), decoder.in(op, 2)},
                 accessOf(decoder, op, op.ptr(), op.operandType(1), op.successOrdering()), compareAndSwap);
}

void decodeGep(Decoder& decoder, OpRef op) {
  const ll::GepOffset offset = ll::offsetOfGep(op, decoder.layout);
  const unsigned width = decoder.laneBits(op.resultType());
  if (width > 64) decoder.refuse(format("offsets from {}", op.resultType()));
  const auto laneOf = [&](Value value, size_t lane) {
    return decoder.in(value)[isVector(op.body().type(value)) ? lane : 0];
  };
  SmallVector<Reg> results;
  for (unsigned lane = 0; lane < laneCount(op.resultType()); ++lane) {
    Reg& address = results.emplace_back(laneOf(op.operand(0), lane));
    const auto addTerm = [&](Reg index, unsigned indexWidth, Word scale, Word constant) {
      address =
          decoder.lanewise({address, index}, width, Spread::Upwards,
                           [=, sign = Word(1) << (indexWidth - 1), mask = lowBits(width)](Word base, Word bits, Word) {
                             return (base + ((bits ^ sign) - sign) * scale + constant) & mask;
                           });
    };
    Word constant = offset.constant;
    for (const auto& [index, scale] : offset.terms)
      addTerm(laneOf(index, lane), std::min(64U, decoder.laneBits(op.body().type(index))), scale,
              std::exchange(constant, 0));
    if (constant != 0) addTerm(decoder.constant(0), 1, 0, constant);
  }
  decoder.define(op.result(), results);
}

void decodeAddressSpaceCast(Decoder& decoder, OpRef op) {
  const Space from = decoder.spaceOf(op.operandType(0)), to = decoder.spaceOf(op.resultType());
  const unsigned width = decoder.laneBits(op.resultType());
  const auto nullOf = [&](Type type) {
    return decoder.program.platform == Platform::Amd && windowOf(decoder.spaceOf(type)) != 0
               ? lowBits(decoder.laneBits(type))
               : 0;
  };
  const auto cast = [shift = windowOf(from) - windowOf(to), oldNull = nullOf(op.operandType(0)),
                     newNull = nullOf(op.resultType()), mask = lowBits(width)](Word address, Word, Word) {
    return address == oldNull ? newNull : (address + shift) & mask;
  };
  SmallVector<Reg> results;
  for (const Reg lane : decoder.in(op.operand(0)))
    results.push_back(decoder.lanewise(lane, width, Spread::Everywhere, cast));
  decoder.define(op.result(), results);
}

void decodeAlloca(Decoder& decoder, ll::AllocaOp op) {
  const uint64_t size = decoder.layout.size(op.elemType());
  const uint64_t alignment = std::max(op.alignment(), decoder.layout.preferredAlignment(op.elemType()));
  const Word window = decoder.spaceOf(op.resultType()) == Space::Local ? 0 : localWindow;
  decoder.step(decoder.out(op), decoder.in(op, 0), [=](Warp& warp, const Instruction& self) {
    warp.requireDefined(self.input(0), self, "the size of an allocation");
    for (const unsigned lane : Lanes(warp.active)) {
      const uint64_t bytes = llvm::SaturatingMultiply(size, warp[self.input(0)].bits()[lane]);
      warp[self.output()].set(lane, {window + allocateOnStack(warp, lane, bytes, alignment, self.site)});
    }
  });
}

/// llvm.intr.memcpy and its kin, or else a memset.
void decodeBulk(Decoder& decoder, OpRef op, bool copies) {
  const Reg length = op.operands().size() > 2 ? decoder.in(op, 2) : decoder.constant(op.attr("len").value());
  const Space to = decoder.spaceOf(op.operandType(0)), from = copies ? decoder.spaceOf(op.operandType(1)) : to;
  decoder.step({}, {decoder.in(op, 0), decoder.in(op, 1), length}, [=](Warp& warp, const Instruction& self) {
    for (const Reg input : self.inputs()) warp.requireDefined(input, self, "an address, a length or a fill");
    for (const unsigned lane : Lanes(warp.active)) {
      const auto in = [&](size_t i) { return warp[self.input(i)].bits()[lane]; };
      if (copies)
        copyBytes(warp, lane, self.site, to, in(0), from, in(1), in(2));
      else
        fillBytes(warp, lane, self.site, to, in(0), static_cast<char>(in(1)), in(2));
    }
  });
}

/// Calls `change(thread, local address)` for each lane.
template <class Change>
void changeStack(Decoder& decoder, Reg address, Change change) {
  decoder.step({}, address, [change](Warp& warp, const Instruction& self) {
    for (const unsigned lane : Lanes(warp.active))
      change(warp.threads[lane], warp[self.input(0)].bits()[lane] % windowSize);
  });
}

// A va_list is the generic address of the next argument.
constexpr Piece listPiece[] = {{0, 64}};

void copyVariadicList(Decoder& decoder, OpRef op) {
  const Reg next = decoder.temporary();
  decoder.load(next, listPiece, decoder.in(op, 1), {decoder.spaceOf(op.operandType(1)), sizeof(Word)});
  startVariadicList(decoder, op, next);
}

} // namespace

void startVariadicList(Decoder& decoder, OpRef op, Reg extraArguments) {
  decoder.storeTo(decoder.in(op, 0), extraArguments, listPiece, {decoder.spaceOf(op.operandType(0)), sizeof(Word)});
}

/// As clang reads them: each at its own alignment for NVIDIA, and at a multiple of 4 for AMD.
Reg storeExtraArguments(Decoder& decoder, OpRef call, size_t first) {
  SmallVector<Reg> values;
  SmallVector<Piece> pieces;
  uint64_t size = 0;
  for (const auto [i, value] : llvm::drop_begin(llvm::enumerate(ll::callArguments(call)), first)) {
    if (ll::argumentAttr(call, static_cast<unsigned>(i), "llvm.byval"))
      decoder.refuse("a variadic argument that is byval");
    const Type type = call.body().type(value);
    size = llvm::alignTo(size, decoder.program.platform == Platform::Amd ? 4 : decoder.layout.alignment(type));
    for (const Piece& piece : decoder.piecesOf(type))
      pieces.push_back({static_cast<uint32_t>(size + piece.offset), piece.bits});
    llvm::append_range(values, decoder.in(value));
    size += decoder.layout.size(type);
  }
  const Reg address = decoder.temporary();
  decoder.perThread(address, [size, site = decoder.site()](Warp& warp, unsigned lane) {
    return localWindow + allocateOnStack(warp, lane, size, 128, site);
  });
  decoder.storeTo(address, values, decoder.keep<Piece>(pieces), {Space::Generic, static_cast<uint32_t>(size)});
  return address;
}

void popStackTo(Decoder& decoder, Reg address) {
  changeStack(decoder, address, [](Thread& thread, Word top) { thread.popStack(top); });
}

std::optional<Word> compareAndSwap(const ll::ScalarOp&, Word old, Word expected, Word replacement) {
  return old == expected ? std::optional(replacement) : std::nullopt;
}

void Decoder::load(Regs outputs, ArrayRef<Piece> pieces, Reg address, Access access) {
  if (pieces.empty()) return;
  step(outputs, address, [pieces, access](Warp& warp, const Instruction& self) {
    warp.requireDefined(self.input(0), self, "an address");
    MemoryPort(warp, access, self.site).loadAll(warp[self.input(0)].bits(), pieces, self.outputs());
    if (access.atomicity != Atomicity::None) warp.poll();
  });
}

void Decoder::storeTo(Reg address, Regs values, ArrayRef<Piece> pieces, Access access) {
  if (pieces.empty()) return;
  SmallVector<Reg> inputs(values);
  inputs.push_back(address);
  step({}, inputs, [pieces, access](Warp& warp, const Instruction& self) {
    const Reg target = self.inputs().back();
    warp.requireDefined(target, self, "an address");
    MemoryPort(warp, access, self.site).storeAll(warp[target].bits(), pieces, self.inputs().drop_back());
  });
}

void Decoder::atomic(Regs outputs, Reg address, Regs operands, Access access, Update update, ll::ScalarOp arithmetic) {
  access.compares = update == compareAndSwap;
  step(outputs, {address, operands.front(), operands.back()}, [=](Warp& warp, const Instruction& self) {
    warp.requireDefined(self.input(0), self, "an address");
    MemoryPort port(warp, access, self.site);
    for (const unsigned lane : Lanes(warp.active)) {
      const Word target = warp[self.input(0)].bits()[lane];
      const Place place = port.read(lane, target);
      const Cell old = port.load(place, 0, access.size);
      const Cell x = warp[self.input(1)].get(lane), y = warp[self.input(2)].get(lane);
      const std::optional<Word> updated = update(arithmetic, old.bits, x.bits, y.bits);
      const Cell& doubtful = old.undefined != 0 && update != exchange ? old : x.undefined != 0 ? x : y;
      const Word undefined = doubtful.undefined != 0 ? ~Word(0) : 0;
      if (updated && undefined == 0)
        port.write(lane, place, reinterpret_cast<const char*>(&*updated));
      else if (updated)
        port.store(lane, target, Cell{*updated, undefined, doubtful.origin});
      if (self.outputCount > 0) warp[self.output()].set(lane, old);
      if (self.outputCount > 1) warp[self.output(1)].set(lane, {updated.has_value(), undefined & 1, doubtful.origin});
    }
    warp.poll();
  });
}

std::pair<Decoder::Update, ll::ScalarOp> Decoder::atomicUpdate(AtomicBinOp operation, Type type, unsigned width) {
  using Op = const ll::ScalarOp&;
  using Result = std::optional<Word>;
  const auto through = [&](Opcode opcode) -> std::pair<Update, ll::ScalarOp> {
    return {[](Op op, Word old, Word x, Word) { return Result(ll::evaluate(op, {old, x}).bits); },
            scalarOp(opcode, type)};
  };
  const auto own = [&](Update update) { return std::pair(update, ll::ScalarOp{.width = width}); };
  switch (operation) {
  case AtomicBinOp::xchg: break;
  case AtomicBinOp::add: return through(ll::Add);
  case AtomicBinOp::sub: return through(ll::Sub);
  case AtomicBinOp::and_: return through(ll::And);
  case AtomicBinOp::or_: return through(ll::Or);
  case AtomicBinOp::xor_: return through(ll::Xor);
  case AtomicBinOp::max: return through(ll::IntrSmax);
  case AtomicBinOp::min: return through(ll::IntrSmin);
  case AtomicBinOp::umax: return through(ll::IntrUmax);
  case AtomicBinOp::umin: return through(ll::IntrUmin);
  case AtomicBinOp::fadd: return through(ll::FAdd);
  case AtomicBinOp::fsub: return through(ll::FSub);
  case AtomicBinOp::fmax: return through(ll::IntrMaxnum);
  case AtomicBinOp::fmin: return through(ll::IntrMinnum);
  case AtomicBinOp::fmaximum: return through(ll::IntrMaximum);
  case AtomicBinOp::fminimum: return through(ll::IntrMinimum);
  case AtomicBinOp::usub_sat: return through(ll::IntrUsubSat);
  case AtomicBinOp::nand:
    return own([](Op op, Word old, Word x, Word) { return Result(~(old & x) & lowBits(op.width)); });
  case AtomicBinOp::uinc_wrap: return own([](Op, Word old, Word x, Word) { return Result(old >= x ? 0 : old + 1); });
  case AtomicBinOp::udec_wrap:
    return own([](Op, Word old, Word x, Word) { return Result(old - 1 >= x ? x : old - 1); });
  case AtomicBinOp::usub_cond: return own([](Op, Word old, Word x, Word) { return Result(old >= x ? old - x : old); });
  }
  return own(exchange);
}

std::optional<Word> Decoder::exchange(const ll::ScalarOp&, Word, Word replacement, Word) { return replacement; }

void Decoder::afterGlobalLoad() {
  if (program.isTileProgram) step({}, {}, [](Warp& warp, const Instruction&) { warp.giveWay(); });
}

void Decoder::fence() {
  step({}, {}, [](Warp& warp, const Instruction&) {
    for (const unsigned lane : Lanes(warp.active)) warp.threads[lane].fenced = warp.group.release(warp, laneBit(lane));
  });
}

void Decoder::barrier(bool sameInstruction) {
  collective({}, {}, {.name = "barrier", .aligned = true}, [sameInstruction](Exchange& exchange) {
    return exchange.warp.group.arrive(exchange, {.sameInstruction = sameInstruction});
  });
}

bool decodeMemory(Decoder& decoder, OpRef op) {
  switch (op.opcode()) {
  case ll::Load: decodeLoad(decoder, ll::LoadOp(op)); break;
  case ll::Store: decodeStore(decoder, ll::StoreOp(op)); break;
  case ll::IntrMaskedLoad:
  case ll::IntrMaskedStore:
  case ll::IntrMaskedGather:
  case ll::IntrMaskedScatter:
  case ll::IntrMaskedExpandload:
  case ll::IntrMaskedCompressstore: decodeMasked(decoder, op); break;
  case ll::AtomicRmw: decodeAtomicRmw(decoder, ll::AtomicRmwOp(op)); break;
  case ll::CmpXchg: decodeCmpXchg(decoder, ll::CmpXchgOp(op)); break;
  case ll::Gep: decodeGep(decoder, op); break;
  case ll::AddrSpaceCast: decodeAddressSpaceCast(decoder, op); break;
  case ll::Alloca: decodeAlloca(decoder, ll::AllocaOp(op)); break;
  case ll::IntrMemcpy:
  case ll::IntrMemcpyInline:
  case ll::IntrMemmove: decodeBulk(decoder, op, true); break;
  case ll::IntrMemset:
  case ll::IntrMemsetInline: decodeBulk(decoder, op, false); break;
  case ll::Fence:
    if (ll::FenceOp(op).ordering() >= AtomicOrdering::release) decoder.fence();
    break;
  case ll::IntrPtrmask:
    if (isVector(op.resultType())) return false;
    decoder.define(op.result(), decoder.apply(ll::And, types::i64, {decoder.in(op, 0), decoder.in(op, 1)}));
    break;
  case ll::IntrLifetimeStart:
  case ll::IntrLifetimeEnd:
    if (decoder.program.checked) changeStack(decoder, decoder.in(op, 0), forgetContents);
    break;
  case ll::IntrStacksave:
    decoder.perThread(decoder.out(op).front(),
                      [](Warp& warp, unsigned lane) { return warp.threads[lane].stack.size(); });
    break;
  case ll::IntrStackrestore: popStackTo(decoder, decoder.in(op, 0)); break;
  case ll::IntrVacopy: copyVariadicList(decoder, op); break;
  case ll::IntrVaend: break;
  case ll::IntrInvariantStart: decoder.define(op.result(), decoder.constant(0)); break;
  case ll::IntrInvariantEnd:
  case ll::IntrPrefetch: break;
  default: return false;
  }
  return true;
}

} // namespace skerry::cpu
