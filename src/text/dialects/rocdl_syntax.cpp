#include "text/dialects/rocdl_syntax.h"

#include "text/dialects/rocdl.hooks.h"
#include "text/printer.h"

namespace skerry::rocdl {
namespace {

constexpr EnumCase keywords[] = {{"none", 0},
                                 // An MFMA's patterns of lanes, its negations, and the formats of its factors.
                                 {"bcast_first_32", 1},
                                 {"bcast_second_32", 2},
                                 {"rotate_16_right", 3},
                                 {"bcast_first_16", 4},
                                 {"bcast_second_16", 5},
                                 {"bcast_third_16", 6},
                                 {"bcast_fourth_16", 7},
                                 {"neg_a", 1},
                                 {"neg_b", 2},
                                 {"neg_c", 4},
                                 {"fp8_e4m3", 0},
                                 {"fp8_e5m2", 1},
                                 {"fp6_e2m3", 2},
                                 {"fp6_e3m2", 3},
                                 {"fp4_e2m1", 4},
                                 // What may cross a scheduling barrier.
                                 {"non_mem_non_sideeffect", 0x1},
                                 {"valu", 0x2},
                                 {"salu", 0x4},
                                 {"mfma_wmma", 0x8},
                                 {"all_vmem", 0x10},
                                 {"vmem_read", 0x20},
                                 {"vmem_write", 0x40},
                                 {"all_ds", 0x80},
                                 {"ds_read", 0x100},
                                 {"ds_write", 0x200},
                                 {"transcendental", 0x400}};

constexpr EnumDef immediates{"immediate", keywords, "|", UINT32_MAX};

} // namespace

bool takesImmediates(const OpDef& def) {
  const llvm::StringRef name = def.name;
  return name.starts_with("rocdl.") && (name.contains(".buffer.") || name.contains("mfma")) && !name.ends_with("rsrc");
}

std::optional<int64_t> optionalImmediate(Parser& parser) {
  if (parser.atNumber()) return parser.integer(INT32_MIN, UINT32_MAX);
  return parser.optionalEnumCase(immediates);
}

Attr parseSchedulingMask(Parser& parser) {
  const std::optional<uint64_t> named = parser.optionalEnumCase(immediates);
  return named ? integerAttr(parser.context(), types::i32, static_cast<int64_t>(*named)) : parser.attribute(types::i32);
}

void printSchedulingMask(Printer& printer, Attr mask) { printer.withoutType(mask); }

} // namespace skerry::rocdl
