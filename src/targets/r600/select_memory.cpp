// Addresses, loads, stores and atomics. Each address space is reached in a way of its own.
#include "analysis/addresses.h"
#include "analysis/effects.h"
#include "dialects/llvm/symbols.h"
#include "targets/r600/pointers.h"
#include "targets/r600/select.h"

namespace skerry::r600::codegen {
namespace {

using enum AluOp;
using ll::AtomicBinOp;
using Effect = Instruction::Effect;

constexpr AtomicOps atomics[] = {
    {AtomicBinOp::xchg, RatOp::XCHG, LDS_WRITE, LDS_XCHG_RET},
    {AtomicBinOp::add, RatOp::ADD, LDS_ADD, LDS_ADD_RET},
    {AtomicBinOp::sub, RatOp::SUB, LDS_SUB, LDS_SUB_RET},
    {AtomicBinOp::and_, RatOp::AND, LDS_AND, LDS_AND_RET},
    {AtomicBinOp::or_, RatOp::OR, LDS_OR, LDS_OR_RET},
    {AtomicBinOp::xor_, RatOp::XOR, LDS_XOR, LDS_XOR_RET},
    {AtomicBinOp::min, RatOp::MIN_INT, LDS_MIN_INT, LDS_MIN_INT_RET},
    {AtomicBinOp::max, RatOp::MAX_INT, LDS_MAX_INT, LDS_MAX_INT_RET},
    {AtomicBinOp::umin, RatOp::MIN_UINT, LDS_MIN_UINT, LDS_MIN_UINT_RET},
    {AtomicBinOp::umax, RatOp::MAX_UINT, LDS_MAX_UINT, LDS_MAX_UINT_RET},
    {AtomicBinOp::uinc_wrap, RatOp::INC_UINT, LDS_INC, LDS_INC_RET},
    {AtomicBinOp::udec_wrap, RatOp::DEC_UINT, LDS_DEC, LDS_DEC_RET},
};
constexpr AtomicOps compareAndExchange{AtomicBinOp::xchg, RatOp::CMPXCHG_INT, LDS_CMP_STORE, LDS_CMP_XCHG_RET};

bool hasFlag(OpRef gep, ll::GepFlags flag) { return (ll::GepOp(gep).noWrapFlags() & flag) == flag; }

Place moved(Place place, int64_t distance) { return {place.base, static_cast<int32_t>(place.offset + distance)}; }

bool hasInitialValue(ll::GlobalOp global) {
  const Value initial = ll::initializerResult(global);
  const OpRef source = initial ? global.region().body->definition(initial) : OpRef();
  return global.value() || (source && !source.is(ll::Undef) && !source.is(ll::Poison));
}

Effect effectOfLoad(OpRef load) {
  return !isPlainAccess(load) ? Effect::Writes : ll::LoadOp(load).invariant() ? Effect::None : Effect::Reads;
}

} // namespace

const AtomicOps* findAtomic(AtomicBinOp operation) {
  const AtomicOps* found = llvm::find_if(atomics, [&](const AtomicOps& row) { return row.operation == operation; });
  return found == std::end(atomics) ? nullptr : found;
}

// Addresses.

Operand InstructionSelector::castSpace(Operand address, unsigned from, Type to) {
  return alu(ADD_INT, address, tagOf(from) - tagOf(ll::addressSpace(to)));
}

Operand InstructionSelector::addressOfGlobal(OpRef op) {
  const OpRef symbol = module.symbols.find(leafName(ll::AddressOfOp(op).globalName()));
  const auto global = symbol.as<ll::GlobalOp>();
  if (!global || global.addrSpace() != space::Local)
    return {module.tables.offsetOf(symbol) + tagOf(space::Tables), Operand::Kind::Table};
  const auto [known, isNew] = localAddresses.try_emplace(symbol.id());
  if (!isNew) return Operand::literal(known->second);
  const uint64_t size = layout.size(global.globalType());
  const uint64_t address = llvm::alignTo(builder.function.localBytes, alignmentOfGlobal(symbol, layout));
  if (hasInitialValue(global)) fail(symbol, "has an initial value, which local memory cannot");
  if (size == 0) fail(symbol, "has no size; on {}, memory that the launch sizes must be an argument", chip.name);
  if (address + size > 4 * uint64_t(chip.ldsDwords()))
    fail(symbol, "runs out of local memory: '{}' needs {} bytes with it, and {} has {}", builder.function.name,
         address + size, chip.name, 4 * chip.ldsDwords());
  builder.function.localBytes = address + size;
  return Operand::literal(known->second = address);
}

Place InstructionSelector::split(Operand address) const {
  if (!address || address.isLiteral()) return {{}, static_cast<int32_t>(address.value)};
  const MachineBuilder::Definition sum = builder.definitionOf(address);
  return sum.op == ADD_INT && sum.b.isLiteral() ? Place{sum.a, static_cast<int32_t>(sum.b.value)} : Place{address};
}

/// Both places count `unit` bytes, of which the getelementptr moves by a multiple.
Place InstructionSelector::addIndices(Place place, OpRef gep, int64_t unit) {
  if (!hasFixedSize(ll::GepOp(gep).elemType())) module.target.reject(gep);
  const ll::GepOffset offset = ll::offsetOfGep(gep, layout);
  // Local memory is small, so an index that is not negative is narrow.
  const bool isNarrow =
      ll::addressSpace(gep.resultType()) == space::Local && hasFlag(gep, ll::GepFlags::inbounds | ll::GepFlags::nuw);
  place = moved(place, offset.constant / unit);
  for (const auto [value, bytes] : offset.terms) {
    const auto scale = static_cast<uint32_t>(bytes / unit);
    const Operand whole = extended(value, true);
    const Place index = split(whole);
    place = moved(place, static_cast<uint32_t>(index.offset) * scale);
    if (!index.base) continue;
    const bool fitsFactor = isNarrow && index.base == whole && scale > 1 && scale < chip.ldsDwords();
    place.base = alu(ADD_INT, alu(fitsFactor ? MUL_UINT24 : MULLO_INT, index.base, scale), place.base);
  }
  return place;
}

Place InstructionSelector::bytePlace(Value pointer) {
  const auto [base, offset] = splitAddress(body, pointer, layout);
  return moved(split(word(base)), offset);
}

/// Of the word that the pointer is in. Indices of words are added as they are, rather than scaled and scaled back.
Place InstructionSelector::wordPlace(Value pointer, Block user) {
  const auto isWholeWords = [](int64_t bytes) { return bytes % 4 == 0; };
  const auto movesByWords = [&](OpRef gep) {
    if (!gep.is(ll::Gep)) return false;
    const ll::GepOffset offset = ll::offsetOfGep(gep, layout);
    return isWholeWords(offset.constant) &&
           llvm::all_of(offset.terms, [&](auto term) { return isWholeWords(term.scale); }) &&
           (offset.terms.empty() || (gep.block() == user && hasFlag(gep, ll::GepFlags::nusw)));
  };
  constexpr size_t longestChain = 4;
  SmallVector<OpRef, longestChain> steps;
  while (steps.size() < longestChain && movesByWords(body.definition(pointer)))
    pointer = steps.emplace_back(body.definition(pointer)).operand(0);
  Place place = split(alu(ASHR_INT, word(pointer), 2));
  for (const OpRef gep : llvm::reverse(steps)) place = addIndices(place, gep, 4);
  return place;
}

unsigned InstructionSelector::spaceOf(Value pointer, OpRef user) const {
  const unsigned space = ll::addressSpace(body.type(pointer));
  const bool needsCompute = space == space::Global || space == space::Local || space == space::Tables;
  const bool isReadOnly = space >= space::Parameters && space <= space::Tables;
  if (needsCompute && (builder.function.stage != Stage::Kernel))
    fail(user, "reaches address space {}, which only a kernel has", space);
  if (isReadOnly ? !user.is(ll::Load) : !needsCompute && space != space::Private)
    fail(user, "cannot do that in address space {} on {}", space, chip.name);
  return space;
}

// Loads.

Words InstructionSelector::fetch(unsigned resource, Place place, unsigned bytes, Effect effect) {
  if (!llvm::isUInt<16>(place.offset)) place = {sum(place)};
  Instruction instruction{.kind = Instruction::Kind::Fetch, .effect = effect};
  instruction.transfer = {
      .resource = uint8_t(resource), .bytes = uint8_t(std::min(bytes, 4U)), .offset = uint16_t(place.offset)};
  instruction.sources = {builder.inVariable(place.base)};
  Words results;
  while (4 * results.size() < bytes) results.push_back(builder.newVariable(8 * bytes));
  instruction.results.assign(results);
  builder.append(std::move(instruction));
  return results;
}

Words InstructionSelector::readConstantBuffer(OpRef load, unsigned buffer, unsigned bytes) {
  const Place place = bytePlace(load.operand(0));
  const auto first = static_cast<uint32_t>(place.offset) / 4;
  if (place.base || first + channelCount > Operand::bufferWords) {
    if (builder.function.stage != Stage::Kernel) return fetchConstants(load, buffer, bytes);
    if (buffer != 0) fail(load, "needs a constant address in a constant buffer");
    return fetch(resource::Parameters, place, bytes, Effect::None);
  }
  Words result;
  while (4 * result.size() < bytes) result.push_back(Operand::uniform(buffer, first + result.size()));
  result[0] = alu(LSHR_INT, result[0], place.offset % 4 * 8);
  return result;
}

Operand InstructionSelector::accessLocal(AluOp op, Effect effect, ArrayRef<Operand> sources) {
  const unsigned bits = op == LDS_UBYTE_READ_RET ? 8 : op == LDS_USHORT_READ_RET ? 16 : 32;
  const Operand result = info(op).has(AluInfo::Queues) ? builder.newVariable(bits) : Operand();
  Instruction instruction = Instruction::alu(op, result, sources);
  instruction.effect = effect;
  builder.append(std::move(instruction));
  return result;
}

/// The bytes that the load gives, packed in words.
Words InstructionSelector::readMemory(OpRef load, unsigned bytes) {
  const Value pointer = load.operand(0);
  switch (const unsigned space = spaceOf(pointer, load)) {
  case space::Global: return fetch(resource::Global, bytePlace(pointer), bytes, effectOfLoad(load));
  case space::Tables: return fetch(resource::Code, bytePlace(pointer), bytes, Effect::None);
  case space::Local: {
    const AluOp op = bytes == 1 ? LDS_UBYTE_READ_RET : bytes == 2 ? LDS_USHORT_READ_RET : LDS_READ_RET;
    return {accessLocal(op, std::max(effectOfLoad(load), Effect::Reads), {word(pointer)})};
  }
  case space::Private: {
    const Operand whole = privateMemory.read(pointer, wordPlace(pointer, load.block()));
    return {bytes == 4 ? whole : alu(LSHR_INT, whole, bitOffset(pointer))};
  }
  default: return readConstantBuffer(load, space == space::Parameters ? 0 : space - space::FirstConstantBuffer, bytes);
  }
}

Words InstructionSelector::selectLoad(OpRef op) {
  const Type type = op.resultType();
  const unsigned laneBits = layout.bits(scalarType(type)), bytes = layout.storeSize(type);
  if (bytes > module.target.widestAccess(ll::addressSpace(op.operandType(0))) || laneBits % 8 != 0)
    module.target.reject(op);
  Words packed = readMemory(op, bytes), lanes;
  if (laneBits >= 32) return packed;
  for (unsigned bit = 0; bit < 8 * bytes; bit += laneBits) lanes.push_back(alu(LSHR_INT, packed[bit / 32], bit % 32));
  return lanes;
}

// Stores and atomics.

void InstructionSelector::writeGlobal(Transfer transfer, std::array<Operand, channelCount> data, Operand wordAddress) {
  Instruction write{.kind = Instruction::Kind::Write, .effect = Effect::Writes, .transfer = transfer};
  write.sources = {data[0], data[1], data[2], data[3], wordAddress};
  builder.append(std::move(write));
}

void InstructionSelector::storeGlobal(OpRef store, Words data, unsigned bytes) {
  const Value pointer = store.operand(1);
  const Operand address = sum(wordPlace(pointer, store.block()));
  if (bytes >= 4) {
    for (Operand& each : data) each = each ? each : Operand::literal(0);
    data.resize(channelCount);
    return writeGlobal({.write = chip.isCayman() ? RatOp::STORE_DWORD : RatOp::STORE_RAW},
                       {data[0], data[1], data[2], data[3]}, address);
  }
  const Operand shift = alignmentOf(store, layout) >= 4 ? Operand::literal(0) : bitOffset(pointer);
  const Operand value = alu(LSHL_INT, extend(data[0], 8 * bytes, false), shift);
  const Operand mask = alu(LSHL_INT, Operand::literal(llvm::maskTrailingOnes<uint32_t>(8 * bytes)), shift);
  writeGlobal({.write = RatOp::MSKOR}, {value, {}, {}, mask}, address);
}

void InstructionSelector::storePrivate(OpRef store, Operand data, unsigned bytes) {
  const Value pointer = store.operand(1);
  const Place place = wordPlace(pointer, store.block());
  if (bytes < 4) {
    const Operand shift = bitOffset(pointer), old = privateMemory.read(pointer, place);
    const Operand mask = alu(LSHL_INT, Operand::literal(llvm::maskTrailingOnes<uint32_t>(8 * bytes)), shift);
    data = alu(XOR_INT, alu(AND_INT, alu(XOR_INT, alu(LSHL_INT, data, shift), old), mask), old);
  }
  privateMemory.write(pointer, place, data);
}

void InstructionSelector::selectStore(OpRef op) {
  const Type type = op.operandType(0);
  const unsigned laneBits = layout.bits(scalarType(type)), bytes = layout.storeSize(type),
                 space = spaceOf(op.operand(1), op);
  if (bytes > module.target.widestAccess(space) || laneBits % 8 != 0) module.target.reject(op);
  Words data = words(op.operand(0));
  if (isVector(type) && laneBits < 32) {
    const Words lanes = std::exchange(data, Words(llvm::divideCeil(bytes, 4)));
    for (const auto [i, lane] : llvm::enumerate(lanes)) {
      const unsigned bit = i * laneBits % 32;
      Operand& packed = data[i * laneBits / 32];
      packed = alu(OR_INT, packed, alu(LSHL_INT, bit + laneBits == 32 ? lane : extend(lane, laneBits, false), bit));
    }
  }
  if (space == space::Global) storeGlobal(op, data, bytes);
  if (space == space::Private) storePrivate(op, data[0], bytes);
  if (space == space::Local)
    accessLocal(bytes == 1   ? LDS_BYTE_WRITE
                : bytes == 2 ? LDS_SHORT_WRITE
                             : LDS_WRITE,
                Effect::Writes, {operand(op, 1), data[0]});
}

/// The word of the return buffer that is this thread's alone, as long as it runs.
Operand InstructionSelector::returnSlot() {
  constexpr uint32_t wavesPerEngine = 256, lanesPerWave = 64;
  const Operand lane = alu(MBCNT_32LO_ACCUM_PREV_INT, Operand::literal(~0U));
  builder.function[lane.variable()].channel = 0;
  const Operand wave = alu(MULADD_UINT24, Operand::special(select::EngineId), Operand::literal(wavesPerEngine),
                           Operand::special(select::WaveId));
  return alu(MULADD_UINT24, wave, Operand::literal(lanesPerWave), lane);
}

Words InstructionSelector::selectAtomic(OpRef op) {
  const bool compares = op.is(ll::CmpXchg);
  const AtomicOps& ops = compares ? compareAndExchange : *findAtomic(ll::AtomicRmwOp(op).binOp());
  const bool returns = useCounts[op.result()] != 0 || ops.global == RatOp::XCHG;
  if (isVector(op.operandType(1))) module.target.reject(op);
  // With both defined, neither is left out of its register.
  const Operand first = alu(ADD_INT, operand(op, 1), 0), last = alu(ADD_INT, word(op.operands().back()), 0);
  Operand old;
  if (spaceOf(op.operand(0), op) == space::Local) {
    const Operand sources[] = {operand(op, 0), first, last};
    old = accessLocal(returns ? ops.localReturning : ops.local, Effect::Writes, ArrayRef(sources, compares ? 3 : 2));
  } else {
    std::array<Operand, channelCount> data{last, returns ? returnSlot() : Operand()};
    if (compares) data[chip.isCayman() ? 2 : 3] = first;
    writeGlobal({.write = ops.global, .returns = returns}, data, sum(wordPlace(op.operand(0), op.block())));
    if (returns) old = fetch(resource::Returned, {data[1]}, 4, Effect::Writes)[0];
  }
  return compares ? Words{old, alu(SETE_INT, old, first)} : Words{old};
}

} // namespace skerry::r600::codegen
