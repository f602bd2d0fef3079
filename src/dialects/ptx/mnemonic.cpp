#include "dialects/ptx/mnemonic.h"

#include "dialects/ptx/ops.hooks.h"
#include "dialects/ptx/ops.ops.h"

#include <llvm/ADT/StringExtras.h>

#include <numeric>

namespace skerry::ptx {
namespace {

struct FloatName {
  std::string_view name;
  FloatKind format;
  uint8_t bits;
};

constexpr FloatName floatNames[] = {
    {"f32", FloatKind::f32, 32},      {"f64", FloatKind::f64, 64},        {"f16", FloatKind::f16, 16},
    {"bf16", FloatKind::bf16, 16},    {"tf32", FloatKind::tf32, 32},      {"e4m3", FloatKind::f8E4M3FN, 8},
    {"e5m2", FloatKind::f8E5M2, 8},   {"e2m3", FloatKind::f6E2M3FN, 8},   {"e3m2", FloatKind::f6E3M2FN, 8},
    {"e2m1", FloatKind::f4E2M1FN, 4}, {"ue8m0", FloatKind::f8E8M0FNU, 8},
};

} // namespace

std::optional<DataType> DataType::named(std::string_view name) {
  if (name == "pred") return DataType{Class::Predicate, 1};
  llvm::StringRef rest = name;
  const uint8_t lanes = rest.consume_back("x2") ? 2 : rest.consume_back("x4") ? 4 : 1;
  for (const FloatName& known : floatNames)
    if (known.name == std::string_view(rest)) return DataType{Class::Float, known.bits, lanes, known.format};
  uint8_t bits = 0;
  const size_t kind = rest.empty() ? std::string_view::npos : std::string_view("bus").find(rest.front());
  if (kind == std::string_view::npos || rest.drop_front().getAsInteger(10, bits) || !std::has_single_bit(bits))
    return std::nullopt;
  return DataType{static_cast<Class>(kind), bits, lanes};
}

Mnemonic::Mnemonic(std::string_view text) : text(text), base(text.substr(0, text.find('.'))) {
  for (const llvm::StringRef part : llvm::drop_begin(llvm::split(text, '.'))) {
    if (const std::optional<DataType> type = DataType::named(part))
      types.push_back(*type);
    else
      modifiers.push_back(part);
  }
}

int Mnemonic::which(ArrayRef<std::string_view> choices) const {
  const auto* found = llvm::find_if(choices, [&](std::string_view choice) { return has(choice); });
  return found == choices.end() ? -1 : static_cast<int>(found - choices.begin());
}

std::optional<unsigned> spaceNamed(std::string_view word) {
  word = word.substr(0, word.find(':'));
  if (word == "global") return 1;
  if (word == "shared") return 3;
  if (word == "const") return 4;
  return word == "local" || word == "param" ? std::optional(5U) : std::nullopt;
}

unsigned Mnemonic::space() const {
  for (const std::string_view modifier : modifiers)
    if (const std::optional<unsigned> named = spaceNamed(modifier)) return *named;
  return 0;
}

void verifyInstruction(OpRef op) {
  const ArrayRef<int32_t> sizes = InstructionOp(op).sizes().bytesAs<int32_t>();
  if (llvm::any_of(sizes, [](int32_t size) { return size < 1; }) ||
      std::accumulate(sizes.begin(), sizes.end(), size_t(0)) != op.operands().size())
    fail(op, "has sizes that do not add up to its {} operands", op.operands().size());
}

} // namespace skerry::ptx
