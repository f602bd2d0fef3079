#include "targets/spirv/variables.h"

#include "analysis/addresses.h"
#include "dialects/llvm/symbols.h"
#include "targets/spirv/target.h"

namespace skerry::spirv {

ll::GlobalOp addVariable(OpRef module, Symbols& symbols, std::string_view stem, Type type, unsigned space, Attr value) {
  const ll::GlobalOp variable =
      ll::addGlobal(module, symbols, symbols.freshName(stem), type, ll::Linkage::internal, space, module.location());
  variable.setValue(value);
  variable.setConstant(bool(value));
  return variable;
}

OpRef addressedSymbol(OpRef address, const Symbols& symbols) {
  const OpRef symbol = symbols.find(leafName(ll::AddressOfOp(address).globalName()));
  SymbolTables tables;
  const OpRef resolved = ll::resolveAlias(symbol, tables);
  if (!resolved.is(ll::Global) && !resolved.is(ll::Func)) fail(address, "names neither a variable nor a function");
  return resolved;
}

OpRef relocatedSymbol(OpRef holder, const ll::Relocation& relocation, const Symbols& symbols) {
  SymbolTables tables;
  const OpRef target = ll::resolveAlias(symbols.find(relocation.symbol), tables);
  const bool isGlobal = target.is(ll::Global) && ll::GlobalOp(target).addrSpace() != SharedSpace;
  if ((!isGlobal && !target.is(ll::Func)) || relocation.size != sizeof(uint64_t))
    fail(holder, "holds the address of '{}', which a variable of SPIR-V cannot", relocation.symbol.bytes());
  return target;
}

void checkIsDefined(OpRef op) {
  const ll::GlobalOp variable(op);
  if (variable.linkage() == ll::Linkage::external && !variable.value() && op.region().empty() &&
      variable.addrSpace() != SharedSpace)
    fail(op, "is only declared, and a SPIR-V module is linked with no other");
}

std::optional<std::string> constantString(Body& body, Value pointer, const Symbols& symbols,
                                          const ll::DataLayout& layout) {
  Address address = splitAddress(body, pointer, layout);
  OpRef source = body.definition(address.base);
  for (; source.is(ll::AddrSpaceCast); source = body.definition(address.base)) {
    const Address inner = splitAddress(body, body.resolve(source.operand(0)), layout);
    address = {inner.base, address.offset + inner.offset};
  }
  const auto variable = (source.is(ll::AddressOf) ? addressedSymbol(source, symbols) : OpRef()).as<ll::GlobalOp>();
  if (!variable || !variable.constant() || address.offset < 0) return std::nullopt;
  const std::string bytes = ll::imageOf(variable, layout).bytes;
  return llvm::StringRef(bytes).substr(address.offset).split('\0').first.str();
}

} // namespace skerry::spirv
