// Chooses the command. Under the name skerry-opt or skerry-translate it is that one command.
#include "commands.h"
#include "llvm_bridge/guard.h"
#include "support/printable.h"
#include "support/suggest.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <csignal>
#include <cstdio>

namespace skerry {
namespace {

struct Command {
  std::string_view name;
  int (*run)(Arguments);
};

constexpr Command commands[] = {{"compile", compileCommand}, {"run", runCommand},
                                {"opt", optCommand},         {"translate", translateCommand},
                                {"link", linkCommand},       {"completion", completionCommand}};

constexpr std::string_view help = R"(Skerry compiles and runs GPU kernels from MLIR, LLVM IR and SPIR-V.

Usage: skerry COMMAND [OPTIONS]

Commands:
  compile     Compile a module for a GPU
  run         Run a kernel: on the CPU, which checks it, or on a GPU
  opt         Read, verify, transform and print MLIR, with mlir-opt's flags
  translate   Convert between MLIR, LLVM IR and SPIR-V, with mlir-translate's flags
  link        Link SPIR-V modules into one
  completion  Print a script that completes commands in bash, zsh or fish

Examples:
  skerry compile kernel.mlir --target sm_90
  skerry compile kernel.ll --target sm_80 -o kernel.cubin
  skerry run kernel.mlir --grid 4 --block 256 in:x.npy out:y.npy:f32:1024
  skerry opt kernel.mlir --canonicalize

`skerry COMMAND --help` lists a command's options, and `skerry --version` gives the version.
The exit status is 0 when done, 1 for bad input, and 2 for a wrong call.
)";

int dispatch(llvm::StringRef program, Arguments arguments) {
  const bool completes = !arguments.empty() && arguments.front() == "complete";
  if (completes) arguments.erase(arguments.begin());
  const auto run = [&](const Command& command) {
    return completes ? complete(command.run, arguments) : command.run(std::move(arguments));
  };
  if (program.consume_front("skerry-"))
    for (const Command& command : commands)
      if (command.name == std::string_view(program)) return run(command);

  if (completes && arguments.size() < 2) {
    for (const Command& command : commands) show(format("{}\n", command.name));
    return 0;
  }
  if (arguments.empty()) throw UsageError("a command is missing");
  const std::string first = arguments.front();
  arguments.erase(arguments.begin());
  if (first == "--version" || first == "--help" || first == "-h") {
    show(first == "--version" ? format("{}\n", versionText) : std::string(help));
    return 0;
  }
  SmallVector<std::string_view> names;
  for (const Command& command : commands) {
    if (command.name == first) return run(command);
    names.push_back(command.name);
  }
  throw UsageError(format("unknown command '{}'{}", first, didYouMean(first, names)));
}

} // namespace

void show(std::string_view text) {
  save("-", [&](llvm::raw_ostream& out) { out << text; });
}

void complain(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

bool runAndReport(Context& context, function_ref<void()> job, function_ref<void(std::string_view)> say) {
  std::optional<Diagnostic> error;
  try {
    job();
  } catch (Error& thrown) {
    error = std::move(thrown.diagnostic);
  }
  for (const Diagnostic& warning : context.warnings) say(render(context, warning));
  if (error) say(render(context, *error));
  return !error;
}

void save(const std::string& path, Writer write) {
  saveAll(path, [&](size_t, llvm::raw_ostream& out) { write(out); });
}

void saveAll(ArrayRef<std::string> paths, function_ref<void(size_t, llvm::raw_ostream&)> write) {
  const auto check = [](std::error_code error, const std::string& path) {
    if (error) failInFile(path == "-" ? "<stdout>" : path, "cannot write the file: " + error.message());
  };
  OutputFiles files;
  for (size_t i = 0; i < paths.size(); ++i)
    check(files.add(paths[i], [&](llvm::raw_ostream& out) { write(i, out); }), paths[i]);
  std::string failed;
  check(files.commit(failed), failed);
}

void protectInput(const std::string& input, const std::string& output) {
  if (input != "-" && output != "-" && llvm::sys::fs::equivalent(output, input) &&
      llvm::sys::fs::is_regular_file(input))
    failInFile(input, "the output would replace this input; give it another name or folder");
}

int runProgram(std::string_view path, Arguments arguments) {
  // A closed pipe, and a file past its limit of size, are then errors that can be reported.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
  Temporary::removeAllWhenInterrupted();
  installLlvmErrorHandlers();
  try {
    return dispatch(llvm::sys::path::filename(path), std::move(arguments));
  } catch (const UsageError& error) {
    complain(format("skerry: error: {}\nTry --help.\n", printableLines(error.what())));
    return 2;
  } catch (const Error& error) {
    complain(render(Context(), error.diagnostic));
  } catch (const std::bad_alloc&) {
    complain("skerry: error: out of memory\n");
  } catch (const std::exception& error) { // Such as a thread that the system will not start.
    complain(format("skerry: error: {}\n", error.what()));
  }
  return 1;
}

} // namespace skerry
