#include "api/result.h"

#include "llvm_bridge/guard.h"

void skerry_result::add(const skerry::Context& context, const skerry::Diagnostic& diagnostic) {
  messages += render(context, diagnostic);
  for (const skerry::Diagnostic& each : withItsNotes(context, diagnostic))
    diagnostics.push_back({each.severity, placeOf(context, each), each.message});
}

namespace skerry::api {
namespace {

/// Stands for a result that there was no memory for.
constexpr skerry_result* outOfMemory = nullptr;

} // namespace

skerry_result* perform(Context& context, function_ref<void(skerry_result&)> job) noexcept try {
  installLlvmErrorHandlers();
  auto result = std::make_unique<skerry_result>();
  std::optional<Diagnostic> error;
  try {
    job(*result);
  } catch (Error& thrown) {
    error = std::move(thrown.diagnostic);
  } catch (const std::bad_alloc&) {
    return outOfMemory;
  } catch (const std::exception& thrown) {
    error = {.message = thrown.what()};
  }
  for (const Diagnostic& warning : std::exchange(context.warnings, {})) result->add(context, warning);
  if (error) result->add(context, *error);
  result->succeeded = !error;
  return result.release();
} catch (const std::bad_alloc&) {
  return outOfMemory;
}

skerry_result* performAlone(function_ref<void(Context&, skerry_result&)> job) noexcept try {
  Context context;
  return perform(context, [&](skerry_result& result) { job(context, result); });
} catch (const std::bad_alloc&) {
  return outOfMemory;
}

Source sourceOf(skerry_source source) {
  if (!source.data && !source.name) fail(Location(), "the source has neither data nor a file's name");
  if (!source.data) return Source::read(source.name);
  return Source::fromText(source.name ? source.name : "<source>", {static_cast<const char*>(source.data), source.size});
}

void forEachOption(skerry_options options, function_ref<void(std::string_view, const std::string&)> take) {
  for (; options && *options; ++options) {
    const std::string_view option = *options;
    const size_t equals = option.find('=');
    take(option.substr(0, equals), std::string(equals == std::string_view::npos ? "true" : option.substr(equals + 1)));
  }
}

} // namespace skerry::api

bool skerry_result_succeeded(const skerry_result* result) { return result && result->succeeded; }

skerry_bytes skerry_result_output(const skerry_result* result) {
  return result ? skerry_bytes{result->output.c_str(), result->output.size()} : skerry_bytes{"", 0};
}

const char* skerry_result_messages(const skerry_result* result) {
  return result ? result->messages.c_str() : "skerry: error: out of memory\n";
}

size_t skerry_result_diagnostic_count(const skerry_result* result) { return result ? result->diagnostics.size() : 0; }

skerry_diagnostic skerry_result_diagnostic(const skerry_result* result, size_t index) {
  if (index >= skerry_result_diagnostic_count(result)) return {"", "", 0, 0, ""};
  const auto& [severity, place, message] = result->diagnostics[index];
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it is a whole literal.
  return {toString(severity).data(), place.file.c_str(), place.line, place.column, message.c_str()};
}

const char* skerry_result_target(const skerry_result* result) { return result ? result->target.c_str() : ""; }
const char* skerry_result_kind(const skerry_result* result) { return result ? result->kind.c_str() : ""; }
const char* skerry_result_report(const skerry_result* result) { return result ? result->report.c_str() : ""; }
void skerry_result_free(skerry_result* result) { delete result; }
