// What passes and front ends ask of the LLVM dialect.
#include "dialects/llvm/debug_info.h"
#include "dialects/llvm/interfaces.h"
#include "dialects/llvm/symbols.h"
#include "ir/verifier.h"
#include "ir/walk.h"
#include "text/parse.h"
#include "text/print.h"

#include <gtest/gtest.h>

namespace skerry::ll {
namespace {

/// A verified module. An op with the unit attribute `x` is found as `["x"]`.
class Sample {
public:
  explicit Sample(std::string_view text)
      : module(parseText(context, context.addSource(Source::fromText("sample", text)))) {
    verify(module.root());
  }

  OpRef operator[](std::string_view mark) const {
    OpRef found;
    walk(module.root(), [&](OpRef op) { found = op.attr(mark) ? op : found; });
    return found;
  }

  Context context;
  Module module;
};

TEST(LlvmInterfaces, MergedOpsKeepOnlyTheFlagsThatBothHave) {
  const Sample sample(R"(llvm.func @f(%n: i32, %x: f32) {
    llvm.add %n, %n overflow<nsw, nuw> {a} : i32
    llvm.add %n, %n overflow<nuw> {b} : i32
    llvm.fadd %x, %x {c, fastmathFlags = #llvm.fastmath<nnan, contract>} : f32
    llvm.return })");
  intersectFlags(sample["a"], sample["b"]);
  EXPECT_EQ(overflowOf(sample["a"]), Overflow::nuw);
  EXPECT_EQ(fastMathOf(sample["a"]), FastMath::none);
  dropPoisonFlags(sample["c"]);
  EXPECT_EQ(fastMathOf(sample["c"]), FastMath::contract);
}

TEST(LlvmInterfaces, MemoryAccessFollowsOrderingAndCallee) {
  const Sample sample(R"(
    llvm.func @peek(!llvm.ptr) attributes {memory_effects =
      #llvm.memory_effects<other = none, argMem = read, inaccessibleMem = none>}
    llvm.func @f(%p: !llvm.ptr) {
      llvm.load %p {plain} : !llvm.ptr -> i8
      llvm.load %p atomic acquire {ordered, alignment = 1} : !llvm.ptr -> i8
      %address = llvm.mlir.addressof @peek : !llvm.ptr
      llvm.call %address(%p) {call} : !llvm.ptr, (!llvm.ptr) -> ()
      llvm.return })");
  const MemoryAccess readsArguments{.arguments = ModRef::read};
  EXPECT_EQ(memoryAccessOf(sample["plain"]), readsArguments);
  EXPECT_TRUE(memoryAccessOf(sample["ordered"]).mayWrite());
  EXPECT_TRUE(memoryAccessOf(sample["call"]).mayWrite());
  SymbolTables symbols;
  EXPECT_EQ(memoryAccessOf(sample["call"], calleeOf(sample["call"], symbols)), readsArguments);
  EXPECT_EQ(toString(calleeType(sample["call"])), "!llvm.func<void (ptr)>");
}

TEST(LlvmInterfaces, AScopeIsExcludedOnlyWithAllOfItsDomain) {
  const Sample sample(R"(
    #one = #llvm.alias_scope<id = "one", domain = <id = "d">>
    #two = #llvm.alias_scope<id = "two", domain = <id = "d">>
    llvm.func @f(%p: !llvm.ptr) {
      llvm.load %p {one, alias_scopes = [#one]} : !llvm.ptr -> i8
      llvm.load %p {both, alias_scopes = [#one, #two]} : !llvm.ptr -> i8
      llvm.load %p {apart, noalias_scopes = [#one]} : !llvm.ptr -> i8
      llvm.return })");
  EXPECT_TRUE(areDisjointByScopes(sample["apart"], sample["one"]));
  EXPECT_FALSE(areDisjointByScopes(sample["both"], sample["apart"]));
  copyAliasInfo(sample["one"], sample["both"]);
  EXPECT_TRUE(areDisjointByScopes(sample["both"], sample["apart"]));
}

TEST(LlvmInterfaces, TbaaFollowsCsRules) {
  const Sample sample(R"(
    #char = #llvm.tbaa_type_desc<id = "char", members = {<#llvm.tbaa_root<id = "C">, 0>}>
    #int = #llvm.tbaa_type_desc<id = "int", members = {<#char, 0>}>
    #float = #llvm.tbaa_type_desc<id = "float", members = {<#char, 0>}>
    #pair = #llvm.tbaa_type_desc<id = "pair", members = {<#int, 0>, <#int, 4>}>
    #real = #llvm.tbaa_type_desc<id = "real", members = {<#llvm.tbaa_root<id = "Fortran">, 0>}>
    llvm.func @f(%p: !llvm.ptr) {
      llvm.load %p {char, tbaa = [#llvm.tbaa_tag<base_type = #char, access_type = #char, offset = 0>]} : !llvm.ptr -> i8
      llvm.load %p {int, tbaa = [#llvm.tbaa_tag<base_type = #int, access_type = #int, offset = 0>]} : !llvm.ptr -> i8
      llvm.load %p {float, tbaa = [#llvm.tbaa_tag<base_type = #float, access_type = #float, offset = 0>]} : !llvm.ptr -> i8
      llvm.load %p {real, tbaa = [#llvm.tbaa_tag<base_type = #real, access_type = #real, offset = 0>]} : !llvm.ptr -> i8
      llvm.load %p {first, tbaa = [#llvm.tbaa_tag<base_type = #pair, access_type = #int, offset = 0>]} : !llvm.ptr -> i8
      llvm.load %p {second, tbaa = [#llvm.tbaa_tag<base_type = #pair, access_type = #int, offset = 4>]} : !llvm.ptr -> i8
      llvm.return })");
  for (const auto& [a, b] : {std::pair("int", "float"), {"first", "second"}, {"float", "second"}})
    EXPECT_TRUE(areDisjointByType(sample[a], sample[b])) << a << " and " << b;
  for (const auto& [a, b] : {std::pair("int", "char"), {"char", "second"}, {"second", "int"}, {"int", "real"}})
    EXPECT_FALSE(areDisjointByType(sample[a], sample[b])) << a << " and " << b;
}

TEST(LlvmInterfaces, APartOfARecursiveTypeGetsTheWholeForItsSelfReference) {
  Context context;
  const Attr node = parseAttribute(context, R"(#llvm.di_composite_type<recId = distinct[0]<>, name = "node", elements =
    #llvm.di_derived_type<baseType = #llvm.di_composite_type<recId = distinct[0]<>, isRecSelf = true>>>)");
  const DIDerivedTypeAttr pointer(DICompositeTypeAttr(node).elements().child(0));
  EXPECT_EQ(pointer.baseType(), selfReference(context, DICompositeType, recursionId(node)));
  EXPECT_EQ(DIDerivedTypeAttr(resolveSelfReferences(context, pointer, node)).baseType(), node);
  const Attr otherId = distinctAttr(context);
  EXPECT_EQ(recursionId(withRecursionId(context, node, otherId)), otherId);
}

TEST(LlvmInterfaces, RuntimeFunctionsAreDeclaredOnce) {
  const Sample sample("llvm.func @free(i32)");
  const OpRef module = sample.module.root();
  Symbols symbols(module);
  const OpRef allocate = lookupOrDeclare(module, symbols, RuntimeFunction::Malloc, types::i32);
  EXPECT_EQ(lookupOrDeclare(module, symbols, RuntimeFunction::Malloc, types::i32), allocate);
  verify(module);
  EXPECT_NE(toText(module).find("llvm.func @malloc(i32) -> !llvm.ptr\n"), std::string::npos);
  EXPECT_THROW(lookupOrDeclare(module, symbols, RuntimeFunction::Free), Error);
}

} // namespace
} // namespace skerry::ll
