#include "driver/report.h"

#include "support/printable.h"

#include <llvm/Support/JSON.h>

namespace skerry {

std::string reportAsTable(std::string_view file, const Compiled& compiled, const Timings& timings) {
  std::string text =
      format("{}: {} bytes of {} for {}\n", printable(file), compiled.code.size(), compiled.kind, compiled.target);
  for (const KernelUsage& kernel : compiled.kernels) {
    text += format("kernel {}\n", printable(kernel.name));
    for (const auto& [name, value] : kernel.figures) text += format("{:10}  {}\n", value, name);
  }
  return text + "stages\n" + timings.table();
}

std::string reportAsJson(std::string_view file, const Compiled& compiled, const Timings& timings) {
  const auto asText = [](std::string_view bytes) {
    return llvm::json::isUTF8(bytes) ? std::string(bytes) : llvm::json::fixUTF8(bytes);
  };
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::json::OStream out(stream);
  out.object([&] {
    out.attribute("file", asText(file));
    out.attribute("target", compiled.target);
    out.attribute("kind", llvm::StringRef(toString(compiled.kind)));
    out.attribute("bytes", compiled.code.size());
    out.attributeArray("kernels", [&] {
      for (const KernelUsage& kernel : compiled.kernels)
        out.object([&] {
          out.attribute("name", asText(kernel.name));
          for (const auto& [name, value] : kernel.figures) out.attribute(name, value);
        });
    });
    out.attributeObject("nanoseconds", [&] {
      for (const auto& [stage, time] : timings.stages()) out.attribute(stage, std::chrono::nanoseconds(time).count());
    });
  });
  return text + "\n";
}

} // namespace skerry
