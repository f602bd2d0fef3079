// The object file. The constant tables follow the programs in .text, which the driver binds as a buffer.
#include "targets/r600/encode.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/Support/Endian.h>

namespace skerry::r600::codegen {
namespace {

using namespace llvm::ELF;

constexpr uint32_t programAlignment = 256;

/// The numbers of the sections, and of the symbol that relocations name.
enum : uint8_t { stringsSection = 1, textSection, relocationsSection, configurationSection, symbolsSection };
constexpr uint32_t textSymbol = 1;

template <class T>
std::string_view bytesOf(const T& record) {
  static_assert(std::endian::native == std::endian::little);
  return asBytes(ArrayRef(record));
}

class ObjectWriter {
public:
  ObjectWriter() { addSymbol({}, 0, 0, STB_LOCAL, STT_SECTION); }

  void addFunctions(ArrayRef<EncodedFunction> functions) {
    for (const EncodedFunction& function : functions) {
      const uint32_t start = append(text, asBytes<uint32_t>(function.words), programAlignment);
      starts.push_back(start);
      for (const uint32_t word : function.tableAddresses) tableAddresses.push_back(start + 4 * word);
      configuration += asBytes<uint32_t>(function.configuration);
    }
  }

  void addTables(const ConstantTables& tables) {
    const uint32_t start = append(text, tables.bytes, tables.alignment);
    for (const uint32_t offset : tables.addresses) tableAddresses.push_back(start + offset);
    for (const ConstantTables::Table& table : tables.tables)
      addSymbol(table.name, start + table.offset, table.size, STB_LOCAL, STT_OBJECT);
    for (const uint32_t offset : tableAddresses) {
      llvm::support::endian::write32le(&text[offset], llvm::support::endian::read32le(&text[offset]) + start);
      relocations += bytesOf(Elf32_Rel{offset, textSymbol << 8 | R_AMDGPU_ABS32});
    }
  }

  std::string finish(const Chip& chip, ArrayRef<EncodedFunction> functions) {
    const uint32_t firstGlobal = symbols.size() / sizeof(Elf32_Sym);
    for (const auto [function, start] : llvm::zip(functions, starts))
      addSymbol(function.name, start, 4 * function.words.size(), STB_GLOBAL, STT_FUNC);

    std::string file(sizeof(Elf32_Ehdr), '\0');
    const auto section = [&](uint32_t name, uint32_t type, std::string_view contents, uint32_t alignment) {
      return Elf32_Shdr{name, type, 0,         0, append(file, contents, alignment), uint32_t(contents.size()),
                        0,    0,    alignment, 0};
    };
    Elf32_Shdr sections[symbolsSection + 1] = {};
    sections[textSection] = section(addString(".text"), SHT_PROGBITS, text, programAlignment);
    sections[textSection].sh_flags = SHF_ALLOC | SHF_EXECINSTR;
    sections[relocationsSection] = section(addString(".rel.text"), SHT_REL, relocations, 4);
    link(sections[relocationsSection], symbolsSection, textSection, sizeof(Elf32_Rel));
    sections[configurationSection] = section(addString(".AMDGPU.config"), SHT_PROGBITS, configuration, 1);
    sections[symbolsSection] = section(addString(".symtab"), SHT_SYMTAB, symbols, 4);
    link(sections[symbolsSection], stringsSection, firstGlobal, sizeof(Elf32_Sym));
    const uint32_t ownName = addString(".strtab");
    sections[stringsSection] = section(ownName, SHT_STRTAB, strings, 1);

    const uint32_t table = append(file, asBytes<Elf32_Shdr>(sections), 4);
    const Elf32_Ehdr header{{0x7F, 'E', 'L', 'F', ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
                            ET_REL,
                            EM_AMDGPU,
                            EV_CURRENT,
                            0,
                            0,
                            table,
                            chip.elfFlags,
                            sizeof(Elf32_Ehdr),
                            0,
                            0,
                            sizeof(Elf32_Shdr),
                            std::size(sections),
                            stringsSection};
    return file.replace(0, sizeof header, bytesOf(header));
  }

private:
  /// Gives where the bytes start.
  static uint32_t append(std::string& to, std::string_view bytes, uint32_t alignment) {
    to.resize(llvm::alignTo(to.size(), alignment));
    return to.append(bytes).size() - bytes.size();
  }

  static void link(Elf32_Shdr& section, uint32_t other, uint32_t information, uint32_t entrySize) {
    section.sh_link = other;
    section.sh_info = information;
    section.sh_entsize = entrySize;
  }

  uint32_t addString(std::string_view name) {
    const uint32_t start = append(strings, name, 1);
    strings.push_back('\0');
    return start;
  }

  void addSymbol(std::string_view name, uint32_t offset, uint32_t size, uint8_t binding, uint8_t type) {
    symbols += bytesOf(
        Elf32_Sym{name.empty() ? 0 : addString(name), offset, size, uint8_t(binding << 4 | type), 0, textSection});
  }

  std::string text, configuration, relocations;
  std::string strings = std::string(1, '\0'), symbols = std::string(sizeof(Elf32_Sym), '\0');
  SmallVector<uint32_t, 8> starts, tableAddresses;
};

} // namespace

std::string writeObject(const Chip& chip, ArrayRef<EncodedFunction> functions, const ConstantTables& tables) {
  ObjectWriter writer;
  writer.addFunctions(functions);
  writer.addTables(tables);
  return writer.finish(chip, functions);
}

} // namespace skerry::r600::codegen
