#include "ptx_reader/inline_ptx.h"

#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/inline_asm.h"
#include "dialects/nvvm/plain_intrinsics.h"
#include "ir/replace_ops.h"
#include "ir/walk.h"
#include "passes/nvvm_to_llvm.h"
#include "ptx_reader/lifter.h"
#include "targets/ptx/nvvm_form.h"
#include "targets/ptx/nvvm_raise.h"

namespace skerry::ptx {
namespace {

using namespace reader;

using nvvm::PtxSlot;

std::string registerName(size_t slot) { return format("%__operand{}", slot); }

/// Inline assembly, or an intrinsic, in the terms of an nvvm op's form.
struct Snippet {
  std::string text;
  SmallVector<PtxSlot, 16> slots;
  /// The letter of each slot's constraint, where it has one.
  std::string letters;
};

void addSlots(Snippet& snippet, OpRef op, size_t outputCount, bool givesStruct) {
  for (size_t i = 0; i < outputCount; ++i)
    snippet.slots.push_back(
        {op.result(), givesStruct ? static_cast<int16_t>(i) : PtxSlot::whole, PtxSlot::untied, PtxSlot::Role::Output});
  for (const Value operand : op.operands())
    snippet.slots.push_back({operand, PtxSlot::whole, PtxSlot::untied, PtxSlot::Role::Source});
}

std::optional<Snippet> snippetOf(OpRef op) {
  Snippet snippet;
  if (const auto assembly = op.as<ll::InlineAsmOp>()) {
    const ll::AsmConstraints constraints = ll::constraintsOf(op);
    snippet.text = assembly.asmString().bytes();
    addSlots(snippet, op, constraints.outputCount, constraints.givesStruct);
    for (auto [slot, constraint] : llvm::zip(snippet.slots, constraints.all)) {
      snippet.letters += constraint.letters.empty() ? ' ' : constraint.letters.front();
      if (constraint.tiedTo != ll::AsmConstraint::untied) slot.tiedTo = static_cast<int16_t>(constraint.tiedTo);
    }
  } else if (dialectOf(op.opcode()) == Dialect::nvvm) {
    nvvm::PtxForm form;
    nvvm::buildPtxForm(op, form);
    snippet = {std::string(form.text), form.slots, {}};
  } else if (const auto plain = op.is(ll::CallIntrinsic)
                                    ? nvvm::findPlainIntrinsic(ll::CallIntrinsicOp(op).intrin().bytes())
                                    : std::nullopt) {
    const size_t results = op.resultCount() == 0            ? 0
                           : op.resultType().is(ll::Struct) ? ll::memberCount(op.resultType())
                                                            : 1;
    if (plain->outputs.size() != results || plain->inputs.size() != op.operands().size())
      fail(op, "does not fit its intrinsic");
    snippet = {plain->text, {}, plain->outputs + plain->inputs};
    addSlots(snippet, op, results, results > 1);
  } else {
    return std::nullopt;
  }
  snippet.letters.resize(snippet.slots.size(), ' ');
  return snippet;
}

class SnippetLifter {
public:
  SnippetLifter(Lifter& lifter, OpRef op, const Snippet& snippet)
      : lifter(lifter), builder(lifter.builder), body(builder.body), op(op), snippet(snippet),
        spellings(snippet.slots.size()) {}

  void lift() {
    builder.location = op.location();
    for (size_t i = 0; i < spellings.size(); ++i) bind(i);
    std::string text;
    ll::expandAsmText(
        op, snippet.text, spellings.size(), [&](std::string_view part) { text += part; },
        [&](size_t i) { text += i == ll::uniqueNumberOperand ? std::to_string(op.id().index) : spellings[i]; });
    for (Lexer lexer(text, op.location()); !lexer.at(Lexer::Kind::End);) lifter.readNext(lexer);
    for (unsigned i = 0; i < op.resultCount(); ++i)
      if (!ll::isVoid(op.resultType(i))) body.replace(op.result(i), collect(op.result(i)));
  }

private:
  Type typeOf(const PtxSlot& slot) const {
    const Type type = body.type(slot.value);
    return slot.member == PtxSlot::whole ? type
           : isVector(type)              ? elementType(type)
                                         : ll::memberType(type, slot.member);
  }
  Type bitsOf(Type type) const {
    if (ll::isPointer(type)) return types::i64;
    if (!isInteger(scalarType(type)) && !isFloat(scalarType(type))) fail(op, "cannot keep {} in a register", type);
    return integerType(builder.context(), laneCount(type) * bitWidth(scalarType(type)));
  }
  unsigned registerWidth(size_t i) const {
    const char letter = snippet.letters[i];
    const unsigned own = bitWidth(bitsOf(typeOf(snippet.slots[i])));
    return letter == 'b'                    ? 1
           : letter == 'h'                  ? 16
           : letter == 'r' || letter == 'f' ? 32
           : letter == 'l' || letter == 'd' ? 64
           : own == 1                       ? 1
                                            : std::max(own, 16U);
  }

  void bind(size_t i) {
    const PtxSlot& slot = snippet.slots[i];
    const bool isTied = slot.tiedTo != PtxSlot::untied,
               isLiteral = snippet.letters[i] == 'n' || snippet.letters[i] == 'i';
    const Value whole = slot.role == PtxSlot::Role::Output ? Value() : body.resolve(slot.value);
    if (whole && !isTied && (isLiteral || typeOf(slot) != types::i1))
      if (const std::optional<int64_t> number = ll::constantInteger(body, whole);
          number && (isLiteral || snippet.letters[i] == ' ')) {
        spellings[i] = std::to_string(typeOf(slot) == types::i1 ? -*number : *number);
        return;
      }
    spellings[i] = registerName(isTied ? slot.tiedTo : i);
    if (!isTied) lifter.makeRegister(spellings[i], registerWidth(i));
    if (!whole) return;
    const Type type = typeOf(slot);
    Value value = whole;
    if (slot.member != PtxSlot::whole)
      value = isVector(body.type(whole)) ? builder.emit(ll::ExtractElement, type,
                                                        {whole, ll::integerConstant(builder, types::i32, slot.member)})
                                         : ll::extractValue(builder, whole, {slot.member});
    if (!isInteger(type)) value = builder.emit(ll::isPointer(type) ? ll::PtrToInt : ll::Bitcast, bitsOf(type), {value});
    lifter.writeRegister(spellings[i], value);
  }

  Value collect(Value result) {
    const Type whole = body.type(result);
    Value collected = builder.emit(ll::Undef, whole);
    for (const auto [slot, name] : llvm::zip(snippet.slots, spellings)) {
      if (slot.role != PtxSlot::Role::Output || slot.value != result) continue;
      const Type type = typeOf(slot);
      Value value = lifter.resize(lifter.readRegister(name), bitWidth(bitsOf(type)));
      if (!isInteger(type)) value = builder.emit(ll::isPointer(type) ? ll::IntToPtr : ll::Bitcast, type, {value});
      if (slot.member == PtxSlot::whole)
        collected = value;
      else if (!isVector(whole))
        collected = ll::insertValue(builder, collected, value, {slot.member});
      else
        collected = builder.emit(ll::InsertElement, whole,
                                 {collected, value, ll::integerConstant(builder, types::i32, slot.member)});
    }
    return collected;
  }

  Lifter& lifter;
  Builder& builder;
  Body& body;
  OpRef op;
  const Snippet& snippet;
  std::vector<std::string> spellings;
};

void liftFunction(ModuleScope& scope, OpRef function) {
  replaceOps(function.region(), [](OpRef op) { return op.is(ll::CallIntrinsic); }, nvvm::raiseIntrinsic);
  nvvm::lowerInlinePtx(function);
  Body& body = *function.region().body;
  Lifter lifter(scope, function, function.region().entry());
  for (const Block block : llvm::to_vector(function.region().blocks())) {
    lifter.builder.block = block;
    for (const Op id : body.takeOps(block)) {
      if (const std::optional<Snippet> snippet = snippetOf(body[id]))
        SnippetLifter(lifter, body[id], *snippet).lift();
      else
        lifter.builder.keep(id);
    }
  }
  lifter.finish();
}

/// One string may open a scope that another closes, or use a register that another declares.
void checkText(OpRef op, std::string_view given) {
  std::string text;
  const auto count = op.operands().size() + (op.resultCount() == 0            ? 0
                                             : op.resultType().is(ll::Struct) ? ll::memberCount(op.resultType())
                                                                              : 1);
  ll::expandAsmText(op, given, count, [&](std::string_view part) { text += part; }, [&](size_t) { text += "operand"; });
  for (Lexer lexer(text, op.location()); !lexer.at(Lexer::Kind::End);) {
    if (lexer.accept("{") || lexer.accept("}") || lexer.accept(";")) continue;
    if (lexer.accept(".loc") || lexer.accept(".file"))
      lexer.skipLine();
    else if (lexer.at(Lexer::Kind::Directive))
      lexer.skipPast(";");
    else
      readStatement(lexer);
  }
}

} // namespace

void liftInlinePtx(OpRef module) {
  ModuleScope scope(module);
  forEachOp(module.region(), [&](OpRef op) {
    if (op.is(ll::Func) && !op.region().empty()) liftFunction(scope, op);
  });
}

void checkInlinePtx(OpRef module) {
  DenseSet<Attr> checked;
  walk(module, [&](OpRef op) {
    if (const auto assembly = op.as<ll::InlineAsmOp>(); assembly && checked.insert(assembly.asmString()).second)
      checkText(op, assembly.asmString().bytes());
  });
}

} // namespace skerry::ptx
