// Function bodies: their values, branches and calls. The blocks of a construct take its place, in their order.
#include "dialects/builtin/ops.ops.h"
#include "dialects/llvm/build.h"
#include "dialects/llvm/symbols.h"
#include "dialects/spirv/constructs.h"
#include "dialects/spirv/encoding.h"
#include "ir/walk.h"
#include "passes/common/edit.h"
#include "passes/spirv_to_llvm/converter.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace skerry::spirv::to_llvm {
namespace {

SmallVector<Value, 4> plainValues(ArrayRef<Term> terms) {
  return llvm::map_to_vector<4>(terms, [](Term term) { return term.value; });
}

/// Debug information has such values, and nothing else uses them.
bool isDescription(Type type) { return type == types::none || type.is(TypeString); }

Term retyped(Term value, Type type) { return value.cast(builtin::UnrealizedConversionCast, type); }

Term resultOf(Builder& builder, OpRef call) { return {builder, call.resultCount() == 0 ? Value() : call.result()}; }

Term callFunction(const Instruction& i) {
  const ll::FuncOp callee(i.body.module.counterpart(i.body.module.find(FunctionCallOp(i.op).callee())));
  Terms arguments = i.operands();
  if (!callee.region().empty() && i.body.slots.value) arguments.push_back(i.body.slots);
  const OpRef call = ll::call(i.builder(), callee, plainValues(arguments));
  call.setAttr(Common::ArgAttrs, callee.argAttrs());
  return resultOf(i.builder(), call);
}

Term callPointer(const Instruction& i) {
  return resultOf(i.builder(), i.builder().add(ll::Call, i.result(), plainValues(i.operands())));
}

Term functionPointer(const Instruction& i) {
  const Attr symbol = i.op.attr(0U);
  return i.body.constant(symbol, i.body.module.typeOfConstant(symbol));
}

Term wrappedOp(const Instruction& i) {
  forEachOp(i.op.region(), [&](OpRef op) {
    if (!op.is(Yield)) i.body.convert(op);
  });
  return i.body.valueOf(i.op.body().terminator(i.op.region().entry()).operand(0));
}

/// C's promotions apply to what follows the format.
Term print(const Instruction& i) {
  Terms arguments = i.operands();
  const Type text = i.body.module.pointerType(StorageClass::UniformConstant);
  arguments[0] = arguments[0].cast(ll::AddrSpaceCast, text);
  for (Term& argument : llvm::drop_begin(arguments)) {
    if (isFloat(argument.type())) argument = Real(argument).to(types::f64);
    if (isInteger(argument.type()) && argument.width() < 32) argument = argument.resize(32);
  }
  const Type signature = ll::functionType(i.context(), types::i32, {text}, true);
  const OpRef callee = ll::lookupOrDeclare(i.body.module.module, i.body.calls.symbols, "printf", signature);
  return resultOf(i.builder(), ll::call(i.builder(), callee, plainValues(arguments))).resize(i.width(), true);
}

constexpr Rule rules[] = {
    {FunctionCall, callFunction},
    {INTELFunctionPointerCall, callPointer},
    {INTELConstantFunctionPointer, functionPointer},
    {CLPrintf, print},
    {SpecConstantOperation, wrappedOp},
    {Constant, [](const Instruction& i) { return i.body.constant(ConstantOp(i.op).value(), i.op.resultType()); }},
    {ReferenceOf,
     [](const Instruction& i) { return i.body.constant(ReferenceOfOp(i.op).specConst(), i.op.resultType()); }},
    {EXTConstantCompositeReplicate,
     [](const Instruction& i) { return i.body.replicate(i.op.attr("value"), i.op.resultType()); }},
    {Undef, same<ll::Undef>},
    {KHRPoison, same<ll::Poison>},
    {KHRFreeze, same<ll::Freeze>},
    {Nop, nothing},
};

/// The operands and literals of an op, in the order of its instruction's words.
Terms wordsOf(const Instruction& i, const Encoding& encoding) {
  Terms words;
  for (const Word& word : encoding.words) {
    const bool isNumber =
        word.kind == WordKind::Literal || word.kind == WordKind::Enum || word.kind == WordKind::ConstantId;
    const Attr given = word.kind == WordKind::Id ? Attr() : i.op.attr(word.field);
    if (word.kind == WordKind::Id)
      for (const Value operand : i.op.operandGroup(word.field)) words.push_back(i.body.valueOf(operand));
    else if (isNumber && given && !given.is(kind::Array))
      words.push_back(i.body.word(static_cast<int64_t>(given.value())));
    else if (word.kind == WordKind::SymbolId && given)
      words.push_back(i.body.constant(given, i.body.module.typeOfConstant(given)));
    else if (given || word.arity == Arity::One)
      fail(i.op, "has no counterpart in the llvm dialect");
  }
  return words;
}

bool isWithoutMeaning(std::string_view set) {
  return set.starts_with("NonSemantic.") || set.find("DebugInfo") != set.npos;
}

} // namespace

ArrayRef<Rule> callRules() { return rules; }

Term convertByEncoding(const Instruction& i) {
  const Encoding* encoding = encodingOf(i.op.opcode());
  if (i.op.name().starts_with("spirv.mlir.")) return {}; // A marker, for writing the binary.
  if (i.op.is(ExtInst) && isWithoutMeaning(ExtInstOp(i.op).set().bytes())) return {};
  if (encoding && isWithoutMeaning(infoOf(encoding->set).name)) return {};
  if (encoding && encoding->set == InstructionSet::OpenCl) return callOpenClStd(i, encoding->name);
  if (!encoding || !encoding->isRegular || i.op.has(Terminator) || i.isInKernel())
    fail(i.op, "has no counterpart in the llvm dialect");
  return i.callRuntime(i.result(), wordsOf(i, *encoding));
}

Term Instruction::operator[](size_t operand) const {
  if (operand >= operandCount()) fail(op, "has too few operands");
  return body.valueOf(op.operand(operand));
}

Terms Instruction::operands(size_t first) const {
  return llvm::map_to_vector<4>(op.operands().drop_front(first), [&](Value value) { return body.valueOf(value); });
}

std::optional<uint64_t> Instruction::number(std::string_view field) const {
  const int index = op.def().field(field);
  return index >= 0 && op.attrs().has(op.def().attrs[index]) ? std::optional(op.number(index)) : std::nullopt;
}

Term Instruction::call(std::string_view function, Type result, ArrayRef<Term> arguments, ll::OpenClTypes types) const {
  const Term value = body.call(function, result, arguments, types);
  const Attr symbol = leafName(builder().body.terminator(builder().block).attr(Common::Callee));
  if (!body.calls.symbols.find(symbol).region().empty())
    fail(op, "needs OpenCL's {}, which the module defines itself", function);
  body.module.calledBuiltIns.insert(symbol);
  return value;
}

Term Instruction::callRuntime(Type result, ArrayRef<Term> arguments, ll::OpenClTypes types) const {
  llvm::StringRef instruction = encodingOf(op.opcode())->name;
  instruction.consume_front("Op");
  const auto parameters = llvm::map_to_vector<4>(arguments, [](Term term) { return term.type(); });
  const Type signature = ll::functionType(context(), result ? result : ll::voidType(context()), parameters);
  // A mangled name leaves out the result, and does not tell handles apart.
  const std::string stem = ll::mangleOpenCl("__spirv_" + instruction.str(), parameters, types);
  std::string symbol = stem;
  for (unsigned n = 1;
       body.calls.symbols.find(symbol) && body.calls.symbols.find(symbol).attr("function_type") != signature; ++n)
    symbol = format("{}.{}", stem, n);
  const ll::FuncOp callee = ll::lookupOrDeclare(body.module.module, body.calls.symbols, symbol, signature);
  callee.setCConv(ll::CConv::spir_funccc);
  const OpRef call = ll::call(builder(), callee, plainValues(arguments));
  for (const OpRef marked : {OpRef(callee), call})
    for (const char* promise : {"convergent", "no_unwind", "will_return"}) marked.setAttr(promise, unitAttr);
  return resultOf(builder(), call);
}

Term BodyConverter::valueOf(Value value) {
  if (const auto found = places.find(value); found != places.end()) {
    const Place& place = found->second;
    if (place.isTable || place.lane.value || (place.stored.matrixStride != 0 && !types.isNatural(place.stored)))
      fail(types.user, "a pointer to a matrix in a buffer, to an array of buffers or into a vector of booleans can "
                       "only be loaded, stored and indexed");
  }
  Value& known = values.grow(value);
  if (!known) known = builder.body.createPlaceholder(types.convert(source.type(value)), builder.location);
  return {builder, known};
}

void BodyConverter::define(Value value, Term term) {
  if (!term.value) return;
  if (const Value early = std::exchange(values.grow(value), term.value)) {
    valueOf(value); // What used it knew nothing of its place.
    builder.body.replace(early, term.value);
  }
}

SmallVector<Value, 4> BodyConverter::valuesOf(ArrayRef<Value> originals) {
  return llvm::map_to_vector<4>(originals, [&](Value value) { return valueOf(value).value; });
}

Term BodyConverter::atStart(function_ref<Term()> build) {
  const llvm::SaveAndRestore elsewhere(builder.block, prologue ? prologue : builder.block);
  return build();
}

Term BodyConverter::allocate(Type type, uint64_t alignment) {
  const auto build = [&] {
    return Term(builder, ll::createSlot(builder, ll::pointerType(builder.context()), type, alignment));
  };
  const Region region = builder.body.data(builder.block).region;
  return !region || builder.block == builder.body.blocks(region).front() ? build() : atStart(build);
}

Block BodyConverter::blockFor(Block original) {
  if (blocks.lookup(original)) return blocks[original];
  const Block block = blocks.grow(original) = builder.body.createBlock();
  for (const Value argument : source.arguments(original)) {
    const Type type = types.convert(source.type(argument));
    define(argument, {builder, builder.body.addArgument(block, type, source.node(argument).location)});
  }
  return block;
}

void BodyConverter::convertFunction(OpRef function) {
  const Block entry = builder.block;
  const SmallVector<Value, 8> parameters(builder.body.arguments(entry));
  for (const auto [original, parameter] : llvm::zip(source.arguments(function.region().entry()), parameters))
    define(original, retyped({builder, parameter}, types.convert(source.type(original))));
  if (module.slots.count != 0) slots = {builder, parameters.back()};
  prologue = builder.body.createBlock();
  convertRegion(function.region());
  builder.body.insert(entry, 0, builder.body.takeOps(prologue));
  builder.body.settle();
}

/// The first block's ops go where the builder is.
void BodyConverter::convertRegion(RegionRef region) {
  for (const Block block : region.blocks()) {
    if (block != region.entry()) {
      const Region into = builder.body.data(builder.block).region;
      builder.block = blockFor(block);
      builder.body.appendBlock(into, builder.block);
    }
    for (const Op id : source.ops(block)) convert(source[id]);
  }
}

void BodyConverter::convertConstruct(OpRef op) {
  if (op.region().empty()) {
    if (op.resultCount() != 0) fail(op, "has results, but no blocks");
    return;
  }
  const Block after = builder.body.createBlock();
  for (unsigned i = 0; i < op.resultCount(); ++i)
    define(op.result(i), {builder, builder.body.addArgument(after, types.convert(op.resultType(i)), op.location())});
  const llvm::SaveAndRestore inside(afterConstruct, after);
  convertRegion(op.region());
  builder.body.appendBlock(builder.body.data(builder.block).region, after);
  builder.block = after;
}

void BodyConverter::branch(OpRef op, Opcode opcode) {
  OpState state = builder.state(opcode);
  state.operands = valuesOf(op.ordinaryOperands());
  for (const Successor& edge : op.successors())
    state.addSuccessor(blockFor(edge.block), valuesOf(op.argumentsOf(edge)));
  if (const Attr weights = op.is(BranchConditional) ? BranchConditionalOp(op).branchWeights() : Attr()) {
    const auto numbers =
        llvm::map_to_vector<2>(weights.children(), [](Attr weight) { return int32_t(weight.value()); });
    state.attrs.set(ll::CondBrOp::Field::branchWeights, denseArrayAttr(op.context(), ArrayRef<int32_t>(numbers)));
  }
  if (const Attr literals = op.is(Switch) ? SwitchOp(op).literals() : Attr(); literals && op.successors().size() > 1) {
    const Type selector = types.convert(op.operandType(0));
    SmallVector<Attr> cases;
    for (size_t i = 0; i + 1 < op.successors().size(); ++i)
      cases.push_back(integerAttr(op.context(), selector, elementBits(literals, i).zextOrTrunc(bitWidth(selector))));
    const Type shaped = vectorType(op.context(), {static_cast<int64_t>(cases.size())}, selector);
    state.attrs.set(ll::SwitchOp::Field::caseValues, denseElementsAttr(op.context(), shaped, cases));
  }
  builder.add(state);
}

/// An op of another dialect keeps its types, but for the arguments that it gives to blocks.
void BodyConverter::copyForeign(OpRef op) {
  if (op.regionCount() != 0) fail(op, "has regions, so it cannot stand among the ops that are converted");
  OpState state = builder.state(op.opcode());
  state.attrs = AttrDraft(op.context(), op.opcode(), op.attrs());
  state.groupSizes.assign(op.groupSizes());
  for (const Value operand : op.ordinaryOperands())
    state.operands.push_back(retyped(valueOf(operand), source.type(operand)).value);
  for (const Successor& edge : op.successors())
    state.addSuccessor(blockFor(edge.block), valuesOf(op.argumentsOf(edge)));
  for (unsigned i = 0; i < op.resultCount(); ++i) state.resultTypes.push_back(op.resultType(i));
  const OpRef copy = builder.add(state);
  for (unsigned i = 0; i < op.resultCount(); ++i)
    define(op.result(i), retyped({builder, copy.result(i)}, types.convert(op.resultType(i))));
}

void BodyConverter::convert(OpRef op) {
  builder.location = types.user = op.location();
  switch (op.opcode()) {
  case Selection:
  case Loop: return convertConstruct(op);
  case Merge: ll::branch(builder, afterConstruct, valuesOf(op.operands())); return;
  case LoopBreak:
  case LoopContinue:
  case SwitchBreak: ll::branch(builder, blockFor(targetOf(op)), valuesOf(op.operands())); return;
  case Branch: return branch(op, ll::Br);
  case BranchConditional: return branch(op, ll::CondBr);
  case Switch: return branch(op, ll::Switch);
  case Return:
  case ReturnValue: return branch(op, ll::Return);
  case KHRAbort: builder.add(ll::IntrTrap, {}); [[fallthrough]];
  case Unreachable: builder.add(ll::Unreachable, {}); return;
  }
  if (dialectOf(op.opcode()) != Dialect::spirv) return copyForeign(op);
  if (op.operands().empty() && op.resultCount() == 1 && isDescription(op.resultType())) return;
  const Rule* rule = module.ruleFor(op.opcode());
  const Term result = rule ? rule->build({*this, op, rule->name}) : convertByEncoding({*this, op, {}});
  if (op.resultCount() == 0 || isDescription(op.resultType())) return;
  define(op.result(), result.value ? result : Term(builder, builder.emit(ll::Undef, types.convert(op.resultType()))));
}

} // namespace skerry::spirv::to_llvm
