// The builder's rules: an ALU op as a cheaper one, given those that computed its operands.
#include "targets/r600/builder.h"

#include <llvm/Support/MathExtras.h>

namespace skerry::r600::codegen {
namespace {

using enum AluOp;
using Definition = MachineBuilder::Definition;

/// The widest factors of the multiplications that any slot but T does.
constexpr unsigned narrowFactor = 24;

Operand literal(uint32_t bits) { return Operand::literal(bits); }

Operand fold(AluOp op, uint32_t a, uint32_t b) {
  switch (op) {
  case ADD_INT: return literal(a + b);
  case SUB_INT: return literal(a - b);
  case MULLO_INT: return literal(a * b);
  case AND_INT: return literal(a & b);
  case OR_INT: return literal(a | b);
  case XOR_INT: return literal(a ^ b);
  case NOT_INT: return literal(~a);
  case LSHL_INT: return literal(a << b % 32);
  case LSHR_INT: return literal(a >> b % 32);
  case ASHR_INT: return literal(static_cast<int32_t>(a) >> b % 32);
  default: return {};
  }
}

/// The first operand that `rule` gives, with the two in either order.
template <class Rule>
Operand eitherWay(Operand a, Operand b, Rule rule) {
  const Operand first = rule(a, b);
  return first ? first : rule(b, a);
}

/// The distance of a shift by a constant; 0 for any other op.
unsigned distanceOf(Definition shift, AluOp op) {
  return shift.op == op && shift.b.isLiteral() ? shift.b.value % 32 : 0;
}

/// The operand of a commutative op beside `one`; none if `one` is not among them.
Operand partnerOf(Operand one, Definition definition, AluOp op) {
  if (definition.op != op) return {};
  return definition.a == one ? definition.b : definition.b == one ? definition.a : Operand();
}

} // namespace

unsigned MachineBuilder::activeBitsOf(Definition definition) const {
  const unsigned a = activeBits(definition.a), b = activeBits(definition.b), c = activeBits(definition.c);
  switch (definition.op) {
  case MOV: return a;
  case AND_INT:
  case MIN_UINT: return std::min(a, b);
  case OR_INT:
  case XOR_INT:
  case MAX_UINT:
  case MIN_INT:
  case MAX_INT: return std::max(a, b);
  case ADD_INT: return std::max(a, b) + 1;
  case MUL_UINT24: return a + b;
  case MULADD_UINT24: return std::max(a + b, c) + 1;
  case MULHI_UINT: return std::max(a + b, 32U) - 32;
  case LSHL_INT: return definition.b.isLiteral() ? a + distanceOf(definition, LSHL_INT) : 32;
  case LSHR_INT: return a - std::min(a, distanceOf(definition, LSHR_INT));
  case BFE_UINT: return definition.c.isLiteral() ? definition.c.value : 32;
  case CNDE_INT:
  case CNDGT_INT:
  case CNDGE_INT: return std::max(b, c);
  case ADDC_UINT:
  case SUBB_UINT: return 1;
  case BCNT_INT: return 6;
  default: return 32;
  }
}

Operand MachineBuilder::combineSum(Operand a, Operand b) {
  if (b.is(0)) return a;
  if (b.isLiteral()) {
    if (a.kind == Operand::Kind::Table) return {a.value + b.value, a.kind};
    const Definition sum = definitionOf(a);
    if (sum.op == ADD_INT && (sum.b.isLiteral() || sum.b.kind == Operand::Kind::Table))
      return alu(ADD_INT, sum.a, alu(ADD_INT, sum.b, b));
  }
  return eitherWay(a, b, [&](Operand first, Operand addend) -> Operand {
    const Definition term = definitionOf(first);
    if (term.op == MUL_UINT24) return alu(MULADD_UINT24, term.a, term.b, addend);
    if (term.op == SUB_INT && term.a.is(0)) return alu(SUB_INT, addend, term.b);
    if (term.op == AND_INT && term.b.is(1) && comparisonOf(definitionOf(term.a).op))
      return alu(SUB_INT, addend, term.a);
    const unsigned distance = distanceOf(term, LSHL_INT);
    if (distance != 0 && distance < narrowFactor && activeBits(term.a) <= narrowFactor && has(MULADD_UINT24))
      return alu(MULADD_UINT24, term.a, literal(1U << distance), addend);
    return {};
  });
}

Operand MachineBuilder::combineProduct(Operand a, Operand b) {
  if (b.is(0)) return b;
  if (b.isLiteral() && llvm::isPowerOf2_32(b.value)) return alu(LSHL_INT, a, literal(llvm::Log2_32(b.value)));
  if (activeBits(a) <= narrowFactor && activeBits(b) <= narrowFactor && has(MUL_UINT24)) return alu(MUL_UINT24, a, b);
  return {};
}

Operand MachineBuilder::combineAnd(Operand a, Operand b) {
  if (b.is(0) || a == b) return b;
  if (!b.isLiteral() || !llvm::isMask_32(b.value)) return {};
  const unsigned width = activeBits(b);
  if (activeBits(a) <= width) return a;
  if (!has(BFE_UINT)) return {};
  const Definition source = definitionOf(a);
  if (source.op == LSHR_INT) return alu(BFE_UINT, source.a, source.b, literal(width));
  if (source.op != SETGT_UINT || width != 1) return {};
  const Operand addend = partnerOf(source.a, definitionOf(source.b), ADD_INT);
  return addend ? alu(ADDC_UINT, source.a, addend) : alu(SUBB_UINT, source.b, source.a);
}

Operand MachineBuilder::combineOr(Operand a, Operand b) {
  if (b.is(0) || a == b) return a;
  if (!has(BFI_INT)) return {};
  return eitherWay(a, b, [&](Operand first, Operand second) -> Operand {
    const Definition high = definitionOf(first), low = definitionOf(second);
    if (const unsigned distance = distanceOf(low, LSHR_INT);
        distance != 0 && distanceOf(high, LSHL_INT) == 32 - distance)
      return alu(BIT_ALIGN_INT, high.a, low.a, low.b);
    if (high.op != AND_INT || low.op != AND_INT) return {};
    if (high.b.isLiteral() && low.b.is(~high.b.value)) return alu(BFI_INT, high.b, high.a, low.a);
    return eitherWay(low.a, low.b, [&](Operand inverse, Operand kept) -> Operand {
      const Definition mask = definitionOf(inverse);
      const Operand inserted = mask.op == NOT_INT ? partnerOf(mask.a, high, AND_INT) : Operand();
      return inserted ? alu(BFI_INT, mask.a, inserted, kept) : Operand();
    });
  });
}

Operand MachineBuilder::combineXor(Operand a, Operand b) {
  if (b.is(0)) return a;
  if (b.is(~0U)) return alu(NOT_INT, a);
  if (!has(BFI_INT)) return {};
  // ((inserted ^ kept) & mask) ^ kept
  return eitherWay(a, b, [&](Operand first, Operand kept) -> Operand {
    const Definition masked = definitionOf(first);
    if (masked.op != AND_INT) return {};
    return eitherWay(masked.a, masked.b, [&](Operand difference, Operand mask) -> Operand {
      const Operand inserted = partnerOf(kept, definitionOf(difference), XOR_INT);
      return inserted ? alu(BFI_INT, mask, inserted, kept) : Operand();
    });
  });
}

Operand MachineBuilder::combineNot(Operand a) {
  const Definition source = definitionOf(a);
  if (source.op == NOT_INT) return source.a;
  const Comparison* comparison = comparisonOf(source.op);
  if (!comparison || comparison->opposite == NOP) return {};
  return comparison->oppositeSwaps ? alu(comparison->opposite, source.b, source.a)
                                   : alu(comparison->opposite, source.a, source.b);
}

Operand MachineBuilder::combineShift(Definition shift) {
  if (shift.a.is(0) || shift.b.is(0)) return shift.a;
  if (const Definition amount = definitionOf(shift.b); amount.op == AND_INT && amount.b.is(31))
    return alu(shift.op, shift.a, amount.a);
  if (shift.op == ASHR_INT && activeBits(shift.a) < 32) return alu(LSHR_INT, shift.a, shift.b);
  const Definition inner = definitionOf(shift.a);
  const unsigned distance = distanceOf(shift, shift.op), same = distanceOf(inner, shift.op);
  if (distance == 0) return {};
  if (same != 0 && same + distance < 32) return alu(shift.op, inner.a, literal(same + distance));
  const unsigned left = distanceOf(inner, LSHL_INT);
  if (shift.op == LSHL_INT || left == 0 || left > distance || !has(BFE_INT)) return {};
  return alu(shift.op == ASHR_INT ? BFE_INT : BFE_UINT, inner.a, literal(distance - left), literal(32 - distance));
}

Operand MachineBuilder::combineFunnel(Definition funnel) {
  const auto [op, high, low, distance] = funnel;
  if (high.is(0)) return alu(LSHR_INT, low, distance);
  const Definition fill = definitionOf(high);
  if (distanceOf(fill, ASHR_INT) != 31) return {};
  return low == high ? high : low == fill.a ? alu(ASHR_INT, low, distance) : Operand();
}

/// CNDE_INT gives its second source if the first is zero.
Operand MachineBuilder::combineSelect(Definition select) {
  const Operand ifZero = select.b, otherwise = select.c;
  if (select.a.isLiteral() || ifZero == otherwise) return select.a.is(0) ? ifZero : otherwise;
  const Definition test = definitionOf(select.a);
  if (test.op == NOT_INT && comparisonOf(definitionOf(test.a).op)) return alu(CNDE_INT, test.a, otherwise, ifZero);
  if (comparisonOf(test.op) && ifZero.is(0) && otherwise.is(~0U)) return select.a;
  if (test.op == SETE_INT && test.b.is(0)) return alu(CNDE_INT, test.a, otherwise, ifZero);
  if (test.op == SETNE_INT && test.b.is(0)) return alu(CNDE_INT, test.a, ifZero, otherwise);
  if (test.op != SETGT_INT && test.op != SETGE_INT) return {};
  const bool isStrict = test.op == SETGT_INT;
  if (test.b.is(0)) return alu(isStrict ? CNDGT_INT : CNDGE_INT, test.a, otherwise, ifZero);
  if (test.a.is(0)) return alu(isStrict ? CNDGE_INT : CNDGT_INT, test.b, ifZero, otherwise);
  if (isStrict && test.b.is(~0U)) return alu(CNDGE_INT, test.a, otherwise, ifZero);
  if (isStrict && test.a.is(1)) return alu(CNDGT_INT, test.b, ifZero, otherwise);
  return {};
}

/// MULADD rounds the product first, so it changes no result.
Operand MachineBuilder::combineFloatSum(Operand a, Operand b) {
  return eitherWay(b, a, [&](Operand first, Operand addend) -> Operand {
    const Definition product = definitionOf(first.unmodified());
    if (product.op != MUL_IEEE || first.isAbsolute || addend.isAbsolute || product.a.isAbsolute || product.b.isAbsolute)
      return {};
    return alu(MULADD_IEEE, first.isNegated ? negated(product.a) : product.a, product.b, addend);
  });
}

Operand MachineBuilder::combine(Definition wanted) {
  const auto [op, a, b, c] = wanted;
  if (a.isLiteral() && (!b || b.isLiteral()))
    if (const Operand folded = fold(op, a.value, b.value)) return folded;
  switch (op) {
  case ADD_INT: return combineSum(a, b);
  case SUB_INT: return b.isLiteral() ? alu(ADD_INT, a, literal(-b.value)) : Operand();
  case MULLO_INT: return combineProduct(a, b);
  case AND_INT: return combineAnd(a, b);
  case OR_INT: return combineOr(a, b);
  case XOR_INT: return combineXor(a, b);
  case NOT_INT: return combineNot(a);
  case LSHL_INT:
  case LSHR_INT:
  case ASHR_INT: return combineShift(wanted);
  case CNDE_INT: return combineSelect(wanted);
  case BIT_ALIGN_INT: return combineFunnel(wanted);
  case TRUNC: return llvm::is_contained({TRUNC, RNDNE, FLOOR, CEIL}, definitionOf(a).op) ? a : Operand();
  case ADD: return combineFloatSum(a, b);
  case MUL_IEEE: return b == Operand::real(1) && definitionOf(a).op == RECIP_IEEE ? a : Operand();
  default: return {};
  }
}

} // namespace skerry::r600::codegen
