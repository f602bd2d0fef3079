// AMD's ids, barriers, exchanges between lanes, buffers and arithmetic.
#include "dialects/rocdl/instruction.h"
#include "dialects/rocdl/lanes.h"
#include "dialects/rocdl/memory.ops.h"
#include "portable/correspondences.h"
#include "portable/raising.h"

#include <numbers>

namespace skerry::portable {
namespace {

struct AmdInstruction : Raising {
  bool is(std::string_view stem) const { return rocdl::hasStem(name, stem); }
  int immediate(size_t i) const { return static_cast<int>(rocdl::immediateOf(op, i) & 0xFFFF); }
  Term integerOperand(size_t i) const {
    if (!isInteger(operand(i).type())) refuse();
    return operand(i).resize(32);
  }
  Term zeroLike(Type type) const { return {builder, builder.emit(ll::Zero, type)}; }

  std::optional<Term> query() const {
    const auto axis = static_cast<unsigned>(name.back() - 'x');
    for (const LaunchQuery& row : launchQueries)
      if (is(row.rocdlOp) && axis < 3) return id(row.openCl, axis);
    if (is("wavefrontsize")) return word(subGroupSize);
    if (is("dispatch.ptr") || is("implicitarg.ptr")) return launchRecord(is("dispatch.ptr"));
    if (!is("mbcnt")) return std::nullopt;
    const Term below = (legal::integer(builder, 64, 1) << linearLane().resize(64)) - 1;
    return ((below >> (is("mbcnt.hi") ? 32 : 0)).resize(32) & integerOperand(0)).apply(ll::IntrCtpop) +
           integerOperand(1);
  }

  /// The HSA dispatch packet, or the implicit arguments of code object version 5, in a stack slot that the optimiser
  /// takes apart. All but the sizes of the launch is zero.
  Term launchRecord(bool isPacket) const {
    constexpr int64_t bytes = 256;
    Context& context = op.context();
    Body& body = builder.body;
    const Type type = ll::arrayType(context, bytes / 8, types::i64);
    Builder entry(body, body.createBlock(), builder.location);
    const Term record(builder, ll::createSlot(entry, ll::pointerType(context), type));
    body.insert(body.owner().region().entry(), 0, body.takeOps(entry.block));
    opencl::store(zeroLike(type), record);
    for (int64_t axis = 0; axis < 3; ++axis) {
      const Term size = id("get_local_size", word(axis)), count = id("get_num_groups", word(axis));
      opencl::store(size.resize(16), record.offset((isPacket ? 4 : 12) + 2 * axis));
      opencl::store((isPacket ? size * count : count).resize(32), record.offset((isPacket ? 12 : 0) + 4 * axis));
    }
    return record;
  }

  /// `otherwise` where that lane is not active.
  Term readIfActive(Term value, Term source, Term otherwise) const {
    return (activeLanes() & laneBit(source)).equals(0).select(otherwise, shuffle(value, source & (subGroupSize - 1)));
  }

  /// The thread's entry in a table of small numbers, which is kept as one constant for each bit.
  Term lookUp(unsigned bits, function_ref<unsigned(int)> entryOf) const {
    Term entry = word(0);
    for (unsigned bit = 0; bit < bits; ++bit) {
      uint64_t plane = 0;
      for (unsigned each = 0; each < subGroupSize; ++each)
        plane |= uint64_t(entryOf(static_cast<int>(each)) >> bit & 1) << each;
      entry = entry | ((legal::integer(builder, 64, static_cast<int64_t>(plane)) >> lane().resize(64)).resize(32) & 1)
                          << bit;
    }
    return entry;
  }

  Term dataParallel(size_t at) const {
    const int control = immediate(at + 1), rows = immediate(at + 2), banks = immediate(at + 3);
    if (!rocdl::dppSource(control, 0)) refuse();
    const auto sourceOf = [&](int each) { return static_cast<unsigned>(rocdl::dppSource(control, each).value_or(-1)); };
    const Term old = operand(0), outside = immediate(at + 4) != 0 ? zeroLike(old.type()) : old;
    const Term exists = lookUp(1, [&](int each) { return sourceOf(each) < subGroupSize; }).resize(1);
    const Term isWritten = lookUp(1, [&](int each) { return rocdl::dppWrites(rows, banks, each); }).resize(1);
    return isWritten.select(exists.select(readIfActive(operand(at), lookUp(6, sourceOf), outside), outside), old);
  }

  Term swizzle() const {
    const int pattern = immediate(1);
    if (!rocdl::swizzleSource(pattern, 0)) refuse();
    return readIfActive(integerOperand(0),
                        lookUp(6, [&](int each) { return rocdl::swizzleSource(pattern, each).value_or(0); }), word(0));
  }

  Term permuteRows(int64_t otherRow) const {
    const Term table = legal::gatherBits({integerOperand(2), integerOperand(3)}, 0, 64);
    const Term source = ((lane() & ~15) ^ otherRow) | ((table >> ((lane() & 15) << 2).resize(64)).resize(32) & 15);
    return readIfActive(operand(1), source, immediate(5) != 0 ? zeroLike(op.resultType()) : operand(0));
  }

  std::optional<Term> acrossLanes() const {
    if (ll::isAggregate(op.resultType())) return std::nullopt;
    if (is("ballot")) return ballot(integerOperand(0).resize(1));
    if (is("ds.bpermute")) return readIfActive(integerOperand(1), integerOperand(0) >> 2, word(0));
    if (is("readlane")) return shuffle(operand(0), integerOperand(1) & (subGroupSize - 1));
    if (is("readfirstlane")) return shuffle(operand(0), opencl::lowestLane(activeLanes()));
    if (is("update.dpp") || is("mov.dpp")) return dataParallel(is("mov.dpp") ? 0 : 1);
    if (is("ds.swizzle")) return swizzle();
    if (is("permlane16") || is("permlanex16")) return permuteRows(is("permlanex16") ? 16 : 0);
    return std::nullopt;
  }

  std::optional<Term> arithmetic() const {
    if (op.operands().empty() || op.resultType() != op.operandType(0) || !isFloat(op.resultType())) return std::nullopt;
    const Real x = operand(0);
    for (const Renamed& row : amdInstructions)
      if (is(row.symbol)) return call(row.openCl, x.type(), {x});
    if (is("sin") || is("cos"))
      return opencl::approximately((x * (2 * std::numbers::pi)).apply(is("sin") ? ll::IntrSin : ll::IntrCos));
    if (is("fmed3")) return x.atMost(operand(1)).atLeast(x.atLeast(operand(1)).atMost(operand(2)));
    return std::nullopt;
  }

  /// Runs `access` if so many bytes, from `start` on, are inside the resource that is operand `at`; else gives zero.
  Term inBuffer(size_t at, Type type, int64_t start, function_ref<Term(Term)> access) const {
    const auto made = builder.body.definition(operand(at).value).as<rocdl::MakeBufferRsrcOp>();
    if (!made) refuse();
    const Term base(builder, builder.body.resolve(made.base())),
        limit(builder, builder.body.resolve(made.numRecords()));
    const Term offset = integerOperand(at + 1).resize(64) + start;
    const int64_t size = int64_t(laneCount(type)) * bitWidth(scalarType(type)) / 8;
    return legal::when(~limit.resize(32).resize(64).isBelow(offset + size), {zeroLike(type)},
                       [&](MutableArrayRef<Term> state) {
                         state[0] = access(base.offset(offset + integerOperand(at + 2).resize(64)));
                       })[0];
  }

  /// Each word is checked against the resource's size by itself.
  Raised accessBuffer(bool loads) const {
    const Type type = loads ? op.resultType() : operand(0).type();
    if (!type || (!isInteger(scalarType(type)) && !isFloat(scalarType(type)))) refuse();
    const unsigned bits = laneCount(type) * bitWidth(scalarType(type)), step = std::min(bits & -bits, 32U);
    if (step < 8) refuse();
    const Type piece = integerType(op.context(), step), pieces = vectorType(op.context(), {bits / step}, piece);
    const unsigned alignment = std::min(step, std::max(bitWidth(scalarType(type)), 8U)) / 8;
    const Term all = legal::makeVector(builder, pieces, [&](unsigned i) {
      return inBuffer(loads ? 0 : 1, piece, i * step / 8, [&](Term address) {
        if (loads) return opencl::load(piece, address, alignment);
        opencl::store(operand(0).cast(ll::Bitcast, pieces).lane(i), address, alignment);
        return zeroLike(piece);
      });
    });
    return Terms{all.cast(ll::Bitcast, type)};
  }

  Raised updateBuffer(llvm::StringRef kind) const {
    const std::optional<ll::AtomicBinOp> operation = rocdl::bufferAtomicNamed(kind);
    const bool compares = kind == "cmpswap";
    if (!operation) refuse();
    return Terms{inBuffer(1 + compares, operand(0).type(), 0, [&](Term address) {
      constexpr auto relaxed = ll::AtomicOrdering::monotonic;
      return compares ? opencl::exchangeIfEqual(address, operand(1), operand(0), relaxed, opencl::deviceScope)
                      : opencl::updateAtomically(*operation, address, operand(0), relaxed, opencl::deviceScope);
    })};
  }

  Raised raise() const {
    if (llvm::StringRef action = name;
        action.consume_front("raw.ptr.buffer.") && !action.contains("format") && !action.contains("lds"))
      return action.consume_front("atomic.") ? updateBuffer(action.split('.').first)
                                             : accessBuffer(action.starts_with("load"));
    if (op.resultCount() == 1) {
      for (const auto family : {&AmdInstruction::query, &AmdInstruction::acrossLanes, &AmdInstruction::arithmetic})
        if (const std::optional<Term> value = (this->*family)()) return Terms{*value};
      return std::nullopt;
    }
    if (is("barrier") || name == "s.barrier" || (is("s.barrier.wait") && immediate(0) == 0xFFFF))
      barrier();
    else if (is("wave.barrier"))
      subGroupBarrier();
    else if (!rocdl::isHint(name))
      return std::nullopt;
    return Terms();
  }

  llvm::StringRef name;
};

} // namespace

Raised raiseAmd(const Raising& raising, llvm::StringRef name) { return AmdInstruction{raising, name}.raise(); }

} // namespace skerry::portable
