// Where each value of a function lives: a list of registers and literals, one for each of its parts.
//
// Constants, bitcasts and the ops that take aggregates and vectors apart or put them together need no instruction:
// their results name the parts of their operands. A pointer may also have a base and an offset, for `[base+offset]`.
#pragma once

#include "targets/ptx/symbols.h"
#include "targets/ptx/target.h"

namespace skerry::ptx {

/// One register's worth of a type, and where memory holds it.
struct Part {
  Bank bank;
  uint64_t offset;
  unsigned bytes;
};

struct LocalVariable {
  uint64_t size, alignment;
};

class Values {
public:
  /// `blocks` are the reachable ones, each after its dominators.
  Values(OpRef function, ArrayRef<Block> blocks, const Target& target, SymbolNames& symbols);

  /// The first part; a scalar has no other.
  Operand operator[](Value value) const { return slots[entries[value].first]; }
  ArrayRef<Operand> parts(Value value) const {
    return ArrayRef(slots).slice(entries[value].first, entries[value].count);
  }
  /// The parts of one member of an aggregate.
  ArrayRef<Operand> memberParts(Value aggregate, uint64_t index);
  /// The best base and offset for a pointer. Its space may be more precise than the pointer's.
  Operand address(Value pointer) const { return slots[entries[pointer].first + entries[pointer].hasBase]; }
  bool hasOneUse(Value value) const { return entries[value].uses == 1; }
  /// Whether the value only names the parts of others.
  bool isAlias(Value value) const { return entries[value].isAlias; }

  void forEachPart(Type type, uint64_t offset, function_ref<void(Part)> visit) const;

  Operand newRegister(Bank bank);
  Operand newLocal(uint64_t size, uint64_t alignment);
  unsigned registerCount(Bank bank) const { return isRead[static_cast<unsigned>(bank)].size(); }
  void markRead(const Operand& reg) { isRead[static_cast<unsigned>(reg.bank)][reg.number] = true; }
  bool isNeeded(const Operand& reg) const {
    return reg.isRegister() && isRead[static_cast<unsigned>(reg.bank)][reg.number];
  }
  /// Whether any instruction so far has read one of the value's registers, or its base.
  bool isNeeded(Value value) const;

  SmallVector<LocalVariable, 4> locals;

private:
  struct Entry {
    uint32_t first = 0;
    uint32_t count : 24 = 0;
    uint32_t uses : 2 = 0; ///< Stops at 2.
    uint32_t hasBase : 1 = 0;
    uint32_t isAlias : 1 = 0;
  };

  void survey(ArrayRef<Block> blocks);
  Bank pointerBank(Type pointer) const;
  Space spaceOf(Type pointer) const;
  uint32_t partCount(Type type);
  uint32_t firstPart(Type aggregate, uint64_t member);
  std::pair<uint32_t, uint32_t> partsAt(Type aggregate, ArrayRef<int64_t> position);

  void place(Value value, size_t first, size_t count, bool isAlias);
  void allocate(Value value);
  void alias(Value value, Value source);
  void setBase(Value pointer, Operand base);
  void bindParameter(Value parameter, unsigned index);
  void bindConstant(OpRef op);
  void bindInsertion(OpRef op, uint32_t at);
  bool bindLane(OpRef op);
  void bindFreeze(OpRef op);
  void bindGep(OpRef op);
  void bindAlloca(OpRef op);
  void bindSpaceCast(OpRef op);
  void bind(OpRef op);

  OpRef function;
  Body& body;
  const Target& target;
  SymbolNames& symbols;
  /// Where errors about a type point.
  Location location;
  /// Pointers to shared memory have 32 bits unless the function lets their other 32 be seen.
  bool hasShortSharedPointers = true;
  IdMap<Value, Entry> entries;
  SmallVector<Operand, 0> slots;
  std::array<SmallVector<bool, 64>, bankCount> isRead;
  /// For each struct: where its fields' parts start, and then their number.
  DenseMap<Type, SmallVector<uint32_t, 0>> fieldStarts;
};

/// The dictionary of a parameter's attributes, on a function or a call; may be null.
Attr parameterAttrs(OpRef op, unsigned index);

} // namespace skerry::ptx
