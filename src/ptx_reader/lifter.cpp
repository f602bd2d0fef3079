// Names, scopes, labels and control flow.
#include "ptx_reader/lifter.h"

#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "passes/optimize/mem2reg.h"
#include "support/limits.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry::ptx::reader {
namespace {

constexpr unsigned localSpace = 5;

} // namespace

Type parameterType(Context& context, const Declaration& parameter) {
  return parameter.isArray ? ll::pointerType(context, localSpace) : integerType(context, parameter.type.totalBits());
}

Lifter::Lifter(ModuleScope& module, OpRef function, Block start)
    : builder(*function.region().body, start, function.location()), module(module), function(function), scopes(1),
      prologue(builder.body, builder.body.createBlock(), function.location()) {}

Value Lifter::allocate(Type type, uint64_t alignment, unsigned space) {
  return ll::createSlot(prologue, ll::pointerType(builder.context(), space), type, alignment);
}

void Lifter::makeRegister(std::string_view name, unsigned width) {
  const Value slot = allocate(integer(width), 0, localSpace);
  registers.push_back(slot);
  scopes.back().names[name] = {slot, {}, integer(width), true};
}

void Lifter::declare(const Declaration& declaration) {
  if (declaration.isRegister() && declaration.isArray) fail(declaration.location, "vector registers are not supported");
  if (declaration.range != 0) {
    scopes.back().ranges[declaration.name] = {declaration.range, declaration.type.totalBits()};
  } else if (declaration.isRegister()) {
    makeRegister(declaration.name, declaration.type.totalBits());
  } else {
    // LLVM reads a parameter of three bytes as one word, where its alignment allows.
    const uint64_t unit = declaration.isParameter ? std::clamp<uint64_t>(declaration.alignment, 1, 16) : 1;
    const uint64_t size = std::max(declaration.bytes(), llvm::alignTo(declaration.bytes(), unit));
    const Type bytes = ll::arrayType(builder.context(), size, types::i8);
    const Type held = declaration.isArray ? Type() : parameterType(builder.context(), declaration);
    scopes.back().names[declaration.name] = {allocate(bytes, declaration.alignment, localSpace), {}, held};
  }
}

void Lifter::bindParameter(const Declaration& parameter, Value value, bool copies) {
  if (parameter.isArray && !copies) {
    scopes.back().names[parameter.name] = {value};
    return;
  }
  declare(parameter);
  const Value target = scopes.back().names[parameter.name].pointer;
  if (parameter.isArray)
    ll::copyBytes(builder, target, value, parameter.bytes());
  else
    ll::store(builder, value, target);
}

const Lifter::Name* Lifter::find(std::string_view name) {
  const llvm::StringRef stem = llvm::StringRef(name).rtrim("0123456789");
  uint64_t number = UINT64_MAX;
  llvm::StringRef(name.substr(stem.size())).getAsInteger(10, number);
  for (Scope& scope : llvm::reverse(scopes)) {
    if (const auto known = scope.names.find(name); known != scope.names.end()) return &known->second;
    if (const auto [count, width] = scope.ranges.lookup(stem); number < count) {
      makeRegister(name, width);
      const Name made = scopes.back().names.lookup(name);
      scopes.back().names.erase(name);
      return &(scope.names[name] = made);
    }
  }
  return nullptr;
}

const Lifter::Name& Lifter::registerNamed(std::string_view name) {
  const Name* known = find(name);
  if (!known || !known->isRegister) fail(builder.location, "malformed PTX: '{}' is not a register", name);
  return *known;
}

Value Lifter::readRegister(std::string_view name) {
  const Name& known = registerNamed(name);
  return ll::load(builder, known.type, known.pointer).result();
}

void Lifter::writeRegister(std::string_view name, Value value, bool isSigned) {
  const Name& known = registerNamed(name);
  ll::store(builder, resize(value, bitWidth(known.type), isSigned), known.pointer);
}

Block Lifter::newBlock() { return builder.body.addBlock(function.region().id); }

void Lifter::continueIn(Block block) {
  ll::branch(builder, block);
  builder.block = block;
}

Lifter::Label& Lifter::label(std::string_view name) {
  const auto [entry, isNew] = scopes.back().labels.try_emplace(name);
  if (isNew) {
    entry->second = {newBlock(), builder.location};
    scopes.back().labelOrder.push_back(entry->first());
  }
  return entry->second;
}

void Lifter::defineLabel(std::string_view name, Lexer& lexer) {
  if (lexer.accept(".callprototype") || lexer.accept(".calltargets")) return lexer.skipPast(";");
  Label& defined = label(name);
  if (std::exchange(defined.isDefined, true))
    fail(builder.location, "malformed PTX: the label '{}' is defined twice", name);
  continueIn(defined.block);
  if (!lexer.accept(".branchtargets")) return;
  do defined.targets.push_back(label(lexer.expectWord()).block);
  while (lexer.accept(","));
  lexer.expect(";");
}

/// A label that the scope uses but does not define is one of an outer scope's.
void Lifter::closeScope() {
  const Scope closed = std::move(scopes.back());
  scopes.pop_back();
  for (const std::string_view name : closed.labelOrder) {
    const Label& used = closed.labels.at(name);
    if (used.isDefined) continue;
    if (scopes.empty()) fail(used.firstUse, "malformed PTX: the label '{}' is not defined", name);
    Builder forwarder(builder.body, used.block, used.firstUse);
    builder.location = used.firstUse;
    ll::branch(forwarder, label(name).block);
  }
}

void Lifter::readDirective(Lexer& lexer) {
  if (lexer.accept(".loc")) {
    const Attr file = module.files.lookup(lexer.take().value % UINT32_MAX);
    const auto line = static_cast<unsigned>(lexer.take().value), column = static_cast<unsigned>(lexer.take().value);
    frontEndLocation = file && line != 0 ? fileLoc(builder.context(), file, line, column) : Attr();
    return lexer.skipLine();
  }
  if (lexer.accept(".pragma")) return lexer.skipPast(";");
  Declaration declaration = readDeclaration(lexer);
  for (;; declaration = readDeclaration(lexer, &declaration)) {
    if (declaration.isRegister() || declaration.space == localSpace)
      declare(declaration);
    else
      scopes.back().names[declaration.name] = {
          {}, module.defineVariable(lexer, declaration, module.symbols.freshName(declaration.name), false)};
    if (!lexer.accept(",")) break;
  }
  lexer.expect(";");
}

void Lifter::readNext(Lexer& lexer) {
  builder.location = frontEndLocation ? lexer.location().with(frontEndLocation) : lexer.location();
  if (lexer.accept(";")) return;
  if (lexer.accept("{")) {
    if (scopes.size() > limits::nesting) fail(builder.location, "scopes nest more than {} deep", limits::nesting);
    scopes.emplace_back();
  } else if (scopes.size() > 1 && lexer.accept("}")) {
    closeScope();
  } else if (lexer.at(Lexer::Kind::Directive)) {
    readDirective(lexer);
  } else if (const Statement statement = readStatement(lexer); statement.isLabel) {
    defineLabel(statement.mnemonic, lexer);
  } else {
    liftGuarded(statement);
  }
}

void Lifter::liftGuarded(const Statement& statement) {
  const Mnemonic name(statement.mnemonic);
  const Block after = statement.guard ? newBlock() : Block();
  if (statement.guard) {
    const Block taken = newBlock();
    ll::conditionalBranch(builder, source(*statement.guard, {DataType::Class::Predicate, 1}), taken, {}, after, {});
    builder.block = taken;
  }
  if (liftControl(statement, name)) {
    builder.block = after ? after : newBlock();
    return;
  }
  if (name.base == "call")
    liftCall(statement);
  else if (!liftMemory(statement.operands, name) && !liftArithmetic(statement.operands, name))
    liftOpaque(statement, name);
  if (after) continueIn(after);
}

/// The instructions that end a block.
bool Lifter::liftControl(const Statement& statement, const Mnemonic& name) {
  if (name.base == "bra") {
    ll::branch(builder, label(statement.operands[0].name).block);
  } else if (name.base == "brx" && statement.operands.size() == 2) {
    const Value index = source(statement.operands[0], {});
    for (const auto [number, target] : llvm::enumerate(llvm::to_vector(label(statement.operands[1].name).targets))) {
      const Block otherwise = newBlock();
      const Value isThis =
          ll::compare(builder, ll::ICmpPredicate::eq, index, constant(32, static_cast<int64_t>(number)));
      ll::conditionalBranch(builder, isThis, target, {}, otherwise, {});
      builder.block = otherwise;
    }
    builder.add(ll::Unreachable, {});
  } else if (name.base == "ret") {
    liftReturn();
  } else if (name.base == "exit" || name.base == "trap" || name.base == "brkpt") {
    if (name.base == "exit")
      instruction("exit", {}, {});
    else
      builder.add(ll::IntrTrap, {});
    builder.add(ll::Unreachable, {});
  } else {
    return false;
  }
  return true;
}

void Lifter::liftReturn() {
  const bool isVoid = ll::isVoid(ll::returnType(ll::FuncOp(function).functionType()));
  if (!isVoid && !result) fail(builder.location, "inline PTX cannot return from a function that has a result");
  if (isVoid)
    builder.add(ll::Return, {});
  else
    builder.add(ll::Return, {}, {passed(*result)});
}

Value Lifter::passed(const Operand& operand) {
  const Name* known = find(operand.name);
  if (!known || !known->pointer) return natural(operand, {});
  return known->type ? ll::load(builder, known->type, known->pointer).result() : known->pointer;
}

/// `call (result), callee, (arguments), prototype`, of which only the callee is always there.
void Lifter::liftCall(const Statement& statement) {
  ArrayRef<Operand> rest = statement.operands;
  const auto takeList = [&] {
    return !rest.empty() && rest[0].form == Operand::Form::List ? ArrayRef(rest.consume_front().parts)
                                                                : ArrayRef<Operand>();
  };
  const ArrayRef<Operand> results = takeList();
  const Name* target = results.empty() ? nullptr : find(results[0].name);
  if (rest.empty() || results.size() > 1 || (!results.empty() && (!target || !target->pointer)))
    fail(builder.location, "a call needs a callee, and at most one result, in a parameter or a register");
  const Operand& callee = rest.consume_front();
  const OpRef direct = find(callee.name) ? OpRef() : module.symbols.find(callee.name);

  SmallVector<Value> arguments;
  if (!direct)
    arguments.push_back(
        builder.emit(ll::IntToPtr, ll::pointerType(builder.context()), {source(callee, {DataType::Class::Bits, 64})}));
  if (target && !target->type) arguments.push_back(target->pointer);
  for (const Operand& argument : takeList()) arguments.push_back(passed(argument));

  Value value;
  if (const auto definition = direct.as<ll::FuncOp>()) {
    for (auto [argument, type] : llvm::zip(arguments, ll::parameterTypes(definition.functionType())))
      if (isInteger(type) && isInteger(builder.body.type(argument))) argument = resize(argument, bitWidth(type));
    const OpRef call = ll::call(builder, direct, arguments);
    value = call.resultCount() == 1 ? call.result() : Value();
  } else if (direct) {
    fail(builder.location, "malformed PTX: '{}' is not a function", callee.name);
  } else {
    value = builder.add(ll::Call, target ? target->type : Type(), arguments).result();
  }
  if (target && target->type && value) ll::store(builder, resize(value, bitWidth(target->type)), target->pointer);
}

void Lifter::finish() {
  while (!scopes.empty()) closeScope();
  builder.body.insert(function.region().entry(), 0, builder.body.takeOps(prologue.block));
  builder.body.settle();
  if (registers.empty() || !isOptimizable(function)) return;
  FunctionState state(module.state, function);
  promoteSlots(state, registers);
}

} // namespace skerry::ptx::reader
