#include "ir/source.h"

#include "ir/diagnostics.h"
#include "support/limits.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SmallVectorMemoryBuffer.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <fcntl.h>
#include <unistd.h>

namespace skerry {
namespace {

using Buffer = std::shared_ptr<const llvm::MemoryBuffer>;

[[noreturn]] void failToRead(const std::string& name, std::error_code error) {
  failInFile(name, "cannot read the file: " + error.message());
}

/// LLVM's own reader of pipes and devices would follow an endless one until memory ran out.
Buffer readOpenFile(const std::string& name, int descriptor, bool mayMap) {
  if (struct stat status = {}; mayMap && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
    auto buffer = llvm::MemoryBuffer::getOpenFile(descriptor, name, status.st_size);
    if (!buffer) failToRead(name, buffer.getError());
    return std::move(*buffer);
  }
  constexpr size_t step = 1 << 16;
  SmallVector<char, 0> bytes;
  for (size_t size = 0; size <= limits::sourceBytes;) {
    bytes.resize_for_overwrite(size + step);
    auto count = llvm::sys::fs::readNativeFile(descriptor, {&bytes[size], step});
    if (!count) failToRead(name, llvm::errorToErrorCode(count.takeError()));
    bytes.truncate(size += *count);
    if (*count == 0) return std::make_shared<llvm::SmallVectorMemoryBuffer>(std::move(bytes));
  }
  failInFile(name, format("the input is past the limit of {} bytes", limits::sourceBytes));
}

/// As Windows PowerShell's `>` writes it, or Notepad's "Unicode".
Buffer fromUtf16(const std::string& name, llvm::StringRef bytes) {
  std::string text;
  const std::vector<char> aligned(bytes.begin(), bytes.end());
  if (bytes.size() % 2 != 0 || !llvm::convertUTF16ToUTF8String(aligned, text))
    failInFile(name, "the file starts as UTF-16 does, but is none; save it as UTF-8");
  if (text.find('\0') != std::string::npos)
    failInFile(name,
               "the file is UTF-32, or a binary that was saved as UTF-16 text, as PowerShell's `>` does; save text "
               "as UTF-8, and write binaries with -o");
  return llvm::MemoryBuffer::getMemBufferCopy(text);
}

bool hasWideCharacters(llvm::StringRef text) {
  return text.size() >= 4 && ((text[1] == 0 && text[3] == 0 && llvm::isPrint(text[0]) && llvm::isPrint(text[2])) ||
                              (text[0] == 0 && text[2] == 0 && llvm::isPrint(text[1]) && llvm::isPrint(text[3])) ||
                              text.starts_with(llvm::StringRef("\0\0\xFE\xFF", 4)));
}

/// Every binary format has a NUL.
bool endsLinesWithCr(llvm::StringRef text) {
  return !text.contains('\n') && text.contains('\r') && !text.contains('\0');
}

Source fromBuffer(std::string name, Buffer buffer) {
  if (llvm::hasUTF16ByteOrderMark(ArrayRef(buffer->getBufferStart(), buffer->getBufferSize())))
    buffer = fromUtf16(name, buffer->getBuffer());
  if (hasWideCharacters(buffer->getBuffer()))
    failInFile(name, "the file is UTF-32, or UTF-16 without a byte-order mark; save it as UTF-8");
  if (endsLinesWithCr(buffer->getBuffer())) {
    std::string lines = buffer->getBuffer().str();
    std::ranges::replace(lines, '\r', '\n');
    buffer = llvm::MemoryBuffer::getMemBufferCopy(lines);
  }
  llvm::StringRef text = buffer->getBuffer();
  text.consume_front("\xEF\xBB\xBF");
  return {std::move(name), text, std::move(buffer)};
}

} // namespace

Source::Source(std::string name, std::string_view text, std::shared_ptr<const llvm::MemoryBuffer> owner)
    : originCount(text.size() + 1), fileName(std::move(name)), contents(text), owner(std::move(owner)) {}

Source Source::read(const std::string& path) {
  if (path == "-") return fromBuffer("<stdin>", readOpenFile("<stdin>", STDIN_FILENO, /*mayMap=*/false));
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) failToRead(path, llvm::errnoAsErrorCode());
  const llvm::scope_exit closeFile([&] { close(descriptor); });
  return fromBuffer(path, readOpenFile(path, descriptor, /*mayMap=*/true));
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
