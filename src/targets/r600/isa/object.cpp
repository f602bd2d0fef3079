#include "targets/r600/isa/object.h"

#include "ir/diagnostics.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/Support/Endian.h>

#include <cstring>

namespace skerry::r600::isa {
namespace {

using namespace llvm::ELF;

constexpr uint32_t shaderControlRegister = 0x2880C, ldsAllocationRegister = 0x288E8;
/// Each entry point's configuration starts with one of these, which counts its registers and its stack.
constexpr std::pair<uint32_t, Stage> resourceRegisters[] = {
    {0x288D4, Stage::Kernel}, {0x28860, Stage::Vertex}, {0x28868, Stage::Vertex},
    {0x28844, Stage::Pixel},  {0x28850, Stage::Pixel},  {0x28878, Stage::Geometry},
};

class ObjectReader {
public:
  ObjectReader(std::string file, std::string_view bytes) : bytes(bytes) { object.file = std::move(file); }

  Object read() && {
    if (!isObject(bytes)) refuse("this is not an object for an R600-family chip");
    const auto header = itemsIn<Elf32_Ehdr>(range(0, sizeof(Elf32_Ehdr))).front();
    object.chip = chipWithElfFlags(header.e_flags);
    if (!object.chip) refuse(format("the object is for an unknown chip, number {}", header.e_flags));
    sections = itemsIn<Elf32_Shdr>(range(header.e_shoff, header.e_shnum * sizeof(Elf32_Shdr)));
    sectionNames = header.e_shstrndx;
    textIndex = sectionNamed(".text");
    object.text = contents(textIndex);
    readSymbols();
    relocate();
    if (!object.entryPoints.empty()) readConfiguration();
    return std::move(object);
  }

private:
  [[noreturn]] void refuse(std::string why) const { failInFile(object.file, std::move(why)); }

  template <class T>
  static std::vector<T> itemsIn(std::string_view data) {
    std::vector<T> items(data.size() / sizeof(T));
    if (!items.empty()) std::memcpy(items.data(), data.data(), items.size() * sizeof(T));
    return items;
  }

  std::string_view range(uint64_t offset, uint64_t size) const {
    if (offset + size > bytes.size()) refuse("the object is cut short or damaged");
    return bytes.substr(offset, size);
  }

  std::string_view contents(size_t section) const {
    if (section >= sections.size()) refuse(format("the object has no section number {}", section));
    return range(sections[section].sh_offset, sections[section].sh_size);
  }

  std::string_view nameAt(size_t section, uint32_t offset) const {
    return llvm::StringRef(contents(section)).substr(offset).split('\0').first;
  }

  size_t sectionNamed(std::string_view name) const {
    for (const auto [index, section] : llvm::enumerate(sections))
      if (nameAt(sectionNames, section.sh_name) == name) return index;
    refuse(format("the object has no {} section", name));
  }

  void readSymbols() {
    const size_t table = sectionNamed(".symtab");
    symbols = itemsIn<Elf32_Sym>(contents(table));
    symbolNames = sections[table].sh_link;
    for (const Elf32_Sym& raw : symbols) {
      if (raw.st_shndx != textIndex) continue;
      Symbol symbol{std::string(nameAt(symbolNames, raw.st_name)), raw.st_value, raw.st_size};
      if (uint64_t(symbol.offset) + symbol.size > object.text.size())
        refuse(format("the symbol '{}' lies outside .text", symbol.name));
      if (raw.getType() == STT_OBJECT)
        object.tables.push_back(std::move(symbol));
      else if (raw.getBinding() != STB_LOCAL || raw.getType() == STT_FUNC)
        object.entryPoints.push_back({std::move(symbol)});
    }
    const auto isEarlier = [](const Symbol& a, const Symbol& b) {
      return std::tie(a.offset, a.name) < std::tie(b.offset, b.name);
    };
    llvm::sort(object.entryPoints, isEarlier);
    llvm::sort(object.tables, isEarlier);
  }

  void relocate() {
    for (const auto [index, section] : llvm::enumerate(sections)) {
      if (section.sh_type != SHT_REL || section.sh_info != textIndex) continue;
      for (const Elf32_Rel& relocation : itemsIn<Elf32_Rel>(contents(index))) {
        if (relocation.getType() != R_AMDGPU_ABS32 || relocation.getSymbol() >= symbols.size() ||
            uint64_t(relocation.r_offset) + 4 > object.text.size())
          refuse(format("the relocation at byte {} of .text is damaged", relocation.r_offset));
        const Elf32_Sym& symbol = symbols[relocation.getSymbol()];
        if (symbol.st_shndx != textIndex)
          refuse(format("the code refers to '{}', which is not in .text", nameAt(symbolNames, symbol.st_name)));
        char* word = &object.text[relocation.r_offset];
        llvm::support::endian::write32le(word, llvm::support::endian::read32le(word) + symbol.st_value);
      }
    }
  }

  void readConfiguration() {
    struct Setting {
      uint32_t address, value;
    };
    size_t count = 0;
    for (const Setting& setting : itemsIn<Setting>(contents(sectionNamed(".AMDGPU.config")))) {
      const auto* first = llvm::find_if(resourceRegisters, [&](auto row) { return row.first == setting.address; });
      count += first != std::end(resourceRegisters);
      if (count == 0 || count > object.entryPoints.size()) continue;
      EntryPoint& entry = object.entryPoints[count - 1];
      if (first != std::end(resourceRegisters)) {
        entry.stage = first->second;
        entry.gprs = setting.value & 0xFF;
        entry.stackEntries = setting.value >> 8 & 0xFF;
      }
      if (setting.address == shaderControlRegister) entry.killsPixels = (setting.value >> 6 & 1) != 0;
      if (setting.address == ldsAllocationRegister) entry.ldsDwords = setting.value;
    }
    if (count != object.entryPoints.size())
      refuse(format(".AMDGPU.config describes {} programs, but .text has {}", count, object.entryPoints.size()));
  }

  std::string_view bytes;
  Object object;
  std::vector<Elf32_Shdr> sections;
  std::vector<Elf32_Sym> symbols;
  size_t sectionNames = 0, symbolNames = 0, textIndex = 0;
};

} // namespace

std::string_view toString(Stage stage) {
  constexpr std::string_view names[] = {"kernel", "vertex shader", "pixel shader", "geometry shader"};
  return names[static_cast<size_t>(stage)];
}

bool isObject(std::string_view bytes) {
  constexpr size_t machineAt = offsetof(Elf32_Ehdr, e_machine);
  return bytes.size() >= machineAt + 2 && bytes.starts_with("\177ELF\1\1") &&
         llvm::support::endian::read16le(&bytes[machineAt]) == EM_AMDGPU;
}

Object readObject(std::string file, std::string_view bytes) { return ObjectReader(std::move(file), bytes).read(); }

} // namespace skerry::r600::isa
