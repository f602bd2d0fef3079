// Even a lazy load has LLVM declare, name and upgrade every function of a library, which takes longer than all the rest
// of a compile. So the unwanted ones are taken out first. Bodies refer to values by number, and are copied as they are:
// each function that goes leaves an `undef` constant to hold its number.
#include "llvm_bridge/import/bitcode_slice.h"

#include "llvm_bridge/import/bitstream.h"

#include <llvm/Bitcode/LLVMBitCodes.h>

namespace skerry::importing {
namespace {

using namespace llvm::bitc;

/// Fewer than in any real library; it only sizes a table.
constexpr size_t bytesPerGlobal = 200;
constexpr std::string_view magic = "BC\xC0\xDE";

class Slicer {
public:
  std::string slice(std::string_view library, ArrayRef<std::string_view> names) {
    BlockCursor file({.contents = library.substr(magic.size())}, {});
    while (file.reader.position / 8 + 2 * sizeof(uint64_t) < library.size() && file.next()) {
      if (!file.isBlock || (file.inner.id == MODULE_BLOCK_ID && !module.contents.empty())) throw UnusualBitcode();
      if (file.inner.id == MODULE_BLOCK_ID) module = file.inner;
      if (file.inner.id == STRTAB_BLOCK_ID) stringTable = file.inner;
    }
    index();
    if (!findRoots(names)) return {};
    if (version >= 2) needMetadata(); // Calls in newer files may take it as arguments.
    for (size_t i = 0; i < kept.size(); ++i) scanFunction(globals[kept[i]]);
    return write();
  }

private:
  struct TypeFacts {
    bool isVoid = false, isFunction = false, returnsVoid = false;
    uint32_t parameterCount = 0;
  };
  struct Global {
    /// In the string table; or, in older files, packed in the symbol table.
    uint32_t namePosition = 0, nameSize = 0;
    uint32_t position = 0; ///< Of its record.
    uint32_t type = 0;
    uint32_t body = ~0U;
    Encoding::Form nameForm = Encoding::Literal;
    uint8_t nameWidth = 0;
    bool isFunction = false, isKept = false;
  };
  /// Part of the module that is not a body: where it starts, and the global that it declares.
  struct Item {
    uint32_t position;
    uint32_t global = ~0U;
  };

  BlockCursor open(const BlockSpan& block) const {
    return {block, block.id < inherited.size() ? inherited[block.id] : ArrayRef<Abbreviation>()};
  }
  const TypeFacts& typeAt(uint64_t id) const {
    if (id >= types.size()) throw UnusualBitcode();
    return types[id];
  }
  void keep(uint64_t value) {
    if (value < globals.size() && !std::exchange(globals[value].isKept, true)) kept.push_back(value);
  }

  /// Newer records of globals start with their names.
  size_t firstField() const { return version >= 2 ? 2 : 0; }
  const BlockCursor& reread(uint32_t position) {
    moduleCursor.reader.position = position;
    moduleCursor.next();
    return moduleCursor;
  }
  /// The module's metadata is read only if a body may need it.
  void needMetadata() {
    for (const BlockSpan& block : std::exchange(metadata, {})) scanInnerBlock(block);
    needsMetadata = true;
  }

  void index() {
    BlockCursor& cursor = moduleCursor = open(module);
    globals.reserve(module.contents.size() / bytesPerGlobal);
    cursor.mostOperands = 5;
    SmallVector<BlockSpan, 1> constants;
    SmallVector<uint64_t, 16> referred;
    while (cursor.next()) {
      Item item{static_cast<uint32_t>(cursor.start)};
      if (!cursor.isBlock) {
        if (cursor.code == MODULE_CODE_VSTOFFSET || cursor.code == MODULE_CODE_HASH) continue;
        if (indexRecord(cursor, referred)) item.global = globals.size() - 1;
        if (item.global != ~0U && !constants.empty()) throw UnusualBitcode();
        items.push_back(item);
        continue;
      }
      switch (cursor.inner.id) {
      case FUNCTION_BLOCK_ID: bodies.push_back(cursor.inner); continue;
      case VALUE_SYMTAB_BLOCK_ID: symbolTable = cursor.inner; continue;
      case USELIST_BLOCK_ID:
      case GLOBALVAL_SUMMARY_BLOCK_ID:
      case FULL_LTO_GLOBALVAL_SUMMARY_BLOCK_ID: continue;
      case BLOCKINFO_BLOCK_ID: readBlockInfo(cursor.inner); break;
      case TYPE_BLOCK_ID_NEW: readTypes(cursor.inner); break;
      case CONSTANTS_BLOCK_ID: constants.push_back(cursor.inner); break;
      case METADATA_BLOCK_ID: metadata.push_back(cursor.inner); break;
      }
      items.push_back(item);
    }
    if (version == 0 || definedCount != bodies.size()) throw UnusualBitcode();
    cursor.mostOperands = SIZE_MAX;
    moduleValues = globals.size();
    for (const BlockSpan& block : constants) moduleValues += scanInnerBlock(block);
    for (const uint64_t value : referred) keep(value);
  }

  /// Returns whether the record declares a global.
  bool indexRecord(const BlockCursor& record, SmallVectorImpl<uint64_t>& referred) {
    if (record.code == MODULE_CODE_VERSION) version = record[0];
    if (record.code == MODULE_CODE_IFUNC || record.code == MODULE_CODE_ALIAS_OLD) throw UnusualBitcode();
    if (record.code != MODULE_CODE_FUNCTION && record.code != MODULE_CODE_GLOBALVAR && record.code != MODULE_CODE_ALIAS)
      return false;
    const size_t first = firstField();
    Global& global = globals.emplace_back();
    global.position = record.start;
    if (version >= 2) std::tie(global.namePosition, global.nameSize) = std::pair(record[0], record[1]);
    global.isFunction = record.code == MODULE_CODE_FUNCTION;
    if (!global.isFunction) {
      referred.append({globals.size() - 1, record[first + 2] - (record.code == MODULE_CODE_GLOBALVAR ? 1 : 0)});
      return true;
    }
    global.type = record[first];
    if (record[first + 2] == 0) global.body = definedCount++;
    return true;
  }

  void readBlockInfo(const BlockSpan& block) {
    BlockCursor cursor = open(block);
    std::optional<uint64_t> subject;
    for (bool more = true; more;) {
      more = cursor.next();
      if (subject && *subject < inherited.size()) llvm::append_range(inherited[*subject], cursor.defined);
      cursor.defined.clear();
      if (more && !cursor.isBlock && cursor.code == BLOCKINFO_CODE_SETBID) subject = cursor[0];
    }
  }

  void readTypes(const BlockSpan& block) {
    for (BlockCursor record = open(block); record.next();) {
      if (record.isBlock || record.code == TYPE_CODE_FUNCTION_OLD) throw UnusualBitcode();
      if (record.code == TYPE_CODE_FUNCTION)
        types.push_back({false, true, record[1] < types.size() && types[record[1]].isVoid,
                         static_cast<uint32_t>(record.operands.size() - 2)});
      else if (record.code != TYPE_CODE_NUMENTRY && record.code != TYPE_CODE_STRUCT_NAME)
        types.push_back({record.code == TYPE_CODE_VOID});
    }
  }

  /// Keeps what a block of constants or metadata refers to, and returns how many values it defines.
  size_t scanInnerBlock(const BlockSpan& block) {
    size_t count = 0;
    BlockCursor record = open(block);
    record.leavesArraysPacked = block.id == METADATA_BLOCK_ID;
    while (record.next()) {
      if (record.isBlock) throw UnusualBitcode();
      if (block.id == METADATA_BLOCK_ID && record.code == METADATA_VALUE) keep(record[1]);
      if (block.id != CONSTANTS_BLOCK_ID || record.code == CST_CODE_SETTYPE) continue;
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
        if (!llvm::is_contained({CST_CODE_NULL, CST_CODE_UNDEF, CST_CODE_POISON, CST_CODE_INTEGER,
                                 CST_CODE_WIDE_INTEGER, CST_CODE_FLOAT, CST_CODE_STRING, CST_CODE_CSTRING,
                                 CST_CODE_DATA, CST_CODE_CE_BINOP, CST_CODE_INLINEASM_OLD2, CST_CODE_INLINEASM_OLD3,
                                 CST_CODE_INLINEASM},
                                record.code))
          throw UnusualBitcode();
      }
    }
    return count;
  }

  /// An operand names a value by its distance from the next one to be defined. Any field that could be such an operand
  /// is taken for one: at worst that keeps a function too many.
  void scanFunction(const Global& function) {
    if (function.body == ~0U) return;
    // Prologue data, prefix data and the personality, each plus one.
    const ArrayRef<uint64_t> header = reread(function.position).operands;
    for (const size_t field : {10, 13, 14})
      if (firstField() + field < header.size()) keep(header[firstField() + field] - 1);
    if (!typeAt(function.type).isFunction) throw UnusualBitcode();
    uint64_t next = moduleValues + typeAt(function.type).parameterCount;
    for (BlockCursor record = open(bodies[function.body]); record.next();) {
      if (record.isBlock ? record.inner.id == METADATA_BLOCK_ID || record.inner.id == METADATA_ATTACHMENT_ID
                         : record.code == FUNC_CODE_DEBUG_LOC)
        needMetadata();
      if (record.isBlock) {
        if (record.inner.id == CONSTANTS_BLOCK_ID || record.inner.id == METADATA_BLOCK_ID)
          next += scanInnerBlock(record.inner);
        else if (record.inner.id == VALUE_SYMTAB_BLOCK_ID || record.inner.id == USELIST_BLOCK_ID)
          skippedBlocks[function.body].push_back(record.start + bodies[function.body].abbreviationWidth);
        continue;
      }
      const auto [operands, definesValue] = describe(record);
      const size_t step = record.code == FUNC_CODE_INST_PHI ? 2 : 1; // A phi's are signed, and alternate with blocks.
      for (size_t i = 0; i < operands.size(); i += step)
        if (operands[i] % step == 0) keep(next - operands[i] / step);
      next += definesValue ? 1 : 0;
    }
  }

  /// The fields of an instruction that may name a function, and whether it defines a value.
  std::pair<ArrayRef<uint64_t>, bool> describe(const BlockCursor& record) const {
    const ArrayRef<uint64_t> all = record.operands;
    switch (record.code) {
    case FUNC_CODE_DECLAREBLOCKS:
    case FUNC_CODE_DEBUG_LOC:
    case FUNC_CODE_DEBUG_LOC_AGAIN:
    case FUNC_CODE_INST_BR:
    case FUNC_CODE_INST_SWITCH:
    case FUNC_CODE_INST_UNREACHABLE:
    case FUNC_CODE_INST_FENCE: return {{}, false};
    case FUNC_CODE_INST_RET:
    case FUNC_CODE_INST_STORE:
    case FUNC_CODE_INST_STOREATOMIC:
    case FUNC_CODE_OPERAND_BUNDLE: return {all, false};
    case FUNC_CODE_INST_ALLOCA:
    case FUNC_CODE_INST_BINOP:
    case FUNC_CODE_INST_UNOP:
    case FUNC_CODE_INST_EXTRACTELT:
    case FUNC_CODE_INST_SHUFFLEVEC:
    case FUNC_CODE_INST_EXTRACTVAL: return {{}, true};
    case FUNC_CODE_INST_CAST:
    case FUNC_CODE_INST_FREEZE:
    case FUNC_CODE_INST_LOAD:
    case FUNC_CODE_INST_LOADATOMIC: return {all.take_front(1), true};
    case FUNC_CODE_INST_CMP2: return {all.take_front(3), true};
    case FUNC_CODE_INST_GEP: return {all.drop_front(std::min<size_t>(2, all.size())), true};
    case FUNC_CODE_INST_PHI: return {all.drop_front(std::min<size_t>(1, all.size())), true};
    case FUNC_CODE_INST_VSELECT:
    case FUNC_CODE_INST_INSERTELT:
    case FUNC_CODE_INST_INSERTVAL:
    case FUNC_CODE_INST_CMPXCHG:
    case FUNC_CODE_INST_ATOMICRMW:
    case FUNC_CODE_INST_ATOMICRMW_OLD: return {all, true};
    case FUNC_CODE_INST_CALL: {
      const size_t typeField = (record[1] >> CALL_FMF & 1) != 0 ? 3 : 2;
      const TypeFacts& type = typeAt(record[typeField]);
      if ((record[1] >> CALL_EXPLICIT_TYPE & 1) != 0) return {all.drop_front(typeField + 1), !type.returnsVoid};
    }
    }
    throw UnusualBitcode();
  }

  bool findRoots(ArrayRef<std::string_view> names) {
    if (version >= 2) {
      BlockCursor table = open(stringTable);
      if (table.next()) strings = table.blob;
    } else {
      readSymbolTable();
    }
    const DenseSet<llvm::StringRef> wanted(names.begin(), names.end());
    uint64_t wantedSizes = 0;
    for (const std::string_view name : names) wantedSizes |= uint64_t(1) << name.size() % 64;
    bool isAnyFound = false;
    for (const auto [number, global] : llvm::enumerate(globals)) {
      if ((wantedSizes >> global.nameSize % 64 & 1) == 0 || (global.isFunction && global.body == ~0U)) continue;
      if (!wanted.contains(nameOf(global))) continue;
      keep(number);
      isAnyFound = true;
    }
    return isAnyFound;
  }

  void readSymbolTable() {
    BlockCursor entry = open(symbolTable);
    entry.leavesArraysPacked = true;
    while (entry.next()) {
      if (entry.isBlock || entry.packed.size == 0 || entry[0] >= globals.size()) throw UnusualBitcode();
      Global& global = globals[entry[0]];
      std::tie(global.namePosition, global.nameSize) = std::pair(entry.packed.position, entry.packed.size);
      std::tie(global.nameForm, global.nameWidth) = std::pair(entry.packed.element.form, entry.packed.element.value);
    }
  }

  /// It lasts until the next call.
  llvm::StringRef nameOf(const Global& global) {
    if (version >= 2) return strings.substr(global.namePosition, global.nameSize);
    BitReader reader(symbolTable.contents, global.namePosition);
    decodedName.resize(global.nameSize);
    for (char& c : decodedName) c = static_cast<char>(reader.scalar({global.nameForm, global.nameWidth}));
    return decodedName;
  }

  std::string write() {
    out.bytes = magic;
    out.block(MODULE_BLOCK_ID, 3, [&] {
      writeItems();
      // Without an offset to it, a symbol table must come before the bodies.
      if (version < 2) out.block(VALUE_SYMTAB_BLOCK_ID, 2, [&] { writeSymbols(); });
      for (const Global& global : globals)
        if (global.isKept && global.body != ~0U) writeBody(global.body);
    });
    if (version >= 2) out.copy(stringTable);
    return std::move(out.bytes);
  }

  void writeItems() {
    size_t leftOut = 0;
    const auto holdPlaces = [&] {
      if (leftOut == 0) return;
      out.block(CONSTANTS_BLOCK_ID, 2, [&] {
        for (; leftOut > 0; --leftOut) out.record(CST_CODE_UNDEF, {});
      });
    };
    for (const Item& item : items) {
      if (item.global != ~0U && !globals[item.global].isKept) {
        ++leftOut;
        continue;
      }
      holdPlaces();
      const BlockCursor& cursor = reread(item.position);
      if (!cursor.isBlock)
        out.record(cursor.code, cursor.operands);
      else if (needsMetadata || (cursor.inner.id != METADATA_BLOCK_ID && cursor.inner.id != METADATA_KIND_BLOCK_ID))
        out.copy(cursor.inner);
    }
    holdPlaces();
  }

  void writeSymbols() {
    for (const uint64_t number : kept) {
      SmallVector<uint64_t, 64> entry{number};
      llvm::append_range(entry, nameOf(globals[number]).bytes());
      if (entry.size() > 1) out.record(VST_CODE_ENTRY, entry);
    }
  }

  /// LLVM passes over a block whose id it does not know, so one more bit in their ids hides the names of locals and the
  /// order of uses.
  void writeBody(uint32_t body) {
    const size_t start = out.copy(bodies[body]);
    for (const uint64_t id : skippedBlocks.lookup(body)) {
      const uint64_t bit = id + 6;
      out.bytes[start + bit / 8] = static_cast<char>(out.bytes[start + bit / 8] | 1 << bit % 8);
    }
  }

  BlockSpan module, stringTable, symbolTable;
  BlockCursor moduleCursor{{}, {}};
  SmallVector<BlockSpan, 1> metadata;
  bool needsMetadata = false;
  std::array<SmallVector<Abbreviation, 0>, TYPE_BLOCK_ID_NEW + 1> inherited;
  uint64_t version = 0;
  std::vector<TypeFacts> types;
  std::vector<Global> globals;
  std::vector<Item> items;
  std::vector<BlockSpan> bodies;
  uint32_t definedCount = 0;
  uint64_t moduleValues = 0;
  llvm::StringRef strings;
  std::string decodedName;
  std::vector<uint64_t> kept;
  /// By body: the position of the id of each block that LLVM need not read.
  DenseMap<uint32_t, SmallVector<uint64_t, 2>> skippedBlocks;
  BitWriter out;
};

} // namespace

std::optional<std::string> sliceBitcode(std::string_view library, ArrayRef<std::string_view> names) {
  constexpr size_t mostBytes = UINT32_MAX / 8;
  if (!library.starts_with(magic) || library.size() > mostBytes) return std::nullopt;
  try {
    return Slicer().slice(library, names);
  } catch (const UnusualBitcode&) {
    return std::nullopt;
  }
}

} // namespace skerry::importing
