#include "ir/source.h"

#include "ir/diagnostics.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/MemoryBuffer.h>
#include <sys/mman.h>

namespace skerry {
namespace {

Source fromBuffer(std::string name, std::shared_ptr<const llvm::MemoryBuffer> buffer) {
  llvm::StringRef text = buffer->getBuffer();
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    failInFile(std::move(name), "the file is UTF-16; save it as UTF-8");
  text.consume_front("\xEF\xBB\xBF");
  return {std::move(name), text, std::move(buffer)};
}

} // namespace

Source::Source(std::string name, std::string_view text, std::shared_ptr<const llvm::MemoryBuffer> owner)
    : originCount(text.size() + 1), fileName(std::move(name)), contents(text), owner(std::move(owner)) {}

Source Source::read(const std::string& path) {
  auto buffer = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!buffer) failInFile(path, "cannot read the file: " + buffer.getError().message());
  return fromBuffer(path == "-" ? "<stdin>" : path, std::move(*buffer));
}

Source Source::fromText(std::string name, std::string_view text) {
  return fromBuffer(std::move(name), llvm::MemoryBuffer::getMemBufferCopy(text));
}

void Source::releaseMemory() const {
  if (!owner || owner->getBufferKind() != llvm::MemoryBuffer::MemoryBuffer_MMap) return;
  // LLVM's own dontNeedIfMmap goes through posix_madvise, which glibc ignores.
  madvise(const_cast<char*>(owner->getBufferStart()), owner->getBufferSize(), MADV_DONTNEED);
}

const std::vector<uint32_t>& Source::lineStarts() const {
  if (cachedLineStarts.empty()) {
    cachedLineStarts.push_back(0);
    for (size_t at = contents.find('\n'); at != std::string_view::npos; at = contents.find('\n', at + 1))
      cachedLineStarts.push_back(static_cast<uint32_t>(at + 1));
  }
  return cachedLineStarts;
}

LineColumn Source::position(uint32_t origin) const {
  const uint32_t offset = origin - firstOrigin;
  if (resolve) return resolve(offset);
  // Ops are mostly asked about in order, so a few lines from the last answer are tried before the whole file.
  constexpr size_t nearby = 16;
  llvm::ArrayRef<uint32_t> starts = llvm::ArrayRef(lineStarts()).drop_front(lastLine).take_front(nearby);
  if (offset < starts.front() || offset >= starts.back()) starts = lineStarts();
  const uint32_t* start = std::prev(llvm::upper_bound(starts, offset));
  lastLine = start - lineStarts().data();
  return {lastLine + firstLine, offset - *start + 1};
}

std::string_view Source::lineText(unsigned line) const {
  if (line < firstLine || line - firstLine >= lineStarts().size()) return {};
  const std::string_view rest = contents.substr(lineStarts()[line - firstLine]);
  return rest.substr(0, rest.find_first_of("\r\n"));
}

} // namespace skerry
