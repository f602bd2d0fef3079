#include "targets/ptx/listing.h"

#include "targets/ptx/coalesce.h"

#include <charconv>

namespace skerry::ptx {
namespace {

/// Room that is reserved and never written costs nothing, and growing a buffer does.
constexpr size_t longLine = 64, manyMentions = 6;
/// Short pieces of text are copied in one go of this size, so both buffers need that much to spare.
constexpr size_t stride = 16;

class LineWriter {
public:
  LineWriter(const Context& context, SourceFiles& files) : context(context), files(files) {}

  void write(uint32_t location, TextBuffer& out) {
    if (location == 0 || std::exchange(lastLocation, location) == location) return;
    const Attr line = firstFileLoc(context.attr(location));
    if (!line || line == lastLine) return;
    if (!lastLine || line.child(0) != lastLine.child(0)) {
      const auto [entry, isNew] = files.numbers.try_emplace(line.child(0), files.names.size() + 1);
      if (isNew) files.names.push_back(line.child(0));
      file = entry->second;
    }
    lastLine = line;
    char* at = copyShort(out.reserve(longLine), "\t.loc");
    for (const unsigned number : {file, lineOf(line), columnOf(line)}) {
      *at = ' ';
      at = putNumber(at + 1, number);
    }
    out.commit(copyShort(at, "\n"));
  }

private:
  const Context& context;
  SourceFiles& files;
  uint32_t lastLocation = 0;
  Attr lastLine;
  unsigned file = 0;
};

char* copyPadded(char* to, const char* from, size_t size) {
  std::memcpy(to, from, stride);
  if (size > stride) std::memcpy(to, from, size);
  return to + size;
}

} // namespace

char* putNumber(char* at, uint64_t number) {
  // The digits of each small number, and then how many they are.
  static constexpr auto small = [] {
    std::array<std::array<char, 4>, 1000> table{};
    for (int i = 0; i < 1000; ++i) {
      const int length = i < 10 ? 1 : i < 100 ? 2 : 3;
      for (int digit = length, rest = i; digit-- > 0; rest /= 10) table[i][digit] = static_cast<char>('0' + rest % 10);
      table[i][3] = static_cast<char>(length);
    }
    return table;
  }();
  if (number >= small.size()) return std::to_chars(at, at + std::numeric_limits<uint64_t>::digits10 + 1, number).ptr;
  std::memcpy(at, small[number].data(), 4);
  return at + small[number][3];
}

void Listing::reset(size_t opCount) {
  text.truncate(0);
  text.reserve((opCount + 1) * longLine);
  registers.clear();
  registers.reserve(2 * opCount);
  mentions.clear();
  mentions.reserve(manyMentions * opCount);
  spans.assign(1, {});
  spans.reserve(2 * opCount);
  blockEnds.assign(1, 0);
  step = 0;
}

void Listing::copy(const Operand& to, const Operand& from, unsigned role) {
  registers[to.number].isCopied = registers[from.number].isCopied = true;
  mention(to, role | Copied | Hidden);
  mention(from, Hidden);
  endInstruction();
}

void Listing::mentionSetToLiteral(const Operand& to, const Operand& value, unsigned role) {
  mention(to, role);
  mentions.push_back({mentions.back().offset, step, value.number, Hidden});
}

SmallVector<uint32_t, 0> Listing::findLeaders(const Cfg& cfg) const {
  SmallVector<Occurrence, 0> occurrences;
  occurrences.reserve(mentions.size());
  for (size_t span = spans.size() - 1; span > 0; --span) {
    const uint32_t shift = step - spans[span].stepEnd - spans[span - 1].stepEnd;
    for (const Mention& each : mentionsOf(span)) {
      if (!registers[each.reg].isCopied) continue;
      const uint32_t source = (each.role & (Copied | OnEdge)) != 0 ? (&each)[1].reg : Occurrence::none;
      occurrences.push_back({each.reg, each.step + shift, source, (each.role & Copied) != 0, (each.role & OnEdge) != 0,
                             (each.role & Conditional) != 0});
    }
  }
  SmallVector<uint32_t, 16> blockStarts;
  for (const uint32_t end : llvm::reverse(blockEnds)) blockStarts.push_back(step - end);
  return coalesce(registers.size(), occurrences, cfg, blockStarts);
}

void Listing::nameRegisters(const Cfg& cfg, TextBuffer& out) {
  const SmallVector<uint32_t, 0> leaders = findLeaders(cfg);
  std::array<uint32_t, bankCount> counts{};
  numbers.assign(registers.size(), Occurrence::none);
  for (size_t reg = 0; reg < registers.size(); ++reg) {
    if (!registers[reg].isNeeded) continue;
    uint32_t& number = numbers[leaders[reg]];
    if (number == Occurrence::none) number = counts[static_cast<unsigned>(registers[reg].bank)]++;
    numbers[reg] = number;
  }
  for (const auto [names, count] : llvm::zip(bankNames, counts))
    if (count != 0) out << "\t.reg " << names.type << " " << names.prefix << "<" << count << ">;\n";
}

char* Listing::putName(char* at, uint32_t reg) const {
  const std::string_view prefix = registerPrefix(registers[reg].bank);
  std::memcpy(at, prefix.data(), 3); // The shortest ends in a NUL.
  return putNumber(at + prefix.size(), numbers[reg]);
}

void Listing::writeSpan(size_t span, TextBuffer& out) const {
  const char* source = text.text().data();
  uint32_t done = spans[span - 1].textEnd;
  char* at = out.reserve(spans[span].textEnd - done + (mentionsOf(span).size() + 1) * longLine);
  for (const Mention& each : mentionsOf(span)) {
    at = copyPadded(at, source + done, each.offset - done);
    done = each.offset;
    if ((each.role & Hidden) == 0) {
      at = putName(at, each.reg);
    } else if ((each.role & Copied) != 0 && numbers[each.reg] != numbers[(&each)[1].reg]) {
      at = copyShort(copyShort(copyShort(at, "\tmov"), rawType(registers[each.reg].bank)), " ");
      at = copyShort(putName(copyShort(putName(at, each.reg), ", "), (&each)[1].reg), ";\n");
    }
  }
  out.commit(copyPadded(at, source + done, spans[span].textEnd - done));
}

void Listing::writeTo(TextBuffer& out, const Cfg& cfg, SourceFiles* files, Location start) {
  nameRegisters(cfg, out);
  out << "\n";
  text.reserve(stride);
  out.reserve(text.size() + (spans.size() + mentions.size() / 4) * longLine);
  std::optional<LineWriter> lines;
  if (files) lines.emplace(cfg.region().body->context(), *files).write(start.attr, out);
  for (size_t span = spans.size() - 1; span > 0; --span) {
    if (lines) lines->write(spans[span].location, out);
    writeSpan(span, out);
  }
}

} // namespace skerry::ptx
