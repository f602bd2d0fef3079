// Pipelines of named passes, as mlir-opt's flags and --pass-pipeline describe them.
#pragma once

#include "driver/named_passes/pass_registry.h"

namespace skerry {

class Pipeline {
public:
  /// Is given each run of a pass, and must call its last argument.
  using Wrapper = function_ref<void(const PassDef&, OpRef, function_ref<void()>)>;

  /// `builtin.module(llvm.func(cse, canonicalize{top-down}))`. Throws an Error if the text or a name is wrong.
  static Pipeline parse(std::string_view text);
  /// The same, or a list of passes as `addPass` takes them: `cse, canonicalize{top-down}`.
  static Pipeline parseListOrNested(std::string_view text);
  /// A pass for the top-level op or, if it runs on another kind of op, for those directly inside.
  void addPass(std::string_view name, std::string_view options);
  bool empty() const { return steps.empty(); }

  /// Verifies the result.
  void run(OpRef root, Wrapper wrapper) const;
  /// For a pass that runs a pipeline of its own: verifies nothing.
  void runUnchecked(OpRef op) const;
  bool isFor(OpRef op) const { return anchor == op.name(); }

private:
  /// A pass, or else a list of steps for each op named `anchor` that is directly inside.
  struct Step {
    const PassDef* pass = nullptr;
    PassOptions options;
    std::string anchor;
    std::vector<Step> nested;
  };

  static Step passStep(std::string_view name, std::string_view options);
  static std::vector<Step> parseSteps(llvm::StringRef& text, unsigned depth);
  static void runSteps(ArrayRef<Step> steps, OpRef op, Wrapper wrapper);

  std::string anchor;
  std::vector<Step> steps;
};

} // namespace skerry
