// Where each value of a function lives: a list of registers and literals, one for each of its parts.
//
// Constants, bitcasts and the ops that take aggregates and vectors apart or put them together need no instruction:
// their results name the parts of their operands. A pointer may also have a base and an offset, for `[base+offset]`.
#pragma once

#include "dialects/llvm/constant_image.h"
#include "ir/dominance.h"
#include "targets/ptx/listing.h"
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
  Values(OpRef function, const Cfg& cfg, const Target& target, SymbolNames& symbols, Listing& listing);

  /// The first part; a scalar has no other.
  Operand operator[](Value value) const { return slots[entries[value].first]; }
  ArrayRef<Operand> parts(Value value) const {
    return ArrayRef(slots).slice(entries[value].first, entries[value].count);
  }
  /// Where the parts of each field of a struct start among its own, and then their number.
  ArrayRef<uint32_t> fieldStarts(Type type) { return shapeOf(type).fieldStarts; }
  /// The best base and offset for a pointer. Its space may be more precise than the pointer's.
  Operand address(Value pointer) const { return slots[entries[pointer].first + entries[pointer].hasBase]; }
  bool hasOneUse(Value value) const { return !entries[value].isUsedAgain; }
  /// Whether the value only names the parts of others.
  bool isAlias(Value value) const { return entries[value].isAlias; }

  /// Of an llvm.extractelement or llvm.insertelement, where the legaliser leaves only constants.
  unsigned laneIndex(OpRef op) const;
  void forEachPart(Type type, uint64_t offset, function_ref<void(Part)> visit) const;

  Operand newRegister(Bank bank) { return listing.newRegister(bank); }
  Operand newLocal(uint64_t size, uint64_t alignment);
  bool isNeeded(const Operand& reg) const { return listing.isNeeded(reg); }
  /// Whether any instruction so far has read one of the value's registers, or its base.
  bool isNeeded(Value value) const {
    const Entry entry = entries[value];
    for (uint32_t i = entry.first; i < entry.first + entry.count + entry.hasBase; ++i)
      if (isNeeded(slots[i])) return true;
    return false;
  }

  /// The register that an edge sets for a part of a block's argument. That of a loop's header is a second one, which
  /// the header copies. So no edge's moves disturb a live register, and they may all come before the branch.
  Operand incoming(Value argument, Operand part) const {
    if (isHeader[body.node(argument).block]) part.number += entries[argument].count;
    return part;
  }

  SmallVector<LocalVariable, 4> locals;

private:
  struct Entry {
    uint32_t first = 0;
    uint16_t count = 0;
    bool isUsed : 1 = false, isUsedAgain : 1 = false, hasBase : 1 = false;
    bool isAlias = false;
  };

  /// The registers of a type other than a scalar.
  struct Shape {
    SmallVector<Bank, 16> banks;
    /// For a struct: where each field's parts start, and then their number.
    SmallVector<uint32_t, 0> fieldStarts;
  };

  void survey(ArrayRef<Block> order);
  void bindBlock(const Cfg& cfg, Block block);
  const Shape& shapeOf(Type type);
  Bank pointerBank(Type pointer) const;
  Space spaceOf(Type pointer) const;
  uint32_t partCount(Type type);
  std::pair<uint32_t, uint32_t> partsAt(Type aggregate, ArrayRef<int64_t> position);

  void place(Value value, size_t first, size_t count, bool isAlias);
  void allocate(Value value);
  void alias(Value value, Value source);
  void setBase(Value pointer, Operand base);
  void bindParameter(Value parameter, unsigned index);
  void addLiterals(Type type, const ll::ConstantImage& image, uint64_t position);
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
  Listing& listing;
  /// Where errors about a type point.
  Location location;
  /// Pointers to shared memory have 32 bits unless the function lets their other 32 be seen.
  bool hasShortSharedPointers = true;
  IdMap<Value, Entry> entries;
  SmallVector<Operand, 0> slots;
  IdMap<Block, bool> isHeader;
  DenseMap<Type, std::unique_ptr<Shape>> shapes;
  std::pair<Type, const Shape*> lastShape;
};

} // namespace skerry::ptx
