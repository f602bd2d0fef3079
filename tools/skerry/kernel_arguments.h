// The ARGs of `skerry run`, and the files behind them.
#pragma once

#include "command_line.h"
#include "run/launch.h"
#include "run/npy.h"

namespace skerry {

class KernelArguments {
public:
  /// Reads the files. Throws UsageError for a malformed ARG, and Error for a bad file.
  KernelArguments(Context& context, const Arguments& words);

  /// They point into this object's arrays.
  std::vector<KernelArgument> bind();
  /// Writes the `out:` and `inout:` files.
  void saveOutputs(const std::string& kernelPath) const;
  /// The first element of an output that is not within `absolute + relative * |other's|` of the other's, in words;
  /// empty if there is none. Integers must be equal, and a NaN equals a NaN.
  std::string firstDifference(const KernelArguments& other, double relative, double absolute) const;

private:
  struct File {
    std::string path;
    NpyArray array;
    bool isOutput;
  };

  void addFile(llvm::StringRef mode, llvm::StringRef rest);

  std::vector<File> files;
  /// Each with the index of its file, if it is a buffer.
  std::vector<std::pair<KernelArgument, size_t>> arguments;
};

} // namespace skerry
