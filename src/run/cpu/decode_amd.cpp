// AMD's ids, cross-lane, buffer and matrix instructions, as rocdl ops or as llvm.amdgcn intrinsics. The meanings
// follow AMD's "CDNA3 Instruction Set Architecture". A cross-lane instruction sees only the lanes that are active.
#include "dialects/llvm/build.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "run/cpu/decoder.h"
#include "run/cpu/matrix.h"

#include <llvm/Support/Endian.h>

#include <numbers>

namespace skerry::cpu {
namespace {

class AmdDecoder {
public:
  AmdDecoder(Decoder& decoder, OpRef op, std::string name) : decoder(decoder), op(op), name(std::move(name)) {}

  bool decode() { return decodeId() || decodeAcrossLanes() || decodeBuffer() || decodeScalar() || decodeMfma(); }

private:
  /// An intrinsic's name goes on with its types.
  bool is(std::string_view stem) const {
    return name.starts_with(stem) && (name.size() == stem.size() || name[stem.size()] == '.');
  }
  Regs argument(size_t i) const {
    if (i >= op.operands().size()) fail(op, "has too few operands");
    return decoder.in(op.operand(i));
  }
  Reg result() {
    const Regs regs = decoder.out(op);
    if (regs.size() != 1) fail(op, "has the wrong type of result");
    return regs.front();
  }
  /// What is an operand of the intrinsic follows the op's operands as an attribute.
  Word immediate(size_t i) const {
    if (i >= op.operands().size() && !op.is(ll::CallIntrinsic) && i - op.operands().size() < op.def().attrs.size())
      return op.number(static_cast<unsigned>(i - op.operands().size()));
    const std::optional<APInt> bits =
        i < op.operands().size() ? ll::constantBits(op.body(), op.operand(i)) : std::nullopt;
    if (!bits) fail(op, "needs a constant as operand {}", i);
    return bits->getLimitedValue();
  }

  /// The HSA dispatch packet, or the implicit arguments of code object version 5.
  Word makeLaunchRecord(bool isPacket) {
    using namespace llvm::support::endian;
    const Launch& launch = decoder.device.launch;
    const Word address =
        decoder.device.addBuffer(isPacket ? "the dispatch packet" : "the implicit arguments", 256, true, op.location());
    char* record = decoder.device.bufferNear(address)->data.data();
    for (size_t axis = 0; axis < 3; ++axis) {
      write16le(record + (isPacket ? 4 : 12) + 2 * axis, static_cast<uint16_t>(launch.block[axis]));
      write32le(record + (isPacket ? 12 : 0) + 4 * axis, launch.grid[axis] * (isPacket ? launch.block[axis] : 1));
    }
    write16le(record + (isPacket ? 2 : 64), static_cast<uint16_t>(dimensionsOf(launch)));
    write32le(record + (isPacket ? 28 : 120), launch.sharedBytes);
    return address;
  }

  bool decodeId() {
    const Launch& launch = decoder.device.launch;
    const auto axis = static_cast<size_t>(name.back() - 'x');
    const auto fixed = [&](Word value) { decoder.define(op.result(), decoder.constant(value)); };
    if (op.resultCount() != 1) return false;
    if (is("workitem.id") && axis < 3)
      decoder.perThread(result(), [axis](Warp& warp, unsigned lane) { return warp.localId(lane)[axis]; });
    else if (is("workgroup.id") && axis < 3)
      decoder.perThread(result(), [axis](Warp& warp, unsigned) { return warp.group.position[axis]; });
    else if (is("workgroup.dim") && axis < 3)
      fixed(launch.block[axis]);
    else if (is("grid.dim") && axis < 3)
      fixed(launch.grid[axis]);
    else if (is("wavefrontsize"))
      fixed(decoder.program.laneCount);
    else if (is("dispatch.ptr") || is("implicitarg.ptr"))
      fixed(makeLaunchRecord(is("dispatch.ptr")));
    else if (is("mbcnt"))
      decodeMbcnt(is("mbcnt.hi") ? 32 : 0);
    else
      return false;
    return true;
  }

  void decodeMbcnt(unsigned shift) {
    const Reg below = decoder.temporary();
    decoder.perThread(below, [shift](Warp&, unsigned lane) { return lowBits(lane) >> shift & lowBits(32); });
    decoder.lanewise(
        {below, argument(0)[0], argument(1)[0]}, 32, Spread::Everywhere,
        [](Word lanes, Word mask, Word base) { return (std::popcount(lanes & mask) + base) & lowBits(32); }, result());
  }

  /// Each lane gets `value` from lane `source(warp, lane, selector)`: a lane, or `keep` or `zero`.
  static constexpr int keep = -1, zero = -2;
  template <class Source>
  void permute(Regs old, Regs value, Reg selector, Source source) {
    for (const auto [output, kept, input] : llvm::zip(decoder.out(op), old, value))
      decoder.step(output, {kept, input, selector}, [source](Warp& warp, const Instruction& self) {
        warp.requireDefined(self.input(2), self, "the choice of a lane");
        for (const unsigned lane : Lanes(warp.active)) {
          const int from = source(warp, static_cast<int>(lane), warp[self.input(2)].bits()[lane]);
          warp[self.output()].set(lane, from == zero   ? Cell()
                                        : from == keep ? warp[self.input(0)].get(lane)
                                                       : warp[self.input(1)].get(from));
        }
      });
  }
  static int ifActive(const Warp& warp, int lane, int otherwise) {
    return lane >= 0 && lane < static_cast<int>(warp.laneCount) && (warp.active & laneBit(lane)) != 0 ? lane
                                                                                                      : otherwise;
  }
  static int withinQuad(int lane, int pattern) { return (lane & ~3) | (pattern >> (lane % 4 * 2) & 3); }

  /// -1 where there is none; nothing for a control that does not exist.
  static std::optional<int> dppSource(int control, int lane) {
    const int row = lane & ~15, place = lane % 16, amount = control % 16;
    if (control <= 0xFF) return withinQuad(lane, control);
    switch (control & ~15) {
    case 0x100: return place + amount < 16 ? lane + amount : -1;
    case 0x110: return place >= amount ? lane - amount : -1;
    case 0x120: return row | ((place - amount) & 15);
    case 0x150: return row | amount;
    case 0x160: return lane ^ amount;
    default: break;
    }
    switch (control) {
    case 0x130: return lane + 1;
    case 0x134: return (lane + 1) % 64;
    case 0x138: return lane - 1;
    case 0x13C: return (lane + 63) % 64;
    case 0x140: return lane ^ 15;
    case 0x141: return lane ^ 7;
    case 0x142: return row - 1;
    case 0x143: return lane >= 32 ? 31 : -1;
    default: return std::nullopt;
    }
  }

  void decodeDpp(size_t source) {
    const auto control = static_cast<int>(immediate(source + 1) & 0xFFFF);
    if (!dppSource(control, 0)) decoder.refuse(format("the DPP control {:#x}", control));
    const Word rows = immediate(source + 2), banks = immediate(source + 3);
    const int outside = immediate(source + 4) != 0 ? zero : keep;
    permute(argument(0), argument(source), decoder.constant(0), [=](const Warp& warp, int lane, Word) {
      const bool isEnabled = (rows >> (lane / 16) & banks >> (lane / 4 % 4) & 1) != 0;
      return isEnabled ? ifActive(warp, dppSource(control, lane).value_or(-1), outside) : keep;
    });
  }

  void decodeSwizzle() {
    const auto pattern = static_cast<int>(immediate(1) & 0xFFFF);
    if (pattern >= 0xC000) decoder.refuse("ds_swizzle's rotating and FFT modes");
    permute(argument(0), argument(0), decoder.constant(0), [pattern](const Warp& warp, int lane, Word) {
      const int masked = (lane & 32) | ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
      return ifActive(warp, pattern >= 0x8000 ? withinQuad(lane, pattern) : masked, zero);
    });
  }

  void decodePermlane16(int otherRow) {
    const Reg selectors = decoder.repack({argument(2)[0], argument(3)[0]}, {{0, 32}, {0, 32}}, {{0, 64}}).front();
    const bool readsInactive = immediate(4) != 0;
    const int outside = immediate(5) != 0 ? zero : keep;
    permute(argument(0), argument(1), selectors, [=](const Warp& warp, int lane, Word table) {
      const int from = ((lane & ~15) ^ otherRow) | static_cast<int>(table >> (lane % 16 * 4) & 15);
      return readsInactive ? from : ifActive(warp, from, outside);
    });
  }

  void decodeForwardPermute() {
    decoder.step(result(), {argument(0)[0], argument(1)[0]}, [](Warp& warp, const Instruction& self) {
      warp.requireDefined(self.input(0), self, "the choice of a lane");
      std::array<Cell, mostLanes> received;
      for (const unsigned lane : Lanes(warp.active))
        received[warp[self.input(0)].bits()[lane] / 4 % warp.laneCount] = warp[self.input(1)].get(lane);
      for (const unsigned lane : Lanes(warp.active)) warp[self.output()].set(lane, received[lane]);
    });
  }

  void decodeBallot() {
    decoder.step(result(), argument(0),
                 [mask = lowBits(decoder.laneBits(op.resultType()))](Warp& warp, const Instruction& self) {
                   const Register votes = warp[self.input(0)];
                   Cell ballot{0, votes.tainted() & warp.active};
                   for (const unsigned lane : Lanes(warp.active)) ballot.bits |= votes.bits()[lane] << lane & mask;
                   for (const unsigned lane : Lanes(ballot.undefined)) ballot.origin = votes.get(lane).origin;
                   for (const unsigned lane : Lanes(warp.active)) warp[self.output()].set(lane, ballot);
                 });
  }

  bool decodeAcrossLanes() {
    if (is("ds.bpermute"))
      permute(argument(1), argument(1), argument(0)[0], [](const Warp& warp, int, Word address) {
        return ifActive(warp, static_cast<int>(address / 4 % warp.laneCount), zero);
      });
    else if (is("readlane"))
      permute(argument(0), argument(0), argument(1)[0],
              [](const Warp& warp, int, Word lane) { return static_cast<int>(lane % warp.laneCount); });
    else if (is("readfirstlane"))
      permute(argument(0), argument(0), decoder.constant(0),
              [](const Warp& warp, int, Word) { return std::countr_zero(warp.active); });
    else if (is("update.dpp") || is("mov.dpp"))
      decodeDpp(is("mov.dpp") ? 0 : 1);
    else if (is("permlane16.swap"))
      return false;
    else if (is("permlane16") || is("permlanex16"))
      decodePermlane16(is("permlanex16") ? 16 : 0);
    else if (is("ds.swizzle"))
      decodeSwizzle();
    else if (is("ds.permute"))
      decodeForwardPermute();
    else if (is("ballot"))
      decodeBallot();
    else if (is("barrier") || is("s.barrier.wait") || name == "s.barrier")
      decoder.barrier(false);
    else
      return isHint();
    return true;
  }

  bool isHint() const {
    for (const char* hint : {"s.waitcnt", "s.wait", "s.nop", "s.sleep", "s.setprio", "sched", "iglp.opt",
                             "wave.barrier", "s.barrier.signal"})
      if (is(hint) && op.resultCount() == 0) return true;
    return false;
  }

  /// A raw buffer access, whose resource is operand `at`. Each word is checked against the resource's size by itself;
  /// past that, it reads as zero and is not written. `access(piece, address, how)` decodes one.
  void eachWord(size_t at, ArrayRef<Piece> words, function_ref<void(size_t, Reg, Access)> access) {
    const SmallVector<Reg> resource =
        decoder.repack(argument(at), decoder.piecesOf(op.operandType(at)), {{0, 48}, {0, 16}, {0, 32}});
    const Reg offset = argument(at + 1)[0],
              base = decoder.apply(ll::Add, types::i64, {resource[0], argument(at + 2)[0]});
    for (size_t i = 0; i < words.size(); ++i) {
      const uint32_t start = words[i].offset, size = words[i].bits / 8;
      const Reg isInside =
          decoder.lanewise({offset, resource[2]}, 1, Spread::Everywhere,
                           [=](Word first, Word limit, Word) { return Word(first + start + size <= limit); });
      const Reg address =
          decoder.lanewise({base, offset}, 64, Spread::Upwards, [=](Word a, Word b, Word) { return a + b + start; });
      decoder.guarded(isInside, [&] { access(i, address, {Space::Global, size, 1}); });
    }
  }

  SmallVector<Piece> wordsOf(Type type, unsigned bits = 32) const {
    SmallVector<Piece> words;
    const auto total = static_cast<unsigned>(8 * decoder.layout.storeSize(type));
    for (unsigned done = 0; done < total; done += bits)
      words.push_back({done / 8, static_cast<uint8_t>(std::min(bits, total - done))});
    return words;
  }
  SmallVector<Reg> zeroed(size_t count) {
    SmallVector<Reg> regs(count);
    for (Reg& reg : regs) decoder.move(reg = decoder.temporary(), decoder.constant(0));
    return regs;
  }

  bool decodeBufferAtomic(llvm::StringRef kind) {
    using enum ll::AtomicBinOp;
    constexpr std::pair<std::string_view, ll::AtomicBinOp> operations[] = {
        {"swap", xchg}, {"cmpswap", xchg}, {"add", add},       {"sub", sub},      {"smin", min}, {"smax", max},
        {"umin", umin}, {"umax", umax},    {"and", and_},      {"or", or_},       {"xor", xor_}, {"fadd", fadd},
        {"fmin", fmin}, {"fmax", fmax},    {"inc", uinc_wrap}, {"dec", udec_wrap}};
    const auto* found =
        llvm::find_if(operations, [&](const auto& each) { return each.first == std::string_view(kind); });
    if (found == std::end(operations)) return false;
    const bool compares = kind == "cmpswap";
    const Type type = op.operandType(0);
    const auto [update, arithmetic] = Decoder::atomicUpdate(found->second, scalarType(type), decoder.laneBits(type));
    const SmallVector<Reg> old = zeroed(argument(0).size());
    eachWord(1 + compares, decoder.piecesOf(type),
             [&, update = update, arithmetic = arithmetic](size_t i, Reg address, Access access) {
               access.atomicity = Atomicity::WithinDevice;
               decoder.atomic(old[i], address, {argument(compares)[i], argument(0)[i]}, access,
                              compares ? compareAndSwap : update, arithmetic);
             });
    if (op.resultCount() == 1) decoder.define(op.result(), old);
    return true;
  }

  bool decodeBuffer() {
    if (is("make.buffer.rsrc")) {
      const Regs parts = decoder.keep<Reg>({argument(0)[0], argument(1)[0], argument(2)[0], argument(3)[0]});
      const auto narrow = [&](Reg reg, uint8_t bits) { return decoder.repack(reg, {{0, 64}}, {{0, bits}}).front(); };
      decoder.define(op.result(), decoder.repack({narrow(parts[0], 48), parts[1], narrow(parts[2], 32), parts[3]},
                                                 {{0, 48}, {0, 16}, {0, 32}, {0, 32}}, {{0, 64}, {0, 64}}));
      return true;
    }
    llvm::StringRef action = name;
    if ((!action.consume_front("raw.ptr.buffer.") && !action.consume_front("raw.buffer.")) || action.contains("lds") ||
        action.contains("format"))
      return false;
    if (action.consume_front("atomic.")) return decodeBufferAtomic(action.split('.').first);
    const bool loads = action.starts_with("load");
    const Type type = loads ? op.resultType() : op.operandType(0);
    const SmallVector<Piece> words = wordsOf(type);
    const SmallVector<Reg> values =
        loads ? zeroed(words.size()) : decoder.repack(argument(0), decoder.piecesOf(type), words);
    eachWord(loads ? 0 : 1, words, [&](size_t i, Reg address, Access access) {
      const ArrayRef<Piece> word = decoder.keep<Piece>({{0, words[i].bits}});
      if (loads)
        decoder.load(values[i], word, address, access);
      else
        decoder.storeTo(address, values[i], word, access);
    });
    if (loads) decoder.define(op.result(), decoder.repack(values, words, decoder.piecesOf(type)));
    return true;
  }

  bool decodeScalar() {
    if (op.resultCount() != 1 || !isFloat(op.resultType()) || op.operands().empty()) return false;
    const Type type = op.resultType();
    const auto apply = [&](Opcode opcode, Regs operands) { return decoder.apply(opcode, type, operands); };
    const Reg x = argument(0)[0], one = decoder.constant(ll::fromDouble(floatKind(type), 1));
    // The op and the intrinsic `log` are to base 2. The hardware's sine and cosine take turns, not radians.
    const auto radians = [&] {
      return apply(ll::FMul, {x, decoder.constant(ll::fromDouble(floatKind(type), 2 * std::numbers::pi))});
    };
    std::optional<Reg> value;
    if (is("exp2"))
      value = apply(ll::IntrExp2, x);
    else if (is("exp"))
      value = apply(ll::IntrExp, x);
    else if (is("log"))
      value = apply(ll::IntrLog2, x);
    else if (is("sqrt"))
      value = apply(ll::IntrSqrt, x);
    else if (is("tanh"))
      value = apply(ll::IntrTanh, x);
    else if (is("sin") || is("cos"))
      value = apply(is("sin") ? ll::IntrSin : ll::IntrCos, radians());
    else if (is("rcp") || is("rsq"))
      value = apply(ll::FDiv, {one, is("rcp") ? x : apply(ll::IntrSqrt, x)});
    else if (is("fmed3"))
      value =
          apply(ll::IntrMaxnum, {apply(ll::IntrMinnum, {x, argument(1)[0]}),
                                 apply(ll::IntrMinnum, {apply(ll::IntrMaxnum, {x, argument(1)[0]}), argument(2)[0]})});
    if (value) decoder.define(op.result(), *value);
    return value.has_value();
  }

  /// A and B are size by k, and lane l holds `run` neighbours along k of row l % size.
  struct Mfma {
    unsigned size = 0, k = 0, run = 0, blocks = 0;
    ElementFormat factor, sum;

    /// The lane and the register that hold an element of C or D.
    std::pair<unsigned, unsigned> placeOfSum(unsigned block, unsigned row, unsigned column) const {
      const unsigned groups = mostLanes / size, height = sum.bits == 64 ? 1 : 4, tile = row / height;
      if (size == 4) return {block * 4 + column, row};
      return {tile % groups * size + column, block * size / groups + tile / groups * height + row % height};
    }
    void operator()(Warp& warp, const Instruction& self) const;
  };

  bool decodeMfma() {
    llvm::StringRef text = name;
    Mfma mfma;
    unsigned columns = 0;
    if (!text.consume_front("mfma.") || op.operands().size() != 6) return false;
    text = text.split('.').second;
    if (text.consumeInteger(10, mfma.size) || !text.consume_front("x") || text.consumeInteger(10, columns) ||
        !text.consume_front("x") || text.consumeInteger(10, mfma.k))
      return false;
    text.consume_front(".");
    if (text.starts_with("i8"))
      mfma.factor = {8, false};
    else if (text.starts_with("f16") || text.starts_with("bf16"))
      mfma.factor = {16, true, true, text[0] == 'b' ? FloatKind::bf16 : FloatKind::f16};
    else if (text.starts_with("f32") || text.starts_with("xf32"))
      mfma.factor = {32, true, true, text[0] == 'x' ? FloatKind::tf32 : FloatKind::f32};
    else if (text.starts_with("f64") && mfma.size == 16)
      mfma.factor = {64, true, true, FloatKind::f64};
    else
      return false;
    if (immediate(3) != 0 || immediate(4) != 0 || immediate(5) != 0)
      decoder.refuse("an mfma that broadcasts or permutes its factors");
    mfma.sum = mfma.factor.bits == 64 ? mfma.factor : ElementFormat{32, mfma.factor.isFloat};
    mfma.run = static_cast<unsigned>(decoder.layout.bits(op.operandType(0)) / mfma.factor.bits);
    mfma.blocks = mostLanes * mfma.run / std::max(1U, mfma.size * mfma.k);
    const Regs outputs = decoder.out(op);
    if (op.operandType(0) != op.operandType(1) || op.operandType(2) != op.resultType() || mfma.blocks == 0 ||
        outputs.size() * mostLanes != size_t(mfma.blocks) * mfma.size * mfma.size)
      fail(op, "has operands that do not fit its shape");
    SmallVector<Reg> inputs;
    for (size_t i = 0; i < 2; ++i)
      llvm::append_range(inputs, decoder.repack(argument(i), decoder.piecesOf(op.operandType(i)),
                                                wordsOf(op.operandType(i), mfma.factor.bits)));
    llvm::append_range(inputs, argument(2));
    decoder.step(outputs, inputs, mfma);
    return true;
  }

  Decoder& decoder;
  OpRef op;
  std::string name;
};

void AmdDecoder::Mfma::operator()(Warp& warp, const Instruction& self) const {
  if (warp.active != lowBits(mostLanes))
    warp.fault(self.site, std::countr_zero(warp.active), "an mfma needs all 64 lanes of its wave");
  for (unsigned block = 0; block < blocks; ++block) {
    Matrix a(size, k), b(size, k), total(size, size);
    for (unsigned row = 0; row < size; ++row) {
      for (unsigned i = 0; i < k; ++i) {
        const unsigned lane = row + size * (block + blocks * (i / run));
        a(row, i) = unpack(warp[self.input(i % run)].get(lane), 0, factor);
        b(row, i) = unpack(warp[self.input(run + i % run)].get(lane), 0, factor);
      }
      for (unsigned column = 0; column < size; ++column) {
        const auto [lane, reg] = placeOfSum(block, row, column);
        total(row, column) = unpack(warp[self.input(2 * run + reg)].get(lane), 0, sum);
      }
    }
    total.addProduct(a, b);
    for (unsigned i = 0; i < size * size; ++i) {
      const auto [lane, reg] = placeOfSum(block, i / size, i % size);
      Cell cell;
      pack(cell, 0, total(i / size, i % size), sum);
      warp[self.output(reg)].set(lane, cell);
    }
  }
}

} // namespace

bool decodeAmd(Decoder& decoder, OpRef op, std::string_view fullName) {
  llvm::StringRef stem = fullName;
  if (!stem.consume_front("rocdl.") && !stem.consume_front("llvm.amdgcn.")) return false;
  std::string name = stem.str();
  std::ranges::replace(name, '_', '.');
  return AmdDecoder(decoder, op, std::move(name)).decode();
}

} // namespace skerry::cpu
