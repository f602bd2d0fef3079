// `skerry completion`: scripts for the shells, which ask this program what may come next.
#include "commands.h"
#include "driver/run.h"

namespace skerry {
namespace {

// Where the program offers nothing, the shell offers files.
constexpr std::string_view bashScript = R"script(_skerry() {
  COMPREPLY=($(compgen -W "$("$1" complete "${COMP_WORDS[@]:1:COMP_CWORD}")" -- "$2"))
}
complete -o default -F _skerry skerry skerry-opt skerry-translate
)script";
constexpr std::string_view zshPrefix = "autoload -U +X bashcompinit && bashcompinit\n";
constexpr std::string_view fishScript = R"script(for program in skerry skerry-opt skerry-translate
  complete -c $program -a "($program complete (commandline -opc)[2..] (commandline -ct | string collect --allow-empty))"
end
)script";

} // namespace

int completionCommand(Arguments arguments) {
  std::string shell;
  CommandLine commandLine("completion", "Print a shell's script for completing Skerry's commands.",
                          "  source <(skerry completion bash)\n  skerry completion fish | source",
                          std::move(arguments));
  commandLine.option("SHELL", "", shell, "bash, zsh or fish");
  if (!commandLine.parse()) return 0;
  if (shell != "bash" && shell != "zsh" && shell != "fish") throw UsageError("the shells are bash, zsh and fish");
  show(format("{}{}", shell == "zsh" ? zshPrefix : "", shell == "fish" ? fishScript : bashScript));
  return 0;
}

int complete(int (*command)(Arguments), const Arguments& words) {
  const std::string_view previous = words.size() > 1 ? std::string_view(words[words.size() - 2]) : "";
  if (!words.empty() && words.back().starts_with('-')) return command({CommandLine::listOptions});
  const std::vector<std::string_view> values = previous == "--target" ? allTargets()
                                               : previous == "--emit" ? allOutputKinds()
                                               : previous == "--on" || previous == "--compare"
                                                   ? allExecutors()
                                                   : std::vector<std::string_view>();
  for (const std::string_view value : values) show(format("{}\n", value));
  return 0;
}

} // namespace skerry
