// The sweep that replaces values of some types by several parts of one type. Vectors and wide integers share it.
#pragma once

#include "passes/legalize/steps.h"

namespace skerry::legal {

class Splitter {
public:
  /// Only ops with a type of the kind `wanted` whose value is at least `leastValue` are looked at.
  Splitter(OpRef function, const Legality& target, Kind wanted, uint64_t leastValue);
  virtual ~Splitter() = default;
  void run();

protected:
  virtual bool isSplit(Type type) const = 0;
  virtual Type partType(Type type) const = 0;
  virtual unsigned partCount(Type type) const = 0;
  /// Take apart, and put together, a value that something defines or needs as a whole.
  virtual Terms explode(Term whole) = 0;
  virtual Term join(Type type, ArrayRef<Term> parts) = 0;
  /// The parts of an llvm.mlir.constant.
  virtual Terms explodeConstant(OpRef constant) = 0;
  /// Defines the op's result by ops on parts. False leaves the op as it is, with whole operands.
  virtual bool split(OpRef op) = 0;

  /// A value that is not split is its own single part.
  Term part(Value value, unsigned index);
  Terms parts(Value value);
  Term whole(Value value);
  void define(Value value, ArrayRef<Term> parts);
  /// `value` is `base` with one part changed. Takes constant time.
  void defineChange(Value value, Value base, unsigned index, Term changed);

  Term extract(Term vector, unsigned lane);
  Term insert(Term vector, unsigned lane, Term element);
  /// The reverse of extracting each lane.
  Term assemble(Type vector, ArrayRef<Term> lanes);

  const Legality& target;
  RegionRef region;
  Body& body;
  Builder builder;

private:
  /// Where the parts start in `pool`; or else, if `base` is set, the one part that differs from that value's.
  struct Entry {
    uint32_t index = 0;
    Value base, changed;
    bool existsWhole = false;
  };

  bool mayBeSplit(Type type) const { return type.is(wanted) && type.value() >= leastValue; }
  bool mayBeSplit(OpRef op) const;
  void splitArguments(Block block);
  void keep(OpRef op);
  void splitEdges(OpRef terminator);
  void explodeDefinition(Value value);
  Value laneNumber(unsigned lane);
  uint32_t flatten(Value value);

  Kind wanted;
  uint64_t leastValue;
  /// Made once for the function, and put at its start.
  SmallVector<Op, 16> constants;
  SmallVector<Value, 16> laneNumbers;
  IdMap<Value, Entry> entries;
  SmallVector<Value, 0> pool;
};

} // namespace skerry::legal
