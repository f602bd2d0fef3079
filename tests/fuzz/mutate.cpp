#include "mutate.h"

#include <llvm/ADT/StringExtras.h>

#include <cstring>

extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t room);

namespace skerry {
namespace {

using Pieces = std::vector<std::string>;

constexpr const char* numbers[] = {"0",
                                   "1",
                                   "2",
                                   "3",
                                   "7",
                                   "31",
                                   "32",
                                   "33",
                                   "64",
                                   "65",
                                   "128",
                                   "255",
                                   "256",
                                   "-1",
                                   "65536",
                                   "2147483647",
                                   "2147483648",
                                   "-2147483648",
                                   "4294967295",
                                   "4294967296",
                                   "9223372036854775807",
                                   "18446744073709551615"};
constexpr const char* mlirTypes[] = {"i0",
                                     "i1",
                                     "i7",
                                     "i8",
                                     "i16",
                                     "i24",
                                     "i32",
                                     "i48",
                                     "i64",
                                     "i128",
                                     "i200",
                                     "si32",
                                     "index",
                                     "f16",
                                     "bf16",
                                     "f32",
                                     "f64",
                                     "f80",
                                     "f128",
                                     "f8E5M2",
                                     "!llvm.ptr",
                                     "!llvm.ptr<3>",
                                     "!llvm.ptr<5>",
                                     "!llvm.ptr<7>",
                                     "vector<1xi32>",
                                     "vector<3xf32>",
                                     "vector<4xi1>",
                                     "vector<2xf16>",
                                     "vector<17xi8>",
                                     "vector<[4]xi32>",
                                     "vector<2x2xf32>",
                                     "vector<2x!llvm.ptr>",
                                     "!llvm.struct<()>",
                                     "!llvm.struct<(i8, f64)>",
                                     "!llvm.array<0 x i32>",
                                     "!llvm.array<3 x i16>"};

template <class Range>
auto& anyOf(Range& range, Random& random) {
  return range[random() % std::size(range)];
}

bool isInWord(char c) { return llvm::isAlnum(c) || llvm::StringRef("_.%@^#!$").contains(c); }

/// Words, and the single characters between them.
Pieces tokensOf(llvm::StringRef text) {
  Pieces tokens;
  while (!text.empty()) {
    tokens.emplace_back(text.take_front(std::max<size_t>(1, text.take_while(isInWord).size())));
    text = text.drop_front(tokens.back().size());
  }
  return tokens;
}

bool isType(llvm::StringRef word) {
  return word.size() > 1 && (word[0] == 'i' || word[0] == 'f') && llvm::isDigit(word[1]);
}

/// A word that might stand where `word` does.
std::string likeOf(const std::string& word, const Pieces& tokens, Random& random) {
  if (llvm::isDigit(word[0])) return anyOf(numbers, random);
  if (isType(word)) return anyOf(mlirTypes, random);
  for (int tries = 0; tries < 100; ++tries)
    if (const std::string& other = anyOf(tokens, random); other[0] == word[0] && other != word) return other;
  return anyOf(tokens, random);
}

void changeWord(Pieces& tokens, Random& random) {
  std::string* chosen = &anyOf(tokens, random);
  for (int tries = 0; tries < 20 && !isInWord(chosen->front()); ++tries) chosen = &anyOf(tokens, random);
  const std::string old = *chosen, replacement = likeOf(old, tokens, random);
  // A module often stays valid if all its uses of a type or a size change together.
  if (random() % 2) std::ranges::replace(tokens, old, replacement);
  *chosen = replacement;
}

void rearrange(Pieces& pieces, Random& random) {
  const auto place = pieces.begin() + random() % pieces.size();
  switch (random() % 3) {
  case 0: pieces.erase(place); break;
  case 1: pieces.insert(place, std::string(anyOf(pieces, random))); break;
  default: std::swap(*place, anyOf(pieces, random));
  }
}

uint32_t wordAt(std::string_view binary, size_t index) {
  uint32_t word = 0;
  std::memcpy(&word, binary.data() + index * 4, 4);
  return word;
}

} // namespace

void mutateBytes(std::string& input, size_t room, Random&) {
  const size_t size = std::min(input.size(), room);
  input.resize(room);
  input.resize(LLVMFuzzerMutate(input.data(), size, room));
}

void mutateText(std::string& input, size_t room, Random& random) {
  const unsigned way = random() % 8;
  if (input.empty() || way == 0) return mutateBytes(input, room, random);
  if (way <= 2) {
    Pieces lines;
    for (const llvm::StringRef line : llvm::split(input, '\n')) lines.emplace_back(line);
    rearrange(lines, random);
    input = llvm::join(lines, "\n");
    return;
  }
  Pieces tokens = tokensOf(input);
  (way == 3 ? rearrange : changeWord)(tokens, random);
  input = llvm::join(tokens, "");
}

void mutateSpirv(std::string& input, size_t room, Random& random) {
  constexpr size_t headerWords = 5;
  const size_t words = input.size() / 4;
  const unsigned way = random() % 8;
  if (words <= headerWords || way == 0) return mutateBytes(input, room, random);
  if (way <= 2) {
    Pieces instructions;
    for (size_t at = headerWords; at < words; at += instructions.back().size() / 4)
      instructions.push_back(input.substr(at * 4, size_t(std::max(1U, wordAt(input, at) >> 16)) * 4));
    rearrange(instructions, random);
    input = input.substr(0, headerWords * 4) + llvm::join(instructions, "");
    return;
  }
  const size_t at = headerWords + random() % (words - headerWords);
  const uint32_t old = wordAt(input, at);
  // Another id or literal, a neighbour, or another opcode of the same length.
  const uint32_t choices[] = {wordAt(input, random() % words),
                              uint32_t(random() % 64),
                              old + 1,
                              old - 1,
                              (old & ~0xffffU) | uint32_t(random() % 400),
                              uint32_t(std::stoull(anyOf(numbers, random)))};
  std::memcpy(input.data() + at * 4, &anyOf(choices, random), 4);
}

} // namespace skerry
