// What happens before the optimiser runs: built-in functions, math, and marking everything for inlining.
#include "dialects/llvm/interfaces.h"
#include "dialects/llvm/kernels.h"
#include "dialects/llvm/named_intrinsics.h"
#include "dialects/llvm/symbols.h"
#include "ir/replace_ops.h"
#include "ir/walk.h"
#include "passes/common/state.h"
#include "passes/legalize/real.h"
#include "passes/opencl.h"
#include "passes/optimize/passes.h"
#include "targets/r600/r600.h"
#include "targets/r600/select.h"

namespace skerry::r600 {
namespace {

using namespace codegen;
using legal::Real;
using legal::Term;
using legal::Terms;

/// The built-ins whose accuracy takes a library. The others are expanded, so most kernels need none.
bool isLibraryMath(llvm::StringRef name, const Chip& chip) {
  static constexpr std::string_view names[] = {
      "acos",   "acosh", "acospi", "asin",   "asinh", "asinpi",    "atan",  "atan2",  "atan2pi", "atanh",
      "atanpi", "cbrt",  "cos",    "cosh",   "cospi", "distance",  "erf",   "erfc",   "exp",     "exp10",
      "exp2",   "expm1", "fmod",   "frexp",  "hypot", "ilogb",     "ldexp", "length", "lgamma",  "lgamma_r",
      "log",    "log10", "log1p",  "log2",   "logb",  "normalize", "pow",   "pown",   "powr",    "remainder",
      "remquo", "rootn", "sin",    "sincos", "sinh",  "sinpi",     "tan",   "tanh",   "tanpi",   "tgamma"};
  return std::ranges::binary_search(names, std::string_view(name)) || (name == "fma" && !chip.has(Chip::Fma));
}

/// The number of dimensions, and then the three global offsets.
Term implicitArgument(Builder& builder, int64_t number) {
  const Term start = callIntrinsic(builder, "implicitarg.ptr", ll::pointerType(builder.context(), space::Parameters));
  const OpRef load = ll::load(builder, types::i32, start.offset(4 * number).value, 4);
  ll::LoadOp(load).setInvariant(true);
  return {builder, load.result()};
}

struct WorkItemFunction {
  std::string_view name;
  /// Empty for those that have none.
  std::string_view intrinsic;
  /// For a dimension beyond the third.
  int64_t otherwise;
};

constexpr WorkItemFunction workItemFunctions[] = {
    {"get_local_id", "tidig", 0},     {"get_group_id", "tgid", 0},           {"get_local_size", "local.size", 1},
    {"get_num_groups", "ngroups", 1}, {"get_global_size", "global.size", 1}, {"get_global_offset", "", 0},
    {"get_global_id", "", 0}};

Term askWorkItem(const WorkItemFunction& function, Builder& builder, unsigned axis) {
  const auto read = [&](std::string_view what) {
    return callIntrinsic(builder, format("read.{}.{}", what, "xyz"[axis]), types::i32);
  };
  if (!function.intrinsic.empty()) return read(function.intrinsic);
  const Term offset = implicitArgument(builder, 1 + axis);
  if (function.name == "get_global_offset") return offset;
  const Term group = read("tgid"), first = group * read("local.size"), own = first + read("tidig");
  return own + offset;
}

Term askWorkItem(const WorkItemFunction& function, Term dimension) {
  Term result = dimension.constant(function.otherwise);
  const std::optional<int64_t> known = dimension.knownInteger();
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (known && *known != axis) continue;
    const Term answer = askWorkItem(function, dimension.builder(), axis);
    result = known ? answer : dimension.equals(axis).select(answer, result);
  }
  return result;
}

/// One that `expandOpenClCalls` leaves to the platform. Nothing if the call is of no such function.
std::optional<Term> lowerPrimitive(Builder& builder, OpRef call, std::string_view name) {
  const Type type = call.resultType(), first = call.operands().size() == 1 ? call.operandType(0) : Type();
  if (name == "barrier" && !type) return callIntrinsic(builder, "group.barrier", {});
  if (name == "get_work_dim" && type == types::i32) return implicitArgument(builder, 0);
  if (name == "rsqrt" && type == types::f32 && first == type)
    return callIntrinsic(builder, "recipsqrt.ieee.f32", type, call.operands());
  for (const WorkItemFunction& function : workItemFunctions)
    if (name == function.name && first == types::i32 && isInteger(type))
      return askWorkItem(function, {builder, call.operand(0)}).resize(bitWidth(type));
  return std::nullopt;
}

/// The function of libclc that an op needs; none if instructions do it as well as its flags ask.
std::optional<std::string_view> libraryFunctionFor(OpRef op, const Chip& chip) {
  const Type type = op.resultType();
  if (!type || (scalarType(type) != types::f32 && scalarType(type) != types::f16) || isScalable(type))
    return std::nullopt;
  if (op.is(ll::IntrFma)) return chip.has(Chip::Fma) ? std::nullopt : std::optional("fma");
  if (op.is(ll::IntrPowi) || op.is(ll::IntrLdexp)) return op.is(ll::IntrPowi) ? "pown" : "ldexp";
  if (isFloatArithmetic(op.opcode()) && isEstimate(op)) return std::nullopt;
  const std::optional<std::string_view> name = op.is(ll::FRem) ? "fmod" : mathNameOf(op.opcode());
  return name && isLibraryMath(*name, chip) ? name : std::nullopt;
}

Term callLibrary(ll::ExternalCalls& calls, Builder& builder, OpRef op, std::string_view name) {
  const auto callForLane = [&](unsigned lane) {
    SmallVector<Value, 3> arguments;
    for (const Value operand : op.operands()) {
      const Term whole(builder, operand), scalar = isVector(whole.type()) ? whole.lane(lane) : whole;
      arguments.push_back((isFloat(scalar.type()) ? Real(scalar).to(types::f32) : scalar.resize(32, true)).value);
    }
    const Term result(builder, calls.callOpenCl(builder, name, types::f32, arguments, {.signedParameters = ~0U}));
    return Real(result).to(scalarType(op.resultType()));
  };
  return isVector(op.resultType()) ? legal::makeVector(builder, op.resultType(), callForLane) : callForLane(0);
}

void lowerCalls(OpRef module, const Chip& chip) {
  ll::ExternalCalls calls(module);
  for (const OpRef function : ll::definedFunctions(module)) {
    const bool hasLibrary = stageOf(function).value_or(Stage::Kernel) == Stage::Kernel && chip.hasCompute();
    const auto isCandidate = [&](OpRef op) { return op.is(ll::Call) || (hasLibrary && libraryFunctionFor(op, chip)); };
    replaceOps(function.region(), isCandidate, [&](Builder& builder, OpRef op) {
      std::optional<Term> result;
      if (const std::optional<ll::OpenClName> called = ll::calledBuiltIn(op, calls.symbols))
        result = lowerPrimitive(builder, op, called->name);
      else if (const std::optional<std::string_view> name =
                   op.is(ll::Call) ? std::nullopt : libraryFunctionFor(op, chip))
        result = callLibrary(calls, builder, op, *name);
      if (result && op.resultType()) builder.body.replace(op.result(), result->value);
      return result.has_value();
    });
  }
}

void allowEstimate(OpRef op) {
  op.setNumber(Common::FastMath, static_cast<uint64_t>(ll::fastMathOf(op) | ll::FastMath::afn));
}
bool dividesOrTakesRoot(OpRef op) { return op.is(ll::FDiv) || op.is(ll::IntrSqrt); }

/// OpenCL asks no more of the divisions and roots inside its built-ins than an estimate gives.
void expandBuiltIns(OpRef module, const Chip& chip) {
  const SmallVector<OpRef, 8> functions = ll::definedFunctions(module);
  SmallVector<uint32_t, 8> sizes;
  for (const OpRef function : functions) sizes.push_back(function.region().body->nodeCount());
  expandOpenClCalls(module, [&](ll::OpenClName called, OpRef) { return isLibraryMath(called.name, chip); });
  for (const auto [function, size] : llvm::zip(functions, sizes))
    for (Body& body = *function.region().body; size < body.nodeCount(); ++size)
      if (dividesOrTakesRoot(body[Op(size)])) allowEstimate(body[Op(size)]);
}

/// Whether its !fpmath allows the error of a reciprocal and a product.
bool toleratesEstimate(OpRef op) {
  constexpr float worstError = 2.5;
  const Attr limit = lookup(lookup(op.discardableAttrs(), "llvm.metadata"), "fpmath");
  return limit.is(kind::Array) && limit.children().size() == 1 && limit.child(0).is(kind::Float) &&
         typeOf(limit.child(0)) == types::f32 && floatOf(limit.child(0)).convertToFloat() >= worstError;
}

void makeCalleesInternal(OpRef module) {
  for (const OpRef op : ll::definedFunctions(module)) {
    ll::forceInlining(ll::FuncOp(op));
    if (!stageOf(op)) ll::makeInternal(ll::FuncOp(op));
  }
}

} // namespace

TargetFacts factsOf(OpRef module) {
  TargetFacts facts{
      .layout = ll::DataLayout::of(module, defaultDataLayout), .sufficientAlignment = 4, .hasMultiplyHigh = true};
  for (unsigned each = 0; each <= space::LastConstantBuffer; ++each)
    if (facts.layout.pointerBits(each) != 32 || facts.layout.isBigEndian())
      fail(module.location(),
           "the R600 family needs a little-endian data layout with 32-bit pointers, as clang's --target=r600 gives");
  return facts;
}

void prepare(OpRef module, const Chip& chip, const TargetFacts& facts) {
  if (llvm::none_of(ll::definedFunctions(module), [](OpRef function) { return stageOf(function).has_value(); }))
    fail(module.location(), "the module has no kernel or shader, and {} runs nothing else", chip.name);
  makeCalleesInternal(module);
  ModuleState state(module, facts);
  eliminateDeadSymbols(state);
  ll::raiseNamedIntrinsics(module);
  expandBuiltIns(module, chip);
  lowerCalls(module, chip);
  ModuleState lowered(module, facts);
  eliminateDeadSymbols(lowered);
}

void finishLinking(OpRef module) {
  makeCalleesInternal(module);
  for (const OpRef function : ll::definedFunctions(module))
    forEachOp(function.region(), [](OpRef op) {
      if (op.is(ll::Call)) ll::CallOp(op).setNoInline(false);
      if (dividesOrTakesRoot(op) && toleratesEstimate(op)) allowEstimate(op);
    });
}

} // namespace skerry::r600
