// Global, constant and shared variables, with their initialisers. Each becomes an array of bytes.
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/symbols.h"
#include "ptx_reader/inline_ptx.h"
#include "ptx_reader/lifter.h"
#include "support/limits.h"

namespace skerry::ptx::reader {
namespace {

/// An element that is an address, or with a mask, one byte of it.
struct AddressElement {
  uint64_t offset;
  Operand target;
  bool isGeneric;
  uint64_t mask;
};

struct Initialiser {
  std::string bytes;
  std::vector<AddressElement> addresses;
};

/// `name+4` or `generic(name)+4`.
AddressElement readAddress(Lexer& lexer, uint64_t offset, uint64_t mask) {
  AddressElement element{offset, {}, lexer.accept("generic"), mask};
  if (element.isGeneric) lexer.expect("(");
  element.target.name = lexer.expectWord();
  if (element.isGeneric) lexer.expect(")");
  if (lexer.at("+") || lexer.at("-")) element.target.number = lexer.integerExpression();
  return element;
}

Initialiser readInitialiser(Lexer& lexer, DataType type) {
  Initialiser initialiser;
  const size_t size = std::min<size_t>(llvm::divideCeil(type.totalBits(), 8), sizeof(uint64_t));
  size_t open = 0;
  do {
    while (lexer.accept("{")) ++open;
    uint64_t bits = 0;
    if (lexer.at(Lexer::Kind::Word)) {
      initialiser.addresses.push_back(readAddress(lexer, initialiser.bytes.size(), 0));
    } else if (bits = literalBits(readScalar(lexer), type); lexer.accept("(")) {
      initialiser.addresses.push_back(readAddress(lexer, initialiser.bytes.size(), std::exchange(bits, 0)));
      lexer.expect(")");
    }
    initialiser.bytes.append(reinterpret_cast<const char*>(&bits), size);
    while (open > 0 && lexer.accept("}")) --open;
  } while (open > 0 && lexer.accept(","));
  if (open > 0) lexer.unexpected("'}'");
  return initialiser;
}

/// The variable as a packed struct of runs of bytes and of addresses, and the ops that build it.
Type buildWithAddresses(Builder& builder, const Initialiser& initialiser, const Symbols& symbols) {
  Context& context = builder.context();
  SmallVector<Value> members;
  size_t done = 0;
  const auto addBytes = [&](size_t end) {
    if (end > done)
      members.push_back(ll::constant(builder, ll::arrayType(context, end - done, types::i8),
                                     stringAttr(context, initialiser.bytes.substr(done, end - done))));
  };
  for (const AddressElement& element : initialiser.addresses) {
    if (element.mask > 0xFF && element.offset < done) continue; // The first byte's element stands for all eight.
    const OpRef symbol = symbols.find(element.target.name);
    if (!symbol || element.mask > 0xFF || element.offset < done || element.offset + 8 > initialiser.bytes.size())
      fail(builder.location, "the address of '{}' is not declared, or does not take 8 bytes", element.target.name);
    addBytes(element.offset);
    Value address = ll::addressOf(builder, symbol);
    if (element.isGeneric && ll::addressSpace(builder.body.type(address)) != 0)
      address = builder.emit(ll::AddrSpaceCast, ll::pointerType(context), {address});
    members.push_back(ll::offsetPointer(builder, address, element.target.number));
    done = element.offset + 8;
  }
  addBytes(initialiser.bytes.size());

  const auto types = llvm::to_vector(llvm::map_range(members, [&](Value member) { return builder.body.type(member); }));
  const Type type = ll::structType(context, types, true);
  Value whole = builder.emit(ll::Undef, type);
  for (const auto [i, member] : llvm::enumerate(members))
    whole = ll::insertValue(builder, whole, member, {static_cast<int64_t>(i)});
  builder.add(ll::Return, {}, {whole});
  return type;
}

} // namespace

OpRef ModuleScope::groupScratch(Location user) {
  // CUDA's headers count on so many bytes, in words of 8. Tiles of several warps clear what they use.
  constexpr uint64_t size = 288;
  Context& context = module.context();
  const Attr name = stringAttr(context, groupScratchName);
  if (const OpRef earlier = symbols.find(name)) return earlier;
  const ll::GlobalOp variable =
      ll::addGlobal(module, symbols, name, ll::arrayType(context, size, types::i8), ll::Linkage::internal, 3, user);
  variable.setNumber(Common::Alignment, 8);
  return variable;
}

OpRef ModuleScope::defineVariable(Lexer& lexer, Declaration declaration, Attr symbol, bool isExternal) {
  Context& context = module.context();
  if (declaration.space != 1 && declaration.space != 3 && declaration.space != 4)
    fail(declaration.location, "a variable outside a function must be .global, .const or .shared");
  Initialiser initialiser = lexer.accept("=") ? readInitialiser(lexer, declaration.type) : Initialiser();
  const uint64_t size = declaration.count == 0 ? initialiser.bytes.size() : declaration.bytes();
  if (size > limits::simulatedVariableBytes || initialiser.bytes.size() > size)
    fail(declaration.location, "'{}' is too large, or smaller than its initialiser", declaration.name);

  // A declaration may come first, for other initialisers to name.
  if (const OpRef earlier = symbols.find(symbol); earlier.is(ll::Global)) earlier.body().erase(earlier.id());
  const ll::Linkage linkage = isExternal ? ll::Linkage::external : ll::Linkage::internal;
  const ll::GlobalOp variable = ll::addGlobal(module, symbols, symbol, ll::arrayType(context, size, types::i8), linkage,
                                              declaration.space, declaration.location);
  variable.setNumber(Common::Alignment, declaration.alignment);
  variable.setConstant(declaration.space == 4);
  variable.body().settle();

  if (!initialiser.bytes.empty()) initialiser.bytes.resize(size);
  if (!initialiser.addresses.empty()) {
    const RegionRef region = variable.region();
    Builder builder(*region.body, region.body->addBlock(region.id), declaration.location);
    variable.setGlobalType(buildWithAddresses(builder, initialiser, symbols));
  } else if (!initialiser.bytes.empty()) {
    variable.setValue(stringAttr(context, initialiser.bytes));
  }
  return variable;
}

} // namespace skerry::ptx::reader
