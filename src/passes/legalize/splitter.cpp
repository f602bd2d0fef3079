#include "passes/legalize/splitter.h"

#include "ir/dominance.h"

namespace skerry::legal {
namespace {

/// How far `part` follows changes before it writes all the parts down.
constexpr unsigned longestWalk = 16;
constexpr unsigned mostLanes = 16384;
/// A product takes a number of ops that is quadratic in this.
constexpr unsigned widestInteger = 4096;

} // namespace

void checkSize(Location location, Type type) {
  if (isScalable(type)) fail(location, "{} has no fixed length, which this target needs", type);
  if (isVector(type) && elementCount(type) > mostLanes)
    fail(location, "{} is too long: this target has vectors of up to {} lanes", type, mostLanes);
  if (const Type scalar = scalarType(type); isInteger(scalar) && bitWidth(scalar) > widestInteger)
    fail(location, "{} is too wide: this target has integers of up to {} bits", scalar, widestInteger);
}

Splitter::Splitter(OpRef function, const Legality& target, Kind wanted, uint64_t leastValue)
    : target(target), region(function.region()), body(*region.body), builder(body, region.entry(), function.location()),
      wanted(wanted), leastValue(leastValue), entries(body.nodeCount()) {}

Value Splitter::laneNumber(unsigned lane) {
  if (lane >= laneNumbers.size()) laneNumbers.resize(lane + 1);
  if (!laneNumbers[lane]) {
    const OpAttrs value{integerAttr(body.context(), types::i32, lane)};
    laneNumbers[lane] = body[constants.emplace_back(body.create(ll::Constant, types::i32, {}, {}, value))].result();
  }
  return laneNumbers[lane];
}

Term Splitter::extract(Term vector, unsigned lane) {
  return {builder, builder.emit(ll::ExtractElement, elementType(vector.type()), {vector.value, laneNumber(lane)})};
}

Term Splitter::insert(Term vector, unsigned lane, Term element) {
  return {builder, builder.emit(ll::InsertElement, vector.type(), {vector.value, element.value, laneNumber(lane)})};
}

Term Splitter::assemble(Type vector, ArrayRef<Term> lanes) {
  Term result = poison(builder, vector);
  for (const auto [i, element] : llvm::enumerate(lanes)) result = insert(result, i, element);
  return result;
}

uint32_t Splitter::flatten(Value value) {
  if (!entries[value].base) return entries[value].index;
  const unsigned count = partCount(body.type(value));
  const auto first = static_cast<uint32_t>(pool.size());
  pool.resize(first + count);
  Value at = value;
  for (; entries[at].base; at = entries[at].base)
    if (Value& slot = pool[first + entries[at].index]; !slot) slot = entries[at].changed;
  for (unsigned i = 0; i < count; ++i)
    if (!pool[first + i]) pool[first + i] = pool[entries[at].index + i];
  entries[value] = {first};
  return first;
}

Term Splitter::part(Value value, unsigned index) {
  if (!isSplit(body.type(value))) return {builder, body.resolve(value)};
  Value at = value;
  for (unsigned step = 0; step < longestWalk && entries[at].base; ++step, at = entries[at].base)
    if (entries[at].index == index) return {builder, entries[at].changed};
  const uint32_t first = flatten(entries[at].base ? value : at);
  return {builder, pool[first + index]};
}

Terms Splitter::parts(Value value) {
  if (!isSplit(body.type(value))) return {part(value, 0)};
  Terms result;
  const uint32_t first = flatten(value);
  for (const Value part : ArrayRef(pool).slice(first, partCount(body.type(value)))) result.emplace_back(builder, part);
  return result;
}

Term Splitter::whole(Value value) {
  const Type type = body.type(value);
  return isSplit(type) && !entries[value].existsWhole ? join(type, parts(value)) : Term(builder, body.resolve(value));
}

void Splitter::define(Value value, ArrayRef<Term> parts) {
  if (!isSplit(body.type(value))) return body.replace(value, parts[0].value);
  entries[value] = {static_cast<uint32_t>(pool.size())};
  for (const Term part : parts) pool.push_back(part.value);
}

void Splitter::defineChange(Value value, Value base, unsigned index, Term changed) {
  if (!isSplit(body.type(value))) return body.replace(value, changed.value);
  entries[value] = {index, base, changed.value};
}

void Splitter::explodeDefinition(Value value) {
  const Type type = body.type(value);
  if (!isSplit(type)) return;
  checkSize(builder.location, type);
  const OpRef op = body.definition(value);
  if (op.is(ll::Constant))
    define(value, explodeConstant(op));
  else if (op.is(ll::Zero) || op.is(ll::Undef) || op.is(ll::Poison))
    define(value, Terms(partCount(type), Term(builder, builder.emit(op.opcode(), partType(type)))));
  else
    define(value, explode({builder, value}));
  entries[value].existsWhole = true;
}

void Splitter::splitArguments(Block block) {
  const auto isSplitValue = [&](Value value) { return isSplit(body.type(value)); };
  if (llvm::none_of(body.arguments(block), isSplitValue)) return;
  // The parts follow the arguments that stay.
  for (const Value argument : SmallVector<Value, 8>(body.arguments(block))) {
    if (!isSplitValue(argument)) continue;
    const Type type = body.type(argument);
    checkSize(body.node(argument).location, type);
    Terms parts;
    for (unsigned i = 0; i < partCount(type); ++i)
      parts.emplace_back(builder, body.addArgument(block, partType(type), body.node(argument).location));
    define(argument, parts);
  }
  body.eraseArguments(block, isSplitValue);
}

void Splitter::splitEdges(OpRef terminator) {
  for (unsigned i = 0; i < terminator.successors().size(); ++i) {
    SmallVector<Value, 8> kept, added;
    for (const Value argument : terminator.argumentsOf(terminator.successors()[i])) {
      if (!isSplit(body.type(argument)))
        kept.push_back(argument);
      else
        for (const Term part : parts(argument)) added.push_back(part.value);
    }
    if (added.empty()) continue;
    kept.append(added);
    body.setSuccessorArguments(terminator.id(), i, kept);
  }
}

void Splitter::keep(OpRef op) {
  for (Value& operand : op.ordinaryOperands()) operand = whole(operand).value;
  splitEdges(op);
  builder.keep(op.id());
  for (unsigned i = 0; i < op.resultCount(); ++i) explodeDefinition(op.result(i));
}

bool Splitter::mayBeSplit(OpRef op) const {
  return mayBeSplit(op.resultType()) || op.resultCount() > 1 ||
         llvm::any_of(op.operands(), [&](Value operand) { return mayBeSplit(body.type(operand)); });
}

void Splitter::run() {
  const Cfg cfg(region);
  llvm::erase_if(body.data(region.id).blocks, [&](Block block) { return !cfg.isReachable(block); });
  for (const Block block : cfg.order()) {
    const SmallVector<Op, 0> ops = body.takeOps(block);
    builder.block = block;
    if (block == region.entry())
      for (const Value parameter : body.arguments(block)) explodeDefinition(parameter);
    else
      splitArguments(block);
    for (const Op id : ops) {
      const OpRef op = body[id];
      if (!mayBeSplit(op)) {
        body.append(block, id);
        continue;
      }
      builder.location = op.location();
      if (isSplit(op.resultType())) checkSize(op.location(), op.resultType());
      if (split(op))
        body.erase(id);
      else
        keep(op);
    }
  }
  body.insert(region.entry(), 0, constants);
  body.settle();
}

} // namespace skerry::legal
