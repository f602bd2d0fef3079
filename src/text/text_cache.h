// Remembers what pieces of the input meant, so that a type or attribute which is written again is only compared.
#pragma once

#include "ir/context.h"
#include "text/scanner.h"

#include <cstring>

namespace skerry {

class TextCache {
public:
  explicit TextCache(size_t textSize) : sets(textSize < 1 << 20 ? 64 : 1024) {}

  /// What `parse` would give for the text at the cursor, which must mean the same wherever it stands, and end in
  /// `closer` or be one word. It is filed under its start, up to the first `closer`, which is quick to find.
  template <class Parse>
  Attr read(Context& context, Scanner& scanner, std::string_view key, char closer, Parse&& parse) {
    if (key.empty()) return parse();
    const std::string_view rest = scanner.remainingText();
    Set& set = sets[hash(key) & (sets.size() - 1)];
    for (const Entry& entry : set) {
      if (!entry.text) break;
      const bool fits = key.back() == closer ? entry.size >= key.size() : entry.size == key.size();
      if (fits && entry.size <= rest.size() && std::memcmp(entry.text, rest.data(), entry.size) == 0) {
        scanner.moveTo(rest.data() + entry.size);
        return context.attr(entry.id);
      }
    }
    const Attr parsed = parse();
    if (const std::string_view text = scanner.textSince(rest.data()); text == key || text.ends_with(closer)) {
      std::shift_right(set.begin(), set.end(), 1);
      set[0] = {text.data(), static_cast<uint32_t>(text.size()), parsed.id()};
    }
    return parsed;
  }

  /// The key of text that is closed by `closer`, searching from `skip` characters in; empty if that is far away.
  static std::string_view keyUpTo(const Scanner& scanner, size_t skip, char closer) {
    const std::string_view near = scanner.remainingText().substr(0, longestKey);
    return near.substr(0, near.find(closer, skip) + 1);
  }

  /// The key of `word` or `word<…>`, with or without a sigil.
  static std::string_view keyOfWord(const Scanner& scanner) {
    const char* last = keywordEnd(scanner.position() + 1);
    const std::string_view word(scanner.position(), last);
    return *last == '<' ? keyUpTo(scanner, word.size(), '>') : *last == '-' ? std::string_view() : word;
  }

private:
  static constexpr size_t longestKey = 1 << 14;

  struct Entry {
    const char* text = nullptr;
    uint32_t size = 0;
    uint32_t id = 0;
  };
  using Set = std::array<Entry, 4>;

  /// Of the key's length and a few samples.
  static size_t hash(std::string_view key) {
    uint64_t result = key.size();
    if (key.size() < 8) return result + key.back() + key[key.size() / 2] * size_t(3);
    const size_t last = key.size() - 8;
    for (const size_t offset : {last, last / 2, last - std::min<size_t>(last, 8)}) {
      uint64_t word = 0;
      std::memcpy(&word, key.data() + offset, 8);
      result = (std::rotl(result, 23) ^ word) * 0x9E3779B97F4A7C15;
    }
    return result >> 44;
  }

  std::vector<Set> sets;
};

} // namespace skerry
