// What the C interface's jobs give back, and the wall that no exception passes.
#pragma once

#include "ir/context.h"
#include "skerry/skerry.h"

struct skerry_result { // NOLINT(readability-identifier-naming)
  struct Entry {
    skerry::Severity severity;
    skerry::Place place;
    std::string message;
  };

  void add(const skerry::Context& context, const skerry::Diagnostic& diagnostic);

  bool succeeded = false;
  std::string output, messages, target, kind, report;
  std::vector<Entry> diagnostics;
};

namespace skerry::api {

/// Runs `job`, and gives its result the context's warnings and whatever it threw.
skerry_result* perform(Context& context, function_ref<void(skerry_result&)> job) noexcept;
/// The same in a new context.
skerry_result* performAlone(function_ref<void(Context&, skerry_result&)> job) noexcept;

Source sourceOf(skerry_source source);
/// A flag's value is "true".
void forEachOption(skerry_options options, function_ref<void(std::string_view name, const std::string& value)> take);

} // namespace skerry::api
