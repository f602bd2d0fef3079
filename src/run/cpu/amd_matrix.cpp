// AMD's dense matrix instructions, mfma.
#include "run/cpu/amd_decoder.h"
#include "run/cpu/matrix.h"

namespace skerry::cpu {
namespace {

/// A and B are size by k, and lane l holds `run` neighbours along k of row l % size.
struct Mfma {
  unsigned size = 0, k = 0, run = 0, blocks = 0;
  ElementFormat factor, secondFactor, sum;
  /// Each run of 2^cbsz blocks shares the A of its block `abid`; `blgp` says which lanes' B is used.
  unsigned cbsz = 0, abid = 0, blgp = 0;

  unsigned laneOfB(unsigned lane) const {
    if (blgp >= 4) return blgp % 4 * 16 + lane % 16;
    return blgp == 0 ? lane : blgp == 3 ? (lane + 16) % mostLanes : (blgp - 1) * 32 + lane % 32;
  }

  /// The lane and the register that hold an element of C or D.
  std::pair<unsigned, unsigned> placeOfSum(unsigned block, unsigned row, unsigned column) const {
    const unsigned groups = mostLanes / size, height = sum.bits == 64 ? 1 : 4, tile = row / height;
    if (size == 4) return {block * 4 + column, row};
    return {tile % groups * size + column, block * size / groups + tile / groups * height + row % height};
  }
  void operator()(Warp& warp, const Instruction& self) const;
};

void Mfma::operator()(Warp& warp, const Instruction& self) const {
  if (warp.active != lowBits(mostLanes))
    warp.fault(self.site, std::countr_zero(warp.active), "an mfma needs all 64 lanes of its wave");
  for (unsigned block = 0; block < blocks; ++block) {
    Matrix a(size, k), b(size, k), total(size, size);
    for (unsigned row = 0; row < size; ++row) {
      for (unsigned i = 0; i < k; ++i) {
        const auto laneIn = [&](unsigned owner) { return row + size * (owner + blocks * (i / run)); };
        a(row, i) = unpack(warp[self.input(i % run)].get(laneIn(block >> cbsz << cbsz | abid)), 0, factor);
        b(row, i) = unpack(warp[self.input(run + i % run)].get(laneOfB(laneIn(block))), 0, secondFactor);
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

struct MatrixDecoder : AmdInstruction {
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
    else if (const std::optional<FloatKind> kind = byteFloat(text))
      mfma.factor = {8, true, true, *kind};
    else
      return false;
    mfma.secondFactor = mfma.factor;
    mfma.secondFactor.format = byteFloat(text.substr(4)).value_or(mfma.factor.format);
    mfma.sum = mfma.factor.bits == 64 ? mfma.factor : ElementFormat{32, mfma.factor.isFloat};
    mfma.run = static_cast<unsigned>(decoder.layout.bits(op.operandType(0)) / mfma.factor.bits);
    mfma.blocks = mostLanes * mfma.run / std::max(1U, mfma.size * mfma.k);
    mfma.cbsz = static_cast<unsigned>(immediate(3) % 8);
    mfma.abid = static_cast<unsigned>(immediate(4) & lowBits(mfma.cbsz));
    mfma.blgp = static_cast<unsigned>(immediate(5) % 8);
    if (1U << mfma.cbsz > std::max(mfma.blocks, 1U) || (mfma.blgp != 0 && mfma.factor.bits == 64))
      decoder.refuse("an mfma with these values of cbsz and blgp");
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
};

} // namespace

bool decodeAmdMatrix(const AmdInstruction& instruction) { return MatrixDecoder{instruction}.decodeMfma(); }

} // namespace skerry::cpu
