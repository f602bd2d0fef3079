#include "ptx_reader/read_module.h"

#include "dialects/llvm/globals.ops.h"
#include "ptx_reader/lifter.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry::ptx {
namespace {

using namespace reader;

struct Signature {
  std::string_view name;
  Location location;
  bool isKernel = false;
  SmallVector<Declaration, 1> results;
  SmallVector<Declaration, 8> parameters;
};

class ModuleReader {
public:
  ModuleReader(OpRef module, const Source& source) : context(module.context()), scope(module), lexer(source) {
    // They usually come last, after the `.loc` lines that name them.
    for (const llvm::StringRef line : llvm::split(source.text(), '\n')) {
      if (!line.ltrim().starts_with(".file")) continue;
      Lexer words(line, {});
      words.take();
      const uint64_t number = words.take().value % UINT32_MAX;
      scope.files[number] = stringAttr(context, llvm::StringRef(words.take().text).trim('"'));
    }
  }

  void read() {
    if (!lexer.at(".version")) lexer.unexpected("'.version'");
    while (!lexer.at(Lexer::Kind::End)) readItem();
  }

private:
  void readItem() {
    const Location location = lexer.location();
    if (lexer.accept(".version") || lexer.accept(".file")) return lexer.skipLine();
    if (lexer.accept(".section")) return lexer.skipPast("}");
    if (lexer.accept(".pragma")) return lexer.skipPast(";");
    if (lexer.accept(".target")) {
      scope.module.setAttr("ptx.target", stringAttr(context, lexer.expectWord()));
      while (lexer.accept(",")) lexer.expectWord();
      return;
    }
    if (lexer.accept(".address_size")) {
      if (lexer.integerExpression() != 64) fail(location, "only PTX with 64-bit addresses is supported");
      return;
    }
    const bool isExternal = lexer.at(".extern");
    if (isExternal || lexer.at(".visible") || lexer.at(".weak") || lexer.at(".common")) lexer.take();
    if (lexer.at(".entry") || lexer.at(".func")) return readFunction();
    if (!atDeclaration(lexer)) lexer.unexpected("a function or a variable");
    for (Declaration declaration = readDeclaration(lexer);; declaration = readDeclaration(lexer, &declaration)) {
      scope.defineVariable(lexer, declaration, stringAttr(context, declaration.name), isExternal);
      if (!lexer.accept(",")) break;
    }
    lexer.expect(";");
  }

  void readParameters(SmallVectorImpl<Declaration>& parameters) {
    if (!lexer.accept("(") || lexer.accept(")")) return;
    do parameters.push_back(readDeclaration(lexer));
    while (lexer.accept(","));
    lexer.expect(")");
  }

  /// An array result is written through a first parameter. A kernel's arrays are `byval`.
  OpRef declareFunction(const Signature& signature) {
    SmallVector<Type> types;
    SmallVector<Attr> attrs;
    Type result = ll::voidType(context);
    for (const Declaration& each : signature.results)
      (each.isArray ? types.emplace_back() : result) = parameterType(context, each);
    for (const Declaration& each : signature.parameters) {
      const bool isCopied = signature.isKernel && each.isArray;
      types.push_back(isCopied ? ll::pointerType(context, 1) : parameterType(context, each));
      attrs.push_back(
          withEntry(context, {}, "llvm.byval", isCopied ? ll::arrayType(context, each.bytes(), types::i8) : Type()));
    }
    const Type type = ll::functionType(context, result, types);
    if (const OpRef earlier = scope.symbols.find(signature.name)) {
      if (!earlier.is(ll::Func) || ll::FuncOp(earlier).functionType() != type)
        fail(signature.location, "malformed PTX: '{}' was declared as something else", signature.name);
      return earlier;
    }
    Builder top(*scope.module.region().body, scope.module.region().entry(), signature.location);
    OpState state = top.state(ll::Func);
    state.attrs.set(ll::FuncOp::Field::symName, stringAttr(context, signature.name));
    state.attrs.set(ll::FuncOp::Field::functionType, type);
    if (signature.isKernel) {
      state.attrs.setNumber(ll::FuncOp::Field::cConv, static_cast<uint64_t>(ll::CConv::ptx_kernelcc));
      state.attrs.set(ll::FuncOp::Field::argAttrs, arrayAttr(context, attrs));
    }
    state.attrs.set(stringAttr(context, untypedParameters), unitAttr);
    addRegion(state, top.body);
    const OpRef function = top.add(state);
    scope.symbols.add(function);
    return function;
  }

  void readTuning(OpRef function) {
    while (lexer.at(Lexer::Kind::Directive)) {
      const std::string_view directive = lexer.take().text;
      if (directive == ".pragma") lexer.skipPast(";");
      SmallVector<int32_t, 3> numbers;
      while (lexer.at(Lexer::Kind::Integer) || lexer.accept(","))
        numbers.push_back(static_cast<int32_t>(lexer.integerExpression()));
      if (directive == ".reqntid" || directive == ".maxntid")
        function.setAttr(format("nvvm{}", directive), denseArrayAttr(context, numbers));
      if (directive == ".reqnctapercluster") function.setAttr("nvvm.cluster_dim", denseArrayAttr(context, numbers));
    }
  }

  void readFunction() {
    Signature signature{.location = lexer.location(), .isKernel = lexer.take().text == ".entry"};
    if (!signature.isKernel) readParameters(signature.results);
    if (signature.results.size() > 1) fail(signature.location, "a function with several results is not supported");
    signature.name = lexer.expectWord();
    readParameters(signature.parameters);
    const OpRef function = declareFunction(signature);
    readTuning(function);
    if (lexer.accept(";")) return;
    if (!function.region().empty()) fail(signature.location, "malformed PTX: '{}' is defined twice", signature.name);
    if (!lexer.at("{")) lexer.unexpected("'{' or ';'");
    function.node().location = signature.location;
    readBody(function, signature);
  }

  void readBody(OpRef function, const Signature& signature) {
    Body& body = *function.region().body;
    const Block entry = body.addBlock(function.region().id);
    Lifter lifter(scope, function, entry);
    ArrayRef<Type> types = ll::parameterTypes(ll::FuncOp(function).functionType());
    const auto bind = [&](const Declaration& each) {
      lifter.bindParameter(each, body.addArgument(entry, types.consume_front(), each.location), signature.isKernel);
    };
    for (const Declaration& each : signature.results) {
      if (each.isArray) {
        bind(each);
      } else {
        lifter.declare(each);
        lifter.setResult(each);
      }
    }
    llvm::for_each(signature.parameters, bind);
    do {
      if (lexer.at(Lexer::Kind::End)) lexer.unexpected("'}'");
      lifter.readNext(lexer);
    } while (lifter.openScopes() > 1);
    lifter.liftReturn();
    lifter.finish();
  }

  Context& context;
  ModuleScope scope;
  Lexer lexer;
};

} // namespace

bool looksLikePtx(std::string_view text) { return Lexer(text, {}).at(".version"); }

Module readModule(Context& context, const Source& source) {
  Module module = createModule(context, {source.originAt(size_t(0))});
  ModuleReader(module.root(), source).read();
  return module;
}

} // namespace skerry::ptx
