#include "dialects/llvm/data_layout.h"
#include "dialects/llvm/symbols.h"
#include "ir/replace_ops.h"
#include "passes/opencl.h"
#include "passes/opencl/expansion.h"

namespace skerry {
namespace opencl {
namespace {

bool fits(char letter, Type type) {
  const Type element = scalarType(type);
  const bool isNumber = !isScalable(type) && (isInteger(element) || isFloat(element)) && bitWidth(element) <= 64;
  switch (letter) {
  case 'p': return ll::isPointer(type);
  case 'w': return isNumber && isInteger(type);
  case 'f': return isNumber && isFloat(element) && floatKind(element) <= FloatKind::f64;
  case '*': return isNumber || ll::isPointer(type) || type.is(ll::TargetExtension);
  default: return isNumber && isInteger(element) && bitWidth(element) >= 8;
  }
}

} // namespace

Call::Call(const Primitives& primitives, OpRef op, ll::OpenClName called)
    : Primitives(primitives), op(op), called(called), name(called.name), isSigned(called.isSigned()),
      result(op.resultType()) {
  for (const Value operand : op.operands()) arguments.emplace_back(builder, operand);
}

bool Call::takes(std::string_view letters) {
  const auto [needed, optional] = llvm::StringRef(letters).split('?');
  const std::string all = needed.str() + optional.str();
  if (arguments.size() < needed.size() || arguments.size() > all.size()) return false;
  const auto isLanewise = [](char letter) { return letter == 'i' || letter == 'f' || letter == 'n'; };
  Type widest;
  for (const auto [letter, argument] : llvm::zip(all, arguments)) {
    const Type type = argument.type();
    if (!fits(letter, type)) return false;
    if (!isLanewise(letter)) continue;
    if (letter != 'n' && scalarType(type) != scalarType(arguments[all.find(letter)].type())) return false;
    if (isVector(type) && widest && laneCount(widest) != laneCount(type)) return false;
    if (isVector(type)) widest = type;
  }
  for (auto [letter, argument] : llvm::zip(all, arguments))
    if (const Term scalar = argument; widest && isLanewise(letter) && !isVector(scalar.type()))
      argument = legal::makeVector(builder, withElementType(op.context(), widest, scalar.type()),
                                   [scalar](unsigned) { return scalar; });
  return true;
}

void Call::finish(Term value) const {
  if ((value.value ? value.type() : Type()) != result)
    fail(op, "does not have the types of OpenCL's {}", std::string_view(called.name));
  if (result) builder.body.replace(op.result(), value.value);
}

Expanded applyFormula(ArrayRef<Formula> formulas, Call& call) {
  for (const Formula& formula : formulas)
    if (llvm::StringRef(formula.name) == call.name && call.takes(formula.parameters)) return formula.build(call);
  return std::nullopt;
}

} // namespace opencl

void expandOpenClCalls(OpRef module, function_ref<bool(ll::OpenClName, OpRef)> keep, unsigned subGroupSize) {
  using namespace opencl;
  ll::ExternalCalls calls(module);
  const unsigned sizeBits = ll::DataLayout::of(module).pointerBits(1);
  const auto expand = [&](Builder& builder, OpRef op) {
    const std::optional<ll::OpenClName> called = ll::calledBuiltIn(op, calls.symbols);
    if (!called || (keep && keep(*called, op))) return false;
    for (const auto family : {expandGroup, expandMath, expandInteger, expandConversion, expandMemory}) {
      opencl::Call call({builder, calls, sizeBits, subGroupSize}, op, *called);
      const Expanded value = family(call);
      if (!value) continue;
      call.finish(*value);
      return true;
    }
    return false;
  };
  for (const OpRef function : ll::definedFunctions(module))
    replaceOps(function.region(), [](OpRef op) { return op.is(ll::Call); }, expand);
}

} // namespace skerry
