#include "targets/r600/bundle.h"

namespace skerry::r600::codegen {
namespace {

bool readsRegister(Operand source) { return source.isVariable() || source.isElement(); }
bool isConstant(Operand source) { return !readsRegister(source) && source.kind != Operand::Kind::Forwarded; }

/// Two that are alive together and have one channel are in one register just if these are equal.
uint32_t identityOf(Operand source) { return source.value << 4 | static_cast<uint32_t>(source.kind); }

/// Whether an operation that any slot could do may move to T.
bool suitsTrans(const Operation& operation) {
  const auto isBound = [](Operand source) { return source.isElement() || source.kind == Operand::Kind::Special; };
  return !operation.result.isElement() && llvm::none_of(operation.usedSources(), isBound);
}

} // namespace

bool Bundle::Constants::insert(Operand source) {
  if (source.needsLiteralSlot()) return literals.insert(uint64_t(source.kind) << 32 | source.value);
  return !source.isUniform() || (halves.insert(source.value / 2) && windows.insert(source.value / windowWords));
}

Bundle::Bundle(const MachineFunction& function, ArrayRef<Window> windows) : function(&function) {
  for (const Window window : windows) constants.windows.insert(window);
}

bool Bundle::reservePorts(const Operation& operation, const ReadCycles& cycles, Ports& taken) const {
  const ArrayRef<Operand> sources = operation.usedSources();
  // T reads its constants in the first cycles.
  const size_t firstCycle = operation.isTrans ? llvm::count_if(sources, isConstant) : 0;
  if (firstCycle == cycleCount) return false;
  for (const auto [i, source] : llvm::enumerate(sources)) {
    if (!isConstant(source) && cycles[i] < firstCycle) return false;
    if (!readsRegister(source) || (i == 1 && !operation.isTrans && identityOf(source) == identityOf(sources[0])))
      continue;
    uint32_t& port = taken[cycles[i]][function->channelOf(source)];
    if (port != 0 && port != identityOf(source)) return false;
    port = identityOf(source);
  }
  return true;
}

bool Bundle::findSwizzles(unsigned first, const Ports& taken) {
  if (first == count) {
    ports = taken;
    return true;
  }
  Operation& operation = members[first];
  const ArrayRef<ReadCycles> choices =
      operation.isTrans ? ArrayRef<ReadCycles>(transReadCycles) : ArrayRef<ReadCycles>(vectorReadCycles);
  for (const auto [swizzle, cycles] : llvm::enumerate(choices)) {
    Ports more = taken;
    if (!reservePorts(operation, cycles, more)) continue;
    if (findSwizzles(first + 1, more)) {
      operation.bankSwizzle = swizzle;
      return true;
    }
    if (more == taken) return false;
  }
  return false;
}

bool Bundle::hasEnoughPorts() const {
  std::array<FewOf<uint32_t, cycleCount>, channelCount> registers;
  for (const Operation& operation : ArrayRef(members).take_front(count))
    for (const Operand source : operation.usedSources())
      if (readsRegister(source) && !registers[function->channelOf(source)].insert(identityOf(source))) return false;
  return true;
}

/// Whether the newest operation fits once `trans`, which may be null, has moved to T.
bool Bundle::tryWithTrans(Operation* trans) {
  if (trans) trans->isTrans = true;
  const bool movesOther = trans && trans != &members[count - 1];
  if ((!movesOther && findSwizzles(count - 1, Ports(ports))) || findSwizzles(0, {})) return true;
  if (trans) trans->isTrans = false;
  return false;
}

/// The hardware puts an operation in T only if it must, or if the slot of its channel is taken.
bool Bundle::place(bool isOneOfSeveral) {
  const MutableArrayRef<Operation> all = MutableArrayRef(members).take_front(count);
  Operation& newest = all.back();
  const bool hasFreeTrans = !function->chip.isCayman() && llvm::none_of(all, std::mem_fn(&Operation::isTrans));
  if (!hasEnoughPorts()) return false;
  if (slotsOf(newest) == Slots::Trans && !isOneOfSeveral) return hasFreeTrans && tryWithTrans(&newest);

  const Operation* rival = llvm::find_if(all.drop_back(), [&](const Operation& other) {
    return !other.isTrans && other.channel != anyChannel && other.channel == newest.channel;
  });
  const bool hasRival = rival != &newest;
  if (!hasRival && llvm::count_if(all, std::not_fn(&Operation::isTrans)) <= channelCount) return tryWithTrans(nullptr);
  if (!hasFreeTrans) return false;
  return llvm::any_of(llvm::reverse(all), [&](Operation& moved) {
    const bool makesRoom = !hasRival || &moved == &newest || &moved == rival;
    return makesRoom && slotsOf(moved) == Slots::Any && suitsTrans(moved) && tryWithTrans(&moved);
  });
}

bool Bundle::add(ArrayRef<Operation> operations) {
  if (count + operations.size() > function->chip.bundleSlots()) return false;
  Constants more = constants;
  for (const Operation& operation : operations)
    for (const Operand source : operation.usedSources())
      if (!more.insert(source)) return false;

  const bool areSeveral = operations.size() > 1;
  const std::optional<Bundle> before = areSeveral ? std::optional(*this) : std::nullopt;
  for (const Operation& operation : operations) {
    members[count++] = operation;
    if (place(areSeveral)) continue;
    --count;
    if (before) *this = *before;
    return false;
  }
  constants = more;
  return true;
}

void Bundle::close(Clause& clause, function_ref<uint8_t(const Operation&, unsigned)> choose) {
  constexpr unsigned allChannels = (1U << channelCount) - 1;
  const MutableArrayRef<Operation> all = MutableArrayRef(members).take_front(count);
  unsigned free = allChannels;
  for (const Operation& operation : all)
    if (!operation.isTrans && operation.channel != anyChannel) free &= ~(1U << operation.channel);
  // Those with a result choose first.
  for (const bool hasResult : {true, false})
    for (Operation& operation : all) {
      if (operation.channel != anyChannel || static_cast<bool>(operation.result) != hasResult) continue;
      operation.channel = choose(operation, operation.isTrans ? allChannels : free);
      if (!operation.isTrans) free &= ~(1U << operation.channel);
    }
  std::ranges::sort(all, {},
                    [](const Operation& operation) { return operation.isTrans ? transSlot : operation.channel; });
  all.back().endsBundle = true;
  llvm::append_range(clause.operations, all);
  clause.slots += count + (constants.literals.size + 1) / 2;
  clause.windows.assign(constants.windows.items.begin(), constants.windows.items.begin() + constants.windows.size);
}

} // namespace skerry::r600::codegen
