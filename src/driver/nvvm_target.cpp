// Makes a #nvvm.target from a pass's options.
#include "driver/nvvm_target.h"

#include "dialects/nvvm/target.ops.h"
#include "ir/node_draft.h"
#include "passes/attach_target.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry {
namespace {

/// Null if there are none.
template <class Strings>
Attr stringArray(Context& context, const Strings& strings) {
  SmallVector<Attr> elements;
  for (const std::string_view each : strings) elements.push_back(stringAttr(context, each));
  return elements.empty() ? Attr() : arrayAttr(context, elements);
}

Attr flagsOf(Context& context, const PassOptions& options) {
  Attr flags;
  for (const std::string_view name : {"fast", "ftz"})
    if (options.flag(name)) flags = withEntry(context, flags, name, unitAttr);
  const std::string commandLine = options.text("ptxas-cmd-options");
  SmallVector<llvm::StringRef> words;
  llvm::SplitString(commandLine, words);
  return words.empty() ? flags : withEntry(context, flags, "ptxas-cmd-options", stringArray(context, words));
}

} // namespace

void attachNvvmTarget(OpRef root, const PassOptions& options) {
  using Field = nvvm::TargetAttr::Field;
  Context& context = root.context();
  NodeDraft target(context, nvvm::Target);
  for (const unsigned field : {Field::triple, Field::chip, Field::features})
    if (const std::string_view name = attrDef(nvvm::Target).params[field].name; options.has(name))
      target.set(field, stringAttr(context, options.text(name)));
  if (options.has("O")) target.setNumber(Field::o, options.number("O", 0));
  target.set(Field::flags, flagsOf(context, options)).set(Field::link, stringArray(context, options.list("l")));
  attachTarget(root, options.text("module"), target.finish());
}

} // namespace skerry
