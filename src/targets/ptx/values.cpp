#include "targets/ptx/values.h"

#include "dialects/llvm/build.h"
#include "dialects/llvm/constant_image.h"
#include "dialects/llvm/float_bits.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/symbols.h"

namespace skerry::ptx {
namespace {

using Form = Operand::Form;

constexpr uint32_t mostParts = UINT16_MAX;
/// What a thread has of local memory.
constexpr uint64_t largestLocal = 512 << 10;

[[noreturn]] void failOnSize(Location location, Type type) {
  fail(location, "a value of type {} needs more than {} registers", type, mostParts);
}

bool isSharedPointer(Type type) { return ll::isPointer(type) && type.value() == static_cast<unsigned>(Space::Shared); }

/// For an op that gives a pointer to shared memory: whether its low 32 bits are all of it.
bool givesShortPointer(OpRef op) {
  if (op.is(ll::IntToPtr)) return bitWidth(op.operandType(0)) <= 32;
  return op.has(ConstantLike) || op.is(ll::Gep) || op.is(ll::Select) || op.is(ll::Freeze) || op.is(ll::AddrSpaceCast) ||
         op.is(ll::Bitcast);
}

/// Whether the op puts a pointer to shared memory where the data layout decides its size.
bool exposesSharedPointer(OpRef op) {
  const auto anyIsShared = [&](ArrayRef<Value> values) {
    return llvm::any_of(values, [&](Value value) { return isSharedPointer(op.body().type(value)); });
  };
  switch (op.opcode()) {
  case ll::Store: return isSharedPointer(op.operandType(0));
  case ll::Call:
  case ll::Return:
  case ll::InsertValue:
  case ll::InsertElement: return anyIsShared(op.operands());
  default: return false;
  }
}

} // namespace

Values::Values(OpRef function, const Cfg& cfg, const Target& target, SymbolNames& symbols, Listing& listing)
    : function(function), body(*function.region().body), target(target), symbols(symbols), listing(listing),
      location(function.location()), entries(body.nodeCount()), isHeader(body.blockCount()) {
  survey(cfg.order());
  for (const Block block : cfg.order()) bindBlock(cfg, block);
}

void Values::survey(ArrayRef<Block> order) {
  size_t opCount = 0;
  for (const Value parameter : body.arguments(order.front()))
    hasShortSharedPointers &= !isSharedPointer(body.type(parameter));
  for (const Block block : order) {
    opCount += body.ops(block).size();
    for (const Op id : body.ops(block)) {
      const OpRef op = body[id];
      for (const Value operand : op.operands()) {
        Entry& entry = entries[operand];
        entry.isUsedAgain = entry.isUsed;
        entry.isUsed = true;
      }
      if ((isSharedPointer(op.resultType()) && !givesShortPointer(op)) || exposesSharedPointer(op))
        hasShortSharedPointers = false;
    }
  }
  slots.reserve(2 * opCount);
  listing.reset(opCount);
}

void Values::bindBlock(const Cfg& cfg, Block block) {
  isHeader[block] = llvm::any_of(cfg.predecessors(block), [&](Edge edge) {
    return cfg.isReachable(edge.from) && cfg.position(edge.from) >= cfg.position(block);
  });
  for (const auto [i, argument] : llvm::enumerate(body.arguments(block))) {
    allocate(argument);
    if (isHeader[block])
      for (const Operand part : parts(argument)) newRegister(part.bank);
    if (block == cfg.order().front()) bindParameter(argument, i);
  }
  for (const Op op : body.ops(block)) bind(body[op]);
}

Space Values::spaceOf(Type pointer) const {
  if (!isSpace(ll::addressSpace(pointer))) fail(location, "PTX has no address space {}", ll::addressSpace(pointer));
  return static_cast<Space>(ll::addressSpace(pointer));
}

Bank Values::pointerBank(Type pointer) const {
  return spaceOf(pointer) == Space::Tensor || target.layout.bits(pointer) <= 32 ? Bank::B32 : Bank::B64;
}

void Values::forEachPart(Type type, uint64_t offset, function_ref<void(Part)> visit) const {
  if (ll::isPointer(type)) {
    const Bank bank = pointerBank(type);
    visit({bank, offset, bitsOf(bank) / 8});
  } else if (isInteger(type) || ll::isNativeFloat(type) || (isFloat(type) && bitWidth(type) == 8)) {
    const unsigned width = bitWidth(type), bytes = llvm::divideCeil(width, 8);
    for (unsigned done = 0; done < bytes; done += 8)
      visit({bankOfWidth(width), offset + done, std::min(8U, bytes - done)});
  } else if (isVector(type) && !isScalable(type)) {
    const unsigned lanes = target.pieceLanes(type), bytes = lanes * target.layout.storeSize(elementType(type));
    for (uint64_t i = 0; i < laneCount(type) / lanes; ++i) {
      if (lanes > 1)
        visit({bankOfWidth(8 * bytes), offset + i * bytes, bytes});
      else
        forEachPart(elementType(type), offset + i * bytes, visit);
    }
  } else if (ll::isAggregate(type) && !ll::isOpaqueStruct(type)) {
    for (uint64_t i = 0; i < ll::memberCount(type) && target.layout.size(type) != 0; ++i)
      forEachPart(ll::memberType(type, i), offset + target.layout.offsetOf(type, i), visit);
  } else if (!ll::isVoid(type)) {
    fail(location, "PTX has no registers for a value of type {}", type);
  }
}

uint32_t Values::partCount(Type type) {
  uint64_t count = 1;
  if (type.is(ll::Struct))
    count = shapeOf(type).banks.size();
  else if (type.is(ll::Array))
    count = llvm::SaturatingMultiply<uint64_t>(ll::arrayLength(type), partCount(elementType(type)));
  else if (isVector(type))
    count = uint64_t(laneCount(type) / target.pieceLanes(type)) * partCount(elementType(type));
  else if (isInteger(type))
    count = llvm::divideCeil(bitWidth(type), 64);
  else if (ll::isVoid(type))
    count = 0;
  if (count > mostParts) failOnSize(location, type);
  return static_cast<uint32_t>(count);
}

const Values::Shape& Values::shapeOf(Type type) {
  if (lastShape.first == type) return *lastShape.second;
  auto found = shapes.find(type);
  if (found == shapes.end()) {
    auto shape = std::make_unique<Shape>();
    uint32_t count = type.is(ll::Struct) ? 0 : partCount(type);
    for (const Type field : type.is(ll::Struct) ? ll::structFields(type) : ArrayRef<Type>()) {
      shape->fieldStarts.push_back(count);
      if ((count += partCount(field)) > mostParts) failOnSize(location, type);
    }
    shape->fieldStarts.push_back(count);
    if (count != 0) forEachPart(type, 0, [&](Part part) { shape->banks.push_back(part.bank); });
    found = shapes.try_emplace(type, std::move(shape)).first;
  }
  lastShape = {type, found->second.get()};
  return *found->second;
}

std::pair<uint32_t, uint32_t> Values::partsAt(Type aggregate, ArrayRef<int64_t> position) {
  uint32_t first = 0, count = 0;
  for (const int64_t index : position) {
    if (aggregate.is(ll::Array)) {
      count = partCount(elementType(aggregate));
      first += index * count;
    } else {
      const ArrayRef<uint32_t> starts = fieldStarts(aggregate);
      count = starts[index + 1] - starts[index];
      first += starts[index];
    }
    aggregate = ll::memberType(aggregate, index);
  }
  return {first, position.empty() ? partCount(aggregate) : count};
}

Operand Values::newLocal(uint64_t size, uint64_t alignment) {
  locals.push_back({std::max<uint64_t>(size, 1), alignment});
  return Operand::named(Form::Local, locals.size() - 1, Space::Local);
}

void Values::place(Value value, size_t first, size_t count, bool isAlias) {
  Entry& entry = entries[value];
  entry.first = first;
  entry.count = count;
  entry.isAlias = isAlias;
}

void Values::allocate(Value value) {
  const Type type = body.type(value);
  const size_t first = slots.size();
  if (type == types::i32 || type == types::f32) {
    slots.push_back(newRegister(Bank::B32));
    slots.back().mayBeExtension = type == types::i32;
  } else if (ll::isPointer(type)) {
    slots.push_back(newRegister(hasShortSharedPointers && isSharedPointer(type) ? Bank::B32 : shapeOf(type).banks[0]));
    slots.back().space = static_cast<Space>(ll::addressSpace(type));
  } else {
    for (const Bank bank : shapeOf(type).banks) slots.push_back(newRegister(bank));
  }
  place(value, first, slots.size() - first, false);
}

void Values::alias(Value value, Value source) {
  place(value, entries[source].first, entries[source].count, true);
  entries[value].hasBase = entries[source].hasBase;
}

/// Right after `allocate`.
void Values::setBase(Value pointer, Operand base) {
  if (base.isLiteral() || !llvm::isInt<32>(base.value)) return;
  slots.push_back(base);
  entries[pointer].hasBase = true;
}

/// The legaliser has seen to it that a byval parameter is only read, unless it is a grid constant. So its address is
/// left in the space that `mov` gives it in.
void Values::bindParameter(Value parameter, unsigned index) {
  const Attr attrs = ll::argumentAttrs(function, index);
  if (!lookup(attrs, "llvm.byval")) return;
  if (!lookup(attrs, "nvvm.grid_constant")) slots.back().space = isKernel(function) ? Space::Param : Space::Local;
  setBase(parameter, Operand::named(Form::Parameter, index, Space::Param));
}

/// `position` is in bits, because the lanes of a vector may be narrower than their bytes.
void Values::addLiterals(Type type, const ll::ConstantImage& image, uint64_t position) {
  const ll::DataLayout& layout = target.layout;
  if (ll::isAggregate(type)) {
    for (uint64_t i = 0; i < ll::memberCount(type) && layout.size(type) != 0; ++i)
      addLiterals(ll::memberType(type, i), image, position + 8 * layout.offsetOf(type, i));
  } else if (isVector(type) && layout.bits(elementType(type)) % 8 != 0) {
    for (uint64_t i = 0; i < laneCount(type); ++i)
      addLiterals(elementType(type), image, position + i * layout.bits(elementType(type)));
  } else {
    forEachPart(type, 0, [&](Part part) {
      const APInt bits = image.bitsAt(position + 8 * part.offset, part.bank == Bank::Pred ? 1 : 8 * part.bytes);
      slots.push_back(Operand::literal(bits.getSExtValue(), part.bank));
    });
  }
}

void Values::bindConstant(OpRef op) {
  const Type type = op.resultType();
  const size_t first = slots.size();
  const Form form = op.is(ll::Undef) || op.is(ll::Poison) ? Form::Undefined : Form::Integer;
  const Attr value = op.is(ll::Constant) ? op.attrs().slot(0) : Attr();
  if ((value.is(kind::Integer) || value.is(kind::Float)) && value.child(0) == type && bitWidth(type) <= 64) {
    const unsigned width = bitWidth(type);
    slots.push_back(Operand::literal(llvm::SignExtend64(value.value(), width), bankOfWidth(width)));
  } else if (ll::isPointer(type)) {
    slots.push_back(
        {0, 0, form, hasShortSharedPointers && isSharedPointer(type) ? Bank::B32 : pointerBank(type), spaceOf(type)});
  } else if (!value) {
    for (const Bank bank : shapeOf(type).banks) slots.push_back({0, 0, form, bank});
  } else if (partCount(type) != 0) {
    const ll::ConstantImage image = ll::imageOf(op, target.layout);
    if (!image.relocations.empty()) fail(op, "holds an address, which is not supported for PTX");
    addLiterals(type, image, 0);
  }
  place(op.result(), first, slots.size() - first, true);
}

/// A chain of insertions shares one list, as long as each link has no other use.
void Values::bindInsertion(OpRef op, uint32_t at) {
  const Value container = op.operand(0);
  const Entry source = entries[container], member = entries[op.operand(1)];
  const OpRef previous = body.definition(container);
  size_t first = source.first;
  if (!previous.is(op.opcode()) || source.isUsedAgain) {
    first = slots.size();
    slots.reserve(first + source.count);
    slots.append(slots.begin() + source.first, slots.begin() + source.first + source.count);
  }
  std::copy_n(slots.begin() + member.first, member.count, slots.begin() + first + at);
  place(op.result(), first, source.count, true);
}

unsigned Values::laneIndex(OpRef op) const {
  const Value index = op.operands().back();
  return (*this)[index].value & llvm::maxUIntN(std::min(bitWidth(body.type(index)), 32U));
}

/// False for a lane that shares its register.
bool Values::bindLane(OpRef op) {
  const Type vector = op.operandType(0);
  if (target.pieceLanes(vector) > 1) return false;
  const uint32_t count = partCount(elementType(vector));
  const uint32_t at = count * laneIndex(op);
  if (op.is(ll::InsertElement))
    bindInsertion(op, at);
  else
    place(op.result(), entries[op.operand(0)].first + at, count, true);
  return true;
}

void Values::bindFreeze(OpRef op) {
  const Entry source = entries[op.operand(0)];
  const size_t first = slots.size();
  for (uint32_t i = 0; i < source.count; ++i) {
    Operand part = slots[source.first + i];
    if (part.form == Form::Undefined) part.form = Form::Integer;
    slots.push_back(part);
  }
  place(op.result(), first, source.count, true);
}

/// With both a variable and a constant offset, the base is a second register, which has only the variable one added.
void Values::bindGep(OpRef op) {
  const ll::GepOffset offset = ll::offsetOfGep(op, target.layout);
  const Value base = op.operand(0);
  if (offset.terms.empty() && offset.constant == 0) return alias(op.result(), base);
  allocate(op.result());
  if ((*this)[base].space != Space::Generic) slots.back().space = (*this)[base].space;
  if (!llvm::isInt<32>(offset.constant) || offset.constant == 0) return;
  Operand partial = offset.terms.empty() ? address(base) : newRegister(slots.back().bank);
  if (!offset.terms.empty() || !entries[base].hasBase) partial.space = slots.back().space;
  setBase(op.result(), partial.plus(offset.constant));
}

void Values::bindAlloca(OpRef op) {
  const ll::AllocaOp slot(op);
  allocate(op.result());
  if (slots.back().space != Space::Generic && slots.back().space != Space::Local)
    fail(op, "must give a generic or a local pointer for PTX");
  const std::optional<APInt> count = ll::constantBits(body, slot.arraySize());
  if (!count || op.block() != function.region().entry()) return;
  const uint64_t size = llvm::SaturatingMultiply(count->getLimitedValue(), target.layout.size(slot.elemType()));
  if (size > largestLocal) fail(op, "needs {} bytes, and a thread has {} of local memory", size, largestLocal);
  setBase(op.result(),
          newLocal(size, std::max(op.number(Common::Alignment), target.layout.alignment(slot.elemType()))));
}

void Values::bindSpaceCast(OpRef op) {
  allocate(op.result());
  Operand base = address(op.operand(0));
  if (!entries[op.operand(0)].hasBase) base.space = spaceOf(op.operandType(0));
  const Space space = slots.back().space;
  if (base.space != Space::Generic && (space == Space::Generic || space == base.space)) setBase(op.result(), base);
}

void Values::bind(OpRef op) {
  location = op.location();
  switch (op.opcode()) {
  case ll::Constant:
  case ll::Zero:
  case ll::Undef:
  case ll::Poison: return bindConstant(op);
  case ll::Bitcast: return alias(op.result(), op.operand(0));
  case ll::Freeze: return bindFreeze(op);
  case ll::Gep: return bindGep(op);
  case ll::Alloca: return bindAlloca(op);
  case ll::AddrSpaceCast: return bindSpaceCast(op);
  case ll::ExtractValue: {
    const auto [first, count] = partsAt(op.operandType(0), ll::ExtractValueOp(op).position().bytesAs<int64_t>());
    return place(op.result(), entries[op.operand(0)].first + first, count, true);
  }
  case ll::InsertValue:
    return bindInsertion(op, partsAt(op.resultType(), ll::InsertValueOp(op).position().bytesAs<int64_t>()).first);
  case ll::ExtractElement:
  case ll::InsertElement:
    if (bindLane(op)) return;
    break;
  case ll::ZExt:
  case ll::SExt:
  case ll::FPExt:
  case ll::FPTrunc:
    if (op.resultType() == op.operandType(0)) return alias(op.result(), op.operand(0));
    break;
  case ll::Trunc:
    if (bankOfWidth(bitWidth(op.resultType())) == (*this)[op.operand(0)].bank) return alias(op.result(), op.operand(0));
    break;
  case ll::Load:
  case ll::InlineAsm:
    if (op.resultType() != types::i32) break;
    allocate(op.result());
    slots.back().mayBeExtension = false;
    return;
  case ll::AddressOf:
    allocate(op.result());
    return setBase(op.result(), symbols.use(symbols.find(leafName(ll::AddressOfOp(op).globalName()), op)));
  default: break;
  }
  for (unsigned i = 0; i < op.resultCount(); ++i) allocate(op.result(i));
}

} // namespace skerry::ptx
