#include "text/dot.h"

#include "ir/walk.h"
#include "text/print.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry {
namespace {

/// The printer has made all text ASCII. A label gives a meaning to these three characters alone.
std::string escaped(llvm::StringRef line) {
  std::string text;
  for (const char c : line) text += c == '"' ? "\\\"" : c == '\\' ? "\\\\" : c == '&' ? "&amp;" : std::string(1, c);
  return text;
}

/// A label for each block, cut from the function's text, where a block's name starts a line.
std::vector<std::string> blockLabels(OpRef function) {
  const std::string text = toText(function, {.localScope = true});
  std::vector<std::string> labels(1);
  for (const llvm::StringRef line : llvm::split(llvm::StringRef(text).rsplit("\n}").first, '\n')) {
    if (line.starts_with('^') && !line.starts_with("^bb0")) labels.emplace_back();
    labels.back() += escaped(line.starts_with('^') ? line.split("  //").first : line) + "\\l";
  }
  return labels;
}

std::string clusterOf(OpRef function, unsigned number) {
  const RegionRef region = function.region();
  std::string text = format("  subgraph cluster_{} {{\n", number);
  for (const auto [block, label] : llvm::zip(region.blocks(), blockLabels(function))) {
    text += format("    f{}b{} [label=\"{}\"];\n", number, block.index, label);
    const ArrayRef<Successor> edges = region.body->successors(block);
    const bool isConditional = edges.size() == 2 && !region.body->terminator(block).ordinaryOperands().empty() &&
                               region.body->terminator(block).operandType(0) == types::i1;
    for (const auto [i, edge] : llvm::enumerate(edges))
      text += format("    f{0}b{1} -> f{0}b{2}{3};\n", number, block.index, edge.block.index,
                     !isConditional ? ""
                     : i == 0       ? " [label=true]"
                                    : " [label=false]");
  }
  return text + "  }\n";
}

} // namespace

std::string toDot(OpRef root) {
  std::string text = "digraph {\n  node [shape=box, fontname=monospace];\n";
  unsigned count = 0;
  walk(root, [&](OpRef op) {
    if (op.has(FunctionLike) && !op.region().empty()) text += clusterOf(op, count++);
  });
  return text + "}\n";
}

} // namespace skerry
