#include "targets/r600/isa/opcodes.h"

namespace skerry::r600 {
namespace {

using enum Slots;
using enum AluInfo::Trait;

constexpr AluInfo aluRow(std::string_view name, uint8_t sources, int16_t early, int16_t late,
                         std::array<Slots, generationCount> slots, unsigned traits) {
  Numbers numbers = {early, early, late, late};
  for (size_t i = 0; i < generationCount; ++i)
    if (slots[i] == None) numbers[i] = -1;
  return {{name, numbers}, sources, slots, traits};
}

constexpr AluInfo aluRows[] = {
#define ALU(name, sources, early, late, r600, r700, evergreen, cayman, traits)                                         \
  aluRow(#name, sources, early, late, {r600, r700, evergreen, cayman}, traits),
#include "targets/r600/isa/alu_ops.def"
#undef ALU
};

constexpr CfInfo cfRows[] = {
#define CF(name, format, ...) {{#name, {__VA_ARGS__}}, CfFormat::format},
#include "targets/r600/isa/other_ops.def"
};

constexpr OpInfo fetchRows[] = {
#define FETCH(name, ...) {#name, {__VA_ARGS__}},
#include "targets/r600/isa/other_ops.def"
};

constexpr OpInfo ratRows[] = {
#define RAT(name, ...) {#name, {-1, -1, __VA_ARGS__}},
#include "targets/r600/isa/other_ops.def"
};

} // namespace

const AluInfo& info(AluOp op) { return aluRows[static_cast<size_t>(op)]; }
const CfInfo& info(CfOp op) { return cfRows[static_cast<size_t>(op)]; }
const OpInfo& info(FetchOp op) { return fetchRows[static_cast<size_t>(op)]; }
const OpInfo& info(RatOp op) { return ratRows[static_cast<size_t>(op)]; }

const DataFormat* dataFormatNumbered(unsigned number) {
  const DataFormat* found = llvm::find_if(dataFormats, [&](const DataFormat& row) { return row.number == number; });
  return found == std::end(dataFormats) ? nullptr : found;
}

ArrayRef<AluInfo> aluOps() { return aluRows; }
ArrayRef<CfInfo> cfOps() { return cfRows; }
ArrayRef<OpInfo> fetchOps() { return fetchRows; }
ArrayRef<OpInfo> ratOps() { return ratRows; }

} // namespace skerry::r600
