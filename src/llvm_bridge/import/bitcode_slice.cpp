// Even a lazy load has LLVM declare, name and upgrade every function of a library, which takes longer than all the rest
// of a compile. So the unwanted ones are taken out first. Bodies refer to values by number, and are copied as they are:
// each function that goes leaves an `undef` constant to hold its number.
#include "llvm_bridge/import/bitcode_slice.h"

namespace skerry::importing {
namespace {

using namespace llvm::bitc;
using Global = LibraryIndex::Global;

/// The fields of an instruction that may name a function.
ArrayRef<uint64_t> pointerFields(const BlockCursor& record) {
  const ArrayRef<uint64_t> all = record.operands;
  switch (record.code) {
  case FUNC_CODE_DECLAREBLOCKS:
  case FUNC_CODE_DEBUG_LOC:
  case FUNC_CODE_INST_BR:
  case FUNC_CODE_INST_SWITCH:
  case FUNC_CODE_INST_ALLOCA:
  case FUNC_CODE_INST_BINOP:
  case FUNC_CODE_INST_UNOP: return {};
  case FUNC_CODE_INST_CAST:
  case FUNC_CODE_INST_LOAD: return all.take_front(1);
  case FUNC_CODE_INST_CMP2: return all.take_front(3);
  case FUNC_CODE_INST_GEP: return all.drop_front(std::min<size_t>(2, all.size()));
  case FUNC_CODE_INST_PHI: return all.drop_front(std::min<size_t>(1, all.size()));
  case FUNC_CODE_INST_CALL: return all.drop_front(LibraryIndex::callTypeField(record) + 1);
  default: return all;
  }
}

class Slicer {
public:
  explicit Slicer(LibraryIndex& library) : library(library), isKept(library.globals.size()) {}

  std::string slice(ArrayRef<uint32_t> roots) {
    moduleValues = library.globals.size() + scanInnerBlock(library.constants);
    scanInnerBlock(library.metadata);
    for (const auto [number, global] : llvm::enumerate(library.globals))
      if (!global.isFunction()) keep(number);
    for (const uint32_t root : roots) keep(root);
    for (size_t i = 0; i < kept.size(); ++i) scan(library.globals[kept[i]]);
    llvm::sort(kept);

    out.bytes = bitcodeMagic;
    out.block(MODULE_BLOCK_ID, 3, [&] {
      writeItems();
      // Without an offset to it, a symbol table must come before the bodies.
      if (library.version < 2) out.block(VALUE_SYMTAB_BLOCK_ID, 2, [&] { writeSymbols(); });
      for (const uint32_t number : kept)
        if (library.globals[number].bodyWord != 0) out.copy(library.bodyOf(library.globals[number]));
    });
    if (library.version >= 2) out.copy(library.stringTable);
    return std::move(out.bytes);
  }

private:
  void keep(uint64_t value) {
    if (value >= isKept.size() || isKept[value]) return;
    isKept[value] = true;
    kept.push_back(value);
  }

  /// Keeps what a block of constants or metadata refers to, and returns how many values it defines.
  size_t scanInnerBlock(const BlockSpan& block) {
    if (block.id != CONSTANTS_BLOCK_ID && block.id != METADATA_BLOCK_ID) return 0;
    size_t count = 0;
    BlockCursor record = library.open(block);
    record.leavesArraysPacked = block.id == METADATA_BLOCK_ID;
    while (record.next()) {
      require(!record.isBlock);
      if (block.id == METADATA_BLOCK_ID && record.code == METADATA_VALUE) keep(record[1]);
      if (block.id == METADATA_BLOCK_ID || record.code == CST_CODE_SETTYPE) continue;
      ++count;
      switch (record.code) {
      case CST_CODE_AGGREGATE:
        for (const uint64_t member : record.operands) keep(member);
        break;
      // These end in pairs of a type and a value.
      case CST_CODE_CE_CAST:
      case CST_CODE_CE_GEP_OLD:
      case CST_CODE_CE_INBOUNDS_GEP:
      case CST_CODE_CE_GEP:
        for (size_t left = record.operands.size(); left >= 2; left -= 2) keep(record[left - 1]);
        break;
      default:
        require(
            llvm::is_contained({CST_CODE_NULL, CST_CODE_UNDEF, CST_CODE_POISON, CST_CODE_INTEGER, CST_CODE_WIDE_INTEGER,
                                CST_CODE_FLOAT, CST_CODE_STRING, CST_CODE_CSTRING, CST_CODE_DATA, CST_CODE_CE_BINOP,
                                CST_CODE_INLINEASM_OLD2, CST_CODE_INLINEASM_OLD3, CST_CODE_INLINEASM},
                               record.code));
      }
    }
    return count;
  }

  void scan(const Global& global) {
    const ArrayRef<uint64_t> fields = library.fieldsOf(global);
    // An alias's target; or else, each plus one, an initialiser, or prologue data, prefix data and a personality.
    if (!global.isFunction()) return keep(fields[2] - (global.code == MODULE_CODE_GLOBALVAR ? 1 : 0));
    for (const size_t field : {10, 13, 14})
      if (field < fields.size()) keep(fields[field] - 1);
    const LibraryIndex::TypeRecord& type = library.type(fields[0]);
    require(type.code == TYPE_CODE_FUNCTION && (fields[2] == 0) == (global.bodyWord != 0));
    if (global.bodyWord != 0) scanBody(library.bodyOf(global), moduleValues + type.operands.size() - 2);
  }

  /// An operand names a value by its distance from the next one to be defined. Any field that could be such an operand
  /// is taken for one: at worst that keeps a function too many.
  void scanBody(const BlockSpan& body, uint64_t next) {
    for (BlockCursor record = library.open(body); record.next();) {
      if (record.isBlock) {
        next += scanInnerBlock(record.inner);
        continue;
      }
      const bool definesValue = library.definesValue(record);
      const ArrayRef<uint64_t> fields = pointerFields(record);
      const size_t step = record.code == FUNC_CODE_INST_PHI ? 2 : 1; // A phi's are signed, and alternate with blocks.
      for (size_t i = 0; i < fields.size(); i += step)
        if (fields[i] % step == 0) keep(next - fields[i] / step);
      next += definesValue ? 1 : 0;
    }
  }

  void writeItem(uint32_t position) {
    const BlockCursor& item = library.reread(position);
    if (item.isBlock)
      out.copy(item.inner);
    else
      out.record(item.code, item.operands);
  }

  void holdPlaces(size_t count) {
    if (count == 0) return;
    out.block(CONSTANTS_BLOCK_ID, 2, [&] {
      for (size_t i = 0; i < count; ++i) out.record(CST_CODE_UNDEF, {});
    });
  }

  void writeItems() {
    const auto isEarly = [&](uint32_t position) { return position < library.globals.back().position; };
    ArrayRef<uint32_t> others = library.otherItems;
    while (!others.empty() && isEarly(others.front())) writeItem(others.consume_front());
    size_t written = 0;
    for (const uint32_t number : kept) {
      holdPlaces(number - std::exchange(written, number + 1));
      writeItem(library.globals[number].position);
    }
    holdPlaces(library.globals.size() - written);
    for (const uint32_t position : others) writeItem(position);
  }

  void writeSymbols() {
    for (const uint64_t number : kept) {
      SmallVector<uint64_t, 64> entry{number};
      llvm::append_range(entry, library.nameOf(library.globals[number]).bytes());
      if (entry.size() > 1) out.record(VST_CODE_ENTRY, entry);
    }
  }

  LibraryIndex& library;
  uint64_t moduleValues = 0;
  std::vector<bool> isKept;
  std::vector<uint32_t> kept;
  BitWriter out;
};

} // namespace

std::string sliceBitcode(LibraryIndex& library, ArrayRef<uint32_t> roots) { return Slicer(library).slice(roots); }

} // namespace skerry::importing
