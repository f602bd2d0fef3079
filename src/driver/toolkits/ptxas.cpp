#include "driver/toolkits/ptxas.h"

#include "ir/diagnostics.h"
#include "ir/symbol_table.h"
#include "support/subprocess.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace skerry {
namespace {

constexpr size_t mostMessages = 10, longestMessage = 500;
constexpr std::string_view cubinMagic = "\177ELF", fatbinMagic = "\x50\xED\x55\xBA";

std::string targetOf(llvm::StringRef ptx) {
  return ptx.split("\n.target").second.ltrim().take_until([](char c) { return c == ',' || llvm::isSpace(c); }).str();
}

/// The scratch file is gone when the user reads this, so each message quotes its line of PTX.
std::string quoteMessages(llvm::StringRef log, llvm::StringRef path, llvm::StringRef ptx) {
  SmallVector<llvm::StringRef, 0> lines, messages;
  ptx.split(lines, '\n');
  log.trim().split(messages, '\n', mostMessages, /*KeepEmpty=*/false);
  std::string text;
  for (llvm::StringRef message : ArrayRef(messages).take_front(mostMessages)) {
    size_t line = 0;
    if (message.contains(path)) message = message.split(path).second;
    message = message.take_front(longestMessage);
    if (message.consume_front(", line ") && !message.consumeInteger(10, line) && line - 1 < lines.size())
      text += format("\n  {}\n    in: {}", message.ltrim("; ").str(), lines[line - 1].trim().str());
    else
      text += "\n  " + message.str();
  }
  return text;
}

/// Only ptxas knows which functions the driver provides.
void blameUndefined(llvm::StringRef log, OpRef module) {
  const std::string_view name = log.split("Unresolved extern function '").second.split('\'').first;
  if (const OpRef declaration = name.empty() ? OpRef() : Symbols(module).find(name))
    fail(declaration.location(), "'{}' is used, but defined nowhere; `--emit ptx` leaves it to be linked later", name);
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

std::string assemblePtx(const std::string& ptxas, std::string_view ptx, const AssemblerOptions& options, OpRef module) {
  const Location user = module.location();
  ScratchFolder folder;
  if (const std::error_code error = folder.write("kernel.ptx", ptx))
    fail(user, "cannot write ptxas's input under {}: {}; set TMPDIR", ScratchFolder::parent(), error.message());
  const std::string input = folder.path("kernel.ptx"), output = folder.path("kernel.cubin");

  std::string log;
  const auto run = [&](ArrayRef<std::string> words, std::string_view product, std::string_view magic) {
    ProgramResult result = runSubprocess(words, options.mostSeconds);
    log = std::move(result.log);
    if (!result.failure.empty()) fail(user, "{} {}{}", words[0], result.failure, quoteMessages(log, input, ptx));
    if (result.status != 0) {
      blameUndefined(log, module);
      fail(user, "{} refused the PTX, with exit status {}{}", words[0], result.status, quoteMessages(log, input, ptx));
    }
    std::string bytes = folder.read(product);
    if (!bytes.starts_with(magic)) fail(user, "{} wrote {}", words[0], bytes.empty() ? "nothing" : "no valid binary");
    return bytes;
  };

  const std::string chip = targetOf(ptx);
  std::vector<std::string> words{ptxas, "-arch=" + chip, options.level == 0 ? "-O0" : "-O3", input, "-o", output};
  if (ptx.find("\n.file") != std::string_view::npos) words.emplace_back("-lineinfo");
  llvm::append_range(words, options.flags);
  if (options.kernels) words.emplace_back("-v");
  std::string cubin = run(words, "kernel.cubin", cubinMagic);
  if (options.kernels) *options.kernels = usageIn(log);
  if (!options.fat) return cubin;

  llvm::SmallString<128> packer(llvm::sys::path::parent_path(ptxas));
  llvm::sys::path::append(packer, "fatbinary");
  const std::string fat = folder.path("kernel.fatbin"), number = chip.substr(chip.find('_') + 1);
  return run({std::string(packer), "-64", format("--image3=kind=elf,sm={},file={}", number, output),
              format("--image3=kind=ptx,sm={},file={}", number, input), "--create=" + fat},
             "kernel.fatbin", fatbinMagic);
}

} // namespace skerry
