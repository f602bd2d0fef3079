#include "support/printable.h"

#include "support/format.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

namespace skerry {
namespace {

std::string escape(std::string_view text, bool keepsLines) {
  std::string shown;
  while (!text.empty()) {
    const size_t length = keepsLines && (text[0] == '\n' || text[0] == '\t') ? 1 : printableLength(text);
    if (length != 0)
      shown += text.substr(0, length);
    else
      shown += format("\\{:02X}", static_cast<uint8_t>(text[0]));
    text.remove_prefix(std::max<size_t>(length, 1));
    if (shown.back() == '\n' && !text.empty() && text[0] != ' ') shown += "  ";
  }
  return shown;
}

} // namespace

size_t printableLength(std::string_view text) {
  if (text.empty() || llvm::isASCII(text[0])) return !text.empty() && llvm::isPrint(text[0]) ? 1 : 0;
  const auto* bytes = reinterpret_cast<const llvm::UTF8*>(text.data());
  const size_t length = llvm::getUTF8SequenceSize(bytes, bytes + text.size());
  const bool isControl = length == 2 && bytes[0] == 0xC2 && bytes[1] < 0xA0;
  return isControl ? 0 : length;
}

std::string printable(std::string_view text) { return escape(text, false); }
std::string printableLines(std::string_view text) { return escape(text, true); }

} // namespace skerry
