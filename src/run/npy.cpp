#include "run/npy.h"

#include "ir/diagnostics.h"
#include "support/limits.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>

namespace skerry {
namespace {

constexpr llvm::StringRef magic = "\x93NUMPY";
constexpr size_t mostAxes = 64; // As in NumPy.

/// What follows `'key':` in the header, which is a Python dictionary.
llvm::StringRef valueOf(llvm::StringRef header, llvm::StringRef key) {
  return header.split(("'" + key + "'").str()).second.split(':').second.ltrim();
}

bool isNumber(llvm::StringRef descriptor) {
  return descriptor.size() > 2 && llvm::StringRef("iufc").contains(descriptor[1]) &&
         llvm::is_contained({"2", "4", "8", "16"}, descriptor.substr(2));
}

void reverseEach(MutableArrayRef<char> bytes, size_t size) {
  for (; !bytes.empty(); bytes = bytes.drop_front(size)) std::ranges::reverse(bytes.take_front(size));
}

} // namespace

NpyArray NpyArray::parse(const Source& file) {
  const auto refuse = [&](const std::string& why) { failInFile(file.name(), why); };
  const llvm::StringRef bytes = file.text();
  if (bytes.starts_with("PK")) refuse("this is a .npz archive; save each array by itself, with numpy.save");
  if (!bytes.starts_with(magic) || bytes.size() < 12 || bytes[6] < 1 || bytes[6] > 3) refuse("this is not a .npy file");
  using namespace llvm::support::endian;
  const size_t start =
      bytes[6] == 1 ? 10 + size_t(read16le(bytes.data() + 8)) : 12 + size_t(read32le(bytes.data() + 8));
  if (start > bytes.size()) refuse("the file ends inside its header");
  const llvm::StringRef header = bytes.take_front(start), data = bytes.drop_front(start);

  const llvm::StringRef type = valueOf(header, "descr"), shape = valueOf(header, "shape").split(')').first;
  const llvm::StringRef descriptor = type.starts_with("'") ? type.drop_front().split('\'').first : "";
  if (type.empty() || !shape.starts_with("(")) refuse("the header gives no type or no shape");
  if (type.contains("'>") && !isNumber(descriptor))
    refuse("the array is big-endian; save it after astype(dtype.newbyteorder('<'))");
  if (type.contains("'|O")) refuse("the array holds Python objects");

  std::vector<uint64_t> sizes;
  uint64_t count = 1, longAxes = 0, itemSize = 0;
  for (const llvm::StringRef axis : llvm::split(shape.drop_front(), ',')) {
    uint64_t size = 1;
    if (!axis.trim().empty() && axis.trim().getAsInteger(10, size)) refuse("the header's shape is malformed");
    if (!axis.trim().empty()) sizes.push_back(size);
    count = llvm::SaturatingMultiply(count, size);
    longAxes += size > 1;
  }
  if (valueOf(header, "fortran_order").starts_with("True") && longAxes > 1)
    refuse("the array is in Fortran order; save it after numpy.ascontiguousarray");
  if (llvm::StringRef("biufcV").contains(descriptor.substr(1, 1)) && !descriptor.substr(2).getAsInteger(10, itemSize) &&
      llvm::SaturatingMultiply(count, itemSize) != data.size())
    refuse(format("the header promises {} elements of {} bytes, but {} bytes follow it", count, itemSize, data.size()));
  NpyArray array{header.str(), descriptor.str(), {data.begin(), data.end()}, std::move(sizes)};
  if (descriptor.starts_with(">") && isNumber(descriptor)) {
    array.descriptor[0] = array.header[descriptor.data() - header.data()] = '<';
    reverseEach(array.data, descriptor[1] == 'c' ? itemSize / 2 : itemSize);
  }
  return array;
}

NpyArray NpyArray::zeros(std::string_view type, ArrayRef<uint64_t> shape) {
  const llvm::StringRef name = type == "bf16" ? "u16" : type;
  unsigned bits = 0;
  if (name.substr(1).getAsInteger(10, bits) || !llvm::is_contained({8U, 16U, 32U, 64U}, bits) ||
      !llvm::StringRef(bits == 8 ? "iu" : "iuf").contains(name.front()))
    fail(Location(), "'{}' is no element type; they are i8 to i64, u8 to u64, f16, bf16, f32 and f64", type);
  if (shape.size() > mostAxes) fail(Location(), "an array has at most {} axes", mostAxes);
  uint64_t size = bits / 8;
  std::string axes;
  for (const uint64_t axis : shape) {
    size = llvm::SaturatingMultiply(size, axis);
    axes += format("{}, ", axis);
  }
  if (size > limits::simulatedVariableBytes)
    fail(Location(), "an array takes at most {} bytes", limits::simulatedVariableBytes);

  const std::string descriptor = format("{}{}{}", bits == 8 ? '|' : '<', name.front(), bits / 8);
  std::string text = format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", descriptor, axes);
  text.resize(llvm::alignTo(10 + text.size() + 1, 64) - 10, ' ');
  text.back() = '\n';
  std::string header = magic.str() + std::string("\1\0\0\0", 4) + text;
  llvm::support::endian::write16le(&header[8], static_cast<uint16_t>(text.size()));
  return {std::move(header), descriptor, std::vector<char>(size), shape};
}

} // namespace skerry
