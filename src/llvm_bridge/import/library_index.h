// Where things are in a bitcode library, found without reading any function's body.
#pragma once

#include "llvm_bridge/import/bitstream.h"

#include <llvm/Bitcode/LLVMBitCodes.h>

namespace skerry::importing {

/// Any member may throw GiveUp.
class LibraryIndex {
public:
  struct TypeRecord {
    unsigned code;
    SmallVector<uint32_t, 4> operands;
  };
  /// A function, variable or alias. Its number is also its number as a value.
  struct Global {
    uint32_t position = 0; ///< Of its record.
    uint32_t bodyWord = 0; ///< Where a defined function's body starts in the file.
    /// In the string table; or, in older files, packed in the symbol table.
    uint32_t namePosition = 0, nameSize = 0;
    Encoding::Form nameForm = Encoding::Literal;
    uint8_t nameWidth = 0;
    uint8_t code = 0;

    bool isFunction() const { return code == llvm::bitc::MODULE_CODE_FUNCTION; }
  };

  explicit LibraryIndex(std::string_view library);

  /// The numbers of the globals that have these names, but for functions that are only declared.
  SmallVector<uint32_t, 8> find(ArrayRef<std::string_view> names);
  /// It lasts until the next call.
  llvm::StringRef nameOf(const Global& global);
  /// The record or block at a position in the module. It lasts until the next call.
  const BlockCursor& reread(uint32_t position);
  /// The fields of its record, less its name. They last until the next `reread`.
  ArrayRef<uint64_t> fieldsOf(const Global& global);
  BlockSpan bodyOf(const Global& function);
  BlockCursor open(const BlockSpan& block) const;
  const TypeRecord& type(uint64_t id) const;

  /// The position among a call's fields of the function's type, which the callee and the arguments follow.
  static size_t callTypeField(const BlockCursor& call);
  /// Whether the record of a function's body defines a value.
  bool definesValue(const BlockCursor& record) const;

  uint64_t version = 0;
  std::vector<Global> globals;
  /// The positions of the module's records and blocks that are not globals or bodies, in order.
  SmallVector<uint32_t, 16> otherItems;
  BlockSpan stringTable, constants, metadata, attributeGroups, attributeLists;

private:
  void readModule();
  void addGlobal(const BlockCursor& record);
  void addBlock(const BlockSpan& block);
  void readBlockInfo(const BlockSpan& block);
  void readSymbolTable();
  BlockSpan blockAtWord(uint64_t word, unsigned id);

  std::string_view file;
  BlockSpan module, symbolTable;
  BlockCursor moduleCursor{{}, {}};
  std::array<SmallVector<Abbreviation, 0>, llvm::bitc::TYPE_BLOCK_ID_NEW + 1> inherited;
  std::vector<TypeRecord> types;
  llvm::StringRef strings;
  std::string decodedName;
};

inline constexpr std::string_view bitcodeMagic = "BC\xC0\xDE";

} // namespace skerry::importing
