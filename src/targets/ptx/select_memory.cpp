// Loads, stores, atomics and fences. From sm_70 on they carry their ordering and scope; before that, a volatile access
// between two `membar`s stands in.
#include "targets/ptx/select.h"

namespace skerry::ptx {
namespace {

using ll::AtomicBinOp;
using ll::AtomicOrdering;

enum class Scope : uint8_t { Thread, Block, Cluster, Device, System };

Scope scopeOf(OpRef op) {
  static constexpr std::pair<std::string_view, Scope> names[] = {
      {"", Scope::System},         {"system", Scope::System},   {"device", Scope::Device},
      {"agent", Scope::Device},    {"cluster", Scope::Cluster}, {"block", Scope::Block},
      {"workgroup", Scope::Block}, {"wavefront", Scope::Block}, {"singlethread", Scope::Thread}};
  const Attr given = op.attr(Common::SyncScope);
  llvm::StringRef wanted = given ? given.bytes() : "";
  // AMD's weaker variants, which order one address space.
  if (wanted.consume_back("one-as")) wanted.consume_back("-");
  for (const auto& [name, scope] : names)
    if (name == std::string_view(wanted)) return scope;
  fail(op, "has the scope \"{}\"; PTX has \"singlethread\", \"block\", \"cluster\", \"device\" and the default",
       given.bytes());
}

bool acquires(AtomicOrdering ordering) {
  return ordering == AtomicOrdering::acquire || ordering >= AtomicOrdering::acq_rel;
}
bool releases(AtomicOrdering ordering) { return ordering >= AtomicOrdering::release; }

/// Writes the fences around an atomic access, and gives its qualifiers.
class Ordered {
public:
  Ordered(Emitter& out, OpRef op, AtomicOrdering asked)
      : out(out), hasModel(out.target.isAtLeast(Chip::sm_70)), scope(scopeOf(op)),
        ordering(scope == Scope::Thread ? AtomicOrdering::monotonic : asked) {
    if (scope == Scope::Cluster) out.require(op, since(Chip::sm_90));
  }

  void fence() const {
    if (scope == Scope::Thread) return;
    if (hasModel) return out.write({ordering == AtomicOrdering::seq_cst ? "fence.sc" : "fence.acq_rel", scopeName()});
    out.write({"membar", scope == Scope::Device ? ".gl" : scopeName()});
  }
  void before() const {
    if (hasModel ? ordering == AtomicOrdering::seq_cst : releases(ordering)) fence();
  }
  void after() const {
    if (!hasModel && acquires(ordering)) fence();
  }

  /// The fence before a sequentially consistent access has done its releasing.
  std::string_view semantics(bool reads) const {
    if (!hasModel) return "";
    if (ordering == AtomicOrdering::seq_cst) return reads ? ".acquire" : ".relaxed";
    return ordering == AtomicOrdering::acq_rel ? ".acq_rel"
           : acquires(ordering)                ? ".acquire"
           : releases(ordering)                ? ".release"
                                               : ".relaxed";
  }
  std::string_view scopeName() const {
    constexpr std::string_view names[] = {".cta", ".cta", ".cluster", ".gpu", ".sys"};
    return names[static_cast<size_t>(scope)];
  }

private:
  Emitter& out;
  bool hasModel;
  Scope scope;
  AtomicOrdering ordering;
};

bool isSeenByOthers(Space space) {
  return space == Space::Generic || space == Space::Global || space == Space::Shared || space == Space::Cluster;
}

/// Whether the pointer is a block's argument, or a constant offset from one.
bool isNearBlockArgument(Body& body, Value pointer) {
  const OpRef step = body.definition(pointer);
  return body.isArgument(step.is(ll::Gep) && step.operands().size() == 1 ? step.operand(0) : pointer);
}

Operand checkedAddress(Emitter& out, OpRef op, Value pointer) {
  const Operand address = out.address(pointer);
  out.walkingLocalAccesses += address.space == Space::Local && isNearBlockArgument(out.body, pointer);
  if (address.space == Space::Tensor) fail(op, "cannot reach tensor memory; the tcgen05 ops do");
  if (address.space == Space::Cluster) out.require(op, since(Chip::sm_90));
  if (!op.is(ll::Load) && (address.space == Space::Const || address.space == Space::Param))
    fail(op, "writes to read-only memory");
  return address.inBrackets();
}

/// `name` runs up to the vector size. A load fills a wider register with zeros, or with the sign.
void writeAccess(Emitter& out, bool isLoad, Mnemonic name, ArrayRef<Operand> parts, unsigned partBits, Operand address,
                 bool isSigned = false) {
  const std::string_view kind = isSigned ? ".s" : partBits < bitsOf(parts[0].bank) ? ".u" : ".b";
  out.start(name).resume({parts.size() == 1 ? "" : parts.size() == 2 ? ".v2" : ".v4", kind, sizeName(partBits)});
  (isLoad ? out << parts << ", " << address : out << address << ", " << parts).finish();
}

void requireWideAtomic(Emitter& out, OpRef op, Chip lowest) {
  out.require(op, since(lowest, scopeOf(op) == Scope::System ? 84 : 83));
}

void selectAtomicAccess(Emitter& out, OpRef op, Value value, Operand address, unsigned bits) {
  const bool isLoad = op.is(ll::Load), hasModel = out.target.isAtLeast(Chip::sm_70);
  const Ordered ordered(out, op, static_cast<AtomicOrdering>(op.number(Common::Ordering)));
  const ArrayRef<Operand> parts = out.values.parts(value);
  const Bank bank = bits == 128 ? Bank::B128 : bankOfWidth(bits);
  if (bits == 128) requireWideAtomic(out, op, Chip::sm_70);
  const Operand whole = parts.size() == 1 ? parts[0]
                        : isLoad          ? out.values.newRegister(bank)
                                          : packParts(out, op, bank, parts, bits);
  ordered.before();
  writeAccess(out, isLoad,
              {isLoad ? "ld" : "st", ordered.semantics(isLoad), hasModel ? ordered.scopeName() : ".volatile",
               qualifier(address.space)},
              whole, bits, address);
  ordered.after();
  if (isLoad) unpackParts(out, op, parts, whole);
}

/// Before sm_60 an atomic has no scope, and is coherent across the device.
void writeAtomic(Emitter& out, OpRef op, AtomicOrdering ordering, Mnemonic operation, Operand result,
                 ArrayRef<Operand> sources) {
  const Ordered ordered(out, op, ordering);
  Operand address = checkedAddress(out, op, op.operand(0));
  if (address.space == Space::Local)
    fail(op, "is on a thread's own memory through a generic pointer, where PTX has no atomics");
  ordered.before();
  out.start({"atom", ordered.semantics(true), out.target.isAtLeast(Chip::sm_60) ? ordered.scopeName() : "",
             qualifier(address.space)});
  out.resume(operation) << result << ", " << address;
  for (const Operand& source : sources) out << ", " << source;
  out.finish();
  ordered.after();
}

/// The operand in one register, even if it has 128 bits.
Operand atomicOperand(Emitter& out, OpRef op, unsigned index) {
  const ArrayRef<Operand> parts = out.values.parts(op.operand(index));
  if (parts.size() == 1) return isInteger(op.operandType(index)) ? parts[0] : out.inRegister(parts[0]);
  requireWideAtomic(out, op, Chip::sm_90);
  return packParts(out, op, Bank::B128, parts, 128);
}

void selectModify(Emitter& out, ll::AtomicRmwOp op) {
  const Operand source = atomicOperand(out, op, 1);
  const ArrayRef<Operand> parts = out.values.parts(op.result());
  const Operand old = parts.size() == 1 ? parts[0] : out.values.newRegister(Bank::B128);
  if (op.binOp() == AtomicBinOp::fadd) {
    const Type type = op.resultType();
    if (type == types::f16 || isVector(type)) out.require(op, since(Chip::sm_60, isVector(type) ? 62 : 63));
    writeAtomic(out, op, op.ordering(), {bitWidth(scalarType(type)) == 16 ? ".add.noftz" : ".add", floatTypeName(type)},
                old, source);
  } else {
    writeAtomic(out, op, op.ordering(), {atomicMnemonic(op.binOp()), sizeName(source.bank)}, old, source);
  }
  unpackParts(out, op, parts, old);
}

/// One ordering that is as strong as those for success and for failure.
AtomicOrdering mergedOrdering(ll::CmpXchgOp op) {
  if (op.successOrdering() == AtomicOrdering::release && op.failureOrdering() == AtomicOrdering::acquire)
    return AtomicOrdering::acq_rel;
  return std::max(op.successOrdering(), op.failureOrdering());
}

void selectCompareExchange(Emitter& out, ll::CmpXchgOp op) {
  const Operand expected = atomicOperand(out, op, 1), desired = atomicOperand(out, op, 2);
  const ArrayRef<Operand> parts = out.values.parts(op.result()).drop_back(), wanted = out.values.parts(op.operand(1));
  const Operand matches = out.values.parts(op.result()).back(),
                old = parts.size() == 1 ? parts[0] : out.values.newRegister(Bank::B128);
  writeAtomic(out, op, mergedOrdering(op), {".cas", rawType(old.bank)}, old, {expected, desired});
  unpackParts(out, op, parts, old);
  if (!out.values.isNeeded(matches)) return;
  if (parts.size() == 1) return out.write({"setp.eq", rawType(old.bank)}, {matches, old, expected});
  out.write({"and.pred"}, {matches, out.compute(Bank::Pred, {"setp.eq.b64"}, {parts[0], wanted[0]}),
                           out.compute(Bank::Pred, {"setp.eq.b64"}, {parts[1], wanted[1]})});
}

} // namespace

void checkAtomicAlignment(OpRef op, uint64_t bits) {
  if (const uint64_t alignment = op.number(Common::Alignment); alignment != 0 && 8 * alignment < bits)
    fail(op, "is atomic, so it must be aligned to its {} bytes", bits / 8);
}

std::string_view atomicMnemonic(AtomicBinOp operation) {
  switch (operation) {
  case AtomicBinOp::xchg: return ".exch.b";
  case AtomicBinOp::add: return ".add.u";
  case AtomicBinOp::and_: return ".and.b";
  case AtomicBinOp::or_: return ".or.b";
  case AtomicBinOp::xor_: return ".xor.b";
  case AtomicBinOp::max: return ".max.s";
  case AtomicBinOp::min: return ".min.s";
  case AtomicBinOp::umax: return ".max.u";
  case AtomicBinOp::umin: return ".min.u";
  case AtomicBinOp::uinc_wrap: return ".inc.u";
  case AtomicBinOp::udec_wrap: return ".dec.u";
  default: return "";
  }
}

void selectAccess(Emitter& out, OpRef op) {
  const bool isLoad = op.is(ll::Load);
  const Value value = isLoad ? op.result() : op.operand(0);
  const Operand address = checkedAddress(out, op, op.operands().back());
  const OpRef extension = isLoad ? out.extensionsOfLoads.lookup(value) : OpRef();
  const ArrayRef<Operand> parts = out.values.parts(extension ? extension.result() : value);
  const Type type = out.body.type(value);
  const auto bits = static_cast<unsigned>(out.target.layout.bits(type));
  const bool isShared = isSeenByOthers(address.space);
  if (op.number(Common::Ordering) != 0) {
    if (bits < 8 || bits > 128 || !llvm::isPowerOf2_32(bits)) out.target.reject(op);
    checkAtomicAlignment(op, bits);
    if (isShared) return selectAtomicAccess(out, op, value, address, bits);
  }
  const bool isVolatile = isShared && op.number(Common::Volatile) != 0;
  const bool isNonCoherent = isLoad && address.space == Space::Global && !isVolatile && ll::LoadOp(op).invariant();
  writeAccess(
      out, isLoad,
      {isLoad ? "ld" : "st", isVolatile ? ".volatile" : "", qualifier(address.space), isNonCoherent ? ".nc" : ""},
      parts, bits / parts.size(), address, extension.is(ll::SExt));
}

void selectAtomic(Emitter& out, OpRef op) {
  if (op.is(ll::Fence)) return Ordered(out, op, ll::FenceOp(op).ordering()).fence();
  if (op.is(ll::CmpXchg)) return selectCompareExchange(out, ll::CmpXchgOp(op));
  selectModify(out, ll::AtomicRmwOp(op));
}

} // namespace skerry::ptx
