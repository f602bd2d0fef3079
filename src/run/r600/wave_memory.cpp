// A wavefront's fetches, writes to memory and exports.
#include "run/r600/arithmetic.h"
#include "run/r600/wave.h"

#include <cstring>

namespace skerry::r600::sim {
namespace {

using namespace isa;

uint32_t selected(const Vector& value, uint8_t channel, uint32_t one) {
  return channel < 4 ? value[channel] : channel == swizzleOne ? one : 0;
}

ChannelFormat channelFormat(const Fetch& fetch, const DataFormat& data) {
  using enum ChannelFormat::Kind;
  constexpr ChannelFormat::Kind kinds[] = {Normalized, Integer, Scaled, Integer};
  return {data.isFloat ? Float : kinds[static_cast<size_t>(fetch.numberFormat)], data.bytes, fetch.isSigned};
}

KernelArgument::Role roleOf(const CfInstruction& instruction) {
  using enum KernelArgument::Role;
  constexpr KernelArgument::Role roles[] = {Pixel, Position, Parameter, Plain};
  return info(instruction.op).format == CfFormat::Stream ? Stream
                                                         : roles[static_cast<size_t>(instruction.transfer.kind)];
}

} // namespace

void Wave::refuseAccess(const AddressSpace& space, uint32_t address, unsigned lane, uint64_t at, unsigned size,
                        const char* verb) const {
  fault(address, lane,
        space.find(at, size) ? format("misaligned: it {} {} bytes at {}", verb, size, space.describe(at))
                             : format("out of bounds: it {} {}", verb, space.describe(at)));
}

Vector Wave::swizzled(unsigned number, Swizzle swizzle, unsigned lane) const {
  const Vector whole = {gpr(number, 0)[lane], gpr(number, 1)[lane], gpr(number, 2)[lane], gpr(number, 3)[lane]};
  Vector value;
  for (unsigned i = 0; i < 4; ++i) value[i] = selected(whole, swizzle[i], asBits(1));
  return value;
}

void Wave::runFetch(const Fetch& fetch) {
  if (active == 0) return;
  std::array<Vector, laneCount> values = {};
  uint32_t one = asBits(1);
  switch (fetch.op) {
  case FetchOp::SET_GRADIENTS_H:
  case FetchOp::SET_GRADIENTS_V: return;
  case FetchOp::GET_GRADIENTS_H:
  case FetchOp::GET_GRADIENTS_V:
    forEachLane(active, [&](unsigned lane) {
      const unsigned corner = lane & ~3U, neighbour = corner + (fetch.op == FetchOp::GET_GRADIENTS_H ? 1 : 2);
      const Vector from = swizzled(fetch.sourceGpr, fetch.source, corner),
                   to = swizzled(fetch.sourceGpr, fetch.source, neighbour);
      for (unsigned i = 0; i < 4; ++i) values[lane][i] = asBits(asFloat(to[i]) - asFloat(from[i]));
    });
    break;
  case FetchOp::VFETCH:
    if (fetch.numberFormat == NumberFormat::Integer) one = 1;
    if (fetch.resource == resource::Returned)
      fetchReturned(fetch, values);
    else
      fetchVertices(fetch, values);
    break;
  default: fetchTexels(fetch, bound(device.textures, fetch.resource, fetch.address, "texture"), values);
  }
  for (unsigned i = 0; i < 4; ++i)
    if (fetch.destination[i] != swizzleMasked)
      forEachLane(active, [&](unsigned lane) {
        gpr(fetch.destinationGpr, i)[lane] = selected(values[lane], fetch.destination[i], one);
      });
}

void Wave::fetchVertices(const Fetch& fetch, MutableArrayRef<Vector> values) const {
  const AddressSpace& space = bound(device.buffers, fetch.resource, fetch.address, "buffer");
  const DataFormat* data = dataFormatNumbered(fetch.dataFormat);
  if (!data) program.refuse(fetch.address, "Skerry does not know its data format");
  const ChannelFormat channel = channelFormat(fetch, *data);
  const uint32_t stride = program.entry.stage == Stage::Kernel ? 1 : 16;
  const Lanes& indices = gpr(fetch.sourceGpr, fetch.source[0]);
  for (unsigned i = 0; i < 4; ++i) {
    if (!llvm::is_contained(fetch.destination, i)) continue;
    forEachLane(active, [&](unsigned lane) {
      const uint32_t at = indices[lane] * stride + fetch.byteOffset + i * channel.bytes;
      values[lane][i] = i < data->channels
                            ? channel.load(access(space, fetch.address, lane, at, channel.bytes, "reads"))
                        : i == 3 ? channel.one()
                                 : 0;
    });
  }
}

void Wave::fetchReturned(const Fetch& fetch, MutableArrayRef<Vector> values) const {
  forEachLane(active, [&](unsigned lane) {
    const uint32_t own = hardwareId * laneCount + lane, wanted = gpr(fetch.sourceGpr, fetch.source[0])[lane];
    if ((hasReturned >> lane & 1) == 0)
      fault(fetch.address, lane, "no returning atomic has been acknowledged and waited for with WAIT_ACK");
    if (wanted != own || returnSlots[lane] != own)
      fault(fetch.address, lane,
            format("the atomic returns to slot {} and this reads slot {}, but only slot {} is this lane's",
                   returnSlots[lane], wanted, own));
    values[lane][0] = returned[lane];
  });
}

void Wave::fetchTexels(const Fetch& fetch, const Image& image, MutableArrayRef<Vector> values) const {
  using enum FetchOp;
  forEachLane(active, [&](unsigned lane) {
    const Vector source = swizzled(fetch.sourceGpr, fetch.source, lane);
    if (fetch.op == GET_TEXTURE_RESINFO) {
      values[lane] = {uint32_t(image.size[0]), uint32_t(image.size[1]), uint32_t(image.size[2]), 1};
    } else if (fetch.op == LD) {
      Texel texel = {};
      for (unsigned axis = 0; axis < image.axes; ++axis)
        texel[axis] = int32_t(source[axis] + (fetch.offsets[axis] >> 1));
      // The hardware defines this: it reads zeros.
      values[lane] = image.contains(texel) ? image.read(texel) : Vector();
    } else {
      std::array<float, 3> place = {asFloat(source[0]), asFloat(source[1]), asFloat(source[2])};
      for (unsigned axis = 0; axis < (image.isCube ? 2 : 3); ++axis) {
        if (image.isCube) place[axis] -= 1;
        if ((fetch.normalized >> axis & 1) != 0) place[axis] *= float(image.size[axis]);
        place[axis] += float(fetch.offsets[axis]) / 2;
      }
      // Where W is the level of detail, the reference is in Z.
      const float reference = asFloat(source[fetch.op == SAMPLE_C_L || fetch.op == SAMPLE_C_LB ? 2 : 3]);
      values[lane] = image.sample(bound(device.samplers, fetch.sampler, fetch.address, "sampler"), place,
                                  fetch.op >= SAMPLE_C ? std::optional(reference) : std::nullopt);
    }
  });
}

void Wave::runRat(const CfInstruction& instruction) {
  const Transfer& transfer = instruction.transfer;
  const uint32_t address = instruction.address;
  if (!transfer.isIndexed || transfer.burst != 1)
    program.refuse(address, "Skerry knows no write to a RAT but of one register at an index");
  if (active == 0) return;
  if (transfer.base != 0) {
    const Image& image = bound(device.writtenImages, transfer.base, address, "RAT");
    if (transfer.ratOp != RatOp::STORE_TYPED)
      program.refuse(address, "Skerry knows no write to an image but STORE_TYPED");
    return forEachLane(active, [&](unsigned lane) {
      const Vector index = swizzled(transfer.indexGpr, {0, 1, 2, 3}, lane);
      const Texel texel = {int32_t(index[0]), int32_t(index[1]), image.axes == 3 ? int32_t(index[2]) : 0};
      if (!image.contains(texel))
        fault(address, lane,
              format("out of bounds: it writes texel ({}, {}, {}) of {}, which is {} by {} by {}", texel[0], texel[1],
                     texel[2], image.name, image.size[0], image.size[1], image.size[2]));
      image.write(texel, swizzled(transfer.gpr, transfer.swizzle, lane));
    });
  }
  const AddressSpace& global = bound(device.buffers, resource::Global, address, "buffer");
  const bool isRaw = transfer.ratOp == RatOp::STORE_RAW || transfer.ratOp == RatOp::STORE_DWORD;
  if (!isRaw) return forEachLane(active, [&](unsigned lane) { runAtomic(instruction, global, lane); });
  forEachLane(active, [&](unsigned lane) {
    const uint64_t index = gpr(transfer.indexGpr, 0)[lane];
    for (unsigned i = 0; i < 4; ++i)
      if (transfer.swizzle[i] != swizzleMasked)
        std::memcpy(access(global, address, lane, 4 * (index + i), 4, "writes"), &gpr(transfer.gpr, i)[lane], 4);
  });
}

void Wave::runAtomic(const CfInstruction& instruction, const AddressSpace& global, unsigned lane) {
  const Transfer& transfer = instruction.transfer;
  const Vector data = swizzled(transfer.gpr, transfer.swizzle, lane);
  const uint32_t other = data[transfer.ratOp == RatOp::CMPXCHG_INT && program.chip().isCayman() ? 2 : 3];
  const uint64_t at = 4 * uint64_t(gpr(transfer.indexGpr, 0)[lane]);
  // MSKOR writes bytes, and a buffer may end inside a dword, so only the bytes that it can change must exist.
  const unsigned size = transfer.ratOp == RatOp::MSKOR ? (std::bit_width(data[0] | other) + 7) / 8 : 4;
  if (size == 0) return;
  char* place = global.find(at, size);
  if (!place) refuseAccess(global, instruction.address, lane, size < 4 ? at + size - 1 : at, size, "writes");
  uint32_t old = 0;
  std::memcpy(&old, place, size);
  const uint32_t changed = atomicResult(transfer.ratOp, old, data[0], other);
  std::memcpy(place, &changed, size);
  if (!transfer.returns) return;
  returned[lane] = old;
  returnSlots[lane] = data[1];
  const LaneMask own = LaneMask(1) << lane;
  hasReturned &= ~own;
  awaitsReturn = transfer.isAcknowledged ? awaitsReturn | own : awaitsReturn & ~own;
}

void Wave::runExport(const CfInstruction& instruction) {
  const Transfer& transfer = instruction.transfer;
  const KernelArgument::Role role = roleOf(instruction);
  const bool isStream = role == KernelArgument::Role::Stream;
  if (transfer.isIndexed) program.refuse(instruction.address, "Skerry knows no indexed stream output");
  for (unsigned step = 0; step < transfer.burst && transfer.gpr + step < gprCount; ++step) {
    const unsigned stream = static_cast<unsigned>(instruction.op) - static_cast<unsigned>(CfOp::MEM_STREAM0);
    // As on the hardware, an export that nothing is bound to is dropped.
    const auto found = device.outputs.find({role, isStream ? stream : transfer.base + step});
    if (found == device.outputs.end()) continue;
    const Rows& rows = found->second;
    const size_t first = isStream ? transfer.base + 4 * step : 0;
    forEachLane(active & ~killed, [&](unsigned lane) {
      const Vector value = swizzled(transfer.gpr + step, transfer.swizzle, lane);
      for (unsigned i = 0; i < 4; ++i) {
        if (transfer.swizzle[i] == swizzleMasked) continue;
        if (first + i < rows.words)
          std::memcpy(rows.at(firstItem + lane, first + i), &value[i], 4);
        else if (isStream)
          fault(instruction.address, lane,
                format("out of bounds: it writes dword {} of a row of {}", first + i, rows.words));
      }
    });
  }
}

} // namespace skerry::r600::sim
