// A module of the C interface, and the handles into it.
#pragma once

#include "api/result.h"
#include "ir/builder.h"

#include <mutex>

struct skerry_module { // NOLINT(readability-identifier-naming)
  /// Throws the error that it has kept, or else the verifier's.
  skerry::OpRef verified();
  void replace(skerry::Module contents);

  // Each throws unless the handle is one of this module's, and still holds.
  skerry::OpRef opOf(skerry_op op);
  skerry::Body& bodyOf(skerry_handle handle);
  skerry::Attr attrOf(skerry_attr attr);
  skerry::Type typeOf(skerry_attr type);

  skerry_handle handleOf(skerry::Body& body, uint32_t id) { return {this, &body, id, generation}; }
  skerry_op handleOf(skerry::OpRef op) { return {op ? handleOf(op.body(), op.id().index) : skerry_handle{this}}; }
  skerry_attr handleOf(skerry::Attr attr) { return {{this, attr.raw()}}; }

  std::mutex turn;
  skerry::Context context;
  std::optional<skerry::Module> contents = skerry::createModule(context);
  uint32_t generation = 0;
  bool isVerified = true;
  std::optional<skerry::Diagnostic> keptError;
};

namespace skerry::api {

/// Runs `job` in the module's turn. What it throws is kept, unless there is an earlier error.
void attempt(skerry_module* module, function_ref<void(skerry_module&)> job) noexcept;

/// The same for a job with a value, which is null or zero after a failure.
template <class Job>
auto ask(skerry_module* module, Job job) noexcept {
  decltype(job(*module)) answer{};
  if constexpr (requires { answer.handle; }) answer.handle.module = module;
  attempt(module, [&](skerry_module& own) { answer = job(own); });
  return answer;
}

/// Throws if the op has no such region.
RegionRef regionOf(OpRef op, size_t index);
OpRef parentOf(Body& body, Block block);

skerry_result* performOn(skerry_module* module, function_ref<void(skerry_module&, skerry_result&)> job) noexcept;

} // namespace skerry::api
