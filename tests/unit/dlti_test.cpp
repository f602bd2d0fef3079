// DLTI queries.
#include "dialects/dlti/dlti.h"
#include "text/parse.h"

#include <gtest/gtest.h>

namespace skerry {
namespace {

/// The answer as text, asked at the first op of `module`. Keys are in MLIR's syntax.
std::string ask(std::string_view module, std::initializer_list<std::string_view> keyTexts) {
  Context context;
  const Module parsed = parseText(context, context.addSource(Source::fromText("test", module)));
  SmallVector<Attr> keys;
  for (const std::string_view text : keyTexts) keys.push_back(parseAttribute(context, text));
  const RegionRef region = parsed.root().region();
  const Attr answer = dlti::query((*region.body)[region.body->ops(region.entry())[0]], keys);
  return answer ? toString(answer) : "nothing";
}

TEST(Dlti, FollowsKeysThroughNestedTables) {
  const char* module = R"(module attributes {dlti.map = #dlti.map<"gpu" = #dlti.map<i32 = 7>>} { module {} })";
  EXPECT_EQ(ask(module, {R"("gpu")", "i32"}), "7 : i64");
  EXPECT_EQ(ask(module, {R"("gpu")", "i64"}), "nothing");
  EXPECT_EQ(ask(module, {R"("gpu")", "i32", "i32"}), "nothing");
}

TEST(Dlti, AsksOnlyTheNearestTable) {
  const char* module = R"(module attributes {dlti.map = #dlti.map<"a" = 1, "b" = 2>} {
    module attributes {dlti.map = #dlti.map<"a" = 3>} {} })";
  EXPECT_EQ(ask(module, {R"("a")"}), "3 : i64");
  EXPECT_EQ(ask(module, {R"("b")"}), "nothing");
}

TEST(Dlti, AsksTheLlvmTarget) {
  const char* module = R"(module attributes {llvm.target =
    #llvm.target<triple = "x86_64", chip = "znver3", features = <["+avx2", "-mmx"]>>} { module {} })";
  EXPECT_EQ(ask(module, {R"("chip")"}), R"("znver3")");
  EXPECT_EQ(ask(module, {R"("features")", R"("+avx2")"}), "unit");
  EXPECT_EQ(ask(module, {R"("features")", R"("mmx")"}), "false");
  EXPECT_EQ(ask(module, {R"("features")", R"("sse")"}), "nothing");
}

} // namespace
} // namespace skerry
