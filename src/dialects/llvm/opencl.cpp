#include "dialects/llvm/opencl.h"

#include "dialects/llvm/attributes.ops.h"
#include "dialects/llvm/build.h"
#include "dialects/llvm/symbols.h"
#include "ir/node_draft.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace skerry::ll {
namespace {

/// A type that a name has spelt already is written as its number.
class Mangler {
public:
  void addParameter(Type type, bool isSigned, Type pointee) { text += spell(type, isSigned, pointee).shortened; }

  std::string text;

private:
  struct Spelling {
    std::string whole, shortened;
  };

  Spelling spell(Type type, bool isSigned, Type pointee) {
    if (isVector(type)) return wrap(format("Dv{}_", laneCount(type)), spell(elementType(type), isSigned, {}));
    if (isPointer(type)) {
      const Spelling target = spell(pointee, isSigned, {});
      return wrap("P", addressSpace(type) == 0 ? target : wrap(format("U3AS{}", addressSpace(type)), target));
    }
    const std::string code = scalarCode(type, isSigned);
    return {code, code};
  }

  static std::string scalarCode(Type type, bool isSigned) {
    if (type == types::i1) return "b";
    if (type == types::f16) return "Dh";
    if (isFloat(type)) return type == types::f32 ? "f" : "d";
    if (!isInteger(type)) return "v";
    const std::string_view letters = isSigned ? "csil" : "htjm"; // g++ 12 miscompiles an index into the choice itself.
    return {letters[std::clamp(llvm::Log2_32(bitWidth(type)), 3U, 6U) - 3]};
  }

  Spelling wrap(const std::string& prefix, const Spelling& inner) {
    const std::string whole = prefix + inner.whole;
    if (const auto* found = llvm::find(seen, whole); found != seen.end())
      return {whole, found == seen.begin() ? "S_" : format("S{}_", found - seen.begin() - 1)};
    seen.push_back(whole);
    return {whole, prefix + inner.shortened};
  }

  SmallVector<std::string> seen;
};

} // namespace

std::optional<OpenClName> OpenClName::parse(std::string_view symbol) {
  llvm::StringRef rest = symbol;
  size_t length = 0;
  if (!rest.consume_front("_Z") || rest.consumeInteger(10, length) || length > rest.size()) return std::nullopt;
  return OpenClName{rest.take_front(length), rest.drop_front(length)};
}

llvm::StringRef OpenClName::firstScalar(unsigned& vectorLanes) const {
  vectorLanes = 1;
  for (llvm::StringRef rest = parameters;;) {
    if (size_t length = 0; rest.consume_front("U") && !rest.consumeInteger(10, length))
      rest = rest.substr(length);
    else if (rest.consume_front("Dv") && !rest.consumeInteger(10, vectorLanes))
      rest = rest.substr(1);
    else if (!rest.consume_front("P") && !rest.consume_front("V") && !rest.consume_front("K"))
      return rest;
  }
}

bool OpenClName::isSigned() const {
  unsigned ignored = 0;
  return firstScalar(ignored).find_first_of("acsilx") == 0;
}

unsigned OpenClName::pointeeBytes() const {
  unsigned lanes = 0;
  const llvm::StringRef scalar = firstScalar(lanes);
  const auto isOneOf = [&](llvm::StringRef letters) { return scalar.find_first_of(letters) == 0; };
  return std::bit_ceil(std::min(lanes, 16U)) * (isOneOf("ach") ? 1 : isOneOf("stD") ? 2 : isOneOf("ijf") ? 4 : 8);
}

std::optional<IntegerDot> OpenClName::integerDot(OpRef call) const {
  llvm::StringRef rest = name;
  if (!rest.consume_front("dot")) return std::nullopt;
  const bool accumulates = rest.consume_front("_acc_sat"), isPacked = rest.consume_front("_4x8packed_");
  const Type factor = isPacked ? types::i32 : vectorType(call.context(), {4}, types::i8);
  if (call.resultType() != types::i32 || call.operands().size() != 2U + accumulates || call.operandType(0) != factor ||
      call.operandType(1) != factor || (accumulates && call.operandType(2) != types::i32))
    return std::nullopt;
  if (isPacked && llvm::is_contained({"uu_uint", "ss_int", "us_int", "su_int"}, rest))
    return IntegerDot{{rest[0] == 's', rest[1] == 's'}, accumulates};
  if (isPacked || !rest.empty()) return std::nullopt;
  // The second type is spelled out only if it differs from the first.
  return IntegerDot{{isSigned(), isSigned() == parameters.contains("S_")}, accumulates};
}

std::optional<OpenClName> calledBuiltIn(OpRef op, const Symbols& symbols) {
  const Attr callee = op.is(Call) ? op.attr(Common::Callee) : Attr();
  const std::optional<OpenClName> name = callee ? OpenClName::parse(leafName(callee).bytes()) : std::nullopt;
  const OpRef function = name ? symbols.find(leafName(callee)) : OpRef();
  return function.is(Func) && function.region().empty() ? name : std::nullopt;
}

std::string mangleOpenCl(std::string_view name, ArrayRef<Type> parameters, OpenClTypes types) {
  Mangler mangler;
  for (const auto [i, type] : llvm::enumerate(parameters))
    mangler.addParameter(type, (types.signedParameters >> i & 1) != 0, types.pointee);
  return format("_Z{}{}{}", name.size(), name, parameters.empty() ? "v" : mangler.text);
}

void declareEffects(OpRef op, CallEffects effects) {
  const FuncOp function(op);
  function.setNoUnwind(true);
  function.setConvergent(effects != CallEffects::None);
  if (effects == CallEffects::Any) return;
  NodeDraft none(function.context(), MemoryEffectsAttr::code);
  for (unsigned field = 0; field < attrDef(MemoryEffectsAttr::code).params.size(); ++field)
    none.setNumber(field, ModRef::none);
  function.setMemoryEffects(none.finish());
  function.setWillReturn(true);
}

Value ExternalCalls::call(Builder& builder, std::string_view symbol, Type result, ArrayRef<Value> arguments,
                          CallEffects effects) {
  Context& context = module.context();
  const auto parameters = llvm::map_to_vector<4>(arguments, [&](Value value) { return builder.body.type(value); });
  const bool isNew = !symbols.find(symbol);
  const FuncOp callee =
      lookupOrDeclare(module, symbols, symbol, functionType(context, result ? result : voidType(context), parameters));
  if (isNew) declareEffects(callee, effects);
  const CallOp made(ll::call(builder, callee, arguments));
  made.setCConv(callee.cConv());
  return result ? made.result() : Value();
}

Value ExternalCalls::callOpenCl(Builder& builder, std::string_view name, Type result, ArrayRef<Value> arguments,
                                OpenClTypes types) {
  const auto parameters = llvm::map_to_vector<4>(arguments, [&](Value value) { return builder.body.type(value); });
  const CallEffects effects = !result || llvm::any_of(parameters, isPointer) ? CallEffects::Any
                              : name.starts_with("sub_group_") || name.starts_with("work_group_")
                                  ? CallEffects::Convergent
                                  : CallEffects::None;
  return call(builder, mangleOpenCl(name, parameters, types), result, arguments, effects);
}

} // namespace skerry::ll
