#include "targets/r600/isa/listing.h"

#include "support/format.h"
#include "targets/r600/isa/program.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <bit>
#include <cmath>

namespace skerry::r600::isa {
namespace {

/// In quotes, and escaped as in LLVM IR, unless it is a plain word.
std::string label(llvm::StringRef name) {
  if (llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_' || c == '.' || c == '$'; }))
    return name.str();
  std::string text;
  llvm::raw_string_ostream out(text);
  llvm::printEscapedString(name, out);
  return format("\"{}\"", text);
}

constexpr std::string_view channelNames = "XYZW01?_";

std::string registerText(unsigned gpr, ArrayRef<uint8_t> swizzle) {
  std::string text = format("T{}.", gpr);
  for (const uint8_t channel : swizzle) text += channelNames[channel];
  return text;
}

std::string literalText(uint32_t bits, bool isFloat) {
  const auto real = std::bit_cast<float>(bits);
  if (isFloat && std::isnormal(real)) return format("{:#}f", real);
  const auto integer = static_cast<int32_t>(bits);
  return integer > -0x10000 && integer < 0x10000 ? format("#{}", integer) : format("#{:#x}", bits);
}

std::string plainOperandText(const Operand& operand) {
  const char channel = channelNames[operand.channel];
  const std::string_view relative = operand.isRelative ? "+AR" : "";
  if (operand.isGpr() && operand.isRelative) return format("T[{}+AR].{}", operand.select, channel);
  if (operand.isGpr()) return format("T{}.{}", operand.select, channel);
  if (operand.window()) return format("KC{}[{}{}].{}", *operand.window(), operand.indexInWindow(), relative, channel);
  switch (operand.select) {
  case select::QueueA: return "OQA";
  case select::QueueB: return "OQB";
  case select::QueueAPop: return "OQAP";
  case select::QueueBPop: return "OQBP";
  case select::WaveId: return "HW_WAVE_ID";
  case select::EngineId: return "SE_ID";
  case select::Zero: return "0";
  case select::OneFloat: return "1.0";
  case select::OneInt: return "1";
  case select::MinusOneInt: return "-1";
  case select::Half: return "0.5";
  case select::PreviousVector: return format("PV.{}", channel);
  case select::PreviousScalar: return "PS";
  default: return format("SELECT{}", operand.select);
  }
}

std::string aluText(const AluInstruction& instruction, const Bundle& bundle) {
  const AluInfo& row = info(instruction.op);
  SmallVector<std::string> operands;
  if (instruction.writes)
    operands.push_back(plainOperandText(instruction.destination));
  else if (row.sources > 0 && !row.has(AluInfo::Lds))
    operands.emplace_back(row.has(AluInfo::SetsAddress) ? "AR" : "_");
  for (const Operand& source : instruction.sources()) {
    const bool isFloat = row.has(AluInfo::FloatIn) && instruction.op != AluOp::MOV;
    const std::string text = source.select == select::Literal ? literalText(bundle.literals[source.channel], isFloat)
                                                              : plainOperandText(source);
    operands.push_back(format("{0}{1}{2}{1}", source.negate ? "-" : "", source.absolute ? "|" : "", text));
  }
  std::string text(row.name);
  if (!operands.empty()) text += " " + llvm::join(operands, ", ");
  constexpr std::string_view scales[] = {"", " *2", " *4", " /2"}, conditions[] = {"", " IF?", " IF_FALSE", " IF_TRUE"};
  text += scales[instruction.outputModifier];
  if (instruction.clamps) text += " CLAMP";
  if (instruction.ldsOffset != 0) text += format(" OFFSET:{}", instruction.ldsOffset);
  if (instruction.updatesMask) text += " SET_MASK";
  if (instruction.updatesPredicate) text += " SET_PREDICATE";
  text += conditions[static_cast<size_t>(instruction.predication)];
  const ArrayRef<ReadCycles> swizzles = instruction.slot == transSlot ? ArrayRef(transReadCycles) : vectorReadCycles;
  if (instruction.bankSwizzle >= swizzles.size()) return text + " CYCLES:?";
  const ReadCycles& cycles = swizzles[instruction.bankSwizzle];
  return instruction.bankSwizzle == 0 ? text : text + format(" CYCLES:{}{}{}", cycles[0], cycles[1], cycles[2]);
}

std::string fetchText(const Fetch& fetch) {
  const bool isVertex = fetch.op == FetchOp::VFETCH;
  std::string text = format("{} {}, {}", info(fetch.op).name, registerText(fetch.destinationGpr, fetch.destination),
                            registerText(fetch.sourceGpr, ArrayRef(fetch.source).take_front(isVertex ? 1 : 4)));
  if (isVertex) {
    constexpr std::string_view numbers[] = {" NORMALIZED", "", " SCALED", " NUMBER?"};
    const DataFormat* data = dataFormatNumbered(fetch.dataFormat);
    return text + format("{} BUFFER:{} {}{}{}", fetch.byteOffset != 0 ? format("+{}", fetch.byteOffset) : "",
                         fetch.resource,
                         data ? format("{}x{}{}", data->channels, data->isFloat ? 'f' : 'i', 8 * data->bytes)
                              : format("FORMAT:{}", fetch.dataFormat),
                         fetch.isSigned ? " SIGNED" : "", numbers[static_cast<size_t>(fetch.numberFormat)]);
  }
  text += format(" TEXTURE:{} SAMPLER:{} COORDINATES:", fetch.resource, fetch.sampler);
  for (unsigned i = 0; i < 4; ++i) text += (fetch.normalized >> i & 1) != 0 ? 'N' : 'U';
  const auto [x, y, z] = fetch.offsets;
  return x == 0 && y == 0 && z == 0 ? text : text + format(" OFFSET:{},{},{}", x / 2.0, y / 2.0, z / 2.0);
}

std::string transferText(const CfInstruction& instruction) {
  const Transfer& transfer = instruction.transfer;
  std::string data = registerText(transfer.gpr, transfer.swizzle);
  if (transfer.burst > 1) data += format(" BURST:{}", transfer.burst);
  constexpr std::string_view kinds[] = {"PIXEL", "POSITION", "PARAMETER", "?"};
  switch (info(instruction.op).format) {
  case CfFormat::Export: return format(" {}{}, {}", kinds[static_cast<size_t>(transfer.kind)], transfer.base, data);
  case CfFormat::Stream: return format(" DWORD{}, {}", transfer.base, data);
  default:
    return format(" {}{} RAT{}[{}], {}{}", info(transfer.ratOp).name, transfer.returns ? "_RTN" : "", transfer.base,
                  transfer.isIndexed ? format("T{}", transfer.indexGpr) : "", data,
                  transfer.isAcknowledged ? " ACK" : "");
  }
}

std::string controlText(const CfInstruction& instruction) {
  const CfInfo& row = info(instruction.op);
  std::string text(row.name);
  if (instruction.clauseSlots > 0)
    text += format(" {}, @{}", instruction.clauseSlots / (row.format == CfFormat::Alu ? 1 : 2) - 1, instruction.target);
  else if (instruction.jumps())
    text +=
        format(" @{}{}", instruction.target, instruction.popCount != 0 ? format(" POP:{}", instruction.popCount) : "");
  else if (row.format > CfFormat::Alu)
    text += transferText(instruction);
  for (const auto [i, window] : llvm::enumerate(instruction.windows))
    if (window.lines > 0 && instruction.op != CfOp::ALU_EXTENDED)
      text += format(", KC{}[CB{}:{}-{}]", i, window.buffer, window.firstLine * kcacheLineConstants,
                     (window.firstLine + window.lines) * kcacheLineConstants);
  if (instruction.usesWaterfall) text += " WATERFALL";
  return instruction.endsProgram && instruction.op != CfOp::END ? text + " END_OF_PROGRAM" : text;
}

/// Calls `visit` with each instruction's address, the margin that shows its place, and a way to get its text.
void forEachLine(const Program& program,
                 function_ref<void(uint32_t, std::string_view, function_ref<std::string()>)> visit) {
  for (const CfInstruction& clause : program.instructions) {
    visit(clause.address, "  ", [&] { return controlText(clause); });
    for (const Fetch& fetch : clause.fetches) visit(fetch.address, "      ", [&] { return fetchText(fetch); });
    for (const auto [number, bundle] : llvm::enumerate(clause.bundles)) {
      const Bundle& held = bundle;
      for (const AluInstruction& instruction : held.instructions) {
        const std::string count = &instruction == held.instructions.begin() ? std::to_string(number) : "";
        visit(instruction.address, format("{:>7} {}: ", count, "xyzwt"[instruction.slot]),
              [&] { return aluText(instruction, held); });
      }
    }
  }
}

void listProgram(std::string& out, const Program& program) {
  const EntryPoint& entry = program.entry;
  out += format("\n{}: ; {}, GPRS:{} STACK:{} LDS:{}{}\n", label(entry.name), entry.stage, entry.gprs,
                entry.stackEntries, entry.ldsDwords, entry.killsPixels ? " KILLS" : "");
  forEachLine(program, [&](uint32_t address, std::string_view margin, function_ref<std::string()> text) {
    out += format("{:<79} ; @{}\n", std::string(margin) + text(), address);
  });
}

void listTable(std::string& out, const Object& object, const Symbol& table) {
  constexpr size_t bytesInLine = 32;
  out += format("\n{}: ; {} bytes at {}\n", label(table.name), table.size, table.offset);
  const llvm::StringRef bytes = llvm::StringRef(object.text).substr(table.offset, table.size);
  for (size_t at = 0; at < bytes.size(); at += 4)
    out += format("{} {}{}", at % bytesInLine == 0 ? " " : "", llvm::toHex(bytes.substr(at, 4), true),
                  (at + 4) % bytesInLine == 0 || at + 4 >= bytes.size() ? "\n" : "");
}

} // namespace

std::string listing(const Object& object) {
  std::string out = format("; {} ({})\n", object.chip->name, object.chip->generation);
  for (const EntryPoint& entry : object.entryPoints) listProgram(out, decode(object, entry));
  for (const Symbol& table : object.tables) listTable(out, object, table);
  return out;
}

std::string instructionText(const Program& program, uint32_t address) {
  std::string found;
  forEachLine(program, [&](uint32_t other, std::string_view, function_ref<std::string()> text) {
    if (other == address && found.empty()) found = text();
  });
  return found;
}

} // namespace skerry::r600::isa
