// The lines at the top level of a module: its target, variables and functions.
#include "dialects/llvm/globals.ops.h"
#include "ir/verifier.h"
#include "llvm_bridge/import/direct/direct.h"
#include "llvm_bridge/import/direct/reader.h"

namespace skerry::importing {
/// Finds where everything starts, since attributes and metadata are defined after their uses.
DirectReader::Outline DirectReader::readOutline() {
  Outline outline;
  const std::string_view text = source.text();
  const auto skipPast = [&](std::string_view end) {
    const size_t found = text.find(end, position() - text.data());
    moveTo(text.data() + (found == std::string_view::npos ? text.size() : found + end.size()));
  };
  const auto addTo = [&](auto& table, char sigil) {
    const std::string_view key = name(sigil);
    expect('=');
    require(table.try_emplace(key, std::remove_reference_t<decltype(table[key])>{position()}).second);
  };
  moveTo(text.data());
  for (skipBlankLines(); position() != text.data() + text.size(); skipBlankLines()) {
    const char* start = position();
    if (peek() == '!' && isDigit(start[1])) {
      addTo(nodes, '!');
    } else if (peek() == '%') {
      addTo(namedTypes, '%');
    } else if (consume("attributes")) {
      addTo(groups, '#');
    } else {
      (peek() == '@' ? outline.variables : peek() == 'd' ? outline.functions : outline.others).push_back(start);
      if (consume("define")) skipPast("\n}");
    }
    skipPast("\n");
  }
  return outline;
}

/// A line that is not a symbol.
void DirectReader::readOther(Comdats& comdats) {
  if (peek() == '$') {
    const std::string_view comdat = name('$');
    require(consume('=') && consume("comdat"));
    comdats.emplace_back(comdat, readCase(ll::comdatKindDef));
  } else if (peek() == '!') {
    // LLVM upgrades these annotations to attributes.
    const std::string_view kind = name('!');
    require(kind != "nvvm.annotations" && kind != "llvm.dbg.cu" &&
            std::ranges::count(facts.named, kind, &Attachment::kind) == 0 && consume('=') && consume('!') &&
            consume('{'));
    listUntil('}', [&] { facts.named.push_back({kind, kind == "llvm.module.flags" ? readNodeOrNull() : readNode()}); });
  } else if (consume("source_filename")) {
    expect('=');
    rawString();
  } else {
    expect("target");
    std::string_view& fact = either("triple", "datalayout") ? facts.triple : facts.dataLayout;
    expect('=');
    fact = rawString();
  }
}

ll::Linkage DirectReader::readLinkage(OpState& state) {
  const OpDef& def = opDef(state.opcode);
  const auto optionalCase = [&](const EnumDef& choices) {
    const std::optional<uint64_t> found = choices.find(peekWord());
    if (found) word();
    return found;
  };
  const auto linkage = static_cast<ll::Linkage>(optionalCase(ll::linkageDef).value_or(0));
  const bool isMarked = consume("dso_local"),
             isLocal = linkage == ll::Linkage::internal || linkage == ll::Linkage::private_;
  const uint64_t visibility = optionalCase(ll::visibilityDef).value_or(0);
  require(visibility == 0 || (!isLocal && linkage != ll::Linkage::extern_weak));
  state.attrs.setNumber(def.field("linkage"), static_cast<uint64_t>(linkage));
  state.attrs.setNumber(def.field("dso_local"), isMarked || isLocal || visibility != 0 ? 1 : 0);
  state.attrs.setNumber(def.field("visibility_"), visibility);
  return linkage;
}

void DirectReader::readUnnamedAddress(OpState& state) {
  const auto kind = consume("unnamed_addr")         ? ll::UnnamedAddr::global
                    : consume("local_unnamed_addr") ? ll::UnnamedAddr::local
                                                    : ll::UnnamedAddr::none;
  if (kind != ll::UnnamedAddr::none)
    state.attrs.setNumber(opDef(state.opcode).field("unnamed_addr"), static_cast<uint64_t>(kind));
}

/// One of the things that may end a variable or a function's header; false if none comes next.
bool DirectReader::readPlacement(Attr symbol, OpState& state) {
  if (consume("align")) {
    state.attrs.setNumber(opDef(state.opcode).field(Common::Alignment), readAlignment());
  } else if (consume("section")) {
    state.attrs.set(string("section"), string(decodedString()));
  } else if (consume("comdat")) {
    const bool isNamed = consume('(');
    state.attrs.set(string("comdat"), comdatRef(isNamed ? name('$') : symbol.bytes()));
    if (isNamed) expect(')');
  } else {
    return false;
  }
  return true;
}

void DirectReader::readVariable() {
  using Field = ll::GlobalOp::Field;
  OpState state(context, ll::Global, here);
  const Attr symbol = readSymbol();
  require(!symbol.bytes().starts_with("llvm.global_") && consume('='));
  state.attrs.set(Field::symName, symbol);
  const bool isExternal = peekWord() == "external";
  const bool isDeclaration = readLinkage(state) == ll::Linkage::extern_weak || isExternal;
  readUnnamedAddress(state);
  state.attrs.setNumber(Field::addrSpace, consume("addrspace") ? numberInParentheses(lastAddressSpace) : 0);
  state.attrs.setNumber(Field::externallyInitialized, consume("externally_initialized") ? 1 : 0);
  state.attrs.setNumber(Field::constant, either("constant", "global") ? 1 : 0);
  const Type type = readType();
  state.attrs.set(Field::globalType, type);
  Locals initializer(addRegion(state, top.body));
  locals = &initializer;
  const Constant initial = isDeclaration ? Constant() : readConstant(type);
  state.attrs.set(Field::value, initial.attr);
  if (initial.value) {
    Builder(initializer.body, initializer.startBlock(""), here).add(ll::Return, {}, {initial.value});
    initializer.finish();
  }
  while (consume(',')) require(readPlacement(symbol, state));
  top.add(state);
}

Type DirectReader::readSignature(Type result, function_ref<void()> afterEachType) {
  SmallVector<Type, 8> parameters;
  bool isVariadic = false;
  expect('(');
  listUntil(')', [&] {
    require(!isVariadic);
    isVariadic = consume("...");
    if (isVariadic) return;
    require(!ll::isVoid(parameters.emplace_back(consume("metadata") ? context.internType(ll::Metadata) : readType())));
    afterEachType();
  });
  return ll::functionType(context, result, parameters, isVariadic);
}

void DirectReader::readFunction() {
  using Field = ll::FuncOp::Field;
  const bool isDefinition = consume("define");
  if (!isDefinition) expect("declare");
  OpState state(context, ll::Func, here);
  require(readLinkage(state) != ll::Linkage::extern_weak || !isDefinition);
  state.attrs.setNumber(Field::cConv, readCallingConvention());
  const Attr resultAttrs = readParameterAttributes();
  const Type result = readType();
  const Attr symbol = readSymbol();
  SmallVector<Attr, 8> parameterAttrs;
  SmallVector<std::string_view, 8> parameterNames;
  const Type type = readSignature(result, [&] {
    parameterAttrs.push_back(readParameterAttributes());
    parameterNames.push_back(peek() == '%' ? name('%') : "");
  });
  readUnnamedAddress(state);
  const Attributes attributes = readFunctionAttributes();
  // An intrinsic needs no declaration.
  if (symbol.bytes().starts_with("llvm.")) {
    if (symbol.bytes() != scopeDeclaration) intrinsics.find(symbol, type);
    return;
  }
  require(llvm::none_of(type.children(), [](Attr part) { return part.is(ll::Metadata); }));
  state.attrs.set(Field::symName, symbol);
  state.attrs.set(Field::functionType, type);
  addParameterAttrs(parameterAttrs, resultAttrs, state);
  addFunctionAttrs(attributes, state.attrs);
  while (readPlacement(symbol, state)) {
  }
  SmallVector<Attachment, 4> attachments;
  while (peek() == '!') attachments.push_back(readAttachment());
  addMetadata(attachments, state);

  Locals body(addRegion(state, top.body));
  locals = &body;
  if (isDefinition) {
    readBody(parameterNames, ll::parameterTypes(type));
    body.finish();
  }
  top.add(state);
}

void DirectReader::readModule() {
  const Outline outline = readOutline();
  const Location whole = top.location = top.body.owner().location();
  const auto readLines = [&](ArrayRef<const char*> starts, auto read) {
    for (const char* start : starts) {
      moveTo(start);
      here = location();
      read();
      endLine();
    }
    here = whole;
  };
  Comdats comdats;
  readLines(outline.others, [&] { readOther(comdats); });
  addComdats(comdats);
  readLines(outline.variables, [&] { readVariable(); });
  describeModule(facts);
  readLines(outline.functions, [&] { readFunction(); });
  // What nothing uses must be well formed too.
  for (const auto& entry : namedTypes) resolve(namedTypes, entry.first, &DirectReader::readNamedType);
  for (const auto& entry : groups) resolve(groups, entry.first, &DirectReader::readGroup);
  for (const auto& entry : nodes) resolve(nodes, entry.first, &DirectReader::readNodeDefinition);
}

std::optional<Module> readDirectly(Context& context, const Source& source, const ImportOptions& options) {
  const size_t earlierWarnings = context.warnings.size();
  try {
    Module module = createModule(context, {source.originAt(size_t(0))});
    DirectReader(source, module.root(), options).readModule();
    verify(module.root());
    return module;
  } catch (const GiveUp&) { // NOLINT(bugprone-empty-catch): LLVM reads the file.
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): LLVM says what is wrong.
  }
  context.warnings.resize(earlierWarnings);
  return std::nullopt;
}

} // namespace skerry::importing
