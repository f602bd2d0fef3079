// Declaring and reading a command's options. Only command_line.cpp compiles CLI11.
#pragma once

#include "driver/named_option.h"

#include <llvm/ADT/StringRef.h>

#include <functional>
#include <stdexcept>

namespace CLI {
class App;
}

namespace skerry {

using Arguments = std::vector<std::string>;

/// A wrong call, as opposed to bad input: the exit status is 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Long options take one dash or two, as MLIR's tools' do.
class CommandLine {
public:
  CommandLine(const std::string& command, const std::string& summary, const std::string& examples, Arguments given);
  ~CommandLine();
  CommandLine(const CommandLine&) = delete;
  CommandLine& operator=(const CommandLine&) = delete;

  /// `names` is like "-o,--output"; one without dashes is positional.
  void flag(const std::string& names, bool& target, const std::string& help);
  void option(const std::string& names, const std::string& valueName, std::function<void(const std::string&)> take,
              const std::string& help);
  void option(const std::string& names, const std::string& valueName, std::string& target, const std::string& help);
  template <class Settings>
  void option(const NamedOption<Settings>& row, Settings& target) {
    namedOption(row.name, row.valueName, row.help,
                [&row, &target](const std::string& value) { row.set(target, value); });
  }
  void number(const std::string& names, std::function<void(int64_t)> take, const std::string& help);
  /// All the positional arguments that are left.
  void rest(const std::string& name, Arguments& target, const std::string& help);
  /// A flag that may have `=VALUE`, and else gives `implied`.
  void flagWithValue(const std::string& name, const std::string& implied, std::string& target, const std::string& help);
  /// Flags that existing scripts pass, and that change nothing here.
  void ignore(ArrayRef<const char*> names);
  /// More names to suggest for an unknown option, without their dashes.
  void alsoSuggest(std::string_view name) { suggestions.emplace_back(name); }

  /// Returns false if the arguments asked for the help, which has then been printed. Throws UsageError, also in place
  /// of an Error from an option.
  bool parse();

  /// As the only argument, it makes `parse` print the names of the options.
  static constexpr const char* listOptions = "--list-options";

  /// A command may take some out before `parse`.
  Arguments arguments;

private:
  void namedOption(std::string_view name, std::string_view valueName, std::string_view help,
                   std::function<void(const std::string&)> take);
  bool mayBeGiven(llvm::StringRef names);
  [[noreturn]] void rejectUnknown(const std::string& argument);

  std::unique_ptr<CLI::App> app;
  std::vector<std::string> suggestions{"help", "version"};
};

} // namespace skerry
