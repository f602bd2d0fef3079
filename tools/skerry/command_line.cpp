#include "command_line.h"

#include "commands.h"
#include "support/format.h"
#include "support/suggest.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <llvm/ADT/StringExtras.h>

namespace skerry {
namespace {

std::string_view optionName(std::string_view argument) {
  argument.remove_prefix(std::min(argument.find_first_not_of('-'), argument.size()));
  return argument.substr(0, argument.find('='));
}

} // namespace

CommandLine::CommandLine(const std::string& command, const std::string& summary, const std::string& examples,
                         Arguments given)
    : arguments(std::move(given)), app(std::make_unique<CLI::App>(summary, "skerry " + command)) {
  app->footer("Examples:\n" + examples);
  app->allow_extras();
  app->set_version_flag("--version", versionText, "Print the version and exit");
  app->get_formatter()->column_width(36);
}

CommandLine::~CommandLine() = default;

/// Declaring every option to CLI11 takes longer than optimising a small kernel, so it hears only of those that an
/// argument may name, or of all for the help.
bool CommandLine::mayBeGiven(llvm::StringRef names) {
  bool isNamed = !names.starts_with('-');
  for (const llvm::StringRef name : llvm::split(names, ',')) {
    if (name.starts_with("--")) alsoSuggest(name.drop_front(2));
    for (const llvm::StringRef argument : arguments)
      if (const llvm::StringRef given = argument.ltrim('-'); argument.starts_with('-'))
        isNamed |= given.starts_with(name.ltrim('-')) || given.starts_with('h');
  }
  return isNamed;
}

void CommandLine::flag(const std::string& names, bool& target, const std::string& help) {
  if (!mayBeGiven(names)) return;
  app->add_flag_function(names, [&target](int64_t count) { target = count > 0; }, help);
}

void CommandLine::option(const std::string& names, const std::string& valueName,
                         std::function<void(const std::string&)> take, const std::string& help) {
  if (!mayBeGiven(names)) return;
  const auto takeAll = [take = std::move(take)](const CLI::results_t& values) {
    for (const std::string& value : values) take(value);
    return true;
  };
  CLI::Option* added = app->add_option(names, takeAll, help)->type_name(valueName);
  if (names.starts_with('-')) added->take_all();
}

void CommandLine::option(const std::string& names, const std::string& valueName, std::string& target,
                         const std::string& help) {
  option(names, valueName, [&target](const std::string& value) { target = value; }, help);
}

void CommandLine::namedOption(std::string_view name, std::string_view valueName, std::string_view help,
                              std::function<void(const std::string&)> take) {
  const std::string names = (name.size() == 1 ? "-" : "--") + std::string(name);
  if (!valueName.empty())
    option(names, std::string(valueName), std::move(take), std::string(help));
  else if (mayBeGiven(names))
    app->add_flag_function(
        names, [take = std::move(take)](int64_t count) { take(count > 0 ? "true" : "false"); }, std::string(help));
}

void CommandLine::number(const std::string& names, std::function<void(int64_t)> take, const std::string& help) {
  const auto convert = [names, take = std::move(take)](const std::string& text) {
    int64_t value = 0;
    if (llvm::StringRef(text).getAsInteger(10, value))
      throw UsageError(format("{} needs a whole number, not '{}'", names, text));
    take(value);
  };
  option(names, "N", convert, help);
}

void CommandLine::rest(const std::string& name, Arguments& target, const std::string& help) {
  const auto take = [&target](const CLI::results_t& values) {
    target = values;
    return true;
  };
  app->add_option(name, take, help)->expected(0, -1)->allow_extra_args()->take_all();
}

void CommandLine::flagWithValue(const std::string& name, const std::string& implied, std::string& target,
                                const std::string& help) {
  if (!mayBeGiven(name)) return;
  const auto take = [&target, implied](const CLI::results_t& values) {
    target = values.back() == "true" ? implied : values.back() == "false" ? "" : values.back();
    return true;
  };
  app->add_option(name, take, help)->expected(0);
}

void CommandLine::ignore(ArrayRef<const char*> names) {
  for (const char* name : names)
    if (mayBeGiven(name)) app->add_flag(name)->group("");
}

void CommandLine::rejectUnknown(const std::string& argument) {
  if (!argument.starts_with('-')) throw UsageError(format("there is one argument too many: '{}'", argument));
  const std::vector<std::string_view> names(suggestions.begin(), suggestions.end());
  throw UsageError(format("unknown option '{}'{}", argument, didYouMean(optionName(argument), names, "--")));
}

bool CommandLine::parse() {
  if (arguments == Arguments{listOptions}) {
    show(format("--{}\n", llvm::join(suggestions, "\n--")));
    return false;
  }
  for (size_t i = 0; i < arguments.size() && arguments[i] != "--"; ++i) {
    std::string& argument = arguments[i];
    if (argument.size() < 2 || argument[0] != '-') continue;
    const std::string name(optionName(argument));
    if (name.size() == 1) { // `--o FILE` and `-o=FILE` too.
      const size_t equals = argument.find('=');
      argument.replace(0, equals == std::string::npos ? equals : equals + 1, "-" + name);
    } else if (argument[1] != '-' && (app->get_option_no_throw("--" + name) || llvm::is_contained(name, '-') ||
                                      !app->get_option_no_throw(argument.substr(0, 2)))) {
      argument.insert(0, "-");
    }
    // Its value stays as it is, even if that starts with a dash.
    if (const CLI::Option* option = app->get_option_no_throw(argument); option && option->get_items_expected_min() > 0)
      ++i;
  }
  std::ranges::reverse(arguments); // CLI11 takes them from the back.
  try {
    app->parse(std::move(arguments));
  } catch (const CLI::CallForHelp&) {
    show(app->help());
    return false;
  } catch (const CLI::CallForVersion&) {
    show(format("{}\n", versionText));
    return false;
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  for (const std::string& extra : app->remaining())
    if (extra != "--") rejectUnknown(extra);
  return true;
}

} // namespace skerry
