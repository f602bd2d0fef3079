// The program's commands, and what they share. Each returns the exit status.
#pragma once

#include "command_line.h"
#include "ir/op_ref.h"
#include "support/output_file.h"

namespace skerry {

inline constexpr const char* versionText = "skerry " SKERRY_VERSION;

int compileCommand(Arguments arguments);
int runCommand(Arguments arguments);
int optCommand(Arguments arguments);
int translateCommand(Arguments arguments);
int linkCommand(Arguments arguments);
int completionCommand(Arguments arguments);
/// Lists what the last of a command's words may become.
int complete(int (*command)(Arguments), const Arguments& words);

/// The whole program, which Python's `skerry` command calls too.
int runProgram(std::string_view path, Arguments arguments);

/// To standard output, and to standard error.
void show(std::string_view text);
void complain(std::string_view text);

/// Runs `job`, then shows the context's warnings, and the Error that it threw, if any. Returns whether it threw none.
bool runAndReport(Context& context, function_ref<void()> job, function_ref<void(std::string_view)> say = complain);

/// Writes the file whole or not at all; throws an Error that names it if it cannot.
void save(const std::string& path, Writer write);
/// The same for files that are replaced together or not at all. `write` is given the index of a path.
void saveAll(ArrayRef<std::string> paths, function_ref<void(size_t, llvm::raw_ostream&)> write);
/// Throws if writing `output` would destroy `input`.
void protectInput(const std::string& input, const std::string& output);

/// For what the last job of the process made: freeing it would only take time.
template <class T>
T& keepUntilExit(T* object) {
  [[maybe_unused]] static T* volatile reachable = nullptr; // So that leak checkers stay quiet.
  reachable = object;
  return *object;
}

} // namespace skerry
