// printf, traps and assertions.
#include "analysis/functions.h"
#include "dialects/llvm/symbols.h"
#include "ir/replace_ops.h"
#include "passes/opencl/primitives.h"
#include "support/printf.h"
#include "targets/spirv/log.h"
#include "targets/spirv/spirv.h"
#include "targets/spirv/steps.h"
#include "targets/spirv/variables.h"

namespace skerry::spirv {
namespace {

using legal::Term;
using legal::Terms;

llvm::StringRef calleeOf(OpRef op) { return calleeName(op) ? calleeName(op).bytes() : ""; }

bool isTrap(OpRef op) { return op.is(ll::IntrTrap) || op.is(ll::IntrDebugtrap) || op.is(ll::IntrUbsantrap); }

bool mayBeSystemCall(OpRef op) { return isTrap(op) || (op.is(ll::Call) && !calleeOf(op).starts_with("_Z")); }

/// The arguments that a format asks for, each from `next` as the type that printf takes.
Terms argumentsFor(std::string_view pattern, Context& context, function_ref<Term(Type)> next) {
  Terms arguments;
  const auto take = [&]<class Result>(Type type, Result result) {
    arguments.push_back(next(type));
    return result;
  };
  formatMessage(pattern,
                {[&](unsigned bytes) { return take(integerType(context, 8 * bytes), uint64_t(0)); },
                 [&] { return take(ll::pointerType(context), std::string()); }, [&] { return take(types::f64, 0.0); }});
  return arguments;
}

/// OpenCL's `long` has 64 bits, it has no `long long`, and a scalar float takes no length.
std::string withOpenClLengths(llvm::StringRef rest, Location user) {
  std::string text;
  for (bool isConversion = false; !rest.empty(); rest = rest.drop_front()) {
    if (isConversion && rest[0] == '*') fail(user, "OpenCL's printf takes no '*' for a width or a precision");
    if (isConversion && rest.size() > 1 && rest[0] == 'l' && llvm::StringRef("laAeEfFgG").contains(rest[1])) continue;
    text += isConversion && llvm::StringRef("zjt").contains(rest[0]) ? 'l' : rest[0];
    isConversion = isConversion ? llvm::StringRef("-+ #0123456789.hlzjt").contains(rest[0]) : rest[0] == '%';
  }
  return text;
}

class SystemCalls {
public:
  SystemCalls(OpRef module, const ll::DataLayout& layout, const Options& options)
      : module(module), layout(layout), options(options) {}

  bool lower(Builder& builder, OpRef op);

private:
  Symbols& symbols() { return knownSymbols ? *knownSymbols : knownSymbols.emplace(module); }
  Term literal(Builder& builder, std::string_view text);
  std::string formatAt(OpRef call, Term pointer);
  void lowerVprintf(OpRef call, ArrayRef<Term> operands);
  void lowerHipMessage(Builder& builder, OpRef last);
  void report(Builder& builder, bool isFault, const std::string& pattern, ArrayRef<Term> arguments);
  void appendToLog(bool isFault, Term pattern, ArrayRef<Term> arguments);

  OpRef module;
  const ll::DataLayout& layout;
  const Options& options;
  std::optional<Symbols> knownSymbols;
  OpRef logVariable;
};

Term SystemCalls::literal(Builder& builder, std::string_view text) {
  Context& context = module.context();
  const Attr value = stringAttr(context, std::string(text) + '\0');
  const Type type = ll::arrayType(context, text.size() + 1, types::i8);
  return {builder, ll::addressOf(builder, addVariable(module, symbols(), "message", type, GlobalSpace, value))};
}

std::string SystemCalls::formatAt(OpRef call, Term pointer) {
  const std::optional<std::string> text = constantString(call.body(), pointer.value, symbols(), layout);
  if (!text) fail(call, "has a format that is not a constant, which is not supported for {}", options.api);
  return *text;
}

/// CUDA packs the arguments in a buffer, each at its own alignment.
void SystemCalls::lowerVprintf(OpRef call, ArrayRef<Term> operands) {
  const std::string pattern = formatAt(call, operands[0]);
  uint64_t end = 0;
  const Terms arguments = argumentsFor(pattern, call.context(), [&](Type type) {
    const uint64_t size = layout.size(type);
    end = llvm::alignTo(end, size) + size;
    return opencl::load(type, operands[1].offset(static_cast<int64_t>(end - size)));
  });
  report(operands[0].builder(), false, pattern, arguments);
}

/// HIP sends a message in parts, each to the descriptor that the one before it returned.
void SystemCalls::lowerHipMessage(Builder& builder, OpRef last) {
  Terms reversed;
  OpRef part = last;
  for (; part && calleeOf(part).contains("_append_") && part.operands().size() > 2;
       part = builder.body.definition(part.operand(0))) {
    const Terms operands = operandsOf(builder, part);
    const size_t count = calleeOf(part).ends_with("args") ? operands[1].knownInteger().value_or(0) : 0;
    if (count == 0) reversed.push_back(operands[1]);
    llvm::append_range(reversed, llvm::reverse(ArrayRef(operands).drop_front(2).take_front(count)));
  }
  if (!part || !calleeOf(part).ends_with("_begin") || reversed.empty() || !ll::isPointer(reversed.back().type()))
    fail(last, "ends a message whose parts cannot be traced");
  const std::string pattern = formatAt(last, reversed.pop_back_val());
  report(builder, false, pattern, argumentsFor(pattern, last.context(), [&](Type type) {
           if (reversed.empty()) fail(last, "ends a message that has too few arguments");
           const Term given = reversed.pop_back_val();
           if (ll::isPointer(given.type()) && ll::isPointer(type)) return given;
           return given.asBits(64).resize(layout.bits(type)).fromBits(type);
         }));
}

void SystemCalls::report(Builder& builder, bool isFault, const std::string& pattern, ArrayRef<Term> arguments) {
  if (options.isVulkan()) return appendToLog(isFault, literal(builder, pattern), arguments);
  Context& context = module.context();
  const Term text =
      literal(builder, withOpenClLengths(isFault ? format("error: {}\n", pattern) : pattern, builder.location));
  const Type signature = ll::functionType(context, types::i32, {text.type()}, true);
  SmallVector<Value, 4> values{text.value};
  for (const Term argument : arguments) values.push_back(argument.value);
  ll::call(builder, ll::lookupOrDeclare(module, symbols(), "skerry.printf", signature), values);
}

void SystemCalls::appendToLog(bool isFault, Term pattern, ArrayRef<Term> arguments) {
  Builder& builder = pattern.builder();
  if (!logVariable) {
    logVariable = addVariable(module, symbols(), log::variableName,
                              ll::arrayType(module.context(), log::size / 8, types::i64), GlobalSpace);
    ll::GlobalOp(logVariable).setExternallyInitialized(true);
  }
  const Term start(builder, ll::addressOf(builder, logVariable));
  Terms words{{}, legal::integer(builder, 64, isFault), start, pattern};
  for (const Term argument : arguments)
    for (unsigned i = 0; i < laneCount(argument.type()); ++i) {
      const Term lane = isVector(argument.type()) ? argument.lane(i) : argument;
      words.push_back(isFloat(lane.type())     ? Term(legal::Real(lane).to(types::f64))
                      : isInteger(lane.type()) ? lane.resize(64, true)
                                               : lane);
    }
  const auto size = static_cast<int64_t>(8 * words.size());
  words[log::RecordBytes] = legal::integer(builder, 64, size);

  const auto update = [&](ll::AtomicBinOp operation, int64_t offset, int64_t value) {
    const Term operand = legal::integer(builder, 32, value);
    return opencl::updateAtomically(operation, start.offset(offset), operand, ll::AtomicOrdering::monotonic,
                                    opencl::deviceScope);
  };
  if (isFault) update(ll::AtomicBinOp::or_, log::hasFaultOffset, 1);
  const Term used = update(ll::AtomicBinOp::add, log::usedOffset, size);
  const Term fits = used.compare(ll::ICmpPredicate::ule, log::size - log::firstRecord - size);
  legal::when(fits, {}, [&](MutableArrayRef<Term>) {
    const Term record = start.offset(used + log::firstRecord);
    for (const auto [i, word] : llvm::enumerate(words)) opencl::store(word, record.offset(static_cast<int64_t>(8 * i)));
  });
  // So that the count never wraps around.
  legal::when(~fits, {}, [&](MutableArrayRef<Term>) { update(ll::AtomicBinOp::umin, log::usedOffset, log::size); });
}

bool SystemCalls::lower(Builder& builder, OpRef op) {
  const llvm::StringRef name = calleeOf(op);
  const Terms operands = operandsOf(builder, op);
  const auto startsWithPointers = [&](size_t count) {
    return operands.size() >= count &&
           llvm::all_of(ArrayRef(operands).take_front(count), [](Term x) { return ll::isPointer(x.type()); });
  };
  if (isTrap(op)) {
    report(builder, true, "a thread trapped", {});
  } else if ((name == "__assertfail" || name == "__assert_fail") && startsWithPointers(2) && operands.size() > 2) {
    report(builder, true, "the assertion `%s` fails at %s:%u", ArrayRef(operands).take_front(3));
  } else if (name == "vprintf" && startsWithPointers(2)) {
    lowerVprintf(op, operands);
  } else if (name == "printf" && options.isVulkan() && startsWithPointers(1)) {
    appendToLog(false, operands[0], ArrayRef(operands).drop_front());
  } else if (isHipPrintCall(name)) {
    // The parts stay until the last has been met, and then go as dead code.
    if (const auto callee = symbols().find(calleeName(op)).as<ll::FuncOp>())
      ll::declareEffects(callee, ll::CallEffects::None);
    if (name.ends_with("_begin") || operands.empty() || operands.back().isZero()) return false;
    lowerHipMessage(builder, op);
  } else {
    return false;
  }
  if (op.resultType()) builder.body.replace(op.result(), builder.emit(ll::Zero, op.resultType()));
  return true;
}

} // namespace

bool isHipPrintCall(std::string_view symbol) {
  return symbol.starts_with("__ockl_printf_") || symbol.starts_with("__ockl_fprintf_");
}

void lowerSystemCalls(OpRef module, const ll::DataLayout& layout, const Options& options) {
  SystemCalls calls(module, layout, options);
  for (const OpRef function : ll::definedFunctions(module))
    if (symbolName(function).bytes() != "__assert_fail")
      replaceOps(function.region(), mayBeSystemCall,
                 [&](Builder& builder, OpRef op) { return calls.lower(builder, op); });
}

} // namespace skerry::spirv
