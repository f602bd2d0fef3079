// What inline assembly asks of the target, from the names of its instructions. The versions and chips are those that
// the PTX manual gives each instruction and qualifier. ptxas judges everything else about the text.
#include "targets/ptx/select.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry::ptx {
namespace {

using llvm::StringRef;
using nvvm::ChipSet;

/// It applies to an instruction whose name starts with `head`, if that is not empty, and has each of `qualifiers`.
struct Rule {
  std::string_view head, qualifiers;
  Availability needs;
};

constexpr Availability version(nvvm::PtxVersion number) { return {ChipSet::all(), number}; }

constexpr ChipSet hopper = ChipSet::only(Chip::sm_90a), blackwell = nvvm::blackwellChips,
                  withTensorMemory = nvvm::tensorMemoryChips;

// clang-format off
constexpr Rule rules[] = {
    // Arithmetic and conversion.
    {"lop3", "", version(43)},                          {"lop3", "or", version(82)},
    {"lop3", "and", version(82)},                       {"fns", "", version(60)},
    {"dp4a", "", since(Chip::sm_61)},                   {"dp2a", "", since(Chip::sm_61)},
    {"bmsk", "", since(Chip::sm_70, 76)},               {"szext", "", since(Chip::sm_70, 76)},
    {"tanh", "", since(Chip::sm_75, 70)},               {"ex2", "f16", since(Chip::sm_75, 70)},
    {"ex2", "f16x2", since(Chip::sm_75, 70)},           {"neg", "f16", version(60)},
    {"neg", "f16x2", version(60)},                      {"abs", "f16", version(65)},
    {"abs", "f16x2", version(65)},                      {"set", "f16x2", version(65)},
    {"", "cc.u64", version(43)},                        {"", "cc.s64", version(43)},
    {"", "xorsign", since(Chip::sm_86, 72)},            {"", "oob", since(Chip::sm_90, 81)},
    {"", "s16x2", version(80)},                         {"", "u16x2", version(80)},
    {"min", "relu", version(80)},                       {"max", "relu", version(80)},
    {"", "f32x2", since(Chip::sm_100)},                 {"", "b128", since(Chip::sm_70, 83)},
    {"", "sys.b128", version(84)},                      {"cvt.pack", "", version(65)},
    {"cvt", "f32.bf16", version(71)},                   {"cvt", "satfinite.f16.f32", version(81)},
    {"cvt", "satfinite.bf16", version(81)},             {"cvt", "satfinite.f16x2.f32", version(81)},
    {"cvt", "satfinite.bf16x2", version(81)},           {"cvt", "satfinite.tf32", version(81)},
    {"cvt", "e4m3x2", since(Chip::sm_89)},
    {"cvt", "rs", {ChipSet::only(Chip::sm_100a) | ChipSet::only(Chip::sm_103a), 87}},
    {"cvt", "e5m2x2", since(Chip::sm_89)},              {"", "e2m1x2", {blackwell}},
    {"", "e2m3x2", {blackwell}},                        {"", "e3m2x2", {blackwell}},
    {"", "ue8m0x2", {blackwell}},

    // Threads.
    {"", "sync", version(60)},                          {"barrier", "", version(60)},
    {"bar", "cta", version(78)},
    {"barrier", "cta", version(78)},                    {"barrier.cluster", "", since(Chip::sm_90)},
    {"barrier.cluster", "relaxed", version(80)},        {"barrier.cluster", "release", version(80)},
    {"barrier.cluster", "acquire", version(80)},        {"activemask", "", version(62)},
    {"nanosleep", "", since(Chip::sm_70, 63)},          {"match", "", since(Chip::sm_70)},
    {"redux", "", since(Chip::sm_80)},                  {"redux", "f32", {withTensorMemory}},
    {"elect", "", since(Chip::sm_90, 80)},              {"setmaxnreg", "", {hopper | blackwell}},
    {"griddepcontrol", "", since(Chip::sm_90)},         {"clusterlaunchcontrol", "", since(Chip::sm_100)},
    {"clusterlaunchcontrol", "multicast::cluster::all", {blackwell}}, {"brx", "", version(60)},
    {"%total_smem_size", "", version(41)},              {"%dynamic_smem_size", "", version(41)},
    {"%aggr_smem_size", "", version(81)},               {"%reserved_smem_offset_begin", "", version(76)},
    {"%current_graph_exec", "", version(80)},

    // Memory.
    {"", "shared::cta", version(78)},                   {"", "shared::cluster", since(Chip::sm_90)},
    {"", "param::entry", version(83)},                  {"", "param::func", version(83)},
    {"", "mmio", version(82)},                          {"", "v8.b32", version(88)},
    {"", "v8.f32", version(88)},                        {"", "v8.u32", version(88)},
    {"", "v8.s32", version(88)},                        {"", "v4.b64", version(88)},
    {"", "v4.u64", version(88)},                        {"", "v4.s64", version(88)},
    {"", "v4.f64", version(88)},                        {"", "L1::", version(74)},
    {"", "L2::", version(74)},                          {"createpolicy", "", since(Chip::sm_80, 74)},
    {"applypriority", "", since(Chip::sm_80, 74)},      {"discard", "", since(Chip::sm_80, 74)},
    {"cvta", "param", version(77)},                     {"isspacep", "param", version(77)},
    {"alloca", "", version(73)},                        {"stacksave", "", version(73)},
    {"prefetch", "tensormap", version(80)},             {"mapa", "", since(Chip::sm_90)},
    {"atom", "f16x2", version(62)},                     {"red", "f16x2", version(62)},
    {"atom", "f16", version(63)},                       {"red", "f16", version(63)},
    {"atom", "b16", version(63)},                       {"atom", "v2", since(Chip::sm_90, 81)},
    {"atom", "v4", since(Chip::sm_90, 81)},             {"atom", "v8", since(Chip::sm_90, 81)},
    {"red", "v2", since(Chip::sm_90, 81)},              {"red", "v4", since(Chip::sm_90, 81)},
    {"red", "v8", since(Chip::sm_90, 81)},              {"red.async", "", since(Chip::sm_90, 81)},
    {"st.async", "", since(Chip::sm_90, 81)},           {"st.async", "release", version(87)},
    {"red.async", "release", version(87)},              {"st.bulk", "", since(Chip::sm_100)},
    {"multimem", "", since(Chip::sm_90, 81)},           {"multimem", "acc::f32", version(82)},
    {"fence.proxy", "", version(75)},                   {"membar.proxy", "", version(75)},
    {"fence.proxy.async", "", since(Chip::sm_90, 80)},  {"fence", "mbarrier_init", since(Chip::sm_90, 80)},
    {"", "tensormap::generic", since(Chip::sm_90, 83)}, {"fence.acquire", "", version(86)},
    {"fence.release", "", version(86)},                 {"fence", "sync_restrict::", version(86)},
    {"tensormap.replace", "", {hopper | blackwell, 83}},

    // Asynchronous copies and their barriers.
    {"cp.async", "", since(Chip::sm_80)},               {"cp.async.bulk", "", since(Chip::sm_90, 80)},
    {"cp.reduce", "", since(Chip::sm_90, 80)},          {"cp.async.bulk", "shared::cta.mbarrier::complete_tx::bytes.global", version(86)},
    {"cp.async.bulk", "cta_group::", {withTensorMemory}}, {"cp.async.bulk", "tile::scatter4", {withTensorMemory}},
    {"mbarrier", "", since(Chip::sm_80)},               {"mbarrier", "parity", version(71)},
    {"mbarrier", "try_wait", since(Chip::sm_90)},       {"mbarrier", "expect_tx", since(Chip::sm_90, 80)},
    {"mbarrier", "complete_tx", since(Chip::sm_90, 80)}, {"mbarrier", "shared::cluster", version(80)},
    {"mbarrier", "release", version(80)},               {"mbarrier", "acquire", version(80)},
    {"mbarrier", "cta", version(80)},                   {"mbarrier", "cluster", version(80)},
    {"mbarrier.arrive", "relaxed", version(86)},        {"mbarrier.try_wait", "relaxed", version(86)},
    {"mbarrier.test_wait", "relaxed", version(86)},

    // Matrices.
    {"wmma", "", since(Chip::sm_70, 63)},               {"mma", "", since(Chip::sm_70, 64)},
    {"mma", "m16n8k8", version(65)},                    {"mma", "m8n8k16", version(65)},
    {"mma", "m8n8k32", version(65)},                    {"mma", "b1", version(71)},
    {"wmma", "and", version(71)},                       {"mma", "m16n8k16", since(Chip::sm_80)},
    {"mma", "m16n8k32", since(Chip::sm_80)},            {"mma", "sp", since(Chip::sm_80, 71)},
    {"mma", "sp::ordered_metadata", since(Chip::sm_80, 85)}, {"mma", "e4m3", since(Chip::sm_89, 84)},
    {"mma", "e5m2", since(Chip::sm_89, 84)},            {"mma", "e4m3.f16", version(87)},
    {"mma", "e5m2.f16", version(87)},                   {"mma", "e4m3.m16n8k16", version(87)},
    {"mma", "e5m2.m16n8k16", version(87)},              {"mma", "kind::", {blackwell}},
    {"ldmatrix", "", since(Chip::sm_75, 65)},           {"ldmatrix", "m16n16", {blackwell}},
    {"ldmatrix", "m8n16", {blackwell}},                 {"stmatrix", "", since(Chip::sm_90)},
    {"stmatrix", "m16n8", {blackwell}},                 {"movmatrix", "", since(Chip::sm_75, 78)},
    {"wgmma", "", {hopper}},                            {"wgmma", "sp", version(82)},
    {"wgmma", "s8.u8", version(84)},                    {"tcgen05", "", {withTensorMemory}},
    {"tcgen05", "block16", version(88)},                {"tcgen05", "block32", version(88)},
    {"tcgen05.ld", "red", version(88)},
};
// clang-format on

bool isNameCharacter(char c) { return llvm::isAlnum(c) || c == '_' || c == '.' || c == ':' || c == '%' || c == '$'; }

/// A wanted qualifier that ends in `::` stands for all that start so.
bool hasQualifier(ArrayRef<StringRef> qualifiers, StringRef wanted) {
  return llvm::any_of(qualifiers,
                      [&](StringRef each) { return wanted.back() == ':' ? each.starts_with(wanted) : each == wanted; });
}

bool applies(const Rule& rule, StringRef name, ArrayRef<StringRef> qualifiers) {
  const size_t size = rule.head.size();
  if (size != 0 && (!name.starts_with(rule.head) || (name.size() > size && name[size] != '.'))) return false;
  for (StringRef rest = rule.qualifiers; !rest.empty();) {
    const StringRef wanted = rest.take_until([](char c) { return c == '.'; });
    if (!hasQualifier(qualifiers, wanted)) return false;
    rest = rest.substr(wanted.size() + 1);
  }
  return true;
}

/// The few needs that an instruction's name does not show. `rest` follows the name.
Availability needsOfOperands(const Target& target, OpRef op, StringRef name, StringRef rest) {
  const StringRef operands = rest.split(';').first.ltrim();
  if ((name.starts_with("min.") || name.starts_with("max.")) && operands.count(',') == 3)
    return since(Chip::sm_100, 88);
  if (name.starts_with("mbarrier.arrive") && operands.starts_with("_")) return version(71);
  if (name.starts_with("cvt.") && name.contains("x2") && (name.contains(".e4m3") || name.contains(".e5m2")) &&
      !target.isAtLeast(Chip::sm_90))
    return version(81);
  if (!name.starts_with("cp.async.c") || operands.count(',') < 3) return {};
  // The fourth operand may be a predicate.
  const ll::InlineAsmOp assembly(op);
  return StringRef(assembly.constraints().bytes()).contains('b') ||
                 StringRef(assembly.asmString().bytes()).contains(".pred")
             ? version(75)
             : Availability();
}

void requireForName(Target& target, OpRef op, StringRef name) {
  SmallVector<StringRef, 12> parts;
  name.split(parts, '.');
  for (const Rule& rule : rules) {
    if (!rule.head.empty() && rule.head[0] != name[0]) continue;
    const bool isMet = rule.needs.version <= target.version && rule.needs.chips.has(target.chip);
    if (isMet || !applies(rule, name, ArrayRef(parts).drop_front())) continue;
    if (!nvvm::variantIn(rule.needs.chips, target.options.chip))
      fail(op, "has the instruction '{}', which {} lacks; the lowest chip that has it is {}", std::string_view(name),
           target.options.chip, nvvm::lowestChip(rule.needs.chips));
    target.require(op, rule.needs);
  }
}

} // namespace

void requireForAssembly(Target& target, OpRef op, std::string_view text) {
  StringRef previous;
  for (StringRef rest = text; !rest.empty();) {
    if (rest[0] == '/' && (rest.starts_with("//") || rest.starts_with("/*"))) {
      rest = rest.substr(rest.find(rest[1] == '/' ? "\n" : "*/"));
      continue;
    }
    const StringRef name = rest.take_while(isNameCharacter);
    rest = rest.drop_front(std::max<size_t>(name.size(), 1));
    // A word without a dot may be a label or a variable, and no such instruction has any need.
    const bool isInstruction =
        !name.empty() && name[0] != '$' && (name[0] == '%' || (name.contains('.') && !llvm::isDigit(name[0])));
    if (!isInstruction) continue;
    if (std::exchange(previous, name) != name) requireForName(target, op, name);
    target.require(op, needsOfOperands(target, op, name, rest));
  }
}

} // namespace skerry::ptx
