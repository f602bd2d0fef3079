// Writes nvvm ops as inline assembly, from the same `ptx` column that the PTX emitter reads.
#include "passes/nvvm_to_llvm.h"

#include "dialects/llvm/build.h"
#include "dialects/nvvm/barriers.ops.h"
#include "dialects/nvvm/form.h"
#include "dialects/nvvm/matrices.ops.h"
#include "dialects/nvvm/mbarriers.ops.h"
#include "dialects/nvvm/verify.h"
#include "dialects/nvvm/warp.ops.h"
#include "ir/dominance.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry::nvvm {
namespace {

char registerClass(OpRef op, Type type) {
  if (ll::isPointer(type)) return isOneOf(ll::addressSpace(type), space::shared, space::tensor) ? 'r' : 'l';
  const Type element = scalarType(type);
  switch (isInteger(element) || isFloat(element) ? bitWidth(element) * laneCount(type) : 0) {
  case 1: return 'b';
  case 8:
  case 16: return 'h';
  case 32: return isFloat(element) ? 'f' : 'r';
  case 64: return isFloat(element) ? 'd' : 'l';
  case 128: return 'q';
  default: fail(op, "has a value of type {}, which no PTX register holds", type);
  }
}

ArrayRef<Type> registersOf(const Type& type) { return type.is(ll::Struct) ? ll::structFields(type) : ArrayRef(type); }

/// An llvm.inline_asm being put together. A struct takes one operand for each member. Outputs are added first.
class Assembly {
public:
  Assembly(Builder& builder, OpRef op) : builder(builder), op(op) {}

  /// The number that the next operand gets.
  size_t size() const { return constraints.size(); }

  void addOutput(Type type) {
    for (const Type member : registersOf(type)) {
      outputs.push_back(member);
      constraints.push_back({'=', registerClass(op, member)});
    }
  }

  void addInput(Value value) {
    for (const Value member : members(value)) {
      const Type type = builder.body.type(member);
      const bool isLiteral = type != types::i1 && isInteger(type) && ll::constantBits(builder.body, member);
      inputs.push_back(member);
      constraints.push_back({isLiteral ? 'n' : registerClass(op, type)});
    }
  }

  /// An input that shares the registers of the first outputs that none shares yet.
  void addTied(Value value) {
    for (const Value member : members(value)) {
      inputs.push_back(member);
      constraints.push_back(std::to_string(tiedCount++));
    }
  }

  /// `type` is the asm's result; by default it follows from the outputs.
  void emit(std::string_view text, Type type = {}) {
    Context& context = builder.context();
    using Field = ll::InlineAsmOp::Field;
    AttrDraft attrs(context, ll::InlineAsm);
    attrs.set(Field::asmString, stringAttr(context, text));
    attrs.set(Field::constraints, stringAttr(context, llvm::join(constraints, ",")));
    attrs.setNumber(Field::hasSideEffects, 1);
    attrs.setNumber(Field::asmDialect, static_cast<uint64_t>(ll::AsmDialect::att));
    if (!type && !outputs.empty()) type = outputs.size() == 1 ? outputs[0] : ll::structType(context, outputs);
    result = builder.add(ll::InlineAsm, type, inputs, attrs.finish()).result();
  }

  /// After `emit`: the next outputs, as a value of this type.
  Value takeOutput(Type type) {
    if (builder.body.type(result) == type) return result;
    const auto next = [&] { return outputs.size() == 1 ? result : ll::extractValue(builder, result, {takenCount++}); };
    if (!type.is(ll::Struct)) return next();
    Value aggregate = builder.emit(ll::Poison, type);
    for (int64_t i = 0; i < std::ssize(ll::structFields(type)); ++i)
      aggregate = ll::insertValue(builder, aggregate, next(), {i});
    return aggregate;
  }

private:
  SmallVector<Value> members(Value value) {
    const Type type = builder.body.type(value);
    if (!type.is(ll::Struct)) return {value};
    SmallVector<Value> parts;
    for (int64_t i = 0; i < std::ssize(ll::structFields(type)); ++i)
      parts.push_back(ll::extractValue(builder, value, {i}));
    return parts;
  }

  Builder& builder;
  OpRef op;
  SmallVector<std::string> constraints;
  SmallVector<Type> outputs;
  SmallVector<Value> inputs;
  Value result;
  unsigned tiedCount = 0;
  int64_t takenCount = 0;
};

/// Numbers the outputs, then the op's operands in their own order, then the constants.
class RowText final : public FormSink {
public:
  RowText(Builder& builder, OpRef op) : builder(builder) {
    if (op.resultCount() != 0) unshown.append(registerCount(op.body(), op.result()), op.result());
    for (const Value operand : op.operands()) unshown.append(registerCount(op.body(), operand), operand);
  }

  void text(std::string_view part) override { all += part; }
  void value(Value value, int, Use use) override {
    Value* slot = llvm::find(unshown, value);
    *slot = {};
    if (use != Use::Tied) all += format("${}", slot - unshown.begin());
  }
  void constant(int64_t number) override {
    all += format("${}", unshown.size() + constants.size());
    constants.push_back(ll::integerConstant(builder, types::i32, number));
  }

  std::string all;
  SmallVector<Value> constants;

private:
  Builder& builder;
  /// The value of each numbered register, until the text has shown it. These rows show each once.
  SmallVector<Value> unshown;
};

void lowerByRow(Builder& builder, OpRef op) {
  RowText text(builder, op);
  expandPtx(op, text);
  Assembly assembly(builder, op);
  const bool accumulates = op.is(Wgmma);
  if (accumulates) {
    assembly.addOutput(op.resultType());
    assembly.addTied(op.operand(0));
  }
  for (const Value input : llvm::concat<Value>(op.operands().drop_front(accumulates), text.constants))
    assembly.addInput(input);
  assembly.emit(text.all, op.resultType());
  if (accumulates) builder.body.replace(op.result(), assembly.takeOutput(op.resultType()));
}

/// The operands that `{$rw0}`, `{$w0}` or `{$r0}` count within.
struct Placeholders {
  std::string_view prefix;
  size_t first, end;
};

std::string numberPlaceholders(InlinePtxOp op, ArrayRef<Placeholders> kinds) {
  std::string text;
  for (llvm::StringRef rest = op.ptxCode().bytes(); !rest.empty();) {
    const auto* kind = llvm::find_if(kinds, [&](const Placeholders& each) { return rest.starts_with(each.prefix); });
    llvm::StringRef after = kind == kinds.end() ? "" : rest.drop_front(kind->prefix.size());
    if (size_t index = 0; !after.consumeInteger(10, index) && after.consume_front("}")) {
      if (index >= kind->end - kind->first) fail(op, "has no value for {}{}}}", kind->prefix, index);
      text += format("${}", kind->first + index);
      rest = after;
    } else {
      text += rest.size() > 1 && rest[0] == '%' && llvm::isDigit(rest[1]) ? '$' : rest[0];
      rest = rest.drop_front();
    }
  }
  return text;
}

/// Gives the new value of each read-write operand.
SmallVector<Value> lowerInline(Builder& builder, InlinePtxOp op) {
  Assembly assembly(builder, op);
  for (const Value value : op.readWriteArgs()) assembly.addOutput(builder.body.type(value));
  const size_t firstWritten = assembly.size();
  for (unsigned i = 0; i < op.resultCount(); ++i) assembly.addOutput(op.resultType(i));
  const size_t firstRead = assembly.size();
  for (const Value value : op.readOnlyArgs()) assembly.addInput(value);
  const size_t predicate = assembly.size();
  if (op.predicate()) assembly.addInput(op.predicate());
  for (const Value value : op.readWriteArgs()) assembly.addTied(value);

  const std::string text = numberPlaceholders(
      op, {{"{$rw", 0, firstWritten}, {"{$w", firstWritten, firstRead}, {"{$r", firstRead, predicate}});
  assembly.emit(op.predicate() ? format("@${} {}", predicate, text) : text);
  SmallVector<Value> updated;
  for (const Value value : op.readWriteArgs()) updated.push_back(assembly.takeOutput(builder.body.type(value)));
  for (unsigned i = 0; i < op.resultCount(); ++i)
    builder.body.replace(op.result(i), assembly.takeOutput(op.resultType(i)));
  return updated;
}

/// Lowers the chosen ops of one region, dominators first, so that it knows each value's latest update.
class RegionLowering {
public:
  RegionLowering(RegionRef region, bool (*isChosen)(OpRef), RegionLowering* outer)
      : body(*region.body), cfg(region), tree(cfg), isChosen(isChosen), outer(outer) {}

  static void runInside(OpRef op, bool (*isChosen)(OpRef), RegionLowering* outer = nullptr) {
    for (unsigned i = 0; i < op.regionCount(); ++i) {
      const RegionRef region = op.region(i);
      if (region.empty()) continue;
      RegionLowering lowering(region, isChosen, op.has(Isolated) ? nullptr : outer);
      for (const Block block : lowering.tree.preorder()) lowering.refill(block);
      for (const Block block : region.blocks())
        if (!lowering.cfg.isReachable(block)) lowering.refill(block);
      if (op.has(Isolated) || !outer) region.body->settle();
    }
  }

private:
  struct Update {
    Block block;
    Value value;
  };

  Value latest(Value value) {
    if (const auto found = updates.find(value); found != updates.end()) {
      SmallVectorImpl<Update>& stack = found->second;
      while (!stack.empty() && !tree.dominates(stack.back().block, current)) stack.pop_back();
      if (!stack.empty()) return stack.back().value;
    }
    return outer ? outer->latest(value) : value;
  }

  void refill(Block block) {
    current = block;
    for (const Op id : body.takeOps(block)) {
      const OpRef op = body[id];
      const SmallVector<Value> updated(op.is(InlinePtx) ? InlinePtxOp(op).readWriteArgs() : MutableArrayRef<Value>());
      for (Value& operand : op.operands()) operand = latest(operand);
      Builder builder(body, block, op.location());
      if (!isChosen(op)) {
        runInside(builder.keep(id), isChosen, this);
        continue;
      }
      if (!op.is(InlinePtx))
        lowerByRow(builder, op);
      else
        for (const auto [before, after] : llvm::zip(updated, lowerInline(builder, InlinePtxOp(op))))
          updates[before].push_back({block, after});
      body.erase(builder.keep(id).id());
    }
  }

  Body& body;
  Cfg cfg;
  DominatorTree tree;
  bool (*isChosen)(OpRef);
  RegionLowering* outer;
  Block current;
  DenseMap<Value, SmallVector<Update, 1>> updates;
};

} // namespace

void convertToInlineAsm(OpRef root) {
  RegionLowering::runInside(root, [](OpRef op) {
    return dialectOf(op.opcode()) == Dialect::nvvm &&
           (isOneOf(op.opcode(), InlinePtx, Wgmma, MbarrierTryWaitParity, BarrierArrive) || predicateOf(op));
  });
}

void lowerInlinePtx(OpRef root) {
  RegionLowering::runInside(root, [](OpRef op) { return op.is(InlinePtx); });
}

} // namespace skerry::nvvm
