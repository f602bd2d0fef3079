#include "targets/spirv/log.h"

#include "support/printf.h"
#include "targets/spirv/interface.h"

#include <llvm/Support/Endian.h>

namespace skerry::spirv {
namespace {

namespace endian = llvm::support::endian;

/// A kernel may have overwritten anything, so what lies beyond the record or the data reads as nothing.
class Record {
public:
  Record(llvm::StringRef data, uint64_t logOffset, llvm::StringRef bytes)
      : data(data), logOffset(logOffset), bytes(bytes) {}

  uint64_t word(size_t i) const { return 8 * (i + 1) <= bytes.size() ? endian::read64le(bytes.data() + 8 * i) : 0; }
  std::string text() const {
    size_t next = log::FirstArgument;
    return formatMessage(stringAt(word(log::FormatAddress)),
                         {[&](unsigned) { return word(next++); }, [&] { return stringAt(word(next++)); }});
  }

private:
  std::string stringAt(uint64_t address) const {
    const uint64_t offset = address - word(log::LogAddress) + logOffset;
    if (offset >= data.size()) return address == 0 ? "(null)" : "(not in the module's data)";
    return data.substr(offset).split('\0').first.str();
  }

  llvm::StringRef data;
  uint64_t logOffset;
  llvm::StringRef bytes;
};

} // namespace

Log readLog(const ModuleData& layout, std::string_view bytes) {
  const auto variable =
      llvm::find_if(layout.variables, [](const auto& each) { return each.name == log::variableName; });
  if (variable == layout.variables.end()) return {};
  const llvm::StringRef whole = llvm::StringRef(bytes).substr(variable->offset, variable->size);
  if (whole.size() < log::firstRecord) return {};
  const uint32_t used = endian::read32le(whole.data() + log::usedOffset);
  Log found;
  for (llvm::StringRef rest = whole.substr(log::firstRecord, used); rest.size() >= sizeof(uint64_t);) {
    const uint64_t size = endian::read64le(rest.data());
    if (size == 0) break;
    const Record record(bytes, variable->offset, rest.take_front(size));
    if (record.word(log::IsFault) == 0)
      found.text += record.text();
    else if (found.fault.empty())
      found.fault = record.text();
    rest = rest.substr(size);
  }
  if (used > whole.size() - log::firstRecord) found.text += "(the log is full: later messages are lost)\n";
  if (found.fault.empty() && endian::read32le(whole.data() + log::hasFaultOffset) != 0)
    found.fault = "a thread met a fault";
  return found;
}

} // namespace skerry::spirv
