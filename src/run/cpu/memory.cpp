#include "run/cpu/memory.h"

#include "support/limits.h"

namespace skerry::cpu {
namespace {

constexpr char allDefined[sizeof(Word)] = {Defined};

char stateOf(const Cell& cell, size_t byte) {
  const auto mask = static_cast<char>(cell.undefined >> (8 * byte));
  if (mask != Defined && isPoison(cell.origin)) return Poison;
  return mask == Poison || mask == Unallocated ? static_cast<char>(mask - 1) : mask;
}

bool isAllocated(const std::vector<char>& state, Word address, size_t size) {
  if (address >= state.size() || size > state.size() - address) return false;
  // Gaps are at least 16 bytes long, so a shorter access cannot span one.
  if (size <= 16) return state[address] != Unallocated && state[address + size - 1] != Unallocated;
  return !std::memchr(&state[address], Unallocated, size);
}

/// "offset 12 of @tile (8 bytes)"
std::string describe(const Device& device, Space space, Word address) {
  const auto within = [](int64_t offset, std::string_view name, size_t size) {
    return format("offset {} of {} ({} bytes)", offset, name, size);
  };
  if (space == Space::Local) return format("local address {:#x}", address);
  if (space == Space::Shared) {
    const SharedVariable* nearest = nullptr;
    for (const SharedVariable& variable : device.sharedVariables)
      if (!nearest || address + 128 >= variable.offset) nearest = &variable;
    if (!nearest) return format("shared address {:#x}, but there is no shared memory", address);
    return within(llvm::SignExtend64(address - nearest->offset, 32), nearest->name, nearest->size);
  }
  if (const Buffer* buffer = device.bufferNear(address))
    return within(Device::offsetInBuffer(address), buffer->name, buffer->data.size());
  return address == 0 ? "the null address" : format("address {:#x}, which is in no buffer", address);
}

bool isReserved(const Place& place) { return !place.buffer && place.address < Device::reservedSharedBytes; }

uint32_t checkedSize(const Warp& warp, unsigned lane, uint32_t site, Word size) {
  if (size > UINT32_MAX) warp.fault(site, lane, format("out-of-bounds access of {} bytes", size));
  return static_cast<uint32_t>(size);
}

} // namespace

MemoryPort::MemoryPort(Warp& warp, const Access& access, uint32_t site)
    : warp(warp), group(warp.group), access(access), site(site), checked(warp.device.program.checked),
      by{{0, 0, site, static_cast<uint32_t>(access.atomicity), 1, 0, access.compares},
         group.everyone,
         {},
         &group.knowledge,
         nullptr,
         warp.device.program.isTileProgram} {
  if (access.atomicity != Atomicity::None && access.space != Space::Shared && access.space != Space::Local)
    lock = std::unique_lock(warp.device.mutex);
  // A wave's lanes run in lockstep, so its earlier instructions are ordered before this one.
  if (checked && warp.device.program.platform == Platform::Amd) warp.syncTime = group.tick();
  by.warp = {warp.firstThread, warp.laneCount, warp.syncTime};
}

Accessor& MemoryPort::accessor(unsigned lane) {
  by.stamp.thread = warp.threadId(lane);
  by.stamp.time = group.time;
  by.ownKnowledge = &warp.threads[lane].knowledge;
  return by;
}

[[gnu::noinline]] void MemoryPort::faultMisaligned(unsigned lane, const Place& place, std::string_view verb) const {
  warp.fault(site, lane,
             format("misaligned {} at {}, which must be a multiple of {}", verb,
                    describe(warp.device, place.space, place.address), access.alignment));
}

[[gnu::noinline]] void MemoryPort::faultBounds(unsigned lane, Space space, Word address, std::string_view verb) const {
  warp.fault(site, lane,
             format("out-of-bounds {} of {} bytes at {}", verb, access.size, describe(warp.device, space, address)));
}

Place MemoryPort::locate(unsigned lane, Word address, std::string_view verb) const {
  Place place{access.space, address, nullptr, nullptr, nullptr};
  if (place.space == Space::Generic) {
    place.space = spaceOfGeneric(address);
    place.address -= windowOf(place.space);
  }
  if (place.space == Space::Global) {
    place.buffer = warp.device.bufferNear(address);
    const auto offset = static_cast<Word>(Device::offsetInBuffer(address));
    if (!place.buffer || offset > place.buffer->data.size() || access.size > place.buffer->data.size() - offset)
      faultBounds(lane, place.space, address, verb);
    place.data = place.buffer->data.data() + offset;
  } else {
    const bool isShared = place.space == Space::Shared;
    std::vector<char>& state = isShared ? group.sharedState : warp.threads[lane].stackState;
    if (!isAllocated(state, place.address, access.size)) faultBounds(lane, place.space, place.address, verb);
    place.data = (isShared ? group.shared : warp.threads[lane].stack).data() + place.address;
    place.state = state.data() + place.address;
  }
  if (checked && (address & (access.alignment - 1)) != 0) faultMisaligned(lane, place, verb);
  return place;
}

[[gnu::noinline]] DataRace MemoryPort::describeRace(unsigned lane, const Place& place, const Race& race,
                                                    std::string_view verb) const {
  const Device& device = warp.device;
  const Word address = place.buffer ? place.address - Device::offsetInBuffer(place.address) + race.offset : race.offset;
  DataRace error(device.program.sites[site].location,
                 format("data race on {} memory at {}: {} {} here", place.buffer ? "global" : "shared",
                        describe(device, place.space, address), device.describe(warp.threadId(lane)), verb));
  error.diagnostic.notes.push_back(
      {Severity::Note, device.program.sites[race.earlier->site].location,
       format("{} {} it here, and nothing orders the two", device.describe(race.earlier->thread),
              race.earlierWrote ? "wrote" : "read")});
  return error;
}

[[gnu::noinline]] void MemoryPort::writeRacily(unsigned lane, const Place& place, const Race& race,
                                               const char* value) const {
  if (!isReserved(place)) throw describeRace(lane, place, race, "writes");
  std::memcpy(place.data, value, access.size);
}

/// In a tile program, threads read elements that only others will store, so the race counts only if the value is used.
[[gnu::noinline]] void MemoryPort::readRacily(unsigned lane, const Place& place, const Race& race) {
  if (isReserved(place)) return;
  if (!by.isInTileProgram || !place.buffer || race.earlier->thread - by.group.first >= by.group.count || !isPlainLoad)
    throw describeRace(lane, place, race, "reads");
  if (!group.deferredFaults.contains(site))
    group.deferredFaults.emplace(site, describeRace(lane, place, race, "reads"));
  spoiled |= laneBit(lane);
}

Releases& MemoryPort::releasesAt(const Place& place) const {
  return place.buffer ? warp.device.releases : group.sharedReleases;
}

/// Even a relaxed read acquires: CUDA programs often have the fence on the writer's side only.
[[gnu::noinline]] void MemoryPort::acquire(unsigned lane, const Place& place) {
  group.acquire(warp, laneBit(lane), releasesAt(place).lookup(place.address));
}

[[gnu::flatten]] Place MemoryPort::read(unsigned lane, Word address) {
  const Place place = locate(lane, address, "read");
  if (!checked || place.space == Space::Local || (place.buffer && place.buffer->isConstant)) return place;
  if (access.atomicity != Atomicity::None && !releasesAt(place).empty()) acquire(lane, place);
  RaceDetector& races = place.buffer ? place.buffer->races : group.sharedRaces;
  const Word offset = place.buffer ? Device::offsetInBuffer(address) : place.address;
  if (const Race race = races.read(accessor(lane), offset, access.size)) readRacily(lane, place, race);
  return place;
}

[[gnu::noinline]] void MemoryPort::publish(unsigned lane, const Place& place) {
  const Knowledge released = access.releases ? group.release(warp, laneBit(lane)) : warp.threads[lane].fenced;
  releasesAt(place)[place.address].add(released, group.everyone.count);
}

[[gnu::flatten]] void MemoryPort::write(unsigned lane, const Place& place, const char* value, const char* state) {
  if (place.buffer && place.buffer->isConstant)
    warp.fault(site, lane, format("write to constant memory at {}", describe(warp.device, place.space, place.address)));
  if (place.space != Space::Local &&
      (access.atomicity == Atomicity::None ||
       copyIn(place.data, std::min(access.size, 8U)) != copyIn(value, std::min(access.size, 8U))))
    ++group.changes;
  if (checked && place.space != Space::Local) {
    RaceDetector& races = place.buffer ? place.buffer->races : group.sharedRaces;
    const Word offset = place.buffer ? Device::offsetInBuffer(place.address) : place.address;
    if (const Race race = races.write(accessor(lane), offset, access.size, place.data, value))
      writeRacily(lane, place, race, value);
    if (access.atomicity != Atomicity::None && (access.releases || !warp.threads[lane].fenced.empty()))
      publish(lane, place);
  } else {
    copySmall(place.data, value, access.size);
  }
  if (place.state && (state || access.size <= sizeof(allDefined)))
    copySmall(place.state, state ? state : allDefined, access.size);
  else if (place.state)
    std::memset(place.state, Defined, access.size);
}

[[gnu::noinline]] void MemoryPort::markUndefined(Cell& cell, Word state) const {
  cell.origin = poisonAt(site);
  for (unsigned shift = 0; shift < 64; shift += 8) {
    const Word byte = state >> shift & 0xFF;
    cell.undefined |= (byte == Poison ? 0xFF : byte) << shift;
    if (byte != Defined && byte != Poison) cell.origin = uninitialisedAt(site);
  }
}

[[gnu::noinline]] void MemoryPort::store(unsigned lane, Word address, ArrayRef<Cell> cells, ArrayRef<Piece> pieces) {
  const Place place = locate(lane, address, "write");
  SmallVector<char, 72> value(access.size), state;
  bool mayBePadding = false;
  for (const auto [cell, piece] : llvm::zip(cells, pieces)) {
    copySmall(&value[piece.offset], &cell.bits, piece.bytes());
    // A compiler copies a struct with wide accesses, which take the padding after a short field along.
    mayBePadding = cell.undefined != 0 && access.size >= sizeof(Word) && (mayBePadding || (cell.undefined & 0xFF) == 0);
    if (cell.undefined == 0) continue;
    if (place.buffer && !isPoison(cell.origin) && !mayBePadding)
      warp.faultUndefined(site, lane, cell.origin, "a store to global memory");
    state.resize(access.size, Defined);
    for (size_t byte = 0; byte < piece.bytes(); ++byte) state[piece.offset + byte] = stateOf(cell, byte);
  }
  write(lane, place, value.data(), state.empty() ? nullptr : state.data());
}

void MemoryPort::store(unsigned lane, Word address, ArrayRef<Cell> cells) {
  const auto size = static_cast<uint32_t>(access.size / cells.size());
  SmallVector<Piece, 4> pieces;
  for (uint32_t i = 0; i < cells.size(); ++i) pieces.push_back({i * size, static_cast<uint8_t>(8 * size)});
  store(lane, address, cells, pieces);
}

[[gnu::flatten]] void MemoryPort::loadAll(const Word* addresses, ArrayRef<Piece> pieces, ArrayRef<Reg> outputs) {
  std::array<const char*, mostLanes> data, state;
  isPlainLoad = true;
  for (const unsigned lane : Lanes(warp.active)) {
    const Place place = read(lane, addresses[lane]);
    data[lane] = place.data;
    state[lane] = place.state;
  }
  for (const auto [piece, reg] : llvm::zip(pieces, outputs)) {
    const Register output = warp[reg];
    const size_t offset = piece.offset, size = piece.bytes();
    const Word mask = lowBits(piece.bits);
    output.tainted() &= ~warp.active;
    for (const unsigned lane : Lanes(warp.active)) {
      output.bits()[lane] = copyIn(data[lane] + offset, size) & mask;
      if (const Word states = state[lane] ? copyIn(state[lane] + offset, size) : 0; states != 0) {
        Cell cell{output.bits()[lane]};
        markUndefined(cell, states);
        output.set(lane, cell);
      }
    }
    for (const unsigned lane : Lanes(spoiled)) output.set(lane, {output.bits()[lane], mask, uninitialisedAt(site)});
  }
}

[[gnu::flatten]] void MemoryPort::storeAll(const Word* addresses, ArrayRef<Piece> pieces, ArrayRef<Reg> values) {
  if (const Register value = warp[values[0]];
      values.size() == 1 && access.size <= sizeof(Word) && (value.tainted() & warp.active) == 0) {
    for (const unsigned lane : Lanes(warp.active))
      write(lane, locate(lane, addresses[lane], "write"), reinterpret_cast<const char*>(&value.bits()[lane]));
    return;
  }
  SmallVector<Cell, 8> cells(values.size());
  for (const unsigned lane : Lanes(warp.active)) {
    for (size_t i = 0; i < cells.size(); ++i) cells[i] = warp[values[i]].get(lane);
    store(lane, addresses[lane], cells, pieces);
  }
}

Word allocateOnStack(Warp& warp, unsigned lane, uint64_t size, uint64_t alignment, uint32_t site) {
  constexpr uint64_t gap = 32; // Left empty, to catch overruns.
  Thread& thread = warp.threads[lane];
  const uint64_t address = llvm::alignTo(thread.stack.size() + gap, alignment);
  if (size > limits::simulatedStackBytes || address + size > limits::simulatedStackBytes)
    warp.fault(site, lane, format("the stack grows past the limit of {} bytes", limits::simulatedStackBytes));
  thread.stack.resize(address + size);
  thread.stackState.resize(address, Unallocated);
  thread.stackState.resize(address + size, warp.device.program.checked ? Uninitialised : Defined);
  return address;
}

void forgetContents(Thread& thread, Word address) {
  for (; address < thread.stackState.size() && thread.stackState[address] != Unallocated; ++address)
    thread.stackState[address] = Uninitialised;
}

void copyBytes(Warp& warp, unsigned lane, uint32_t site, Space toSpace, Word to, Space fromSpace, Word from,
               Word size) {
  if (size == 0) return;
  const Place source = MemoryPort(warp, {fromSpace, checkedSize(warp, lane, site, size)}, site).read(lane, from);
  const SmallVector<char, 64> value(source.data, source.data + size);
  const SmallVector<char, 64> state(source.state, source.state ? source.state + size : nullptr);
  MemoryPort port(warp, {toSpace, static_cast<uint32_t>(size)}, site);
  const Place target = port.locate(lane, to, "write");
  // A struct's padding may be copied out, but not an object that was never written at all.
  if (target.buffer && source.state && llvm::count(state, Uninitialised) == static_cast<ptrdiff_t>(size))
    warp.faultUndefined(site, lane, uninitialisedAt(site), "a store to global memory");
  port.write(lane, target, value.data(), source.state ? state.data() : nullptr);
}

void fillBytes(Warp& warp, unsigned lane, uint32_t site, Space space, Word to, char value, Word size) {
  if (size == 0) return;
  MemoryPort port(warp, {space, checkedSize(warp, lane, site, size)}, site);
  const Place target = port.locate(lane, to, "write");
  port.write(lane, target, SmallVector<char, 64>(size, value).data());
}

std::string readString(Warp& warp, unsigned lane, uint32_t site, Word address) {
  MemoryPort port(warp, {Space::Generic, 1}, site);
  std::string text;
  while (const char c = *port.read(lane, address + text.size()).data) text += c;
  return text;
}

} // namespace skerry::cpu
