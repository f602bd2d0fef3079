#include "driver/named_passes/pass_pipeline.h"

#include "ir/clone.h"
#include "ir/verifier.h"
#include "ir/walk.h"
#include "support/limits.h"
#include "support/suggest.h"
#include "support/timing.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry {
namespace {

using llvm::StringRef;

constexpr std::string_view anyOp = "any";

/// Takes text up to the first of `stops` that is outside quotes and brackets.
StringRef takeUntil(StringRef& text, StringRef stops) {
  size_t end = 0;
  for (int depth = 0; end < text.size() && (depth > 0 || !stops.contains(text[end])); ++end) {
    const char c = text[end];
    if (c == '"' || c == '\'') end = std::min(text.find(c, end + 1), text.size() - 1);
    depth += StringRef("{([").contains(c) - StringRef("})]").contains(c);
  }
  const StringRef taken = text.take_front(end);
  text = text.drop_front(end);
  return taken;
}

StringRef unwrap(StringRef value) {
  for (const StringRef pair : {"\"\"", "''", "{}"})
    if (value.size() >= 2 && value.front() == pair[0] && value.back() == pair[1]) return value.drop_front().drop_back();
  return value;
}

template <class Visit>
void forEachChild(OpRef parent, std::string_view name, Visit visit) {
  for (unsigned i = 0; i < parent.regionCount(); ++i)
    forEachOp(parent.region(i), [&](OpRef child) {
      if (name == anyOp ? child.has(Isolated) : child.name() == name) visit(child);
    });
}

/// Whether the op holds only isolated symbol tables of this name, so that none can refer to another's contents.
bool holdsOnlyTables(OpRef parent, std::string_view name) {
  bool isSo = parent.has(SymbolTable);
  for (unsigned i = 0; i < parent.regionCount(); ++i)
    forEachOp(parent.region(i),
              [&](OpRef op) { isSo &= op.has(SymbolTable) && op.has(Isolated) && op.name() == name; });
  return isSo;
}

} // namespace

PassOptions::PassOptions(std::string_view text) {
  for (StringRef rest = StringRef(text).ltrim(); !rest.empty(); rest = rest.ltrim()) {
    const StringRef name = takeUntil(rest, "= \t\n\r\v\f");
    const StringRef value = rest.consume_front("=") ? unwrap(takeUntil(rest, " \t\n")) : "true";
    entries.push_back({name.str(), value.str()});
  }
}

const PassOptions::Entry* PassOptions::find(std::string_view name) const {
  for (const Entry& entry : llvm::reverse(entries))
    if (entry.name == name) return &entry;
  return nullptr;
}

std::string PassOptions::text(std::string_view name, std::string_view absent) const {
  return has(name) ? find(name)->value : std::string(absent);
}

size_t PassOptions::choice(std::string_view name, ArrayRef<std::string_view> choices, size_t absent) const {
  if (!has(name)) return absent;
  const size_t index = llvm::find(choices, text(name)) - choices.begin();
  if (index == choices.size())
    fail(Location(), "the pass option '{}' is one of {}, not '{}'", name, llvm::join(choices, ", "), text(name));
  return index;
}

bool PassOptions::flag(std::string_view name, bool absent) const {
  return choice(name, {"false", "true", "0", "1"}, absent) % 2 == 1;
}

int64_t PassOptions::number(std::string_view name, int64_t absent) const {
  if (has(name) && StringRef(find(name)->value).getAsInteger(0, absent))
    fail(Location(), "the pass option '{}' needs a whole number, not '{}'", name, text(name));
  return absent;
}

std::vector<std::string> PassOptions::list(std::string_view name) const {
  std::vector<std::string> values;
  for (const Entry& entry : entries)
    for (StringRef rest = entry.value; entry.name == name && !rest.empty(); rest.consume_front(","))
      values.push_back(unwrap(takeUntil(rest, ",").trim()).str());
  return values;
}

Pipeline::Step Pipeline::passStep(std::string_view name, std::string_view options) {
  Step step{findPass(name), PassOptions(options)};
  SmallVector<std::string_view> known;
  if (!step.pass) {
    for (const PassDef& pass : allPasses()) known.push_back(pass.name);
    fail(Location(), "unknown pass '{}'{}", name, didYouMean(name, known));
  }
  llvm::append_range(known, llvm::split(step.pass->options, ' '));
  for (const PassOptions::Entry& entry : step.options.entries)
    if (!llvm::is_contained(known, entry.name))
      fail(Location(), "the pass '{}' has no option '{}'{}", name, entry.name, didYouMean(entry.name, known));
  return step;
}

void Pipeline::addPass(std::string_view name, std::string_view options) { steps.push_back(passStep(name, options)); }

std::vector<Pipeline::Step> Pipeline::parseSteps(StringRef& text, unsigned depth) {
  const auto take = [&](StringRef token) { return (text = text.ltrim()).consume_front(token); };
  const auto expect = [&](StringRef token) {
    if (!take(token)) fail(Location(), "the pass pipeline lacks a '{}' before '{}'", token.str(), text.str());
  };
  if (depth > limits::nesting) fail(Location(), "the pass pipeline nests more than {} deep", limits::nesting);
  std::vector<Step> parsed;
  if (text.ltrim().starts_with(")")) return parsed;
  do {
    const StringRef name = takeUntil(text, "(){},").trim();
    if (take("(")) {
      parsed.push_back({.anchor = name.str(), .nested = parseSteps(text, depth + 1)});
      expect(")");
    } else if (take("{")) {
      parsed.push_back(passStep(name, takeUntil(text, "}")));
      expect("}");
    } else {
      parsed.push_back(passStep(name, {}));
    }
  } while (take(","));
  return parsed;
}

Pipeline Pipeline::parse(std::string_view text) {
  StringRef rest = text;
  std::vector<Step> top = parseSteps(rest, 0);
  if (top.size() != 1 || top[0].pass || !rest.trim().empty())
    fail(Location(), "a pass pipeline is wrapped in the op that it runs on: builtin.module(...)");
  Pipeline pipeline;
  pipeline.anchor = std::move(top[0].anchor);
  pipeline.steps = std::move(top[0].nested);
  return pipeline;
}

Pipeline Pipeline::parseListOrNested(std::string_view text) {
  StringRef rest = text;
  Pipeline pipeline;
  pipeline.steps = parseSteps(rest, 0);
  const bool isList = rest.trim().empty() && llvm::all_of(pipeline.steps, [](const Step& step) { return step.pass; });
  return isList ? pipeline : parse(text);
}

void Pipeline::runSteps(ArrayRef<Step> steps, OpRef op, Wrapper wrapper) {
  for (const Step& step : steps) {
    if (!step.pass) {
      forEachChild(op, step.anchor, [&](OpRef child) {
        if (!child.has(Isolated)) fail(child, "is not isolated from above, so passes cannot be nested on it");
        runSteps(step.nested, child, wrapper);
      });
    } else if (!step.pass->anchor.empty() && step.pass->anchor != op.name()) {
      forEachChild(op, step.pass->anchor, [&](OpRef child) { runSteps(step, child, wrapper); });
    } else {
      wrapper(*step.pass, op, [&] {
        const StageTimer timer(op.context().timings, step.pass->name);
        step.pass->run(op, step.options);
      });
    }
  }
}

void Pipeline::runUnchecked(OpRef op) const {
  runSteps(steps, op, [](const PassDef&, OpRef, function_ref<void()> run) { run(); });
}

void Pipeline::run(OpRef root, Wrapper wrapper) const {
  if (!anchor.empty() && anchor != anyOp && anchor != root.name())
    fail(root, "is the top-level op, but the pass pipeline is for '{}'", anchor);
  if (steps.empty()) return;
  const auto runAndVerify = [&](ArrayRef<Step> own, OpRef op) {
    runSteps(own, op, wrapper);
    const StageTimer timer(root.context().timings, "verify");
    verify(op);
  };
  const Step& first = steps.front();
  if (steps.size() > 1 || first.pass || !holdsOnlyTables(root, first.anchor)) return runAndVerify(steps, root);
  // Each is verified while it is still in the cache, and leaves its spare memory there for the next.
  forEachChild(root, first.anchor, [&](OpRef child) {
    runAndVerify(first.nested, child);
    compactFunctions(child);
  });
}

} // namespace skerry
