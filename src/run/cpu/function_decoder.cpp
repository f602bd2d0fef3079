#include "run/cpu/function_decoder.h"

#include "analysis/loops.h"
#include "dialects/llvm/build.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/llvm/symbols.h"
#include "dialects/ptx/ops.ops.h"

namespace skerry::cpu {

class FunctionDecoder {
public:
  FunctionDecoder(Decoder& decoder, OpRef definition)
      : decoder(decoder), function(*decoder.current), definition(definition), body(*definition.region().body),
        cfg(definition.region()), loops(cfg, DominatorTree(cfg)) {}

  void run() {
    decoder.registers.reset(body.nodeCount());
    decoder.program.sites.push_back({definition.location(), definition.name()});
    function.labels.resize(body.blockCount() + loops.count());
    for (const Block block : cfg.order())
      for (const Value argument : body.arguments(block)) std::ignore = decoder.out(argument, body.type(argument));
    for (const Value parameter : body.arguments(definition.region().entry()))
      llvm::append_range(function.parameters, decoder.in(parameter));
    if (ll::isVariadic(function.signature)) extraArguments = function.parameters.emplace_back(decoder.temporary());
    copyByvalParameters();
    decodeBlocks();
  }

private:
  // Block b has label b. After a loop's last block comes a label that all its back edges go through, so that the
  // lanes of one iteration meet before any starts the next.
  uint32_t latchLabel(Loop loop) const { return static_cast<uint32_t>(body.blockCount() + loop.index); }
  void place(uint32_t label) { function.labels[label] = static_cast<uint32_t>(function.code.size()); }
  uint32_t newLabel() {
    function.labels.push_back(0);
    return static_cast<uint32_t>(function.labels.size() - 1);
  }
  void jump(uint32_t label) {
    decoder.step({}, {}, [label](Warp& warp, const Instruction&) { warp.jump(label); });
  }

  /// In reverse post-order, but with each loop in one piece, before the blocks that it exits to.
  void decodeBlocks() {
    std::vector<SmallVector<Block, 4>> members(loops.count() + 1);
    const auto listOf = [&](Loop loop) -> SmallVector<Block, 4>& { return members[loop ? loop.index : loops.count()]; };
    for (const Block block : cfg.order()) {
      const Loop loop = loops.of(block);
      if (loop && loops.header(loop) == block) listOf(loops.parent(loop)).push_back(block);
      listOf(loop).push_back(block);
    }
    SmallVector<std::pair<Loop, ArrayRef<Block>>> open{{Loop(), listOf(Loop())}};
    while (!open.empty()) {
      auto& [loop, rest] = open.back();
      if (rest.empty()) {
        if (loop) {
          place(latchLabel(loop));
          jump(loops.header(loop).index);
        }
        open.pop_back();
      } else if (const Block block = rest.consume_front(); loops.of(block) != loop) {
        open.emplace_back(loops.of(block), listOf(loops.of(block)));
      } else {
        place(block.index);
        for (const Op op : body.ops(block)) decodeOp(body[op]);
      }
    }
  }

  void copyByvalParameters() {
    for (const Value parameter : body.arguments(definition.region().entry())) {
      const Type type = copiedType(definition, body.numberOf(parameter));
      const Space space = type ? decoder.spaceOf(body.type(parameter)) : Space::Global;
      if (space != Space::Generic && space != Space::Local) continue;
      const Reg original = decoder.in(parameter).front();
      const uint64_t size = decoder.layout.size(type);
      // A kernel's is passed in a buffer, whatever its pointer's space.
      const Space source = &function == &decoder.program.functions.front() ? Space::Generic : space;
      decoder.step(decoder.out(parameter, body.type(parameter)), original, [=](Warp& warp, const Instruction& self) {
        for (const unsigned lane : Lanes(warp.active)) {
          const Word copy = allocateOnStack(warp, lane, size, 128, self.site);
          copyBytes(warp, lane, self.site, Space::Local, copy, source, warp[self.input(0)].bits()[lane], size);
          warp[self.output()].set(lane, {space == Space::Local ? copy : copy + localWindow});
        }
      });
    }
  }

  SmallVector<Reg> gather(ArrayRef<Value> values) const {
    SmallVector<Reg> regs;
    for (const Value value : values) llvm::append_range(regs, decoder.in(value));
    return regs;
  }

  void takeEdge(OpRef branch, const Successor& edge) {
    SmallVector<Reg> sources = gather(branch.argumentsOf(edge));
    const SmallVector<Reg> targets = gather(body.arguments(edge.block));
    const llvm::SmallDenseSet<Reg> overwritten(targets.begin(), targets.end());
    for (auto [source, target] : llvm::zip(sources, targets)) {
      if (source == target || !overwritten.contains(source)) continue;
      const Reg saved = decoder.temporary();
      decoder.move(saved, std::exchange(source, saved));
    }
    for (const auto [source, target] : llvm::zip(sources, targets))
      if (source != target) decoder.move(target, source);
    const Loop loop = loops.of(edge.block);
    const bool isBackEdge = loop && loops.header(loop) == edge.block && loops.contains(loop, branch.block());
    jump(isBackEdge ? latchLabel(loop) : edge.block.index);
  }

  /// Successor 0 takes the lanes for which `selector` is none of the values; successor i + 1 those with value i.
  void decodeChoice(OpRef op, Reg selector, ArrayRef<Word> values) {
    using Case = std::pair<Word, uint32_t>;
    SmallVector<Case> cases;
    for (const Word value : values) cases.emplace_back(value, newLabel());
    const uint32_t otherwise = newLabel();
    SmallVector<Case> sorted = cases;
    llvm::sort(sorted);
    decoder.step({}, selector, [table = decoder.keep<Case>(sorted), otherwise](Warp& warp, const Instruction& self) {
      warp.requireDefined(self.input(0), self, "a branch");
      const Word* bits = warp[self.input(0)].bits();
      for (;;) {
        const Word value = bits[std::countr_zero(warp.active)];
        LaneMask same = 0;
        for (unsigned lane = 0; lane < warp.laneCount; ++lane) same |= LaneMask(bits[lane] == value) << lane;
        const Case* found = llvm::lower_bound(table, Case(value, 0));
        const uint32_t label = found != table.end() && found->first == value ? found->second : otherwise;
        if ((warp.active & ~same) == 0) return warp.jump(label);
        warp.branchOff(warp.active & same, label);
      }
    });
    for (const auto [number, edge] : llvm::enumerate(op.successors())) {
      place(number == 0 ? otherwise : cases[number - 1].second);
      takeEdge(op, edge);
    }
  }

  /// The number of the case that a value of several words matches, or else the number of cases.
  Reg decodeCaseNumber(ll::SwitchOp op) {
    const Reg number = decoder.temporary();
    decoder.compute(number, decoder.in(op.value()), 64, [op](const Word* in, Word* out) {
      const unsigned width = bitWidth(op.operandType(0));
      const APInt value(width, ArrayRef(in, llvm::divideCeil(width, 64)));
      for (*out = 0; *out + 1 < op.successors().size() && elementBits(op.caseValues(), *out) != value;) ++*out;
    });
    return number;
  }

  void decodeSwitch(ll::SwitchOp op) {
    const bool isWide = decoder.in(op.value()).size() != 1;
    SmallVector<Word> values;
    for (size_t i = 0; i + 1 < op.successors().size(); ++i)
      values.push_back(isWide ? i : elementBits(op.caseValues(), i).getZExtValue());
    decodeChoice(op, isWide ? decodeCaseNumber(op) : decoder.in(op, 0), values);
  }

  void decodeIndirectCall(ll::CallOp call) {
    SmallVector<Type> types;
    for (const Value argument : call.calleeOperands().drop_front()) types.push_back(body.type(argument));
    const Type result = call.resultCount() == 0 ? ll::voidType(call.context()) : call.resultType();
    const Type signature = ll::functionType(call.context(), result, types);
    decoder.step(decoder.out(call), gather(call.calleeOperands()), [signature](Warp& warp, const Instruction& self) {
      warp.requireDefined(self.input(0), self, "a call");
      const std::deque<Function>& functions = warp.device.program.functions;
      const Word* addresses = warp[self.input(0)].bits();
      while (warp.active != 0) {
        const unsigned first = std::countr_zero(warp.active);
        const Word index = addresses[first] - functionWindow;
        if (index < functions.size() && !functions[index].signature)
          warp.fault(self.site, first, "the function that is called has no body");
        if (index >= functions.size() || functions[index].signature != signature)
          warp.fault(self.site, first, "the pointer that is called is not to a function of this type");
        LaneMask same = 0;
        for (const unsigned lane : Lanes(warp.active)) same |= LaneMask(addresses[lane] == addresses[first]) << lane;
        warp.call(functions[index], self, self.inputs().drop_front(), same);
      }
    });
  }

  void decodeByName(OpRef op, std::string_view name) {
    decoder.program.sites.back().name = name;
    if (name.starts_with("llvm.canonicalize.") && op.operands().size() == 1 && op.resultType() == op.operandType(0))
      return decoder.define(op.result(), decoder.in(op.operand(0)));
    if (decodeMathCall(decoder, op, name) || decodeSystemCall(decoder, op, name) || decodeAmd(decoder, op, name) ||
        decodeOpenClCall(decoder, op, name))
      return;
    if (op.is(ll::Call)) fail(op, "calls @{}, which has no body and is not one that the CPU executor knows", name);
    decoder.refuse(format("'{}'", name));
  }

  void decodeCall(ll::CallOp call) {
    if (!call.callee()) return decodeIndirectCall(call);
    const OpRef callee = decoder.symbols.find(leafName(call.callee()));
    if (callee.is(ll::Func) && callee.region().empty()) return decodeByName(call, leafName(call.callee()).bytes());
    const Function* target = &decoder.functionFor(callee);
    const ArrayRef<Value> arguments = call.calleeOperands();
    const size_t named = ll::parameterTypes(target->signature).size();
    if (!callee.is(ll::Func) && ll::calleeType(call) != target->signature)
      fail(call, "calls an alias of a function of another type");
    SmallVector<Reg> inputs = gather(arguments.take_front(named));
    if (ll::isVariadic(target->signature)) inputs.push_back(storeExtraArguments(decoder, call, named));
    decoder.step(decoder.out(call), inputs, [target](Warp& warp, const Instruction& self) {
      warp.call(*target, self, self.inputs(), warp.active);
    });
    if (ll::isVariadic(target->signature)) popStackTo(decoder, inputs.back());
  }

  void appendConstant(Type type, Attr value, SmallVectorImpl<Reg>& regs) {
    const auto appendBits = [&](const APInt& bits) {
      for (const Word word : ArrayRef(bits.getRawData(), bits.getNumWords())) regs.push_back(decoder.constant(word));
    };
    if (value.is(kind::Array)) {
      for (const auto [i, member] : llvm::enumerate(value.children()))
        appendConstant(isVector(type) ? elementType(type) : ll::memberType(type, i), member, regs);
    } else if (value.is(kind::DenseElements)) {
      for (int64_t i = 0; i < elementCount(typeOf(value)); ++i) appendBits(elementBits(value, i));
    } else if (value.is(kind::String)) {
      for (const char c : value.bytes()) regs.push_back(decoder.constant(static_cast<uint8_t>(c)));
    } else if (value.is(kind::Integer) || value.is(kind::Float)) {
      appendBits(bitsOf(value).sextOrTrunc(decoder.laneBits(type)));
    }
  }

  void decodeConstant(OpRef op) {
    const ArrayRef<Piece> pieces = decoder.piecesOf(op.resultType());
    SmallVector<Reg> regs;
    if (const std::optional<APInt> bits = ll::constantBits(body, op.result()))
      appendConstant(op.resultType(), scalarAttr(op.context(), op.resultType(), *bits), regs);
    else if (op.is(ll::Constant))
      appendConstant(op.resultType(), ll::ConstantOp(op).value(), regs);
    else
      for (const Piece& piece : pieces)
        regs.push_back(op.is(ll::Poison) ? decoder.poison(piece.bits) : decoder.constant(0));
    if (regs.size() != pieces.size()) decoder.refuse("this form of constant");
    decoder.define(op.result(), regs);
  }

  void faultHere(std::string_view message) {
    decoder.step({}, {}, [message](Warp& warp, const Instruction& self) {
      warp.fault(self.site, std::countr_zero(warp.active), std::string(message));
    });
  }

  void decodeOp(OpRef op) {
    decoder.program.sites.push_back({op.location(), op.name()});
    switch (op.opcode()) {
    case ll::Br: return takeEdge(op, op.successors()[0]);
    case ll::CondBr: return decodeChoice(op, decoder.in(op, 0), {0});
    case ll::Switch: return decodeSwitch(ll::SwitchOp(op));
    case ll::Return:
      decoder.step({}, gather(op.operands()),
                   [](Warp& warp, const Instruction& self) { warp.returnValues(self.inputs()); });
      return;
    case ll::Unreachable: return faultHere("code that is marked unreachable is reached");
    case ll::IntrTrap:
    case ll::IntrDebugtrap:
    case ll::IntrUbsantrap: return faultHere("the kernel traps");
    case ll::Call: return decodeCall(ll::CallOp(op));
    case ll::CallIntrinsic: return decodeByName(op, ll::CallIntrinsicOp(op).intrin().bytes());
    case ll::Constant:
    case ll::Zero:
    case ll::Undef:
    case ll::Poison: return decodeConstant(op);
    case ll::AddressOf: {
      const OpRef symbol = decoder.symbols.find(leafName(ll::AddressOfOp(op).globalName()));
      return decoder.define(op.result(), decoder.constant(decoder.addressOf(symbol)));
    }
    case ll::IntrVastart:
      if (!extraArguments) fail(op, "is not in a variadic function");
      return startVariadicList(decoder, op, *extraArguments);
    case ptx::Instruction: return decodePtxInstruction(decoder, op);
    default:
      if (!decodeArithmetic(decoder, op) && !decodeMemory(decoder, op) && !decodeVector(decoder, op))
        decodeByName(op, op.name());
    }
  }

  Decoder& decoder;
  Function& function;
  OpRef definition;
  Body& body;
  const Cfg cfg;
  const Loops loops;
  /// Of a variadic function: the address of the arguments that its parameters leave over.
  std::optional<Reg> extraArguments;
};

void decodeFunction(Decoder& decoder, OpRef definition) { FunctionDecoder(decoder, definition).run(); }

} // namespace skerry::cpu
