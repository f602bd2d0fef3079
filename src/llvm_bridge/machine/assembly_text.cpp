#include "llvm_bridge/machine/assembly_text.h"

#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/kernels.h"
#include "ir/symbol_table.h"
#include "ir/walk.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>

namespace skerry {
namespace {

bool hasControlCharacter(std::string_view text) {
  return llvm::any_of(text, [](char c) { return llvm::isASCII(c) && !llvm::isPrint(c); });
}

bool isWritable(OpRef symbol) {
  llvm::StringRef name = symbolName(symbol).bytes();
  name.consume_front("\1"); // LLVM's mark of a name that is to be left as it is.
  if (hasControlCharacter(name) || (!name.empty() && llvm::isDigit(name.front()))) return false;
  // The directive .amdhsa_kernel gets its name without quotes.
  return !symbol.is(ll::Func) || ll::kernelPlatformOf(symbol) != ll::KernelPlatform::Amd ||
         llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_' || c == '.' || c == '$'; });
}

} // namespace

void checkNamesForAssembly(OpRef module) {
  forEachOp(module.region(), [](OpRef op) {
    if (!op.has(Symbol) || op.is(ll::Comdat)) return;
    const Attr linkage = op.attr("linkage"), section = op.attr("section");
    // A private name gets a prefix, so it may start with a digit, as those of nameless constants do.
    const bool isPrivate = linkage && static_cast<ll::Linkage>(linkage.value()) == ll::Linkage::private_;
    if (isPrivate ? hasControlCharacter(symbolName(op).bytes()) : !isWritable(op))
      fail(op, "has the name {}, which an object file can hold, but LLVM's assembly cannot", symbolName(op));
    if (section.is(kind::String) && hasControlCharacter(section.bytes()))
      fail(op, "has the section {}, which an object file can hold, but LLVM's assembly cannot", section);
  });
}

bool canCommentAssembly(const Context& context) {
  const auto endsComment = [](Attr part) { return part.is(kind::String) && hasControlCharacter(part.bytes()); };
  return llvm::none_of(llvm::seq(1U, context.attrCount()), [&](uint32_t id) {
    return isDialectKind(context.attr(id).kind()) && llvm::any_of(context.attr(id).children(), endsComment);
  });
}

} // namespace skerry
