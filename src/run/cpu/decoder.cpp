#include "run/cpu/decoder.h"

#include "dialects/llvm/constant_image.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/symbols.h"
#include "dialects/llvm/types.h"
#include "ptx_reader/inline_ptx.h"
#include "run/cpu/function_decoder.h"
#include "support/limits.h"

namespace skerry::cpu {
namespace {

constexpr std::string_view amdLayout = "e-p3:32:32-p5:32:32-p6:32:32-p8:128:128-i64:64-v16:16-v32:32-A5";
constexpr std::string_view otherLayout = "e-i64:64-i128:128-v16:16-v32:32";

/// OpenCL's event_t needs no bits, since copies finish at once.
bool isEvent(Type type) { return type.is(ll::TargetExtension) && type.child(0).bytes() == "spirv.Event"; }

Word upwards(Word undefined) { return undefined | -undefined; }

Word reachedBits(Spread spread, const Cell (&in)[3], function_ref<Word(Word, Word, Word)> function) {
  const auto& [a, b, c] = in;
  const Word any = a.undefined | b.undefined | c.undefined;
  switch (spread) {
  case Spread::Upwards: return upwards(any);
  case Spread::Union: return any;
  case Spread::And: return any & (a.bits | a.undefined) & (b.bits | b.undefined);
  case Spread::Or: return any & (~a.bits | a.undefined) & (~b.bits | b.undefined);
  case Spread::Moved: return function(a.undefined, b.undefined, c.undefined);
  case Spread::Shifted: return b.undefined != 0 ? ~Word(0) : function(a.undefined, b.bits, c.bits);
  case Spread::Selected: return a.undefined != 0 ? ~Word(0) : (a.bits != 0 ? b : c).undefined;
  default: return ~Word(0);
  }
}

} // namespace

void spreadUndefined(Warp& warp, const Instruction& instruction, function_ref<Word(Word, Word, Word)> function) {
  LaneMask tainted = 0;
  for (const Reg input : instruction.inputs()) tainted |= warp[input].tainted();
  for (const Reg output : instruction.outputs()) warp[output].tainted() &= ~warp.active;
  for (const unsigned lane : Lanes(tainted & warp.active)) {
    Cell in[3];
    Origin origin = 0;
    for (size_t i = instruction.inputCount; i-- > 0;) {
      const Cell cell = warp[instruction.input(i)].get(lane);
      if (i < 3) in[i] = cell;
      if (cell.undefined != 0) origin = cell.origin;
    }
    if (instruction.spread == Spread::Selected && in[0].undefined == 0) origin = in[in[0].bits != 0 ? 1 : 2].origin;
    const Word undefined = reachedBits(instruction.spread, in, function) & lowBits(instruction.width);
    for (const Reg output : instruction.outputs())
      warp[output].set(lane, {warp[output].bits()[lane], undefined, origin});
  }
}

Decoder::Decoder(Device& device, OpRef module)
    : device(device), program(device.program),
      layout(ll::DataLayout::of(module, program.platform == Platform::Amd ? amdLayout : otherLayout)), symbols(module) {
  if (layout.isBigEndian() || layout.pointerBits(1) != 64)
    fail(module.location(), "the CPU executor runs only little-endian modules with 64-bit global pointers");
}

void Decoder::computeEachLane(Warp& warp, const Instruction& self, function_ref<void(const Word*, Word*)> function) {
  SmallVector<Word, 8> in(self.inputCount), out(self.outputCount);
  for (const unsigned lane : Lanes(warp.active)) {
    for (size_t i = 0; i < in.size(); ++i) in[i] = warp[self.input(i)].bits()[lane];
    function(in.data(), out.data());
    for (size_t i = 0; i < out.size(); ++i) warp[self.output(i)].bits()[lane] = out[i] & lowBits(self.width);
  }
  spreadUndefined(warp, self);
}

Instruction& Decoder::add(void (*run)(Warp&, const Instruction&), const void* closure, Regs outputs, Regs inputs) {
  Reg* regs = program.arena.Allocate<Reg>(outputs.size() + inputs.size());
  llvm::copy(inputs, llvm::copy(outputs, regs));
  return current->code.emplace_back(Instruction{run, regs, closure, static_cast<uint32_t>(outputs.size()),
                                                static_cast<uint32_t>(inputs.size()), site()});
}

void Decoder::guarded(Reg condition, function_ref<void()> body) {
  size_t* length = program.arena.Allocate<size_t>();
  step({}, condition, [length](Warp& warp, const Instruction& self) {
    warp.requireDefined(self.input(0), self, "an address");
    const LaneMask all = warp.active;
    for (const unsigned lane : Lanes(all)) warp.active ^= LaneMask(warp[self.input(0)].bits()[lane] == 0) << lane;
    for (const Instruction& inner : ArrayRef(&self + 1, warp.active != 0 ? *length : 0)) inner.run(warp, inner);
    warp.active = all;
    warp.skip(*length);
  });
  const size_t start = current->code.size();
  body();
  *length = current->code.size() - start;
}

void Decoder::refuse(std::string_view what) const {
  fail(program.sites.back().location, "the CPU executor does not support {}", what);
}

void Decoder::collectPieces(Type type, uint64_t offset, SmallVectorImpl<Piece>& pieces) const {
  if (ll::isAggregate(type)) {
    for (uint64_t i = 0; i < ll::memberCount(type) && layout.size(type) != 0; ++i)
      collectPieces(ll::memberType(type, i), offset + layout.offsetOf(type, i), pieces);
  } else if (isVector(type) && !isScalable(type)) {
    for (uint64_t i = 0; i < laneCount(type); ++i)
      collectPieces(elementType(type), offset + i * laneBits(type) / 8, pieces);
  } else if (isInteger(type) || isFloat(type) || ll::isPointer(type)) {
    for (unsigned bits = laneBits(type), done = 0; done < bits; done += 64)
      pieces.push_back({static_cast<uint32_t>(offset + done / 8), static_cast<uint8_t>(std::min(64U, bits - done))});
  } else if (!ll::isVoid(type) && !isEvent(type)) {
    refuse(format("the type {}", type));
  }
  if (pieces.size() > limits::simulatedValuePieces)
    refuse(format("a value of more than {} scalars", limits::simulatedValuePieces));
}

ArrayRef<Piece> Decoder::piecesOf(Type type) {
  const auto [known, isNew] = knownPieces.try_emplace(type);
  if (isNew) {
    SmallVector<Piece> pieces;
    collectPieces(type, 0, pieces);
    known->second = keep<Piece>(pieces);
  }
  return known->second;
}

Space Decoder::spaceOf(Type pointer) const {
  const unsigned space = ll::addressSpace(scalarType(pointer));
  const bool isOpenCl = program.platform == Platform::OpenCl;
  if (space == (isOpenCl ? 4 : 0)) return Space::Generic;
  if (space == (isOpenCl ? 0 : 5)) return Space::Local;
  if (space == 3 || (space == 7 && program.platform == Platform::Nvidia)) return Space::Shared;
  if (space == 1 || space == (isOpenCl ? 2 : 4)) return Space::Global;
  refuse(format("address space {}", space));
}

Reg Decoder::temporary() {
  if (current->frameWords >= constantBit / 2) refuse("a function this large");
  return Reg(std::exchange(current->frameWords, current->frameWords + Register::words(program.laneCount)));
}

Regs Decoder::out(Value value, Type type) {
  SmallVector<Reg> regs(piecesOf(type).size());
  for (Reg& reg : regs) reg = temporary();
  return registers[value] = keep<Reg>(regs);
}

Regs Decoder::out(OpRef op) {
  SmallVector<Reg> all;
  for (unsigned i = 0; i < op.resultCount(); ++i) llvm::append_range(all, out(op.result(i), op.resultType(i)));
  return keep<Reg>(all);
}

Reg Decoder::makeConstant(Cell cell) {
  const size_t offset = program.constants.size();
  if (offset >= constantBit / 2) refuse("this many constants");
  program.constants.resize(offset + Register::words(program.laneCount));
  const Register storage(&program.constants[offset], program.laneCount);
  for (unsigned lane = 0; lane < program.laneCount; ++lane) storage.set(lane, cell);
  return Reg(offset | constantBit);
}

Reg Decoder::constant(Word bits) {
  const auto [known, isNew] = constants.try_emplace(bits);
  if (isNew) known->second = makeConstant({bits});
  return known->second;
}

Reg Decoder::poison(unsigned width) {
  return program.checked ? makeConstant({0, lowBits(width), poisonAt(site())}) : constant(0);
}

Function& Decoder::functionFor(OpRef definition) { return program.functions[addressOf(definition) - functionWindow]; }

Word Decoder::addressOf(OpRef symbol) {
  if (const OpRef aliased = ll::resolveAlias(symbol, symbolTables)) symbol = aliased;
  if (const auto known = addresses.find(symbol.id()); known != addresses.end()) return known->second;
  if (symbol.is(ll::Global)) return addresses[symbol.id()] = layOutVariable(symbol);
  if (!symbol.is(ll::Func))
    refuse(format("the address of @{}, which is no variable and no function", symbolName(symbol).bytes()));
  definitions.push_back(symbol);
  // One without a body has an address too, as `__cxa_pure_virtual` needs in an abstract class's table.
  program.functions.emplace_back().signature = symbol.region().empty() ? Type() : ll::FuncOp(symbol).functionType();
  return addresses[symbol.id()] = functionWindow + definitions.size() - 1;
}

Word Decoder::layOutVariable(OpRef op) {
  const ll::GlobalOp variable(op);
  const std::string name = format("@{}", variable.symName().bytes());
  const uint64_t size = layout.size(variable.globalType());
  const bool isDeclaration =
      !variable.value() && variable.initializer().empty() && variable.linkage() == ll::Linkage::external;
  if (variable.addrSpace() == 3) {
    const uint64_t alignment = std::max(variable.alignment(), layout.preferredAlignment(variable.globalType()));
    if (variable.symName().bytes() == ptx::groupScratchName) return device.addReserved(size, op.location());
    if (size != 0) return device.addShared(name, size, alignment, op.location());
    if (dynamicShared == 0)
      dynamicShared =
          device.addShared("dynamic shared memory (--shared-bytes)", device.launch.sharedBytes, 1024, op.location());
    return dynamicShared;
  }
  // Only an access is a fault: unoptimised CUDA passes the address of `threadIdx`, which nothing defines.
  if (isDeclaration) return device.addBuffer(format("the undefined {}", name), 0, true, op.location());
  uninitialisedVariables.push_back(op);
  return device.addBuffer(name, size, variable.constant(), op.location());
}

void Decoder::initialiseVariable(OpRef variable) {
  const ll::ConstantImage image = ll::imageOf(variable, layout);
  const MutableArrayRef<char> data = device.bufferNear(addressOf(variable))->data;
  llvm::copy(llvm::StringRef(image.bytes).take_front(data.size()), data.begin());
  for (const auto& [offset, relocation] : image.relocations) {
    const OpRef target = symbols.find(relocation.symbol);
    const bool isShared = target.is(ll::Global) && ll::GlobalOp(target).addrSpace() == 3;
    const Word address = addressOf(target) + relocation.addend + (isShared && relocation.space != 3 ? sharedWindow : 0);
    std::memcpy(&data[offset], &address, std::min<size_t>(relocation.size, sizeof(Word)));
  }
}

const Function& Decoder::decodeKernel(OpRef kernel) {
  program.sites.push_back({kernel.location(), kernel.name()});
  const Function& entry = functionFor(kernel);
  for (size_t next = 0; next < definitions.size(); ++next) {
    current = &program.functions[next];
    if (current->signature) decodeFunction(*this, definitions[next]);
    while (!uninitialisedVariables.empty()) {
      const OpRef variable = uninitialisedVariables.back();
      uninitialisedVariables.pop_back();
      initialiseVariable(variable);
    }
  }
  return entry;
}

} // namespace skerry::cpu
