#include "run/cpu/tensor_map.h"

#include "dialects/llvm/instructions.ops.h"
#include "run/cpu/decoder.h"

namespace skerry::cpu {
namespace {

struct ElementType {
  Type type;
  bool isSigned = false;
};

/// By the numbers of `tensormap.replace.elemtype`. The flushing f32 and the tf32 forms count as f32.
ElementType elementTypeOf(uint32_t number) {
  const ElementType all[] = {{types::i8},        {types::i16}, {types::i32}, {types::i32, true}, {types::i64},
                             {types::i64, true}, {types::f16}, {types::f32}, {types::f32},       {types::f64},
                             {types::bf16},      {types::f32}, {types::f32}};
  return number < std::size(all) ? all[number] : ElementType();
}

ll::AtomicBinOp operationOn(ElementType element, ll::AtomicBinOp operation) {
  using enum ll::AtomicBinOp;
  if (operation == add) return isFloat(element.type) ? fadd : add;
  if (operation == umin) return isFloat(element.type) ? fmin : element.isSigned ? min : umin;
  if (operation == umax) return isFloat(element.type) ? fmax : element.isSigned ? max : umax;
  return operation;
}

/// What is wrong with the map for a copy with so many coordinates; empty if nothing is.
std::string_view faultOf(const TensorMap& map, size_t axes) {
  constexpr uint32_t longestBox = 256;
  if (map.lastAxis + size_t(1) != axes) return "the tensor map has another rank than the copy";
  if (!elementTypeOf(map.elementType).type || map.interleave != 0 || map.swizzle > 3 || map.fill != 0)
    return "the CPU executor does not support this tensor map's element type, interleaving, swizzle or fill";
  for (size_t axis = 0; axis < axes; ++axis) {
    if (map.box[axis] == 0 || map.box[axis] > longestBox) return "the sides of a tensor map's box must be 1 to 256";
    if (map.steps[axis] != 1) return "the CPU executor does not support tensor maps with element strides";
    if ((axis == 0 ? map.address : map.strides[axis - 1]) % 16 != 0)
      return "misaligned tensor map: its address and strides must be multiples of 16";
  }
  return {};
}

/// The global address of element `index` of the box; none if that is outside the tensor.
std::optional<Word> locate(const TensorMap& map, ArrayRef<int32_t> corner, Word index, Word elementBytes) {
  Word address = map.address;
  for (size_t axis = 0; axis < corner.size(); index /= map.box[axis++]) {
    const Word position = corner[axis] + index % map.box[axis];
    if (position >= map.sizes[axis]) return std::nullopt;
    address += position * (axis == 0 ? elementBytes : map.strides[axis - 1]);
  }
  return address;
}

} // namespace

std::optional<TensorMap::Field> TensorMap::fieldNamed(std::string_view name) {
  constexpr std::pair<std::string_view, Field> fields[] = {
      {"global_address", {offsetof(TensorMap, address), 8, false}},
      {"global_stride", {offsetof(TensorMap, strides), 8, true}},
      {"global_dim", {offsetof(TensorMap, sizes), 4, true}},
      {"box_dim", {offsetof(TensorMap, box), 4, true}},
      {"element_stride", {offsetof(TensorMap, steps), 4, true}},
      {"rank", {offsetof(TensorMap, lastAxis), 4, false}},
      {"elemtype", {offsetof(TensorMap, elementType), 4, false}},
      {"interleave_layout", {offsetof(TensorMap, interleave), 4, false}},
      {"swizzle_mode", {offsetof(TensorMap, swizzle), 4, false}},
      {"fill_mode", {offsetof(TensorMap, fill), 4, false}}};
  for (const auto& [known, field] : fields)
    if (known == name) return field;
  return std::nullopt;
}

Word TensorCopy::run(Warp& warp, unsigned lane, uint32_t site) const {
  TensorMap tensor;
  std::memcpy(&tensor, MemoryPort(warp, {Space::Generic, sizeof(tensor), 64}, site).read(lane, map).data,
              sizeof(tensor));
  if (const std::string_view fault = faultOf(tensor, corner.size()); !fault.empty())
    warp.fault(site, lane, std::string(fault));
  if (tile % 128 != 0) warp.fault(site, lane, "misaligned tensor copy: its shared address must be a multiple of 128");

  const ElementType element = elementTypeOf(tensor.elementType);
  const uint32_t size = bitWidth(element.type) / 8;
  const auto [update, arithmetic] =
      Decoder::atomicUpdate(operationOn(element, reduction.value_or(ll::AtomicBinOp::xchg)), element.type, 8 * size);
  const Word rowBytes = std::max<Word>(Word(tensor.box[0]) * size, Word(16) << tensor.swizzle);
  Word count = 1;
  for (size_t axis = 0; axis < corner.size(); ++axis) count *= tensor.box[axis];

  MemoryPort shared(warp, {Space::Shared, size, size}, site);
  MemoryPort global(warp, {Space::Global, size, size, reduction ? Atomicity::WithinDevice : Atomicity::None}, site);
  for (Word i = 0; i < count; ++i) {
    const Word plain = tile + i / tensor.box[0] * rowBytes + i % tensor.box[0] * size;
    const Word inTile = plain ^ (plain / 128 & lowBits(tensor.swizzle)) * 16;
    const std::optional<Word> inTensor = locate(tensor, corner, i, size);
    if (toShared) {
      shared.store(lane, inTile, inTensor ? global.load(global.read(lane, *inTensor), 0, size) : Cell());
      continue;
    }
    Cell cell = shared.load(shared.read(lane, inTile), 0, size);
    if (!inTensor) continue;
    if (reduction)
      cell.bits = update(arithmetic, global.load(global.read(lane, *inTensor), 0, size).bits, cell.bits, 0).value_or(0);
    global.store(lane, *inTensor, cell);
  }
  return count * size;
}

} // namespace skerry::cpu
