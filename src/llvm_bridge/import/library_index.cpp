#include "llvm_bridge/import/library_index.h"

namespace skerry::importing {

using namespace llvm::bitc;

LibraryIndex::LibraryIndex(std::string_view library) : file(library) {
  require(library.starts_with(bitcodeMagic) && library.size() < UINT32_MAX / 8);
  BlockCursor top({.contents = library.substr(bitcodeMagic.size())}, {});
  while (top.reader.position / 8 + 2 * sizeof(uint64_t) < library.size() && top.next()) {
    require(top.isBlock && (top.inner.id != MODULE_BLOCK_ID || module.contents.empty()));
    if (top.inner.id == MODULE_BLOCK_ID) module = top.inner;
    if (top.inner.id == STRTAB_BLOCK_ID) stringTable = top.inner;
  }
  readModule();
  readSymbolTable();
  if (BlockCursor table = open(stringTable); version >= 2 && table.next()) strings = table.blob;
}

/// It stops at the first body: only the symbol table comes after those.
void LibraryIndex::readModule() {
  constexpr size_t bytesPerGlobal = 200; // Fewer than in any real library; it only sizes the table.
  globals.reserve(module.contents.size() / bytesPerGlobal);
  BlockCursor& cursor = moduleCursor = open(module);
  cursor.mostOperands = 2;
  uint64_t symbolTableWord = 0;
  while (cursor.next() && !(cursor.isBlock && cursor.inner.id == FUNCTION_BLOCK_ID)) {
    const unsigned code = cursor.isBlock ? 0 : cursor.code;
    require(code != MODULE_CODE_IFUNC && code != MODULE_CODE_ALIAS_OLD);
    if (code == MODULE_CODE_VERSION) version = cursor[0];
    if (cursor.isBlock) addBlock(cursor.inner);
    if (code == MODULE_CODE_FUNCTION || code == MODULE_CODE_GLOBALVAR || code == MODULE_CODE_ALIAS)
      addGlobal(cursor);
    else if (code == MODULE_CODE_VSTOFFSET)
      symbolTableWord = cursor[0];
    else if (code != MODULE_CODE_HASH && !(cursor.isBlock && cursor.inner.id == VALUE_SYMTAB_BLOCK_ID))
      otherItems.push_back(cursor.start);
  }
  cursor.mostOperands = SIZE_MAX;
  require(version != 0);
  symbolTable = blockAtWord(symbolTableWord, VALUE_SYMTAB_BLOCK_ID);
}

void LibraryIndex::addGlobal(const BlockCursor& record) {
  require(constants.contents.empty());
  Global& global = globals.emplace_back();
  global.position = record.start;
  global.code = record.code;
  if (version >= 2) std::tie(global.namePosition, global.nameSize) = std::pair(record[0], record[1]);
}

void LibraryIndex::addBlock(const BlockSpan& block) {
  const auto only = [&](BlockSpan& slot) { require(std::exchange(slot, block).contents.empty()); };
  switch (block.id) {
  case BLOCKINFO_BLOCK_ID: return readBlockInfo(block);
  case CONSTANTS_BLOCK_ID: return only(constants);
  case METADATA_BLOCK_ID: return only(metadata);
  case PARAMATTR_GROUP_BLOCK_ID: return only(attributeGroups);
  case PARAMATTR_BLOCK_ID: return only(attributeLists);
  case TYPE_BLOCK_ID_NEW:
    for (BlockCursor record = open(block); record.next();) {
      require(!record.isBlock && record.code != TYPE_CODE_FUNCTION_OLD &&
              (record.code != TYPE_CODE_FUNCTION || record.operands.size() >= 2));
      if (record.code != TYPE_CODE_NUMENTRY && record.code != TYPE_CODE_STRUCT_NAME)
        types.push_back({record.code, SmallVector<uint32_t, 4>(record.operands.begin(), record.operands.end())});
    }
  }
}

void LibraryIndex::readBlockInfo(const BlockSpan& block) {
  BlockCursor cursor = open(block);
  uint64_t subject = inherited.size();
  for (bool more = true; more;) {
    more = cursor.next();
    if (subject < inherited.size()) llvm::append_range(inherited[subject], cursor.defined);
    cursor.defined.clear();
    if (more && !cursor.isBlock && cursor.code == BLOCKINFO_CODE_SETBID) subject = cursor[0];
  }
}

void LibraryIndex::readSymbolTable() {
  BlockCursor entry = open(symbolTable);
  entry.leavesArraysPacked = true;
  while (entry.next()) {
    require(!entry.isBlock && entry[0] < globals.size() && (version >= 2 || entry.packed.size != 0));
    Global& global = globals[entry[0]];
    if (entry.code == VST_CODE_FNENTRY) global.bodyWord = entry[1];
    if (version >= 2) continue;
    std::tie(global.namePosition, global.nameSize) = std::pair(entry.packed.position, entry.packed.size);
    std::tie(global.nameForm, global.nameWidth) = std::pair(entry.packed.element.form, entry.packed.element.value);
  }
}

BlockSpan LibraryIndex::blockAtWord(uint64_t word, unsigned id) {
  const uint64_t start = module.contents.data() - file.data();
  require(word < file.size() / 4 && word * 4 >= start);
  const BlockCursor& cursor = reread((word * 4 - start) * 8);
  require(cursor.isBlock && cursor.inner.id == id);
  return cursor.inner;
}

SmallVector<uint32_t, 8> LibraryIndex::find(ArrayRef<std::string_view> names) {
  // Decoding a name is slow, so first its length must be one of those wanted.
  const DenseSet<llvm::StringRef> wanted(names.begin(), names.end());
  uint64_t wantedSizes = 0;
  for (const std::string_view name : names) wantedSizes |= uint64_t(1) << name.size() % 64;
  SmallVector<uint32_t, 8> found;
  for (const auto [number, global] : llvm::enumerate(globals))
    if ((wantedSizes >> global.nameSize % 64 & 1) != 0 && (!global.isFunction() || global.bodyWord != 0) &&
        wanted.contains(nameOf(global)))
      found.push_back(number);
  return found;
}

llvm::StringRef LibraryIndex::nameOf(const Global& global) {
  if (version >= 2) return strings.substr(global.namePosition, global.nameSize);
  BitReader reader(symbolTable.contents, global.namePosition);
  decodedName.resize(global.nameSize);
  for (char& c : decodedName) c = static_cast<char>(reader.scalar({global.nameForm, global.nameWidth}));
  return decodedName;
}

const BlockCursor& LibraryIndex::reread(uint32_t position) {
  moduleCursor.reader.position = position;
  require(moduleCursor.next());
  return moduleCursor;
}

ArrayRef<uint64_t> LibraryIndex::fieldsOf(const Global& global) {
  const size_t nameFields = version >= 2 ? 2 : 0, leastFields = 4;
  const ArrayRef<uint64_t> all = reread(global.position).operands;
  require(all.size() >= nameFields + leastFields);
  return all.drop_front(nameFields);
}

BlockSpan LibraryIndex::bodyOf(const Global& function) { return blockAtWord(function.bodyWord, FUNCTION_BLOCK_ID); }

BlockCursor LibraryIndex::open(const BlockSpan& block) const {
  return {block, block.id < inherited.size() ? inherited[block.id] : ArrayRef<Abbreviation>()};
}

const LibraryIndex::TypeRecord& LibraryIndex::type(uint64_t id) const {
  require(id < types.size());
  return types[id];
}

size_t LibraryIndex::callTypeField(const BlockCursor& call) {
  require((call[1] >> CALL_EXPLICIT_TYPE & 1) != 0);
  return (call[1] >> CALL_FMF & 1) != 0 ? 3 : 2;
}

bool LibraryIndex::definesValue(const BlockCursor& record) const {
  switch (record.code) {
  case FUNC_CODE_DECLAREBLOCKS:
  case FUNC_CODE_DEBUG_LOC:
  case FUNC_CODE_DEBUG_LOC_AGAIN:
  case FUNC_CODE_OPERAND_BUNDLE:
  case FUNC_CODE_INST_BR:
  case FUNC_CODE_INST_SWITCH:
  case FUNC_CODE_INST_RET:
  case FUNC_CODE_INST_UNREACHABLE:
  case FUNC_CODE_INST_FENCE:
  case FUNC_CODE_INST_STORE:
  case FUNC_CODE_INST_STOREATOMIC: return false;
  case FUNC_CODE_INST_ALLOCA:
  case FUNC_CODE_INST_BINOP:
  case FUNC_CODE_INST_UNOP:
  case FUNC_CODE_INST_CAST:
  case FUNC_CODE_INST_CMP2:
  case FUNC_CODE_INST_VSELECT:
  case FUNC_CODE_INST_FREEZE:
  case FUNC_CODE_INST_PHI:
  case FUNC_CODE_INST_GEP:
  case FUNC_CODE_INST_LOAD:
  case FUNC_CODE_INST_LOADATOMIC:
  case FUNC_CODE_INST_CMPXCHG:
  case FUNC_CODE_INST_ATOMICRMW:
  case FUNC_CODE_INST_ATOMICRMW_OLD:
  case FUNC_CODE_INST_EXTRACTELT:
  case FUNC_CODE_INST_INSERTELT:
  case FUNC_CODE_INST_SHUFFLEVEC:
  case FUNC_CODE_INST_EXTRACTVAL:
  case FUNC_CODE_INST_INSERTVAL: return true;
  case FUNC_CODE_INST_CALL:
    const TypeRecord& callee = type(record[callTypeField(record)]);
    if (callee.code == TYPE_CODE_FUNCTION) return type(callee.operands[1]).code != TYPE_CODE_VOID;
  }
  throw GiveUp();
}

} // namespace skerry::importing
