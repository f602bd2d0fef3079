#include "analysis/known_bits.h"

#include "analysis/addresses.h"
#include "analysis/functions.h"
#include "analysis/promises.h"
#include "dialects/llvm/attributes.ops.h"
#include "dialects/llvm/build.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/llvm/types.h"
#include "dialects/nvvm/registers.ops.h"

namespace skerry {
namespace {

using ll::lowBits;
using ll::signBit;

KnownBits sum(KnownBits a, KnownBits b, uint64_t carry, unsigned width) {
  // A carry is known where it is the same in the greatest sum and in the least.
  const uint64_t greatest = ~a.zeros + ~b.zeros + carry, least = a.ones + b.ones + carry;
  const uint64_t knownCarries = ~(greatest ^ a.zeros ^ b.zeros) | (least ^ a.ones ^ b.ones);
  const uint64_t known = (a.zeros | a.ones) & (b.zeros | b.ones) & knownCarries & lowBits(width);
  return {~greatest & known, least & known};
}

KnownBits product(KnownBits a, KnownBits b, unsigned width) {
  const KnownBits low{lowBits(std::min(a.trailingZeros() + b.trailingZeros(), width)), 0};
  return low.also(KnownBits::atMost(llvm::SaturatingMultiply(a.possible(width), b.possible(width)), width));
}

/// With `nsw`, the sum or product of numbers that are not negative is not negative.
KnownBits keepingSign(OpRef op, KnownBits result, KnownBits a, KnownBits b, unsigned width) {
  return promises(op, promise::noSignedWrap) ? result.also({a.zeros & b.zeros & signBit(width), 0}) : result;
}

uint64_t signExtend(uint64_t bits, unsigned from, unsigned to) { return ll::toSigned(bits, from) & lowBits(to); }

/// What a kernel's launch bounds say of the size of its blocks along one axis.
struct BlockSize {
  uint64_t most;
  bool isExact = false;
};

BlockSize blockSize(OpRef function, unsigned axis) {
  const auto sizes = [&](std::string_view name) {
    const Attr attr = lookup(function.discardableAttrs(), name);
    return attr.is(kind::DenseArray) && attr.child(0) == types::i32 ? attr.bytesAs<uint32_t>() : ArrayRef<uint32_t>();
  };
  if (const ArrayRef<uint32_t> required = sizes("nvvm.reqntid"); !required.empty())
    return {axis < required.size() ? required[axis] : 1, true};
  const uint64_t hardware = axis == 2 ? 64 : 1024;
  uint64_t threads = 1; // `maxntid` bounds only the product.
  for (const uint32_t size : sizes("nvvm.maxntid")) threads = llvm::SaturatingMultiply<uint64_t>(threads, size);
  return {sizes("nvvm.maxntid").empty() ? hardware : std::min(threads, hardware)};
}

KnownBits ofNvidiaRegister(OpRef op, OpRef function) {
  const auto threadIndex = [&](unsigned axis) { return KnownBits::atMost(blockSize(function, axis).most - 1, 32); };
  const auto threadCount = [&](unsigned axis) {
    const BlockSize size = blockSize(function, axis);
    return size.isExact ? KnownBits::exactly(size.most, 32) : KnownBits::atMost(size.most, 32);
  };
  switch (op.opcode()) {
  case nvvm::TidX: return threadIndex(0);
  case nvvm::TidY: return threadIndex(1);
  case nvvm::TidZ: return threadIndex(2);
  case nvvm::NtidX: return threadCount(0);
  case nvvm::NtidY: return threadCount(1);
  case nvvm::NtidZ: return threadCount(2);
  case nvvm::CtaidX:
  case nvvm::NctaidX: return KnownBits::atMost(INT32_MAX, 32);
  case nvvm::CtaidY:
  case nvvm::CtaidZ:
  case nvvm::NctaidY:
  case nvvm::NctaidZ: return KnownBits::atMost(UINT16_MAX, 32);
  case nvvm::Laneid: return KnownBits::atMost(31, 32);
  case nvvm::WarpSize: return KnownBits::exactly(32, 32);
  default: return {};
  }
}

} // namespace

KnownBitsTable::KnownBitsTable(OpRef function, const ll::DataLayout& layout, const Symbols& symbols)
    : function(function), layout(layout), symbols(symbols) {
  const RegionRef region = function.region();
  table.reset(region.body->nodeCount() + region.body->nodeCount() / 4);
  for (const Value parameter : region.body->arguments(region.entry()))
    if (ll::isPointer(region.body->type(parameter)))
      if (const Attr alignment = parameterAttr(*region.body, parameter, "llvm.align");
          alignment && alignment.value() != 0)
        set(parameter, KnownBits::multipleOf(alignment.value()));
}

KnownBits KnownBitsTable::find(Value value, unsigned depth) {
  Body& body = *function.region().body;
  const OpRef op = body.definition(value);
  if (!op || depth == 0 || op.resultCount() != 1 || !isInteger(op.resultType()) || !ll::fitsInWord(op.resultType()))
    return {};
  const unsigned width = bitWidth(op.resultType());
  if (const std::optional<int64_t> constant = ll::constantInteger(body, value))
    return KnownBits::exactly(*constant & lowBits(width), width);
  if (!op.operands().empty() && !op.has(Elementwise)) return {};
  for (const Value operand : op.operands()) set(operand, find(operand, depth - 1));
  return compute(op);
}

KnownBits KnownBitsTable::compute(OpRef op) const {
  const Type type = op.resultType();
  if (ll::isPointer(type)) return ofPointer(op);
  if (!isInteger(type) || !ll::fitsInWord(type)) return {};
  return op.operands().empty() ? ofRegister(op, bitWidth(type)) : ofInteger(op, bitWidth(type));
}

KnownBits KnownBitsTable::ofRegister(OpRef op, unsigned width) const {
  const KnownBits known = width == 32 ? ofNvidiaRegister(op, function) : KnownBits();
  const auto range = op.attr(Common::Range).as<ll::ConstantRangeAttr>();
  if (!range || bitWidth(typeOf(range.upper())) > width || range.lower().value() >= range.upper().value()) return known;
  const uint64_t last = range.upper().value() - 1;
  return last == range.lower().value() ? KnownBits::exactly(last, width) : known.also(KnownBits::atMost(last, width));
}

KnownBits KnownBitsTable::ofInteger(OpRef op, unsigned width) const {
  const ArrayRef<Value> operands = op.operands();
  const KnownBits a = (*this)[operands[0]], b = operands.size() > 1 ? (*this)[operands[1]] : KnownBits();
  const uint64_t all = lowBits(width);
  switch (op.opcode()) {
  case ll::And: return {a.zeros | b.zeros, a.ones & b.ones};
  case ll::Or: return {a.zeros & b.zeros, a.ones | b.ones};
  case ll::Xor: return {(a.zeros & b.zeros) | (a.ones & b.ones), (a.zeros & b.ones) | (a.ones & b.zeros)};
  case ll::Add: return keepingSign(op, sum(a, b, 0, width), a, b, width);
  case ll::Sub: return sum(a, {b.ones, b.zeros}, 1, width);
  case ll::Mul: return keepingSign(op, product(a, b, width), a, b, width);
  case ll::Shl: return keepingSign(op, ofShift(op, width), a, a, width);
  case ll::LShr:
  case ll::AShr: return ofShift(op, width);
  case ll::UDiv: return KnownBits::atMost(a.possible(width) / std::max<uint64_t>(b.ones, 1), width);
  case ll::URem: return KnownBits::atMost(std::min(a.possible(width), b.possible(width) - 1), width);
  case ll::SRem: return a.isNonNegative(width) ? KnownBits::atMost(a.possible(width), width) : KnownBits();
  case ll::Select: return b.common((*this)[operands[2]]);
  case ll::Trunc: return {a.zeros & all, a.ones & all};
  case ll::ZExt: return {a.zeros | (all & ~lowBits(bitWidth(op.operandType(0)))), a.ones};
  case ll::SExt: {
    const unsigned from = bitWidth(op.operandType(0));
    return {signExtend(a.zeros, from, width), signExtend(a.ones, from, width)};
  }
  case ll::IntrUmin: return a.common(b).also(KnownBits::atMost(std::min(a.possible(width), b.possible(width)), width));
  case ll::IntrSmax: return a.common(b).also({(a.zeros | b.zeros) & signBit(width), 0});
  case ll::IntrSmin:
  case ll::IntrUmax: return a.common(b);
  case ll::IntrAbs: return {ll::IntrAbsOp(op).isIntMinPoison() ? signBit(width) : 0, 0};
  case ll::IntrCtpop:
  case ll::IntrCtlz:
  case ll::IntrCttz: return KnownBits::atMost(width, width);
  default: return {};
  }
}

KnownBits KnownBitsTable::ofShift(OpRef op, unsigned width) const {
  const KnownBits a = (*this)[op.operand(0)], amount = (*this)[op.operand(1)];
  const uint64_t all = lowBits(width), least = amount.ones;
  if (least >= width) return {};
  if (!amount.isConstant(width)) {
    if (op.is(ll::Shl)) return {lowBits(a.trailingZeros() + least) & all, 0};
    return op.is(ll::LShr) ? KnownBits::atMost(a.possible(width) >> least, width) : KnownBits();
  }
  if (op.is(ll::Shl)) return {(a.zeros << least | lowBits(least)) & all, a.ones << least & all};
  if (op.is(ll::LShr)) return {a.zeros >> least | (all & ~(all >> least)), a.ones >> least};
  return {ll::toSigned(a.zeros, width) >> least & all, ll::toSigned(a.ones, width) >> least & all};
}

KnownBits KnownBitsTable::ofPointer(OpRef op) const {
  constexpr unsigned trackedBits = 12; // A cast between spaces moves an address by a multiple of this many bits.
  const auto aligned = [](uint64_t alignment) { return KnownBits::multipleOf(alignment | signBit(trackedBits + 1)); };
  switch (op.opcode()) {
  case ll::Alloca: return aligned(std::max<uint64_t>(ll::AllocaOp(op).alignment(), 1));
  case ll::AddressOf: {
    const OpRef global = symbols.find(leafName(ll::AddressOfOp(op).globalName()));
    return aligned(global.is(ll::Global) ? std::max<uint64_t>(ll::GlobalOp(global).alignment(), 1) : 1);
  }
  case ll::AddrSpaceCast: return (*this)[op.operand(0)].common({lowBits(trackedBits), lowBits(trackedBits)});
  case ll::Select: return (*this)[op.operand(1)].common((*this)[op.operand(2)]);
  case ll::Gep: {
    KnownBits known = (*this)[op.operand(0)];
    if (known.zeros == 0 || !hasFixedSize(ll::GepOp(op).elemType())) return {};
    const ll::GepOffset offset = ll::offsetOfGep(op, layout);
    for (const auto [index, scale] : offset.terms)
      known = sum(known, product((*this)[index], KnownBits::multipleOf(scale), trackedBits), 0, trackedBits);
    return sum(known, KnownBits::exactly(offset.constant, trackedBits), 0, trackedBits);
  }
  default: return {};
  }
}

unsigned KnownBitsTable::signedWidth(Value value, unsigned depth) const {
  Body& body = *function.region().body;
  const unsigned width = bitWidth(body.type(value));
  const KnownBits known = (*this)[value];
  // At least one of the two is not negative.
  const unsigned byMasks = std::bit_width<uint64_t>(std::max(~known.signedMin(width), known.signedMax(width))) + 1;
  const OpRef op = body.definition(value);
  if (!op || depth == 0) return byMasks;
  const auto ofOperand = [&](unsigned i) { return signedWidth(op.operand(i), depth - 1); };
  switch (op.opcode()) {
  case ll::SExt: return std::min(byMasks, ofOperand(0));
  case ll::Add:
  case ll::Sub: return std::min(byMasks, std::max(ofOperand(0), ofOperand(1)) + 1);
  case ll::Mul: return std::min(byMasks, ofOperand(0) + ofOperand(1));
  case ll::Shl:
    return std::min<uint64_t>(byMasks,
                              ofOperand(0) + std::min<uint64_t>((*this)[op.operand(1)].possible(width), width));
  case ll::AShr: {
    const unsigned shifted = ofOperand(0);
    return std::min<uint64_t>(byMasks, shifted - std::min<uint64_t>((*this)[op.operand(1)].ones, shifted - 1));
  }
  case ll::IntrSmin:
  case ll::IntrSmax: return std::min(byMasks, std::max(ofOperand(0), ofOperand(1)));
  case ll::Select: return std::min(byMasks, std::max(ofOperand(1), ofOperand(2)));
  default: return byMasks;
  }
}

uint32_t KnownBitsTable::provenNoWrap(OpRef op) const {
  const unsigned width = bitWidth(op.resultType());
  const KnownBits a = (*this)[op.operand(0)], b = (*this)[op.operand(1)];
  const uint64_t mostA = a.possible(width), mostB = b.possible(width);
  if (op.is(ll::Sub))
    return (a.ones >= mostB ? promise::noUnsignedWrap : 0) |
           (a.isNonNegative(width) && b.isNonNegative(width) ? promise::noSignedWrap : 0);
  if (op.is(ll::Shl) && mostB >= width) return 0;
  bool overflows = false;
  const uint64_t most =
      op.is(ll::Add) ? llvm::SaturatingAdd(mostA, mostB, &overflows)
                     : llvm::SaturatingMultiply(mostA, op.is(ll::Mul) ? mostB : uint64_t(1) << mostB, &overflows);
  if (!overflows && most < signBit(width)) return promise::noWrap;
  const auto sumFits = [&](int64_t x, int64_t y) {
    int64_t total = 0;
    return llvm::AddOverflow(x, y, total) == 0 && llvm::isIntN(width, total);
  };
  const bool staysSigned = op.is(ll::Add) && sumFits(a.signedMin(width), b.signedMin(width)) &&
                           sumFits(a.signedMax(width), b.signedMax(width));
  return (!overflows && most <= lowBits(width) ? promise::noUnsignedWrap : 0) |
         (staysSigned ? promise::noSignedWrap : 0);
}

} // namespace skerry
