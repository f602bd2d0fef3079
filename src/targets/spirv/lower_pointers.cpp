// A pointer into a known pool becomes an i32 position. Any other becomes an i64, which is a device address; or, for a
// pool, a tag that no address has and an offset in bytes. Pointers in memory and as integers have that second form.
#include "analysis/addresses.h"
#include "dialects/llvm/build.h"
#include "ir/replace_ops.h"
#include "passes/common/edit.h"
#include "passes/legalize/steps.h"
#include "passes/opencl/primitives.h"
#include "targets/spirv/pool_access.h"
#include "targets/spirv/select.h"
#include "targets/spirv/steps.h"
#include "targets/spirv/variables.h"

namespace skerry::spirv {
namespace {

using legal::Term;
using legal::Terms;

bool isPool(Home home) { return home != globalHome && home != label::mixed; }

/// A cast says nothing that the pointer's source does not, unless that is an integer.
void removePointerCasts(FunctionState& kernel) {
  const auto isCast = [](OpRef op) {
    return ll::isPointer(op.resultType()) && (op.is(ll::AddrSpaceCast) || op.is(ll::Bitcast) || op.is(ll::Freeze));
  };
  replaceOps(kernel.region, isCast, [](Builder& builder, OpRef cast) {
    const OpRef source = builder.body.definition(cast.operand(0));
    const bool narrows = source.is(ll::IntToPtr) && ll::addressSpace(source.resultType()) == GenericSpace;
    builder.body.replace(cast.result(),
                         narrows ? builder.emit(ll::IntToPtr, cast.resultType(), source.operands()) : cast.operand(0));
    return true;
  });
}

class PointerLowering {
public:
  PointerLowering(FunctionState& kernel, KernelInterface& interface, DataBuilder& data)
      : kernel(kernel), body(kernel.body), context(kernel.context()), interface(interface), data(data),
        pools(kernel, interface.argumentBytes), builder(body, kernel.region.entry(), kernel.op.location()),
        numbers(body.nodeCount()), arrays(pools.count()) {}

  void run();

private:
  Type numberType(Home home) const { return isPool(home) ? types::i32 : types::i64; }
  Term constant(Home home, int64_t number) { return {builder, ll::integerConstant(builder, numberType(home), number)}; }
  Term as(Home wanted, Value pointer);
  Term fromAddress(Term address, Home home) { return isPool(home) ? address.resize(32) : address; }

  void begin();
  Value makeArray(const Pool& pool);
  Term pushedAddress(int64_t offset);
  Term positionOf(const Pool& object);
  Term lowerGep(OpRef op);
  Term lowerPointer(OpRef op);
  Term lowerComparison(ll::ICmpOp op);
  Term accessIn(OpRef op, Home home, Term number);
  Term accessAnywhere(OpRef op, Term address);
  Term lowerAccess(OpRef op);
  void lower(OpRef op);

  FunctionState& kernel;
  Body& body;
  Context& context;
  KernelInterface& interface;
  DataBuilder& data;
  const Pools pools;
  Builder builder;
  IdMap<Value, Value> numbers;
  /// The address of each pool's variable.
  SmallVector<Value, 8> arrays;
  Value pushConstants, dataAddress;
  /// They stay readable until the sweep is over.
  SmallVector<Op, 64> erased;
};

Term PointerLowering::as(Home wanted, Value pointer) {
  if (pools.isUndefined(pointer)) return legal::poison(builder, numberType(wanted));
  const Home home = pools.homeOf(pointer);
  const Term number(builder, numbers[pointer]);
  if (home == wanted || !isPool(home)) return number;
  const Term address = (number.resize(64, true) << std::countr_zero(pools[home].unit)) + (tagOf(home) << 32);
  return pools[home].source ? address : number.equals(0).select(address.constant(0), address);
}

Value PointerLowering::makeArray(const Pool& pool) {
  const uint64_t elementBytes = bitWidth(pool.element) / 8;
  const uint64_t length = std::max<uint64_t>(llvm::divideCeil(pool.size, elementBytes), pool.isDynamic ? 0 : 1);
  const Type type = ll::arrayType(context, length, pool.element);
  if (pool.space == PrivateSpace) return ll::createSlot(builder, ll::pointerType(context, PrivateSpace), type);
  Attr value;
  if (pool.space == ConstantSpace) {
    std::string bytes = ll::imageOf(pool.source, kernel.layout).bytes;
    bytes.resize(length * elementBytes);
    value = denseElementsAttr(context, tensorType(context, {static_cast<int64_t>(length)}, pool.element), bytes);
  }
  const std::string stem = format("{}.{}", interface.name,
                                  pool.source                 ? symbolName(pool.source).bytes()
                                  : pool.space == SharedSpace ? "shared"
                                                              : "arguments");
  const OpRef variable = addVariable(kernel.module.op, kernel.module.symbols, stem, type, pool.space, value);
  if (pool.isDynamic) variable.setAttr(dynamicMark, unitAttr);
  if (pool.space == SharedSpace) interface.staticSharedBytes += length * elementBytes;
  return ll::addressOf(builder, variable);
}

Term PointerLowering::pushedAddress(int64_t offset) {
  const Pool words{.space = PushConstantSpace, .element = types::i32};
  const OpRef load =
      body[body.create(ll::Load, types::i64, {pushConstants}, builder.location, defaultAttrs(context, ll::Load))];
  return accessPool(load, words, {builder, pushConstants}, legal::integer(builder, 32, offset));
}

/// Makes the pools, and reads the addresses among the push constants.
void PointerLowering::begin() {
  const Value parameter = body.arguments(builder.block).front();
  const Home arguments = pools.homeOf(parameter);
  interface.hasArgumentBuffer = arguments == globalHome;
  interface.pushConstantBytes = interface.hasArgumentBuffer ? sizeof(uint64_t) : interface.argumentBytes;
  if (pools.needsData()) {
    interface.dataOffset = llvm::alignTo(interface.pushConstantBytes, sizeof(uint64_t));
    interface.pushConstantBytes = *interface.dataOffset + sizeof(uint64_t);
  }
  if (interface.pushConstantBytes != 0)
    pushConstants = makeArray({.space = PushConstantSpace, .size = interface.pushConstantBytes, .element = types::i32});
  for (Home home = globalHome + 1; home < pools.count(); ++home)
    if (const Pool& pool = pools[home]; pool.home == home && (pool.source || pool.size != 0))
      arrays[home] = home == arguments ? pushConstants : makeArray(pool);
  if (interface.dataOffset) dataAddress = pushedAddress(*interface.dataOffset).value;
  numbers[parameter] = (interface.hasArgumentBuffer ? pushedAddress(0) : constant(arguments, 0)).value;
}

Term PointerLowering::positionOf(const Pool& object) {
  if (object.home != globalHome) return constant(object.home, static_cast<int64_t>(object.offset));
  return Term(builder, dataAddress) + static_cast<int64_t>(data.offsetOf(object.source));
}

Term PointerLowering::lowerGep(OpRef op) {
  const Home home = pools.homeOf(op.result());
  const auto unit = static_cast<int64_t>(isPool(home) ? pools[home].unit : 1);
  const ll::GepOffset offset = ll::offsetOfGep(op, kernel.layout);
  Term number = as(home, op.operand(0));
  for (const auto [value, bytes] : offset.terms) {
    const Term index = Term(builder, value).resize(number.width(), true);
    const int64_t scale = bytes / unit;
    number = number + (llvm::isPowerOf2_64(scale) ? index << llvm::Log2_64(scale) : index * scale);
  }
  const std::optional<int64_t> known = number.knownInteger();
  return known ? number.constant(static_cast<int64_t>(uint64_t(*known) + offset.constant / unit))
               : number + offset.constant / unit;
}

/// The number for the op's result.
Term PointerLowering::lowerPointer(OpRef op) {
  const Home home = pools.homeOf(op.result());
  switch (op.opcode()) {
  case ll::Gep: return lowerGep(op);
  case ll::Zero: return constant(home, 0);
  case ll::IntToPtr: return fromAddress(Term(builder, op.operand(0)).resize(64), home);
  case ll::Select: {
    const Term ifTrue = as(home, op.operand(1));
    return Term(builder, op.operand(0)).select(ifTrue, as(home, op.operand(2)));
  }
  case ll::AddressOf:
    if (const OpRef symbol = addressedSymbol(op, kernel.module.symbols); symbol.is(ll::Func))
      return constant(home, numberOfFunction(symbol));
    [[fallthrough]];
  case ll::Alloca: return positionOf(pools.objectOf(op.result()));
  case ll::ExtractValue:
  case ll::ExtractElement:
    return fromAddress({builder, builder.add(op.opcode(), types::i64, op.operands(), op.attrs()).result()}, home);
  default: refuseOp(op, kernel.module.symbols, Api::Vulkan);
  }
}

/// A position may be negative, just before an array.
Term PointerLowering::lowerComparison(ll::ICmpOp op) {
  using enum ll::ICmpPredicate;
  const Home first = pools.homeOf(op.lhs()), home = first == pools.homeOf(op.rhs()) ? first : label::mixed;
  const int toSigned = isPool(home) && op.predicate() >= ult ? int(ult) - int(slt) : 0;
  const Term lhs = as(home, op.lhs());
  return lhs.compare(static_cast<ll::ICmpPredicate>(int(op.predicate()) - toSigned), as(home, op.rhs()));
}

Term PointerLowering::accessIn(OpRef op, Home home, Term number) {
  if (!isPool(home)) return repeatAccess(op, number.fromBits(ll::pointerType(context, GlobalSpace)));
  const bool isWritable = pools[home].space == SharedSpace || pools[home].space == PrivateSpace;
  if (arrays[home] && (isWritable || op.is(ll::Load)))
    return accessPool(op, pools[home], {builder, arrays[home]}, number);
  // No variable is there, or a constant is: the access is undefined.
  return op.is(ll::Store) ? Term() : legal::poison(builder, accessedType(op));
}

Term PointerLowering::accessAnywhere(OpRef op, Term address) {
  if (!arrays[commonShared] && !arrays[commonPrivate]) return accessIn(op, globalHome, address);
  Terms result;
  if (!op.is(ll::Store)) result.push_back(legal::poison(builder, accessedType(op)));
  const auto accessIf = [&](Term condition, Home home) {
    result = legal::when(condition, result, [&](MutableArrayRef<Term> state) {
      const Term value = accessIn(op, home, fromAddress(address, home));
      if (!state.empty()) state[0] = value;
    });
  };
  const Term tag = (address >> 32).resize(32);
  for (const Home common : {commonShared, commonPrivate})
    if (arrays[common]) accessIf(tag.equals(tagOf(common)), common);
  accessIf(~(tag - tagOf(commonShared)).isBelow(2), globalHome);
  return result.empty() ? Term() : result[0];
}

Term PointerLowering::lowerAccess(OpRef op) {
  const Value pointer = accessedAddress(op);
  const Home home = pools.homeOf(pointer);
  const Term number = as(home, pointer),
             old = home == label::mixed ? accessAnywhere(op, number) : accessIn(op, home, number);
  return op.is(ll::CmpXchg) ? legal::makeStruct(op.resultType(), {old, old.equals(Term(builder, op.operand(1)))}) : old;
}

void PointerLowering::lower(OpRef op) {
  const auto isPointer = [&](Value value) { return numbers.lookup(value) || ll::isPointer(body.type(value)); };
  Term result;
  if (ll::isPointer(op.resultType())) {
    if (!pools.isUndefined(op.result())) numbers[op.result()] = lowerPointer(op).value;
  } else if (isAccess(op)) {
    result = lowerAccess(op);
  } else if (op.is(ll::PtrToInt)) {
    result = as(label::mixed, op.operand(0)).resize(bitWidth(op.resultType()));
  } else if (op.is(ll::ICmp) && isPointer(op.operand(0))) {
    result = lowerComparison(ll::ICmpOp(op));
  } else {
    for (Value& operand : op.ordinaryOperands())
      if (isPointer(operand)) operand = as(label::mixed, operand).value;
    for (const Successor& edge : op.successors())
      for (const auto [passed, argument] : llvm::zip(op.argumentsOf(edge), body.arguments(edge.block)))
        if (isPointer(passed)) passed = as(pools.homeOf(argument), passed).value;
    builder.keep(op.id());
    return;
  }
  if (result.value) body.replace(op.result(), result.value);
  erased.push_back(op.id());
}

void PointerLowering::run() {
  const SmallVector<Block, 16> order(kernel.cfg().order());
  for (const Block block : ArrayRef(order).drop_front())
    for (const Value argument : body.arguments(block))
      if (ll::isPointer(body.type(argument))) numbers[argument] = argument;
  for (const Block block : order) {
    const SmallVector<Op, 0> ops = body.takeOps(block);
    builder.block = block;
    if (block == order.front()) begin();
    for (const Value argument : body.arguments(block))
      if (numbers[argument] == argument) body.node(argument).type = numberType(pools.homeOf(argument));
    for (const Op id : ops) {
      builder.location = body[id].location();
      body.resolveOperands(id);
      lower(body[id]);
    }
  }
  for (const Op id : erased) body.erase(id);
  body.eraseArguments(order.front(), [](Value) { return true; });
  body.settle();
  ll::FuncOp(kernel.op).setFunctionType(ll::functionType(context, ll::voidType(context), {}));
  kernel.controlFlowChanged();
}

} // namespace

void lowerPointers(FunctionState& kernel, KernelInterface& interface, DataBuilder& data) {
  removeUnreachableBlocks(kernel);
  removePointerCasts(kernel);
  PointerLowering(kernel, interface, data).run();
}

} // namespace skerry::spirv
