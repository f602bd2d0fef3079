#include "driver/toolkits/ptxas.h"

#include "ir/diagnostics.h"
#include "support/output_file.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

namespace skerry {
namespace {

constexpr unsigned timeLimitSeconds = 900;
constexpr size_t mostMessages = 10;

std::string contentsOf(const std::string& path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  return buffer ? (*buffer)->getBuffer().str() : "";
}

std::string targetOf(llvm::StringRef ptx) {
  return ptx.split("\n.target").second.ltrim().take_until([](char c) { return c == ',' || llvm::isSpace(c); }).str();
}

/// The scratch file is gone when the user reads this, so each message quotes its line of PTX.
std::string quoteMessages(llvm::StringRef log, llvm::StringRef path, llvm::StringRef ptx) {
  SmallVector<llvm::StringRef, 0> lines, messages;
  ptx.split(lines, '\n');
  log.trim().split(messages, '\n');
  std::string text;
  for (llvm::StringRef message : ArrayRef(messages).take_front(mostMessages)) {
    size_t line = 0;
    if (message.contains(path)) message = message.split(path).second;
    if (message.consume_front(", line ") && !message.consumeInteger(10, line) && line - 1 < lines.size())
      text += format("\n  {}\n    in: {}", message.ltrim("; ").str(), lines[line - 1].trim().str());
    else
      text += "\n  " + message.str();
  }
  return text;
}

/// From the log of `ptxas -v`, where each figure stands before its words, and is left out if it is zero.
std::vector<KernelUsage> usageIn(llvm::StringRef log) {
  constexpr std::pair<std::string_view, llvm::StringLiteral> figures[] = {{"registers", " registers"},
                                                                          {"shared_bytes", " bytes smem"},
                                                                          {"stack_bytes", " bytes stack frame"},
                                                                          {"spilled_bytes", " bytes spill stores"}};
  std::vector<KernelUsage> kernels;
  for (const llvm::StringRef entry : llvm::drop_begin(llvm::split(log, "Compiling entry function '"))) {
    KernelUsage& kernel = kernels.emplace_back(KernelUsage{entry.split('\'').first.str()});
    for (const auto& [name, words] : figures) {
      uint64_t value = 0;
      if (entry.contains(words)) entry.split(words).first.rsplit(' ').second.getAsInteger(10, value);
      kernel.figures.emplace_back(name, value);
    }
  }
  return kernels;
}

} // namespace

std::string assemblePtx(const std::string& ptxas, std::string_view ptx, const AssemblerOptions& options,
                        Location user) {
  llvm::SmallString<128> folder;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("skerry", folder))
    fail(user, "cannot make a scratch folder for ptxas: {}", error.message());
  const llvm::scope_exit cleanUp([&] { [[maybe_unused]] auto ignored = llvm::sys::fs::remove_directories(folder); });
  const std::string input = (folder + "/kernel.ptx").str(), output = (folder + "/kernel.cubin").str(),
                    log = (folder + "/log").str();
  if (const std::error_code error = writeOutput(input, [&](llvm::raw_ostream& out) { out << ptx; }))
    fail(user, "cannot write ptxas's input {}: {}", input, error.message());

  const auto run = [&](ArrayRef<std::string> words, const std::string& result) {
    const SmallVector<llvm::StringRef> arguments(words);
    std::string cause;
    const int status = llvm::sys::ExecuteAndWait(words[0], arguments, std::nullopt,
                                                 {llvm::StringRef(), llvm::StringRef(log), llvm::StringRef(log)},
                                                 timeLimitSeconds, 0, &cause);
    if (status < 0) fail(user, "{} did not finish: {}", words[0], cause);
    if (status > 0) fail(user, "{} refused the PTX:{}", words[0], quoteMessages(contentsOf(log), input, ptx));
    std::string bytes = contentsOf(result);
    if (bytes.empty()) fail(user, "{} wrote nothing", words[0]);
    return bytes;
  };

  const std::string chip = targetOf(ptx);
  std::vector<std::string> words{ptxas, "-arch=" + chip, options.level == 0 ? "-O0" : "-O3", input, "-o", output};
  if (ptx.find("\n.file") != std::string_view::npos) words.emplace_back("-lineinfo");
  llvm::append_range(words, options.flags);
  if (options.kernels) words.emplace_back("-v");
  std::string cubin = run(words, output);
  if (options.kernels) *options.kernels = usageIn(contentsOf(log));
  if (!options.fat) return cubin;

  llvm::SmallString<128> packer(llvm::sys::path::parent_path(ptxas));
  llvm::sys::path::append(packer, "fatbinary");
  const std::string fat = (folder + "/kernel.fatbin").str(), number = chip.substr(chip.find('_') + 1);
  return run({std::string(packer), "-64", format("--image3=kind=elf,sm={},file={}", number, output),
              format("--image3=kind=ptx,sm={},file={}", number, input), "--create=" + fat},
             fat);
}

} // namespace skerry
