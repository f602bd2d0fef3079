// Running NVIDIA's assembler.
#pragma once

#include "ir/op_ref.h"
#include "support/kernel_usage.h"

namespace skerry {

struct AssemblerOptions {
  unsigned level = 2;
  ArrayRef<std::string> flags;
  /// Wraps the cubin and the PTX in a fat binary, with the `fatbinary` program beside ptxas.
  bool fat = false;
  /// Gets what ptxas says of each kernel, unless it is null.
  std::vector<KernelUsage>* kernels = nullptr;
  double mostSeconds = 0;
};

/// The cubin that the program `ptxas` makes of `ptx`, for the chip in its `.target`. Its messages are errors in
/// `module`, whose PTX it is.
std::string assemblePtx(const std::string& ptxas, std::string_view ptx, const AssemblerOptions& options, OpRef module);

} // namespace skerry
