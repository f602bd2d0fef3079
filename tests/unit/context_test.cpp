#include "ir/context.h"

#include <gtest/gtest.h>

#include <rapidcheck.h>

namespace skerry {
namespace {

TEST(Context, GivesEqualPartsOneNodeAndOthersAnother) {
  EXPECT_TRUE(rc::check([] {
    Context context;
    std::vector<Attr> made{Attr(), unknownLoc};
    std::map<std::tuple<Kind, uint64_t, std::vector<size_t>, std::string>, Attr> model;
    for (int left = 400; left > 0; --left) {
      const Kind chosen = *rc::gen::element(kind::String, kind::Array);
      const uint64_t value = *rc::gen::inRange(0U, 6U);
      const std::string bytes = *rc::gen::element<std::string>("", "a", "0", "1", "a0", "a1", "a4");
      std::vector<size_t> picks(*rc::gen::inRange(0U, 3U));
      SmallVector<Attr> children;
      for (size_t& pick : picks) children.push_back(made[pick = *rc::gen::inRange<size_t>(0, made.size())]);

      const Attr node = context.intern(chosen, value, children, bytes);
      const auto [known, isNew] = model.try_emplace({chosen, value, picks, bytes}, node);
      RC_ASSERT(known->second.id() == node.id());
      RC_ASSERT(llvm::is_contained(made, node) != isNew);
      if (isNew) made.push_back(node);
    }
    for (const auto& [parts, node] : model)
      RC_ASSERT(context.intern(node.kind(), node.value(), node.children(), node.bytes()).id() == node.id());
  }));
}

} // namespace
} // namespace skerry
