#include "targets/r600/private_memory.h"

#include "analysis/addresses.h"
#include "analysis/pointer_flow.h"
#include "dialects/llvm/build.h"
#include "ir/walk.h"
#include "targets/r600/target.h"

namespace skerry::r600::codegen {
namespace {

using enum AluOp;

/// An array in one channel is quicker to index, and takes four times the registers.
constexpr uint64_t longestInOneChannel = 64;

IdMap<Value, uint32_t> findOrigins(const Cfg& cfg) {
  Body& body = *cfg.region().body;
  return propagateLabels(cfg, [&](Value source) {
    const OpRef op = body.definition(underlyingObject(body, source));
    if (op.is(ll::Alloca)) return op.id().index;
    return op.is(ll::Zero) || op.is(ll::Undef) || op.is(ll::Poison) ? label::any : label::mixed;
  });
}

} // namespace

/// Each slot has addresses of its own from 0, unless something could tell, or a pointer could be to several.
bool PrivateMemory::needsOneArea(RegionRef region) const {
  bool isNeeded = false;
  forEachOp(region, [&](OpRef op) {
    for (const Value operand : op.ordinaryOperands()) {
      const bool isSlot = origins[operand] < label::mixed;
      isNeeded |= origins[operand] == label::mixed && ll::addressSpace(op.body().type(operand)) == space::Private;
      isNeeded |= isSlot && (op.is(ll::PtrToInt) || (op.is(ll::Store) && operand == op.operand(0)) ||
                             (op.is(ll::ICmp) && origins[op.operand(0)] != origins[op.operand(1)]));
    }
  });
  return isNeeded;
}

PrivateMemory::PrivateMemory(MachineBuilder& builder, const Cfg& cfg, const ll::DataLayout& layout) : builder(builder) {
  SmallVector<OpRef, 4> slots;
  forEachOp(cfg.region(), [&](OpRef op) {
    if (op.is(ll::Alloca)) slots.push_back(op);
  });
  if (slots.empty()) return;
  origins = findOrigins(cfg);
  const bool isShared = needsOneArea(cfg.region());
  for (const OpRef slot : slots) {
    const std::optional<uint64_t> size = slotSize(slot, layout);
    if (!size)
      fail(slot, "must have a constant size, since {} keeps private memory in registers", builder.function.chip.name);
    // No slot among several is at the null pointer.
    if (!isShared || areas.empty()) areas.push_back({slot, isShared ? 1U : 0U});
    const uint64_t address = llvm::alignTo(areas.back().bytes, alignmentOf(slot, layout));
    areas.back().bytes = std::min<uint64_t>(llvm::SaturatingAdd(address, *size), UINT32_MAX);
    addresses[slot.result()] = address;
    areaByOrigin[slot.id().index] = areas.size() - 1;
  }
  rowsTaken.fill(builder.function.inputRegisters);
  for (Area& area : areas) placeInRegisters(area);
}

void PrivateMemory::placeInRegisters(Area& area) {
  MachineFunction& function = builder.function;
  const uint64_t words = llvm::divideCeil(area.bytes, 4);
  const auto emptiest = std::min_element(rowsTaken.rbegin(), rowsTaken.rend());
  area.arrayCount = *emptiest + words <= function.inputRegisters + longestInOneChannel ? 1 : channelCount;
  area.firstArray = function.arrays.size();
  const uint64_t rows = llvm::divideCeil(words, area.arrayCount);
  for (unsigned i = 0; i < area.arrayCount; ++i) {
    const unsigned channel = area.arrayCount == 1 ? &*emptiest - rowsTaken.data() : i;
    if (rowsTaken[channel] + rows > usableRegisters)
      fail(area.firstSlot,
           "runs out of registers: private memory is kept in them, and {} bytes do not fit in the {} that {} has",
           area.bytes, usableRegisters, function.chip.name);
    function.arrays.push_back({uint8_t(channel), uint8_t(rowsTaken[channel]), uint8_t(rows)});
    rowsTaken[channel] += rows;
  }
}

/// Null if the pointer can only be a bad one.
const PrivateMemory::Area* PrivateMemory::areaOf(Value pointer) const {
  if (areas.empty() || origins[pointer] == label::any) return nullptr;
  return &areas[areaByOrigin.lookup(origins[pointer])];
}

Operand PrivateMemory::access(unsigned array, Place row, std::optional<Operand> written) {
  if (static_cast<uint32_t>(row.offset) >= builder.function.arrays[array].length) {
    if (!row.base) return {};
    row = {builder.alu(ADD_INT, row.base, Operand::literal(row.offset))};
  }
  const Operand element = Operand::element(array, row.offset, static_cast<bool>(row.base));
  const Operand result = written ? element : builder.newVariable();
  Instruction move = Instruction::alu(MOV, result, {written.value_or(element)});
  if (row.base) {
    move.selector = Instruction::Selector::Index;
    move.sources.push_back(row.base);
  }
  builder.append(std::move(move));
  return result;
}

Operand PrivateMemory::read(Value pointer, Place word) {
  const Area* area = areaOf(pointer);
  if (!area) return {};
  if (area->arrayCount == 1) return access(area->firstArray, word, {});
  if (!word.base) return access(area->firstArray + (word.offset & 3), {{}, word.offset >> 2}, {});
  const Operand index = builder.alu(ADD_INT, word.base, Operand::literal(word.offset));
  const Place row{builder.alu(LSHR_INT, index, Operand::literal(2))};
  std::array<Operand, channelCount> candidates;
  for (const auto [i, candidate] : llvm::enumerate(candidates)) candidate = access(area->firstArray + i, row, {});
  const Operand isOdd = builder.alu(AND_INT, index, Operand::literal(1)),
                isHigh = builder.alu(AND_INT, index, Operand::literal(2));
  const Operand low = builder.alu(CNDE_INT, isOdd, candidates[0], candidates[1]);
  return builder.alu(CNDE_INT, isHigh, low, builder.alu(CNDE_INT, isOdd, candidates[2], candidates[3]));
}

void PrivateMemory::write(Value pointer, Place word, Operand value) {
  const Area* area = areaOf(pointer);
  if (!area || !value) return;
  if (area->arrayCount == 1) {
    access(area->firstArray, word, value);
  } else if (!word.base) {
    access(area->firstArray + (word.offset & 3), {{}, word.offset >> 2}, value);
  } else {
    const Operand index = builder.alu(ADD_INT, word.base, Operand::literal(word.offset));
    const Place row{builder.alu(LSHR_INT, index, Operand::literal(2))};
    const Operand channel = builder.alu(AND_INT, index, Operand::literal(3));
    for (unsigned i = 0; i < channelCount; ++i) {
      const Operand old = access(area->firstArray + i, row, {}),
                    differs = builder.alu(XOR_INT, channel, Operand::literal(i));
      access(area->firstArray + i, row, builder.alu(CNDE_INT, differs, value, old));
    }
  }
}

} // namespace skerry::r600::codegen
