#include "llvm_bridge/long_tables.h"

#include "support/format.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include <charconv>

namespace skerry {
namespace {

using llvm::StringRef;

constexpr size_t fewestElements = 1024, shortestElement = std::string_view("i16 0, ").size();
constexpr std::string_view standIn = "poison";

/// An array of bytes is printed as a string, which is quick.
llvm::ConstantDataArray* longTableOf(llvm::GlobalVariable& variable) {
  auto* data = variable.hasInitializer() ? dyn_cast<llvm::ConstantDataArray>(variable.getInitializer()) : nullptr;
  const bool isLong = data && data->getNumElements() >= fewestElements;
  return isLong && data->getElementType()->isIntegerTy() && !data->isString() ? data : nullptr;
}

void printTable(const llvm::ConstantDataArray& table, llvm::raw_ostream& out) {
  const unsigned width = table.getElementType()->getIntegerBitWidth();
  const std::string separator = format(", i{} ", width);
  for (uint64_t i = 0; i < table.getNumElements(); ++i)
    out << (i == 0 ? "[" : "") << StringRef(separator).drop_front(i == 0 ? 2 : 0)
        << llvm::SignExtend64(table.getElementAsInteger(i), width);
  out << ']';
}

/// Takes `count` typed numbers and the closing bracket off `text`. Empty if anything else is there.
std::string readElements(StringRef& text, uint64_t count, unsigned width) {
  const std::string type = format("i{} ", width);
  std::string bytes;
  for (uint64_t i = 0; i < count; ++i) {
    int64_t value = 0;
    if (!text.consume_front(type)) return {};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    text = text.drop_front(end - text.begin());
    if (error != std::errc() || !(llvm::isIntN(width, value) || llvm::isUIntN(width, value)) ||
        !text.consume_front(i + 1 < count ? ", " : "]"))
      return {};
    bytes.append(reinterpret_cast<const char*>(&value), width / 8);
  }
  return bytes;
}

} // namespace

void printWithLongTables(llvm::Module& module, llvm::raw_ostream& out) {
  SmallVector<llvm::ConstantDataArray*> tables;
  for (llvm::GlobalVariable& variable : module.globals())
    if (tables.emplace_back(longTableOf(variable)))
      variable.setInitializer(llvm::PoisonValue::get(variable.getValueType()));
  if (llvm::count(tables, nullptr) == std::ssize(tables)) return module.print(out, nullptr);

  std::string text;
  llvm::raw_string_ostream stream(text);
  module.print(stream, nullptr);
  // The variables are the first lines to start with `@`, in order.
  size_t line = 0, written = 0;
  for (auto [variable, table] : llvm::zip(module.globals(), tables)) {
    line = text.find("\n@", line) + 2;
    if (!table) continue;
    variable.setInitializer(table);
    const size_t pastName = text[line] == '"' ? text.find('"', line + 1) : line;
    const size_t place = text.find(standIn, text.find(']', pastName));
    out << StringRef(text).slice(written, place);
    printTable(*table, out);
    written = place + standIn.size();
  }
  out << StringRef(text).drop_front(written);
}

LongTableReader::LongTableReader(std::string_view original) : original(original) {
  if (original.size() < fewestElements * shortestElement || StringRef(original).contains("/*")) return;
  bool isInString = false;
  for (const StringRef line : llvm::split(original, '\n')) {
    if (!isInString && line.size() >= fewestElements * shortestElement && line.front() == '@') take(line);
    if (!line.contains('"')) continue;
    for (size_t i = 0; i < line.size() && (isInString || line[i] != ';'); ++i) isInString ^= line[i] == '"';
  }
}

void LongTableReader::take(std::string_view line) {
  auto [head, rest] = StringRef(line).split('[');
  const StringRef name = head.drop_front().split(' ').first;
  if (name.empty() || llvm::isDigit(name.front()) || head.find_first_of("\";") != StringRef::npos ||
      !(head.ends_with(" constant ") || head.ends_with(" global ")))
    return;
  uint64_t count = 0;
  unsigned width = 0;
  if (rest.consumeInteger(10, count) || !rest.consume_front(" x i") || rest.consumeInteger(10, width) ||
      !llvm::is_contained({8U, 16U, 32U, 64U}, width) || !rest.consume_front("] ["))
    return;
  const size_t start = rest.data() - 1 - original.data();
  std::string bytes = readElements(rest, count, width);
  if (bytes.empty() || count < fewestElements) return;
  if (tables.empty()) edited = original;
  std::fill(edited.begin() + std::ptrdiff_t(start), edited.begin() + (rest.data() - original.data()), ' ');
  edited.replace(start, standIn.size(), standIn);
  tables.push_back({name, std::move(bytes)});
}

void LongTableReader::fill(llvm::Module& module) const {
  for (const Table& table : tables) {
    llvm::GlobalVariable* variable = module.getGlobalVariable(table.name, /*AllowInternal=*/true);
    if (!variable) continue; // LLVM has upgraded it away.
    const llvm::Type* type = variable->getValueType();
    variable->setInitializer(
        llvm::ConstantDataArray::getRaw(table.bytes, type->getArrayNumElements(), type->getArrayElementType()));
  }
}

} // namespace skerry
