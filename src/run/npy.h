// NumPy's .npy files, as its "NPY format" page describes them.
#pragma once

#include "ir/source.h"

namespace skerry {

struct NpyArray {
  /// Takes any array of numbers or records in C order, and makes numbers little-endian. Throws at the file otherwise.
  static NpyArray parse(const Source& file);
  /// Zeros, of a type such as "f32" or "u8". A bf16 is kept as a uint16. Throws if the type or the size will not do.
  static NpyArray zeros(std::string_view type, ArrayRef<uint64_t> shape);

  /// All of the file that comes before the data.
  std::string header;
  /// Such as "<f4"; empty for records.
  std::string descriptor;
  std::vector<char> data;
  std::vector<uint64_t> shape;
};

} // namespace skerry
