#include "spirv_binary/read/instruction.h"

#include "spirv_binary/binary.h"
#include "support/limits.h"

#include <llvm/Support/Endian.h>

#include <cstring>

namespace skerry::spirv {

bool isBinary(std::string_view bytes) {
  using namespace llvm::support::endian;
  return bytes.size() >= 4 &&
         (read32le(bytes.data()) == binary::magicNumber || read32be(bytes.data()) == binary::magicNumber);
}

namespace binary {

std::string_view Instruction::nextString() {
  const auto* start = reinterpret_cast<const char*>(words + position);
  const size_t room = size_t(size - position) * 4, length = strnlen(start, room);
  if (length == room) reject("has a string without an end");
  position += length / 4 + 1;
  return {start, length};
}

void Instruction::rejectWith(fmt::string_view pattern, fmt::format_args arguments) const {
  fail(location(), "{} {}", encoding().name, formatArguments(pattern, arguments));
}

Instructions::Instructions(Context& context, const Source& source) {
  const std::string_view bytes = source.text();
  if (!isBinary(bytes)) failInFile(source.name(), "the file is no SPIR-V binary: it lacks the magic number");
  if (bytes.size() % 4 != 0) failInFile(source.name(), "the file ends inside a word");
  if (bytes.size() / 4 < headerWords) failInFile(source.name(), "the file ends inside its header");

  // Messages give an instruction's number as their line, and quote nothing.
  Source lines(source.name(), {}, nullptr);
  lines.originCount = bytes.size() / 4;
  lines.resolve = [](uint32_t number) { return LineColumn{number, 1}; };
  firstOrigin = context.addSource(std::move(lines)).originAt(size_t(0));

  words = {reinterpret_cast<const uint32_t*>(bytes.data()), bytes.size() / 4};
  const bool isSwapped = llvm::support::endian::read32(bytes.data(), llvm::endianness::native) != magicNumber;
  if (isSwapped || reinterpret_cast<uintptr_t>(bytes.data()) % alignof(uint32_t) != 0) {
    copy.resize(words.size());
    std::memcpy(copy.data(), bytes.data(), bytes.size());
    for (uint32_t& word : copy) word = isSwapped ? llvm::byteswap(word) : word;
    words = copy;
  }
  split();
}

void Instructions::split() {
  starts.reserve(words.size() / 4);
  for (size_t at = headerWords; at < words.size(); at += words[at] >> 16) {
    const Location here{firstOrigin + count() + 1, 0};
    const uint32_t size = words[at] >> 16, opcode = words[at] & 0xFFFF;
    if (size == 0) fail(here, "the instruction at word {} has a length of 0", at);
    if (size > words.size() - at) fail(here, "the file ends inside the instruction at word {}", at);
    if (!findEncoding(InstructionSet::Core, opcode))
      fail(here, "the instruction at word {} has the opcode {}, which Skerry does not know", at, opcode);
    starts.push_back(static_cast<uint32_t>(at));
  }
}

Version Instructions::version() const {
  const uint32_t major = words[1] >> 16, minor = words[1] >> 8 & 0xFF;
  if (major != 1 || minor > static_cast<uint32_t>(latestVersion))
    fail(wholeFile(), "the binary is of SPIR-V {}.{}; Skerry reads v1.0 to {}", major, minor, latestVersion);
  return static_cast<Version>(minor);
}

uint32_t Instructions::idBound() const {
  const size_t most = std::max<size_t>(limits::spirvIdBound, words.size());
  if (words[3] > most) fail(wholeFile(), "the binary's bound on ids is {}, past the limit of {}", words[3], most);
  return words[3];
}

} // namespace binary
} // namespace skerry::spirv
