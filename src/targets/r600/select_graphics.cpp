// The intrinsics for textures and shaders: fetches, dot products, cube maps, kills and exports.
#include "analysis/addresses.h"
#include "ir/walk.h"
#include "targets/r600/select.h"

namespace skerry::r600::codegen {
namespace {

using enum AluOp;
using Effect = Instruction::Effect;

enum class Form : uint8_t { Fetch, Dot, Cube, Kill, Export, Stream, TypedStore };

struct Intrinsic {
  /// After `llvm.r600.`.
  std::string_view name;
  Form form;
  /// The result and the parameters: `f` and `i` are f32 and i32, `F` and `I` four of them, and `-` nothing.
  std::string_view signature;
  FetchOp fetch = FetchOp::VFETCH;
};

/// After its coordinates a fetch has three offsets in half texels, a resource, a sampler, and a flag for each
/// coordinate that is normalised.
constexpr std::string_view samples = "FFiiiiiiiii", loads = "IIiiiiiiiii";

constexpr Intrinsic intrinsics[] = {
    {"tex", Form::Fetch, samples, FetchOp::SAMPLE},
    {"texc", Form::Fetch, samples, FetchOp::SAMPLE_C},
    {"txl", Form::Fetch, samples, FetchOp::SAMPLE_L},
    {"txlc", Form::Fetch, samples, FetchOp::SAMPLE_C_L},
    {"txb", Form::Fetch, samples, FetchOp::SAMPLE_LB},
    {"txbc", Form::Fetch, samples, FetchOp::SAMPLE_C_LB},
    {"txf", Form::Fetch, loads, FetchOp::LD},
    {"txq", Form::Fetch, loads, FetchOp::GET_TEXTURE_RESINFO},
    {"ddx", Form::Fetch, samples, FetchOp::GET_GRADIENTS_H},
    {"ddy", Form::Fetch, samples, FetchOp::GET_GRADIENTS_V},
    {"dot4", Form::Dot, "fFF"},
    {"cube", Form::Cube, "FF"},
    {"kill", Form::Kill, "-f"},
    {"store.swizzle", Form::Export, "-Fii"},
    {"store.stream.output", Form::Stream, "-Fiii"},
    {"rat.store.typed", Form::TypedStore, "-IIi"},
};

enum ExportKind : uint8_t { Pixel, Position, Parameter };
constexpr unsigned colourTargets = 8, depthTarget = 61, firstPosition = 60, parameterTargets = 32, streamBuffers = 4;

const Intrinsic* findIntrinsic(llvm::StringRef name) {
  if (!name.consume_front("llvm.r600.")) return nullptr;
  const Intrinsic* found =
      llvm::find_if(intrinsics, [&](const Intrinsic& row) { return row.name == std::string_view(name); });
  return found == std::end(intrinsics) ? nullptr : found;
}

void checkTypes(ll::CallIntrinsicOp call, std::string_view signature) {
  const auto letterOf = [](Type type) {
    if (!type) return '-';
    const bool isFour = isVector(type) && laneCount(type) == channelCount && !isScalable(type);
    const Type scalar = isFour ? scalarType(type) : type;
    return scalar == types::f32 ? "fF"[isFour] : scalar == types::i32 ? "iI"[isFour] : '?';
  };
  std::string letters(1, letterOf(call.resultType()));
  for (const Value argument : call.args()) letters += letterOf(call.body().type(argument));
  if (letters != signature) fail(call, "does not have the types of '{}'", call.intrin().bytes());
}

int immediate(OpRef call, unsigned index, std::string_view what, int least, int most) {
  const std::optional<int64_t> value = ll::constantInteger(call.body(), call.operand(index));
  if (!value || *value < least || *value > most)
    fail(call, "needs a constant from {} to {} as its {}", least, most, what);
  return static_cast<int>(*value);
}

void requireStage(OpRef call, Stage wanted, Stage actual) {
  if (actual != wanted)
    fail(call, "calls '{}' in a way that only a {} may", ll::CallIntrinsicOp(call).intrin().bytes(),
         wanted == Stage::Kernel  ? "kernel"
         : wanted == Stage::Pixel ? "pixel shader"
                                  : "vertex shader");
}

ExportTarget exportTargetOf(OpRef call, Stage stage) {
  const int kind = immediate(call, 2, "kind of export", Pixel, Parameter);
  requireStage(call, kind == Pixel ? Stage::Pixel : Stage::Vertex, stage);
  if (kind == Position) return {kind, immediate(call, 1, "position", firstPosition, firstPosition + 3)};
  if (kind == Parameter) return {kind, immediate(call, 1, "parameter", 0, parameterTargets - 1)};
  if (ll::constantInteger(call.body(), call.operand(1)) == depthTarget) return {kind, depthTarget};
  return {kind, immediate(call, 1, "colour target, if it is not the depth's 61", 0, colourTargets - 1)};
}

} // namespace

bool isGraphicsIntrinsic(std::string_view name) { return findIntrinsic(name) != nullptr; }

Words InstructionSelector::definedWords(Value value) const {
  Words result = words(value);
  for (Operand& each : result) each = each ? each : Operand::literal(0);
  return result;
}

Words InstructionSelector::appendWithResults(Instruction instruction, unsigned count) {
  Words results;
  while (results.size() < count) results.push_back(builder.newVariable());
  instruction.results.assign(results);
  builder.append(std::move(instruction));
  return results;
}

Words InstructionSelector::selectGraphics(ll::CallIntrinsicOp call) {
  const Intrinsic& intrinsic = *findIntrinsic(call.intrin().bytes());
  checkTypes(call, intrinsic.signature);
  const Stage stage = builder.function.stage;
  const Words a = definedWords(call.operand(0));
  switch (intrinsic.form) {
  case Form::Fetch: return selectTextureFetch(call, intrinsic.fetch);
  case Form::Dot: {
    const Words b = definedWords(call.operand(1));
    return appendWithResults({.op = DOT4, .sources = {a[0], b[0], a[1], b[1], a[2], b[2], a[3], b[3]}}, 1);
  }
  case Form::Cube: {
    const Operand x = builder.inVariable(a[0]), y = builder.inVariable(a[1]), z = builder.inVariable(a[2]);
    return appendWithResults({.op = CUBE, .sources = {z, y, z, x, x, z, y, z}}, channelCount);
  }
  case Form::Kill:
    requireStage(call, Stage::Pixel, stage);
    builder.append({.op = KILLGT, .effect = Effect::Writes, .sources = {Operand::literal(0), a[0]}});
    return {};
  case Form::Export: noteExport(call); return {};
  case Form::Stream: {
    requireStage(call, Stage::Vertex, stage);
    Instruction write{.kind = Instruction::Kind::Write, .effect = Effect::Writes, .sources = {a[0], a[1], a[2], a[3]}};
    write.transfer = {.resource = uint8_t(immediate(call, 2, "buffer", 0, streamBuffers - 1)),
                      .offset = uint16_t(immediate(call, 1, "first dword", 0, 0x1FFF)),
                      .isStream = true};
    const int mask = immediate(call, 3, "mask of channels", 0, 15);
    for (unsigned i = 0; i < channelCount; ++i)
      if ((mask >> i & 1) == 0) write.sources[i] = {};
    if (mask != 0) builder.append(std::move(write));
    return {};
  }
  case Form::TypedStore: {
    requireStage(call, Stage::Kernel, stage);
    const Words place = definedWords(call.operand(1));
    builder.append(
        {.kind = Instruction::Kind::Write,
         .effect = Effect::Writes,
         .transfer = {.write = RatOp::STORE_TYPED, .resource = uint8_t(immediate(call, 2, "RAT", 0, ratCount - 1))},
         .sources = {a[0], a[1], a[2], a[3], place[0], place[1], place[2]}});
    return {};
  }
  }
  return {};
}

Words InstructionSelector::selectTextureFetch(OpRef call, FetchOp op) {
  const Words place = definedWords(call.operand(0));
  Instruction fetch{.kind = Instruction::Kind::Fetch, .sources = {place[0], place[1], place[2], place[3]}};
  Transfer& transfer = fetch.transfer;
  transfer.fetch = op;
  for (unsigned i = 0; i < 3; ++i) transfer.texelOffsets[i] = int8_t(immediate(call, 1 + i, "offset", -16, 15));
  transfer.resource = immediate(call, 4, "resource", 0, 255);
  transfer.sampler = immediate(call, 5, "sampler", 0, samplerCount - 1);
  for (unsigned i = 0; i < channelCount; ++i)
    transfer.normalized |= immediate(call, 6 + i, "type of coordinate", 0, 1) << i;
  return appendWithResults(std::move(fetch), channelCount);
}

/// A shader fetches from a constant buffer in whole vectors, and picks out words that may be anywhere in them.
Words InstructionSelector::fetchConstants(OpRef load, unsigned buffer, unsigned bytes) {
  const auto vectorAt = [&](Operand address, unsigned size) {
    return fetch(buffer, {alu(LSHR_INT, address, 4)}, size, Effect::None);
  };
  const Operand start = operand(load, 0);
  if (alignmentOf(load, layout) >= 16) return vectorAt(start, std::max(bytes, 4U));
  Words result;
  while (4 * result.size() < bytes) {
    const Operand address = alu(ADD_INT, start, 4 * result.size()), isOdd = alu(AND_INT, address, 4);
    const Words all = vectorAt(address, 16);
    const Operand low = alu(CNDE_INT, isOdd, all[0], all[1]), high = alu(CNDE_INT, isOdd, all[2], all[3]);
    result.push_back(alu(CNDE_INT, alu(AND_INT, address, 8), low, high));
  }
  if (bytes < 4) result[0] = alu(LSHR_INT, result[0], bitOffset(load.operand(0)));
  return result;
}

/// The hardware waits for the last export of each kind, so none may be in a branch or a loop. They all come at the end,
/// and those that the source makes before its last block are kept in variables until then.
void InstructionSelector::declareExports() {
  forEachOp(function.region(), [&](OpRef op) {
    const auto call = op.as<ll::CallIntrinsicOp>();
    const Intrinsic* intrinsic = call ? findIntrinsic(call.intrin().bytes()) : nullptr;
    if (!intrinsic || intrinsic->form != Form::Export || body.terminator(op.block()).is(ll::Return)) return;
    checkTypes(call, intrinsic->signature);
    Words& kept = exports[exportTargetOf(call, builder.function.stage)];
    while (kept.size() < channelCount) builder.assign(kept.emplace_back(builder.newVariable()), {});
  });
}

void InstructionSelector::noteExport(OpRef call) {
  Words& kept = exports[exportTargetOf(call, builder.function.stage)];
  const Words given = words(call.operand(0));
  if (body.terminator(call.block()).is(ll::Return))
    kept = given;
  else
    for (const auto [variable, value] : llvm::zip(kept, given)) builder.assign(variable, value);
}

/// A shader that lacks a kind of export which the hardware waits for gets one without channels.
void InstructionSelector::appendExports() {
  const auto owe = [&](ExportKind kind, unsigned base) {
    if (llvm::none_of(exports, [&](const auto& each) { return each.first.first == kind; }))
      exports[{kind, base}].resize(channelCount);
  };
  if (builder.function.stage == Stage::Pixel) owe(Pixel, 0);
  if (builder.function.stage == Stage::Vertex) owe(Position, firstPosition), owe(Parameter, 0);
  for (const auto& [target, channels] : exports)
    builder.append({.kind = Instruction::Kind::Export,
                    .effect = Effect::Writes,
                    .transfer = {.resource = uint8_t(target.first), .offset = uint16_t(target.second)},
                    .sources = {channels[0], channels[1], channels[2], channels[3]}});
}

} // namespace skerry::r600::codegen
