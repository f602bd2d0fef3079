// Refuses the intrinsics and matrix shapes that a chip lacks.
#include "dialects/llvm/build.h"
#include "dialects/rocdl/chips.h"
#include "dialects/rocdl/wave.ops.h"
#include "ir/walk.h"
#include "llvm_bridge/amdgpu/amdgpu.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry::amdgpu {
namespace {

/// A WMMA product, from a name that goes on like "f32.16x16x16.f16".
struct Product {
  unsigned m = 0, n = 0, k = 0;
  unsigned resultBits = 0;
  /// 0 if an operand chooses the format.
  unsigned factorBits = 0;

  explicit Product(llvm::StringRef name) {
    const auto bitsIn = [](llvm::StringRef format) {
      unsigned bits = 0;
      format = format.drop_until(llvm::isDigit);
      format.consumeInteger(10, bits);
      return bits;
    };
    if (name.starts_with("scale")) name = name.split('.').second;
    const auto [result, rest] = name.split('.');
    auto [sizes, factor] = rest.split('.');
    for (unsigned* size : {&m, &n, &k}) {
      sizes.consumeInteger(10, *size);
      sizes.consume_front("x");
    }
    resultBits = bitsIn(result);
    factorBits = factor.starts_with("f8f6f4") ? 0 : bitsIn(factor);
  }
};

/// The bits that each lane holds of the first factor, the second and the result.
using Shares = std::array<unsigned, 3>;

/// gfx11 repeats the factors in every 16 lanes, and gives each result a whole register.
Shares sharesOn(std::string_view chip, unsigned waveSize, const Product& product) {
  constexpr unsigned registerBits = 32;
  const bool isGfx11 = chip.starts_with("gfx11");
  const auto factor = [&](unsigned rows) {
    return std::max(registerBits, rows * product.k * product.factorBits / (isGfx11 ? 16 : waveSize));
  };
  return {factor(product.m), factor(product.n),
          product.m * product.n * (isGfx11 ? registerBits : product.resultBits) / waveSize};
}

unsigned bitsOf(Type type) {
  const Type scalar = scalarType(type);
  return isInteger(scalar) || isFloat(scalar) ? laneCount(type) * bitWidth(scalar) : 0;
}

void checkShapes(OpRef op, const Product& product, std::string_view havers, const Target& target) {
  // Whatever comes before or between the factors is a flag.
  SmallVector<Type, 8> types;
  for (const Value operand : op.operands())
    if (const Type type = op.body().type(operand); type != types::i1) types.push_back(type);
  if (types.size() < 2 || !op.resultType() || product.k == 0) return; // Export refuses it.
  const Type given[] = {types[0], types[1], op.resultType()};
  const auto firstMisfit = [&](const Shares& shares) {
    size_t part = product.factorBits == 0 ? 2 : 0;
    while (part < shares.size() && bitsOf(given[part]) == shares[part]) ++part;
    return part;
  };
  const Shares shares = sharesOn(target.machine.cpu, target.waveSize, product);
  const size_t part = firstMisfit(shares);
  if (part == shares.size()) return;

  std::string advice;
  for (const std::string_view chip : typicalChips)
    for (const unsigned waveSize : {32, 64})
      if (advice.empty() && rocdl::isAmong(chip, havers) && (waveSize == 32 || chip != "gfx1250") &&
          firstMisfit(sharesOn(chip, waveSize, product)) == shares.size())
        advice = format("; these shapes are those of {} with waves of {}", chip, waveSize);
  fail(op, "needs {} bits a lane for its {} on {} with waves of {}, but {} has {}{}", shares[part],
       part == 2 ? "result" : "factors", target.machine.cpu, target.waveSize, given[part], bitsOf(given[part]), advice);
}

/// The lane patterns that only some chips have.
std::string_view chipsWithDppControl(uint64_t control) {
  if ((control >= 0x130 && control <= 0x13F) || control == 0x142 || control == 0x143) return "gfx9"; // Across rows.
  if (control >> 4 == 0x15) return "gfx90a gfx942 gfx950 gfx1"; // One lane to its row.
  return control >> 4 == 0x16 ? "gfx1" : "";                    // Exclusive or within a row.
}

void requireChip(OpRef op, std::string_view havers, const Target& target, function_ref<std::string()> subject) {
  if (rocdl::isAmong(target.machine.cpu, havers)) return;
  const std::vector<std::string_view> all = chips();
  const std::string_view first = *llvm::find_if(all, [&](auto chip) { return rocdl::isAmong(chip, havers); });
  fail(op, "{}is not on {}; {} has it", subject(), target.machine.cpu, first);
}

void checkDppControl(OpRef op, const Target& target) {
  constexpr size_t fromControlOn = 4;
  int64_t control = 0;
  if (const auto update = op.as<rocdl::UpdateDppOp>())
    control = static_cast<int64_t>(update.dppCtrl());
  else if (op.operands().size() > fromControlOn)
    control = ll::constantInteger(op.body(), op.operands().take_back(fromControlOn).front()).value_or(0);
  requireChip(op, chipsWithDppControl(control), target,
              [&] { return format("uses the control {:#x}, which ", control); });
}

void checkIntrinsic(OpRef op, llvm::StringRef name, const Target& target) {
  const std::string_view havers = rocdl::chipsWith(name);
  requireChip(op, havers, target, [&] {
    return dialectOf(op.opcode()) == Dialect::rocdl ? "" : format("calls {}, which ", std::string_view(name));
  });
  if (name.starts_with("llvm.amdgcn.update.dpp") || name.starts_with("llvm.amdgcn.mov.dpp."))
    checkDppControl(op, target);
  if (name.consume_front("llvm.amdgcn.wmma.")) checkShapes(op, Product(name), havers, target);
}

} // namespace

void checkIntrinsics(OpRef module, const Target& target) {
  walk(module, [&](OpRef op) {
    if (const std::string_view name = intrinsicNameOf(op); !name.empty()) checkIntrinsic(op, name, target);
  });
}

} // namespace skerry::amdgpu
