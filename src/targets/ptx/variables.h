// The variables of a module, with their initial values.
#pragma once

#include "dialects/llvm/constant_image.h"
#include "targets/ptx/emitter.h"

namespace skerry::ptx {

class VariableWriter {
public:
  VariableWriter(ModuleState& module, OpRef root, TextBuffer& out);

  /// Writes the variable, after those whose addresses it holds, unless it has been written.
  void write(OpRef global);

private:
  enum class State : uint8_t { Unseen, Waiting, Declared, Written };

  void writeHeader(OpRef global, const ll::ConstantImage& image, bool isDefinition);
  void writeAddress(OpRef global, const ll::Relocation& relocation);
  void writeValues(OpRef global, const ll::ConstantImage& image);
  unsigned elementSize(OpRef global, const ll::ConstantImage& image) const;

  ModuleState& module;
  TextBuffer& out;
  /// The names of the variables that the host reaches too.
  DenseSet<Attr> managed;
  IdMap<Op, State> states;
};

} // namespace skerry::ptx
