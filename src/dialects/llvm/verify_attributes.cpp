// Checks of the LLVM dialect's attributes, and of the `llvm.` attributes that other ops and parameters carry.
#include "dialects/llvm/attributes.hooks.h"
#include "dialects/llvm/attributes.ops.h"
#include "dialects/llvm/data_layout.h"
#include "dialects/llvm/instructions.hooks.h"
#include "dialects/llvm/metadata.hooks.h"
#include "dialects/llvm/metadata.ops.h"
#include "dialects/llvm/types.h"

namespace skerry::ll {
namespace {

enum class Takes : uint8_t { Anything, Unit, Integer, Type };
enum class AppliesTo : uint8_t { AnyType, Pointers, Integers };
enum class Place : uint8_t { Anywhere, Arguments };

struct ParameterRule {
  std::string_view name;
  Takes takes;
  AppliesTo appliesTo;
  Place place;
};

constexpr ParameterRule parameterRules[] = {
    {"llvm.noundef", Takes::Unit, AppliesTo::AnyType, Place::Anywhere},
    {"llvm.inreg", Takes::Unit, AppliesTo::AnyType, Place::Anywhere},
    {"llvm.returned", Takes::Unit, AppliesTo::AnyType, Place::Arguments},
    {"llvm.signext", Takes::Unit, AppliesTo::Integers, Place::Anywhere},
    {"llvm.zeroext", Takes::Unit, AppliesTo::Integers, Place::Anywhere},
    {"llvm.allocalign", Takes::Anything, AppliesTo::AnyType, Place::Arguments},
    {"llvm.noalias", Takes::Unit, AppliesTo::Pointers, Place::Anywhere},
    {"llvm.nonnull", Takes::Unit, AppliesTo::Pointers, Place::Anywhere},
    {"llvm.readonly", Takes::Unit, AppliesTo::Pointers, Place::Arguments},
    {"llvm.readnone", Takes::Unit, AppliesTo::Pointers, Place::Arguments},
    {"llvm.writeonly", Takes::Unit, AppliesTo::Pointers, Place::Arguments},
    {"llvm.nest", Takes::Unit, AppliesTo::Pointers, Place::Arguments},
    {"llvm.nocapture", Takes::Unit, AppliesTo::Pointers, Place::Arguments},
    {"llvm.nofree", Takes::Unit, AppliesTo::Pointers, Place::Arguments},
    {"llvm.allocptr", Takes::Anything, AppliesTo::AnyType, Place::Arguments},
    {"llvm.align", Takes::Integer, AppliesTo::Pointers, Place::Anywhere},
    {"llvm.dereferenceable", Takes::Integer, AppliesTo::Pointers, Place::Anywhere},
    {"llvm.dereferenceable_or_null", Takes::Integer, AppliesTo::Pointers, Place::Anywhere},
    {"llvm.alignstack", Takes::Integer, AppliesTo::AnyType, Place::Arguments},
    {"llvm.sret", Takes::Type, AppliesTo::Pointers, Place::Arguments},
    {"llvm.byval", Takes::Type, AppliesTo::Pointers, Place::Arguments},
    {"llvm.byref", Takes::Type, AppliesTo::Pointers, Place::Arguments},
    {"llvm.inalloca", Takes::Type, AppliesTo::Pointers, Place::Arguments},
    {"llvm.preallocated", Takes::Type, AppliesTo::Pointers, Place::Arguments},
    {"llvm.elementtype", Takes::Type, AppliesTo::Pointers, Place::Anywhere},
};

const ParameterRule* findRule(std::string_view name) {
  const ParameterRule* rule = llvm::find_if(parameterRules, [&](const auto& each) { return each.name == name; });
  return rule == std::end(parameterRules) ? nullptr : rule;
}

void verifyParameter(OpRef function, const ParameterRule& rule, Attr value, Type type) {
  if (rule.takes == Takes::Unit && value != unitAttr)
    fail(function, "gives '{}' a value, but it takes none", rule.name);
  if (rule.takes == Takes::Integer && !value.is(kind::Integer))
    fail(function, "needs an integer as '{}', not {}", rule.name, value);
  if (rule.takes == Takes::Type && !value.isType()) fail(function, "needs a type as '{}', not {}", rule.name, value);
  // A function that is not lowered yet may have the attribute on a type that will become a pointer or an integer.
  if (!isCompatible(type)) return;
  if (rule.appliesTo == AppliesTo::Pointers && !isPointer(type))
    fail(function, "has '{}' on {}, which is no pointer", rule.name, type);
  if (rule.appliesTo == AppliesTo::Integers && !isInteger(type))
    fail(function, "has '{}' on {}, which is no integer", rule.name, type);
}

bool isProfileEntry(Attr attr) { return attr.is(CallGraphProfileEntry); }

} // namespace

bool isIntegerValue(Attr attr) { return attr.is(kind::Integer); }
bool isFloatValue(Attr attr) { return attr.is(kind::Float); }
bool isSignature(Attr attr) { return attr.is(Function); }
bool isDistinct(Attr attr) { return attr.is(kind::Distinct); }
bool isScopeId(Attr attr) { return isDistinct(attr) || attr.is(kind::String); }
bool isFusedLocation(Attr attr) { return attr.is(kind::FusedLoc); }
bool isTbaaNode(Attr attr) { return attr.is(TbaaRoot) || attr.is(TbaaTypeDesc); }

void verifyDiscardableAttribute(OpRef op, std::string_view name, Attr value) {
  if (name != "llvm.data_layout") return;
  if (!value.is(kind::String)) fail(op, "needs a string as 'llvm.data_layout', not {}", value);
  const DataLayout checked(value.bytes(), op.location());
}

void verifyArgumentAttribute(OpRef op, unsigned index, std::string_view name, Attr value) {
  const Type signature = op.attr(Common::FunctionType).asType();
  if (const ParameterRule* rule = findRule(name))
    verifyParameter(op, *rule, value,
                    (signature.is(Function) ? parameterTypes(signature) : functionInputs(signature))[index]);
}

void verifyResultAttribute(OpRef op, unsigned index, std::string_view name, Attr value) {
  const Type signature = op.attr(Common::FunctionType).asType();
  const Type type = signature.is(Function) ? returnType(signature) : functionResults(signature)[index];
  if (isVoid(type)) fail(op, "has '{}' on its result, but returns nothing", name);
  const ParameterRule* rule = findRule(name);
  if (!rule) return;
  if (rule->place == Place::Arguments) fail(op, "has '{}' on a result, but only arguments can have it", name);
  verifyParameter(op, *rule, value, type);
}

void verifyConstantRange(Context&, Attr attr, Location location) {
  const ConstantRangeAttr range(attr);
  if (typeOf(range.lower()) != typeOf(range.upper())) fail(location, "the bounds of a range must have one width");
}

void verifyTargetFeatures(Context&, Attr attr, Location location) {
  for (const Attr feature : TargetFeaturesAttr(attr).features().children()) {
    const std::string_view text = feature.bytes();
    if (!text.starts_with('+') && !text.starts_with('-'))
      fail(location, "the target feature {} must start with '+' or '-'", feature);
    if (text.find(',') != std::string_view::npos) fail(location, "the target feature {} has a comma in it", feature);
  }
}

void verifyModuleFlag(Context&, Attr attr, Location location) {
  const ModuleFlagAttr flag(attr);
  const Attr value = flag.value_();
  if (flag.key().bytes() == "CG Profile") {
    if (!value.is(kind::Array) || !llvm::all_of(value.children(), isProfileEntry))
      fail(location, "the module flag {} takes an array of #llvm.cgprofile_entry", flag.key());
  } else if (flag.key().bytes() == "ProfileSummary") {
    if (!value.is(ProfileSummary)) fail(location, "the module flag {} takes an #llvm.profile_summary", flag.key());
  } else if (!value.is(kind::Integer) && !value.is(kind::String)) {
    fail(location, "the module flag {} takes an integer or a string, not {}", flag.key(), value);
  }
}

} // namespace skerry::ll
