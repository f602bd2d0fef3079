// Which bits of an integer or a pointer are certainly zero or one, unless the value is poison.
#pragma once

#include "dialects/llvm/arithmetic.h"
#include "dialects/llvm/data_layout.h"
#include "ir/symbol_table.h"

namespace skerry {

/// Bits above the value's width are in neither mask. Of a pointer, only low bits are ever known.
struct KnownBits {
  uint64_t zeros = 0, ones = 0;

  static KnownBits exactly(uint64_t bits, unsigned width) { return {~bits & ll::lowBits(width), bits}; }
  static KnownBits atMost(uint64_t bound, unsigned width) {
    return {ll::lowBits(width) & ~ll::lowBits(std::bit_width(bound)), 0};
  }
  static KnownBits multipleOf(uint64_t number) { return {ll::lowBits(std::countr_zero(number)), 0}; }

  /// What holds of a value that is one or the other.
  KnownBits common(KnownBits other) const { return {zeros & other.zeros, ones & other.ones}; }
  /// What holds of a value of which both hold.
  KnownBits also(KnownBits other) const { return {zeros | other.zeros, (ones | other.ones) & ~(zeros | other.zeros)}; }

  bool isConstant(unsigned width) const { return (zeros | ones) == ll::lowBits(width); }
  bool isNonNegative(unsigned width) const { return (zeros & ll::signBit(width)) != 0; }
  unsigned trailingZeros() const { return std::countr_one(zeros); }
  /// The bits that may be one, which is also the greatest unsigned value. The least is `ones`.
  uint64_t possible(unsigned width) const { return ~zeros & ll::lowBits(width); }
  int64_t signedMin(unsigned width) const { return ll::toSigned(ones | (~zeros & ll::signBit(width)), width); }
  int64_t signedMax(unsigned width) const {
    return ll::toSigned(possible(width) & (ones | ~ll::signBit(width)), width);
  }
};

/// Filled in by a sweep that meets definitions before their uses.
class KnownBitsTable {
public:
  KnownBitsTable(OpRef function, const ll::DataLayout& layout, const Symbols& symbols);

  KnownBits operator[](Value value) const { return table.lookup(value); }
  void set(Value value, KnownBits known) { table.grow(value) = known; }

  /// Without a sweep: of an integer, from the few ops that lead to it.
  KnownBits find(Value value, unsigned depth = 5);
  /// Of the op's one result, from its operands' entries.
  KnownBits compute(OpRef op) const;
  /// How many bits hold the integer as a signed number. Copies of an unknown sign are what the masks cannot show.
  unsigned signedWidth(Value value, unsigned depth = 4) const;
  /// The promises of no wrapping that hold of the add, sub, mul or shl, whatever it says itself.
  uint32_t provenNoWrap(OpRef op) const;

private:
  KnownBits ofInteger(OpRef op, unsigned width) const;
  KnownBits ofShift(OpRef op, unsigned width) const;
  KnownBits ofPointer(OpRef op) const;
  KnownBits ofRegister(OpRef op, unsigned width) const;

  OpRef function;
  const ll::DataLayout& layout;
  const Symbols& symbols;
  IdMap<Value, KnownBits> table;
};

} // namespace skerry
