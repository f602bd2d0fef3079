// What the reader and the writer agree on: the header, and the attributes that hold what has no op.
#pragma once

#include "dialects/spirv/encoding.h"
#include "dialects/spirv/structure.ops.h"

namespace skerry::spirv::binary {

inline constexpr uint32_t magicNumber = 0x07230203;
inline constexpr unsigned headerWords = 5;
inline constexpr unsigned mostInstructionWords = 0xFFFF;

namespace key {
// Of a module.
inline constexpr std::string_view sources = "sources", sourceExtensions = "source_extensions", processes = "processes",
                                  typeNames = "type_names", extraTypes = "extra_types";
/// Of a symbol whose own name had to differ from its name in the binary.
inline constexpr std::string_view originalName = "original_name";
// Of an entry point, and of a variable with an untyped pointer.
inline constexpr std::string_view entryName = "name", dataType = "data_type";
/// Of a branch outside regions: the words of its merge instruction, with the numbers of spirv.mlir.label for blocks.
inline constexpr std::string_view selectionMerge = "selection_merge", loopMerge = "loop_merge";
/// Of any op: a dictionary of the decorations whose names its row has taken for something else.
inline constexpr std::string_view decorations = "decorations";
/// Before the names of the parameters of an instruction's second memory operand.
inline constexpr std::string_view secondAccessPrefix = "source_";
/// Before the names of a function argument's decorations; and the one that holds a decoration as MLIR does.
inline constexpr std::string_view argumentPrefix = "spirv.", argumentDecoration = "spirv.decoration";
} // namespace key

/// Starts the names of symbols and structs that the binary does not name.
inline constexpr std::string_view madeUpPrefix = "spirv_";
/// Such a name ends in an id, and is not written back.
inline bool isMadeUp(llvm::StringRef name) {
  return name.starts_with(madeUpPrefix) && name.rtrim("0123456789").ends_with("_");
}

inline Code codeOf(const Encoding& encoding) { return static_cast<Code>(encoding.number); }

inline bool takesId(const Word& word) {
  return llvm::is_contained({WordKind::Id, WordKind::ConstantId, WordKind::TypeId, WordKind::SymbolId}, word.kind);
}

struct FloatEncoding {
  FloatKind kind;
  std::optional<FPEncoding> encoding;
};
inline constexpr FloatEncoding floatEncodings[] = {
    {FloatKind::f32, {}},
    {FloatKind::f16, {}},
    {FloatKind::f64, {}},
    {FloatKind::bf16, FPEncoding::BFloat16KHR},
    {FloatKind::f8E4M3FN, FPEncoding::Float8E4M3EXT},
    {FloatKind::f8E5M2, FPEncoding::Float8E5M2EXT},
};

/// Whether a decoration or flag with these parameters has an array of them as its attribute's value.
inline bool hasParameterList(std::span<const Word> parameters) {
  return parameters.size() > 1 || (parameters.size() == 1 && parameters[0].arity == Arity::Variadic);
}

/// Calls `visit` on the enum's case, or on each of its flags from the lowest, if that has parameters.
template <class Visit>
void forEachWithParameters(Kind enumeration, uint32_t value, Visit visit) {
  const bool isBitSet = attrDef(enumeration).enumDef->isBitSet();
  do {
    const uint32_t one = isBitSet ? value & -value : value;
    if (const Enumerant* found = findEnumerant(enumeration, one); found && !found->parameters.empty()) visit(*found);
    value -= one;
  } while (value != 0);
}

/// How many more words a loop control has than the one that the grammar gives it, which is `first`.
inline uint32_t extraLoopWords(const Enumerant& flag, uint32_t first) {
  if (LoopControl(flag.value) == LoopControl::DependencyArrayINTEL) return 2 * first;
  return LoopControl(flag.value) == LoopControl::LoopCountINTEL ? 5 : 0;
}

inline bool isExit(OpRef op) { return op.is(LoopBreak) || op.is(LoopContinue) || op.is(SwitchBreak); }

/// Whether the block only leaves its construct, so that a branch to it can be written as one to where it goes.
inline bool isBareExit(Body& body, Block block) {
  return isExit(body.terminator(block)) && body.arguments(block).empty() &&
         llvm::all_of(body.ops(block).drop_back(), [&](Op op) { return body[op].is(Constant) || body[op].is(Undef); });
}

/// Whether the core instruction, which has no op of its own there, stands among a module's declarations.
inline bool isDeclaration(const Encoding& encoding) {
  using enum Code;
  return encoding.isConstant ||
         llvm::is_contained({AsmTargetINTEL, AsmINTEL, AliasDomainDeclINTEL, AliasScopeDeclINTEL,
                             AliasScopeListDeclINTEL, SamplerImageAddressingModeNV, ConditionalExtensionINTEL,
                             ConditionalCapabilityINTEL, ConditionalEntryPointINTEL},
                            codeOf(encoding));
}

} // namespace skerry::spirv::binary
