// AMD's buffer instructions, and its loads to the LDS, which finish at once.
#include "dialects/llvm/instructions.ops.h"
#include "run/cpu/amd_decoder.h"

namespace skerry::cpu {
namespace {

struct MemoryDecoder : AmdInstruction {
  /// A raw buffer access, whose resource is operand `at`, with two offsets at `offsetsAt`. Each word is checked against
  /// the resource's size by itself; past that, it reads as zero and is not written. `access(piece, address, how)`
  /// decodes one.
  void eachWord(size_t at, size_t offsetsAt, ArrayRef<Piece> words, function_ref<void(size_t, Reg, Access)> access) {
    const SmallVector<Reg> resource =
        decoder.repack(argument(at), decoder.piecesOf(op.operandType(at)), {{0, 48}, {0, 16}, {0, 32}});
    const Reg offset = argument(offsetsAt)[0],
              base = decoder.apply(ll::Add, types::i64, {resource[0], argument(offsetsAt + 1)[0]});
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

  SmallVector<Reg> zeroed(size_t count) {
    SmallVector<Reg> regs(count);
    for (Reg& reg : regs) decoder.move(reg = decoder.temporary(), decoder.constant(0));
    return regs;
  }

  bool decodeBufferAtomic(llvm::StringRef kind) {
    const std::optional<ll::AtomicBinOp> operation = rocdl::bufferAtomicNamed(kind);
    if (!operation) return false;
    const bool compares = kind == "cmpswap";
    const Type type = op.operandType(0);
    const auto [update, arithmetic] = Decoder::atomicUpdate(*operation, scalarType(type), decoder.laneBits(type));
    const SmallVector<Reg> old = zeroed(argument(0).size());
    eachWord(1 + compares, 2 + compares, decoder.piecesOf(type),
             [&, update = update, arithmetic = arithmetic](size_t i, Reg address, Access access) {
               access.atomicity = Atomicity::WithinDevice;
               decoder.atomic(old[i], address, {argument(compares)[i], argument(0)[i]}, access,
                              compares ? compareAndSwap : update, arithmetic);
             });
    if (op.resultCount() == 1) decoder.define(op.result(), old);
    return true;
  }

  /// Each lane's bytes go to a slot of its own, of one word or of four, after the address that the wave gives.
  void decodeLoadToShared(bool isBuffer) {
    const Word size = immediate(2), offset = immediate(isBuffer ? 5 : 3) & lowBits(32);
    if (!llvm::is_contained({1U, 2U, 4U, 12U, 16U}, size)) fail(op, "cannot load {} bytes to the LDS", size);
    SmallVector<Piece> words;
    for (uint32_t done = 0; done < size; done += 4)
      words.push_back({static_cast<uint32_t>(offset + done), static_cast<uint8_t>(8 * std::min<Word>(size, 4))});
    const SmallVector<Reg> values = zeroed(words.size());
    const auto plus = [&](Reg base, Reg more) { return decoder.apply(ll::Add, types::i64, {base, more}); };
    const auto load = [&](size_t i, Reg address, Access access) {
      decoder.load(values[i], decoder.keep<Piece>({{0, words[i].bits}}), address, access);
    };
    if (isBuffer) eachWord(0, 3, words, load);
    for (size_t i = 0; i < words.size(); ++i) {
      if (!isBuffer)
        load(i, plus(argument(0)[0], decoder.constant(words[i].offset)),
             {decoder.spaceOf(op.operandType(0)), words[i].bits / 8U});
      const Reg slot = decoder.temporary();
      decoder.perThread(slot, [start = words[i].offset, stride = size > 4 ? 16 : 4](Warp&, unsigned lane) {
        return start + lane * stride;
      });
      decoder.storeTo(plus(argument(1)[0], slot), values[i], decoder.keep<Piece>({{0, 32}}), {Space::Shared, 4, 4});
    }
  }

  bool decode() {
    if (is("global.load.lds") || is("load.to.lds"))
      decodeLoadToShared(false);
    else if (is("raw.ptr.buffer.load.lds") || is("raw.buffer.load.lds"))
      decodeLoadToShared(true);
    else if (is("is.shared") || is("is.private"))
      decoder.lanewise(
          argument(0), 1, Spread::Everywhere,
          [space = is("is.shared") ? Space::Shared : Space::Local](Word address, Word, Word) {
            return Word(spaceOfGeneric(address) == space);
          },
          result());
    else
      return decodeBuffer();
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
    if ((!action.consume_front("raw.ptr.buffer.") && !action.consume_front("raw.buffer.")) || action.contains("format"))
      return false;
    if (action.consume_front("atomic.")) return decodeBufferAtomic(action.split('.').first);
    const bool loads = action.starts_with("load");
    const Type type = loads ? op.resultType() : op.operandType(0);
    const SmallVector<Piece> words = wordsOf(type);
    const SmallVector<Reg> values =
        loads ? zeroed(words.size()) : decoder.repack(argument(0), decoder.piecesOf(type), words);
    eachWord(loads ? 0 : 1, loads ? 1 : 2, words, [&](size_t i, Reg address, Access access) {
      const ArrayRef<Piece> word = decoder.keep<Piece>({{0, words[i].bits}});
      if (loads)
        decoder.load(values[i], word, address, access);
      else
        decoder.storeTo(address, values[i], word, access);
    });
    if (!loads) return true;
    decoder.define(op.result(), decoder.repack(values, words, decoder.piecesOf(type)));
    decoder.afterGlobalLoad();
    return true;
  }
};

} // namespace

bool decodeAmdMemory(const AmdInstruction& instruction) { return MemoryDecoder{instruction}.decode(); }

} // namespace skerry::cpu
