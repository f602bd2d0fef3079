#include "llvm_bridge/layout_spec.h"

#include "dialects/dlti/dlti.h"
#include "dialects/llvm/attributes.ops.h"
#include "dialects/llvm/types.h"
#include "llvm_bridge/mappings.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/TargetParser/Triple.h>

namespace skerry {
namespace {

/// Turns a data layout string, which LLVM has checked, to DLTI's entries: types first, and the first word on each.
class LayoutConverter {
public:
  explicit LayoutConverter(Context& context) : context(context) {}

  Attr convert(llvm::StringRef layout, function_ref<void(std::string_view)> leftOut) {
    constexpr llvm::StringRef defaults = "e-p:64:64:64-i1:8-i8:8-i16:16-i32:32-i64:32:64-f16:16-f64:64-f128:128";
    for (const llvm::StringRef part : {layout, defaults})
      for (const llvm::StringRef token : llvm::split(part, '-'))
        if (!token.empty() && !addToken(token)) leftOut(token);
    llvm::append_range(typeEntries, namedEntries);
    return dlti::table(context, dlti::Spec, typeEntries);
  }

private:
  bool add(Attr key, Attr value) {
    SmallVectorImpl<Attr>& entries = key.isType() ? typeEntries : namedEntries;
    if (llvm::none_of(entries, [&](Attr entry) { return entry.child(0) == key; }))
      entries.push_back(dlti::EntryAttr::get(context, key, value));
    return true;
  }
  bool add(std::string_view key, Attr value) { return add(stringAttr(context, key), value); }
  bool addSizes(Type type, ArrayRef<int64_t> bits) {
    return type &&
           add(type, denseElementsAttr(context, vectorType(context, {static_cast<int64_t>(bits.size())}, types::i64),
                                       asBytes(bits)));
  }

  Type floatOfWidth(int64_t width) const {
    for (const FloatKind kind : {FloatKind::f16, FloatKind::f32, FloatKind::f64, FloatKind::f80, FloatKind::f128})
      if (floatFormats()[static_cast<size_t>(kind)].width == width) return floatType(context, kind);
    return {};
  }

  bool addToken(llvm::StringRef token) {
    const llvm::StringRef word = token.take_while(llvm::isAlpha), rest = token.drop_front(word.size());
    if (word == "e" || word == "E") return add("dlti.endianness", stringAttr(context, word == "e" ? "little" : "big"));
    if (word == "m") return add("dlti.mangling_mode", stringAttr(context, rest.drop_front()));
    SmallVector<int64_t, 5> numbers;
    for (const llvm::StringRef digits : llvm::split(rest, ':'))
      if (digits.getAsInteger(10, numbers.emplace_back(0)) && !digits.empty()) return false;
    if (numbers.empty()) return false;
    const auto orElse = [&](size_t i, size_t fallback) { return numbers[i < numbers.size() ? i : fallback]; };

    const Type ui64 = integerType(context, 64, Signedness::Unsigned);
    if (word == "p" && numbers.size() >= 3)
      return addSizes(ll::pointerType(context, numbers[0]), {numbers[1], numbers[2], orElse(3, 2), orElse(4, 1)});
    if ((word == "i" || word == "f") && numbers.size() >= 2)
      return addSizes(word == "i" ? integerType(context, numbers[0]) : floatOfWidth(numbers[0]),
                      {numbers[1], orElse(2, 1)});
    if (word == "S") return add("dlti.stack_alignment", integerAttr(context, types::i64, numbers[0]));
    if (word == "n")
      return add("dlti.legal_int_widths",
                 denseArrayAttr(context, SmallVector<int32_t, 5>(numbers.begin(), numbers.end())));
    if (word == "Fi" || word == "Fn")
      return add("dlti.function_pointer_alignment",
                 dlti::FunctionPointerAlignmentAttr::get(context, integerAttr(context, ui64, numbers[0]),
                                                         boolAttr(context, word == "Fn")));
    const auto key = word.size() == 1 ? fromLlvm(mappings::layoutAddressSpaces, word[0]) : std::nullopt;
    return key && (numbers[0] == 0 || add(*key, integerAttr(context, ui64, numbers[0])));
  }

  Context& context;
  SmallVector<Attr, 16> typeEntries, namedEntries;
};

} // namespace

Attr layoutSpec(Context& context, std::string_view layout, function_ref<void(std::string_view)> leftOut) {
  return LayoutConverter(context).convert(layout, leftOut);
}

std::string layoutOfTarget(Attr target, Location user) {
  const Attr name = ll::TargetAttr(target).triple();
  const llvm::Triple triple{std::string(name.bytes())};
  if (triple.getArch() == llvm::Triple::UnknownArch) fail(user, "the triple {} names no known architecture", name);
  return triple.computeDataLayout();
}

void deriveLayoutSpec(OpRef module) {
  const Attr target = module.attr("llvm.target"), stated = module.attr("dlti.dl_spec");
  if (!target.is(ll::Target)) fail(module, "needs an #llvm.target as its attribute 'llvm.target'");
  const Attr derived = layoutSpec(module.context(), layoutOfTarget(target, module.location()), [](std::string_view) {});
  SmallVector<Attr, 16> entries(stated ? dlti::entriesOf(stated) : ArrayRef<Attr>());
  for (const Attr entry : dlti::entriesOf(derived)) {
    const Attr key = dlti::EntryAttr(entry).key();
    Attr* same = llvm::find_if(entries, [&](Attr other) { return dlti::EntryAttr(other).key() == key; });
    if (same == entries.end())
      entries.push_back(entry);
    else if (*same != entry)
      fail(module, "states {} in its layout, but its target has {}", *same, entry);
  }
  module.setAttr("dlti.dl_spec", dlti::table(module.context(), dlti::Spec, entries));
}

} // namespace skerry
