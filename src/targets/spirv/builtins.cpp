// Decides, for each piece of math and each built-in function, between an instruction, an expansion and libclc.
#include "analysis/functions.h"
#include "dialects/llvm/interfaces.h"
#include "dialects/llvm/symbols.h"
#include "ir/replace_ops.h"
#include "ir/walk.h"
#include "passes/common/rewrite_types.h"
#include "passes/opencl.h"
#include "passes/opencl/primitives.h"
#include "targets/spirv/pools.h"
#include "targets/spirv/select.h"
#include "targets/spirv/spirv.h"
#include "targets/spirv/steps.h"

#include <numbers>

namespace skerry::spirv {
namespace {

using legal::Real;
using legal::Term;
using legal::Terms;
using opencl::Primitives;

/// libclc's f64 powers overflow on the way if the exponent is huge. Any beyond this bound gives the same result.
Term boundedExponent(Real y) {
  constexpr double bound = 0x1p80;
  return y.unless((y.abs() > bound) & y.isFinite(), y.of(bound).withSignOf(y));
}

/// Stirling's series, at the argument moved up by a whole number; libclc's exp(lgamma(x)) loses too much. What that
/// move rounds off is put back by the derivative.
Real gammaOfPositive(const Primitives& primitives, Real x) {
  constexpr double series[] = {1.0 / 156, -691.0 / 360360, 1.0 / 1188, -1.0 / 1680, 1.0 / 1260, -1.0 / 360, 1.0 / 12};
  const int steps = x.type() == types::f32 ? 4 : 10;
  const double overflowing = x.type() == types::f32 ? 40 : 200;
  Real product = x;
  for (int i = 1; i < steps; ++i) product = product * (x + i);
  const Term isSmall = x < steps;
  const Real moved = x + steps, z = x.atMost(overflowing).unless(isSmall, moved),
             lost = x.of(0).unless(isSmall, x - (moved - steps));
  const Real inverse = z.of(1) / z, square = inverse * inverse;
  Real sum = z.of(0);
  for (const double coefficient : series) sum = sum * square + coefficient;
  const Real shift = lost * primitives.math("log", {z}), small = sum * inverse + shift;
  const Real root = primitives.math("pow", {z, z * 0.5 - 0.25}), decay = primitives.math("exp", {-z});
  const Real rest = primitives.math("exp", {small}) * std::sqrt(2 * std::numbers::pi);
  return root * decay * rest * root / product.of(1).unless(isSmall, product);
}

Term gamma(const Primitives& primitives, Real x) {
  const Real positive = gammaOfPositive(primitives, x.abs()), sine = primitives.math("sinpi", {x});
  const Real reflected = x.of(-std::numbers::pi) / sine / (x * positive), infinite = x.of(HUGE_VAL).withSignOf(x);
  return positive.unless(x < 0, reflected)
      .unless(x.is(0), infinite)
      .unless(x.isNan() | ((x < 0) & ~(sine.abs() > 0)), NAN);
}

/// GLSL's instruction is defined only for positive numbers.
Term inverseRoot(const Primitives& primitives, Real x) {
  const Real root = primitives.call("rsqrt", x.type(), {x}), infinite = x.of(HUGE_VAL).withSignOf(x);
  return root.unless(~(x > 0), NAN).unless(x.is(HUGE_VAL), 0).unless(x.is(0), infinite);
}

/// Vulkan: a call of one of libclc's or GLSL's functions that needs help.
std::optional<Term> mendLibraryCall(const Primitives& primitives, llvm::StringRef name, ArrayRef<Term> arguments) {
  if (name == "tgamma") return gamma(primitives, arguments[0]);
  if (name == "rsqrt" && arguments[0].type() == types::f32) return inverseRoot(primitives, arguments[0]);
  if ((name != "pow" && name != "powr") || arguments.size() != 2 || arguments[1].type() != types::f64)
    return std::nullopt;
  return primitives.call(name, types::f64, {arguments[0], boundedExponent(arguments[1])});
}

/// A call of OpenCL's function `name`, or of its native form if the op's flags accept that.
Term callMath(const Primitives& primitives, OpRef op, std::string_view name, ArrayRef<Term> arguments, Api api) {
  const bool mayApproximate = allows(op, ll::FastMath::afn);
  const std::string native = format("native_{}", name);
  return opencl::onWideScalars(arguments, [&](ArrayRef<Term> scalars) {
    const Type type = scalars[0].type();
    if (const std::optional<Term> mended =
            api == Api::Vulkan ? mendLibraryCall(primitives, name, scalars) : std::nullopt)
      return *mended;
    const bool isNative = mayApproximate && type == types::f32 && mathInstruction(native, type, api);
    return primitives.call(isNative ? native : name, type, scalars);
  });
}

std::optional<Term> lowerMath(const Primitives& primitives, OpRef op, Api api) {
  const Terms arguments = operandsOf(primitives.builder, op);
  const Real x = arguments[0];
  if (isScalable(x.type()) || floatKind(scalarType(x.type())) > FloatKind::f64) return std::nullopt;
  if (op.is(ll::IntrSincos)) {
    const Term sine = callMath(primitives, op, "sin", arguments, api);
    return legal::makeStruct(op.resultType(), {sine, callMath(primitives, op, "cos", arguments, api)});
  }
  if (!op.is(ll::IntrPowi)) return callMath(primitives, op, mathNameOf(op.opcode()).value_or(""), arguments, api);
  return opencl::onWideScalars({x}, [&](ArrayRef<Term> scalars) {
    return primitives.call("pown", scalars[0].type(), {scalars[0], arguments[1].resize(32, true)},
                           {.signedParameters = 2});
  });
}

/// Vulkan's ids have 32 bits, and its launches no offset and no number of dimensions.
std::optional<Term> expandId(const Primitives& primitives, llvm::StringRef name, OpRef op) {
  if (name == "get_work_dim" && op.operands().empty()) {
    Term count = primitives.word(1);
    for (const unsigned axis : {1, 2}) {
      const Term groups = primitives.id("get_num_groups", axis),
                 either = groups | primitives.id("get_local_size", axis);
      count = either.equals(1).select(count, primitives.word(axis + 1));
    }
    return count;
  }
  if (name == "get_sub_group_size" && op.operands().empty()) {
    const Term full = primitives.call("get_max_sub_group_size", types::i32);
    const Term before = primitives.call("get_sub_group_id", types::i32) * full;
    return full.apply(ll::IntrUmin, {primitives.groupSize() - before});
  }
  if (op.operands().size() != 1 || op.operandType(0) != types::i32) return std::nullopt;
  const Term axis(primitives.builder, op.operand(0));
  const auto inThreads = [&](std::string_view groups) {
    const Term size = primitives.id("get_local_size", axis);
    return primitives.id(groups, axis) * size;
  };
  if (name == "get_global_offset") return legal::integer(primitives.builder, 64, 0);
  if (name == "get_global_size") return inThreads("get_num_groups");
  if (name != "get_global_id") return std::nullopt;
  const Term first = inThreads("get_group_id");
  return first + primitives.id("get_local_id", axis);
}

/// As an integer, a pointer shows which memory it is in.
Term narrowPointer(Term pointer, std::string_view function, Type type) {
  const Term address = pointer.asBits(64), tag = address >> 32;
  const Term isThere = function == "__to_global"
                           ? ~(tag - tagOf(commonShared)).isBelow(2)
                           : tag.equals(tagOf(function == "__to_local" ? commonShared : commonPrivate));
  return isThere.select(address, address.constant(0)).fromBits(type);
}

std::optional<Term> lowerVulkanCall(const Primitives& primitives, OpRef op) {
  if (isSpaceTest(op))
    return narrowPointer({primitives.builder, op.operand(0)}, calleeName(op).bytes(), op.resultType());
  const std::optional<ll::OpenClName> called = ll::calledBuiltIn(op, primitives.calls.symbols);
  const Type type = op.resultType();
  if (called && isInteger(type)) {
    const std::optional<Term> id = expandId(primitives, called->name, op);
    return id ? std::optional(id->resize(bitWidth(type))) : std::nullopt;
  }
  if (!called || (type != types::f32 && type != types::f64) || op.operands().empty() || op.operandType(0) != type)
    return std::nullopt;
  return mendLibraryCall(primitives, called->name, operandsOf(primitives.builder, op));
}

/// OpenCL's drivers have their own math, and on Vulkan libclc has more exact functions than the expansions are.
bool isKept(ll::OpenClName called, OpRef op, const Options& options) {
  const Type type = op.resultType();
  if (!options.isVulkan() && called.name.starts_with("work_group_"))
    return llvm::is_contained({"add", "min", "max", "any", "all"}, called.name.rsplit('_').second) && !isVector(type);
  if (type != types::f32 && type != types::f64) return false;
  if (options.isVulkan())
    return llvm::is_contained({"pown", "powr", "rootn", "tanpi", "asinpi", "acospi", "atanpi", "atan2pi"}, called.name);
  const auto hasResultType = [&](Value operand) { return op.body().type(operand) == type; };
  return options.isFromOpenCl && llvm::all_of(op.operands(), hasResultType) &&
         mathInstruction(called.name, type, Api::OpenCl);
}

/// Copies are over when their calls return, so their events mean nothing.
void replaceEvents(OpRef module) {
  bool hasCopies = false;
  forEachOp(module.region(), [&](OpRef op) {
    hasCopies |= op.is(ll::Func) && llvm::StringRef(symbolName(op).bytes()).contains("ocl_event");
  });
  if (hasCopies)
    rewriteTypes(module, [](Attr node) -> Attr {
      return node.is(ll::TargetExtension) && ll::extensionName(node.asType()) == "spirv.Event" ? types::i64 : Type();
    });
}

} // namespace

bool isLibraryMath(std::string_view symbol) {
  const std::optional<ll::OpenClName> called = ll::OpenClName::parse(symbol);
  if (!called || !llvm::is_contained({"f", "ff", "fi", "d", "dd", "di"}, called->parameters) ||
      called->name.contains("_group_"))
    return false;
  return !mathInstruction(called->name, called->parameters[0] == 'f' ? types::f32 : types::f64, Api::Vulkan);
}

void lowerBuiltIns(OpRef module, const Options& options) {
  expandOpenClCalls(module, [&](ll::OpenClName called, OpRef op) { return isKept(called, op, options); });
  replaceEvents(module);
  ll::ExternalCalls calls(module);
  const auto isCandidate = [&](OpRef op) {
    return isTranscendental(op.opcode()) || (op.is(ll::Call) && options.isVulkan());
  };
  const auto lower = [&](Builder& builder, OpRef op) {
    const Primitives primitives(builder, calls, 64, 0);
    const std::optional<Term> result =
        op.is(ll::Call) ? lowerVulkanCall(primitives, op) : lowerMath(primitives, op, options.api);
    if (result) builder.body.replace(op.result(), result->value);
    return result.has_value();
  };
  for (const OpRef function : ll::definedFunctions(module)) replaceOps(function.region(), isCandidate, lower);
}

} // namespace skerry::spirv
