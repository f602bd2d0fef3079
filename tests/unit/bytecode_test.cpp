// Damaged bytecode is refused or read, and whatever is read can be printed and written again.
#include "bytecode/bytecode.h"
#include "ir/verifier.h"
#include "text/print.h"

#include <gtest/gtest.h>
#include <llvm/Support/raw_ostream.h>

#include <filesystem>

namespace skerry {
namespace {

std::string bytecodeOf(const std::string& name) {
  Context context;
  context.allowUnregisteredDialects = true;
  const auto path = std::filesystem::path(__FILE__).parent_path() / "../bytecode/Inputs" / name;
  std::string bytes;
  llvm::raw_string_ostream out(bytes);
  writeBytecode(parseText(context, context.addSource(Source::read(path))).root(), out);
  return bytes;
}

bool isAccepted(std::string_view bytes) {
  Context context;
  context.allowUnregisteredDialects = true;
  try {
    const Module module = readBytecode(context, Source::fromText("damaged.mlirbc", bytes));
    verify(module.root());
    print(module.root(), llvm::nulls(), {.debugInfo = true, .elideElementsIfLarger = 1000});
    writeBytecode(module.root(), llvm::nulls());
    return true;
  } catch (const Error& error) {
    EXPECT_NE(render(context, error.diagnostic).find("error: "), std::string::npos);
    return false;
  }
}

class Damage : public testing::TestWithParam<const char*> {};

TEST_P(Damage, EveryTruncationIsRefused) {
  const std::string whole = bytecodeOf(GetParam());
  ASSERT_TRUE(isAccepted(whole));
  for (size_t size = 0; size < whole.size(); ++size) EXPECT_FALSE(isAccepted(whole.substr(0, size))) << size;
}

TEST_P(Damage, NoChangedByteCrashes) {
  const std::string whole = bytecodeOf(GetParam());
  size_t refused = 0;
  for (size_t at = 0; at < whole.size(); ++at) {
    // A huge number, zero, and the neighbouring indices.
    for (const int byte : {0, 1, whole[at] + 2, whole[at] - 2, whole[at] + 4}) {
      std::string changed = whole;
      changed[at] = static_cast<char>(byte);
      refused += !isAccepted(changed);
    }
  }
  EXPECT_GT(refused, whole.size());
}

INSTANTIATE_TEST_SUITE_P(Bytecode, Damage, testing::Values("builtin.mlir", "ops.mlir", "debug_info.mlir"));

} // namespace
} // namespace skerry
