#include "targets/ptx/symbols.h"

#include "dialects/llvm/build.h"
#include "dialects/llvm/globals.ops.h"
#include "support/limits.h"
#include "targets/ptx/target.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry::ptx {
namespace {

bool isNameCharacter(char c) { return llvm::isAlnum(c) || c == '_' || c == '$'; }

/// A variadic call passes its extra arguments just as vprintf takes them.
bool isPrintf(OpRef symbol) {
  const auto function = symbol.as<ll::FuncOp>();
  if (!function || function.symName().bytes() != "printf" || !function.region().empty()) return false;
  return function.functionType() ==
         ll::functionType(symbol.context(), types::i32, {ll::pointerType(symbol.context())}, true);
}

} // namespace

bool isSpellable(std::string_view name) {
  constexpr std::string_view reserved[] = {"_", "A7", "WARP_SZ", "function_name", "inlined_at"};
  // Names that start with `$` are kept for the emitter's own.
  return !name.empty() && (llvm::isAlpha(name[0]) || name[0] == '_') && llvm::all_of(name, isNameCharacter) &&
         !llvm::is_contained(reserved, name);
}

OpRef SymbolNames::find(Attr name, OpRef user) const {
  OpRef symbol = table.find(name);
  for (unsigned depth = 0; symbol.is(ll::Alias) && depth < limits::nesting; ++depth) {
    const RegionRef region = symbol.region();
    const OpRef address = region.body->definition(region.body->terminator(region.entry()).operand(0));
    if (!address.is(ll::AddressOf)) fail(symbol, "must stand for a whole function or variable to be written as PTX");
    symbol = table.find(leafName(ll::AddressOfOp(address).globalName()));
  }
  if (symbol.is(ll::Alias)) fail(user, "follows a chain of more than {} aliases", limits::nesting);
  if (!symbol.is(ll::Func) && !symbol.is(ll::Global))
    fail(user, "refers to '{}', which is no function or variable of this module", name.bytes());
  return symbol;
}

Attr SymbolNames::mangle(OpRef symbol) {
  const std::string_view name = symbolName(symbol).bytes();
  std::string text = "_$";
  for (const char c : name) text += isNameCharacter(c) ? c : '$';
  Attr result = stringAttr(symbol.context(), text);
  while (table.find(result) || !mangled.insert(result).second)
    result = stringAttr(symbol.context(), text += format("${}", symbol.id().index));
  if (symbol.is(ll::Func) && isKernel(symbol))
    warn(symbol.context(), symbol.location(),
         format("PTX cannot spell this kernel's name, so it is called '{}'", text));
  return result;
}

Attr SymbolNames::nameOf(OpRef symbol) {
  Attr& name = names.grow(symbol.id());
  if (name) return name;
  if (isPrintf(symbol)) return name = stringAttr(symbol.context(), "vprintf");
  return name = isSpellable(symbolName(symbol).bytes()) ? symbolName(symbol) : mangle(symbol);
}

Operand SymbolNames::use(OpRef symbol) {
  used.grow(symbol.id()) = true;
  return Operand::named(Operand::Form::Symbol, nameOf(symbol).id(),
                        symbol.is(ll::Global) ? spaceOfVariable(symbol) : Space::Generic);
}

Space spaceOfVariable(OpRef global) {
  const auto number = static_cast<unsigned>(ll::GlobalOp(global).addrSpace());
  if (number > 4 || !isSpace(number))
    fail(global, "is in address space {}, where PTX has no variables of a module", number);
  return number == 0 ? Space::Global : static_cast<Space>(number);
}

std::string_view linkageDirective(OpRef symbol, bool isDefined) {
  if (!isDefined) return ".extern ";
  switch (static_cast<ll::Linkage>(symbol.attr("linkage").value())) {
  case ll::Linkage::external: return ".visible ";
  case ll::Linkage::internal:
  case ll::Linkage::private_:
  case ll::Linkage::available_externally: return "";
  default: return ".weak ";
  }
}

} // namespace skerry::ptx
