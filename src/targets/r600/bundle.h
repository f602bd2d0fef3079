// A bundle that is being filled, and the rules of what fits in it: slots, read ports, constants and literals.
#pragma once

#include "targets/r600/machine.h"

namespace skerry::r600::codegen {

class Bundle {
public:
  /// `windows` are those that the clause has locked so far.
  Bundle(const MachineFunction& function, ArrayRef<Window> windows);

  /// Adds all of the operations or none. Several must each name their channel, which is then their slot.
  bool add(ArrayRef<Operation> operations);

  bool empty() const { return count == 0; }
  bool isFull() const { return count == function->chip.bundleSlots(); }

  /// Appends it to the clause. `choose` gives an operation that has no channel yet one of a mask of them.
  void close(Clause& clause, function_ref<uint8_t(const Operation&, unsigned freeChannels)> choose);

private:
  static constexpr unsigned mostOperations = channelCount + 1, cycleCount = 3;
  /// The register that each channel gives in each cycle; 0 for none.
  using Ports = std::array<std::array<uint32_t, channelCount>, cycleCount>;

  /// Distinct values, up to a limit.
  template <class T, size_t Limit>
  struct FewOf {
    bool insert(T item) {
      if (llvm::is_contained(ArrayRef(items).take_front(size), item)) return true;
      if (size == Limit) return false;
      items[size++] = item;
      return true;
    }
    std::array<T, Limit> items = {};
    uint8_t size = 0;
  };
  struct Constants {
    FewOf<Window, clauseWindows> windows;
    FewOf<uint32_t, 2> halves;
    FewOf<uint64_t, bundleLiterals> literals;

    bool insert(Operand source);
  };

  Slots slotsOf(const Operation& operation) const { return info(operation.op).slots(function->chip.generation); }
  bool place(bool isOneOfSeveral);
  bool tryWithTrans(Operation* trans);
  bool reservePorts(const Operation& operation, const ReadCycles& cycles, Ports& ports) const;
  bool hasEnoughPorts() const;
  bool findSwizzles(unsigned first, const Ports& taken);

  const MachineFunction* function;
  std::array<Operation, mostOperations> members;
  unsigned count = 0;
  Constants constants;
  Ports ports = {};
};

} // namespace skerry::r600::codegen
