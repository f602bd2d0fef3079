// Runs the rows' `call` columns backwards: a depth-first search for the fields that give a call's name and arguments.
#include "targets/ptx/nvvm_raise.h"

#include "dialects/llvm/build.h"
#include "dialects/nvvm/form_steps.h"
#include "dialects/nvvm/fragments.h"
#include "ir/verify_row.h"

#include <bit>
#include <charconv>

namespace skerry::nvvm {
namespace {

using Action = Step::Action;
using Option = Step::Option;
using Part = FieldRef::Part;

constexpr size_t mostFields = 12;
/// No intrinsic has as many, and it bounds the search.
constexpr size_t mostArguments = 40;
/// Among the cases of an enum: that the attribute is absent.
constexpr uint32_t absentCase = 1U << 31;

/// A test that can be made only once the operands are known, with the outcome or the count that the name needs.
struct Claim {
  const Step* step;
  int64_t outcome;
  std::string_view spelling;
};

/// The arguments that an operand group takes.
struct Span {
  uint8_t first = 0, count = 0;
};

/// What one path of the search has read and assumed. It is copied at each choice, so it is kept plain.
struct Guess {
  std::string_view name;
  uint8_t nextArgument = 0;
  /// How many of the search's claims are this path's.
  uint8_t claimCount = 0;
  /// The cases still possible for each enum, unit and boolean, and the value of any other attribute.
  std::array<uint32_t, mostFields> cases = {};
  std::array<Attr, mostFields> attrs = {};
  std::array<Span, mostFields> groups = {};
  /// A bit for each operand group.
  uint32_t present = 0, absent = 0;
};

bool hasCases(const AttrField& field) {
  using Form = AttrShape::Form;
  return field.shape->enumDef || field.shape->form == Form::Unit || field.shape->form == Form::Bool;
}

uint32_t allCases(const AttrField& field) {
  if (!field.shape->enumDef) return 0b11;
  uint32_t cases = field.presence == Presence::Optional ? absentCase : 0;
  for (const EnumCase& each : field.shape->enumDef->cases) cases |= 1U << each.value;
  return cases;
}

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<int32_t> consumeNumber(std::string_view& text) {
  int32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || number < 0) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

/// The reverse of `spellAttribute`; null if the text does not start with one.
Attr consumeAttribute(Context& context, std::string_view& text, const AttrShape& shape) {
  if (shape.form == AttrShape::Form::Integer) {
    const std::optional<int32_t> number = consumeNumber(text);
    return number ? integerAttr(context, shape.type(context), *number) : Attr();
  }
  if (shape.form == AttrShape::Form::Type) {
    for (const auto [kind, name] : smallFloats)
      if (consume(text, name)) return floatType(context, kind);
    return {};
  }
  SmallVector<Attr, 3> sizes;
  for (const AttrField& param : attrDef(shape.kind).params)
    if (!consume(text, param.name) || !sizes.emplace_back(consumeAttribute(context, text, *param.shape))) return {};
  return makeNode(context, shape.kind, sizes);
}

/// The cast between an intrinsic's integer and the op's own type for it, if there is one.
std::optional<Opcode> castBetween(Type from, Type to) {
  if (!isInteger(scalarType(from)) || !isInteger(scalarType(to))) return std::nullopt;
  const unsigned fromBits = bitWidth(scalarType(from)) * laneCount(from);
  const unsigned toBits = bitWidth(scalarType(to)) * laneCount(to);
  if (fromBits == toBits) return ll::Bitcast;
  // Only what PTX keeps in another register than LLVM does: a byte, and a reduction's predicate.
  const bool isNarrow = std::min(fromBits, toBits) == 1 || (fromBits + toBits == 8 + 16);
  if (isVector(from) || isVector(to) || !isNarrow) return std::nullopt;
  return fromBits < toBits ? ll::ZExt : ll::Trunc;
}

class Search {
public:
  Search(ll::CallIntrinsicOp call, Opcode opcode)
      : call(call), arguments(call.args()), context(call.context()), opcode(opcode), def(opDef(opcode)) {}

  bool run(const Step* first, std::string_view name) {
    const bool fitsResult = call.resultCount() == 0 ? def.results.empty() || def.results[0].arity == Arity::Optional
                                                    : !def.results.empty() && fits(def.results[0], call.resultType());
    if (!fitsResult) return false;
    Guess guess{name};
    for (size_t i = 0; i < def.attrs.size(); ++i)
      if (hasCases(def.attrs[i])) guess.cases[i] = allCases(def.attrs[i]);
    return follow(first, guess);
  }

  /// Appends the op that `run` found, and gives the value that stands for the call's.
  Value build(Builder& builder) const {
    OpState state = builder.state(opcode);
    for (size_t i = 0; i < def.operands.size(); ++i) {
      for (const Value value : valuesOf(found.groups[i]))
        state.operands.push_back(cast(builder, value, def.operands[i]));
      if (def.has(OperandSegments)) state.groupSizes.push_back(found.groups[i].count);
    }
    for (unsigned i = 0; i < def.attrs.size(); ++i) setAttribute(state.attrs, i);
    if (call.resultCount() != 0) state.resultTypes.push_back(typeFor(def.results[0], call.resultType()));
    const OpRef op = builder.add(state);
    if (isMma(opcode)) completeMma(op);
    verifyAgainstRow(op);
    if (def.verify) def.verify(op);
    return call.resultCount() == 0 ? Value() : cast(builder, op.result(), call.resultType());
  }

private:
  ArrayRef<Value> valuesOf(Span span) const { return arguments.slice(span.first, span.count); }

  void addClaim(Guess& guess, Claim claim) {
    claims.truncate(guess.claimCount++);
    claims.push_back(claim);
  }

  Type typeFor(const ValueField& field, Type given) const { return field.build ? field.build(context) : given; }

  bool fits(const ValueField& field, Type given) const {
    return !field.accepts || field.accepts(context, given) || (field.build && castBetween(given, field.build(context)));
  }

  static Value cast(Builder& builder, Value value, Type to) {
    const Type from = builder.body.type(value);
    return from == to ? value : builder.emit(*castBetween(from, to), to, value);
  }
  Value cast(Builder& builder, Value value, const ValueField& field) const {
    return cast(builder, value, typeFor(field, builder.body.type(value)));
  }

  void setAttribute(AttrDraft& attrs, unsigned index) const {
    const AttrField& field = def.attrs[index];
    const uint32_t cases = found.cases[index];
    if (found.attrs[index]) attrs.set(index, found.attrs[index]);
    if (!hasCases(field) || (cases & absentCase) != 0) return;
    if (!field.makeDefault || ((cases >> field.makeDefault(context).value()) & 1) == 0)
      attrs.setNumber(index, std::countr_zero(cases));
  }

  /// An mma intrinsic's name leaves out what is usual, and its arguments do not show where each matrix ends.
  static void completeMma(OpRef op) {
    const MmaSyncOp mma(op);
    if (!mma.hasMultiplicandBPtxType()) mma.setMultiplicandBPtxType(mma.multiplicandAPtxType());
    if (!op.is(MmaBlockScale) && !op.is(MmaSpBlockScale) && !mma.hasIntOverflowBehavior() &&
        ll::memberCount(op.resultType()) != 0 && ll::memberType(op.resultType(), 0) == types::i32)
      mma.setIntOverflowBehavior(IntegerOverflow::wrapped);
    const Fragments fragments = fragmentsOf(op);
    SmallVector<uint32_t, mostFields> sizes(op.groupSizes());
    if (sizes[0] + sizes[1] + sizes[2] != fragments.a.count + fragments.b.count + fragments.c.count) return;
    llvm::copy(std::array{fragments.a.count, fragments.b.count, fragments.c.count}, sizes.begin());
    op.body().setOperands(op.id(), SmallVector<Value, mostArguments>(op.operands()), sizes);
  }

  bool follow(const Step* step, Guess guess) {
    for (;; ++step) {
      switch (step->action) {
      case Action::End: return finish(guess);
      case Action::Skip: step += step->skip; break;
      case Action::IfAmong:
      case Action::IfPresent:
      case Action::IfSpelled:
        if (Guess taken = guess; assume(*step, step->option != Option::Not, taken) && follow(step + 1, taken))
          return true;
        if (!assume(*step, step->option == Option::Not, guess)) return false;
        step += step->skip;
        break;
      case Action::Values: return followValues(step, guess);
      case Action::Spell:
        if (step->field.part == Part::Attribute && hasCases(def.attrs[step->field.index]))
          return followCase(step, guess);
        [[fallthrough]];
      default:
        if (!read(*step, guess)) return false;
      }
    }
  }

  bool followCase(const Step* step, const Guess& guess) {
    return llvm::any_of(def.attrs[step->field.index].shape->enumDef->cases, [&](const EnumCase& each) {
      if (!guess.name.starts_with(spellCase(each))) return false;
      Guess next = guess;
      next.name.remove_prefix(spellCase(each).size());
      return setNumber(step->field, static_cast<int64_t>(each.value), next) && follow(step + 1, next);
    });
  }

  bool followValues(const Step* step, Guess guess) {
    const ValueField& field = def.operands[step->field.index];
    const uint8_t first = guess.nextArgument;
    const ArrayRef<Value> remaining = arguments.drop_front(first);
    const size_t most = std::min<size_t>(remaining.size(), field.arity == Arity::Variadic ? mostArguments : 1);
    for (size_t count = field.arity == Arity::Variadic ? 0 : 1; count <= most; ++count) {
      if (count != 0 && !fits(field, call.body().type(remaining[count - 1]))) break;
      guess.groups[step->field.index] = {first, static_cast<uint8_t>(count)};
      guess.nextArgument = static_cast<uint8_t>(first + count);
      if (follow(step + 1, guess)) return true;
    }
    return false;
  }

  /// False if the guess has already ruled that outcome out.
  bool assume(const Step& test, bool outcome, Guess& guess) {
    const unsigned index = test.field.index;
    if (test.action == Action::IfAmong) return (guess.cases[index] &= outcome ? test.number : ~test.number) != 0;
    if (test.action == Action::IfPresent && test.field.part == Part::Operand) {
      (outcome ? guess.present : guess.absent) |= 1U << index;
      return (guess.present & guess.absent) == 0;
    }
    addClaim(guess, {&test, outcome, test.text()});
    return true;
  }

  bool setNumber(FieldRef field, int64_t number, Guess& guess) const {
    const AttrField& attr = def.attrs[field.index];
    if (hasCases(attr)) return number >= 0 && number < 31 && (guess.cases[field.index] &= 1U << number) != 0;
    guess.attrs[field.index] = integerAttr(context, attr.shape->type(context), number);
    return true;
  }

  /// The steps that leave no choice.
  bool read(const Step& step, Guess& guess) {
    switch (step.action) {
    case Action::Text: return consume(guess.name, step.text());
    case Action::Spell: return readSpelling(step, guess);
    case Action::Count:
    case Action::Number: {
      const std::optional<int32_t> number = consumeNumber(guess.name);
      if (number && step.action == Action::Count) addClaim(guess, {&step, *number, {}});
      return number && (step.action == Action::Count || setNumber(step.field, *number, guess));
    }
    case Action::Arguments: // The name may end in the pointer type that it is overloaded for.
      return (!consume(guess.name, ".p") || consumeNumber(guess.name)) && guess.name.empty();
    case Action::Constant:
    case Action::AttributeConstant: return readConstant(step, guess);
    default: return false;
    }
  }

  bool readSpelling(const Step& step, Guess& guess) {
    if (step.field.part == Part::Attribute) {
      const AttrShape& shape = *def.attrs[step.field.index].shape;
      const Attr attr = guess.attrs[step.field.index] = consumeAttribute(context, guess.name, shape);
      return attr && shape.matches(context, attr);
    }
    const std::string_view start = guess.name; // A scalar type.
    if (!(consume(guess.name, "i") || consume(guess.name, "f")) || !consumeNumber(guess.name)) return false;
    addClaim(guess, {&step, 1, start.substr(0, start.size() - guess.name.size())});
    return true;
  }

  bool readConstant(const Step& step, Guess& guess) const {
    if (guess.nextArgument == arguments.size()) return false;
    const Value argument = arguments[guess.nextArgument++];
    if (step.option == Option::Unused) return true;
    std::optional<int64_t> number = ll::constantInteger(call.body(), argument);
    if (!number) return false;
    if (call.body().type(argument) == types::i1) *number &= 1;
    return step.action == Action::Constant ? *number == step.number : setNumber(step.field, *number, guess);
  }

  bool holds(const Claim& claim, const Guess& guess) const {
    const auto [part, index] = claim.step->field;
    const Value result = call.result();
    const ArrayRef<Value> values =
        part == Part::Result ? ArrayRef(&result, call.resultCount()) : valuesOf(guess.groups[index]);
    const bool isPresent = part == Part::Attribute ? bool(guess.attrs[index]) : !values.empty();
    if (claim.step->action == Action::IfPresent || !isPresent) return isPresent == (claim.outcome != 0);
    if (claim.step->action == Action::Count)
      return static_cast<int64_t>(registerCount(call.body(), values)) == claim.outcome * claim.step->number;
    const std::string spelling =
        part == Part::Attribute ? spellAttribute(guess.attrs[index]) : spellType(call.body().type(values.back()));
    return (spelling == claim.spelling) == (claim.outcome != 0);
  }

  bool finish(const Guess& guess) {
    for (size_t i = 0; i < def.operands.size(); ++i)
      if (((guess.present >> i) & 1) != 0 && guess.groups[i].count == 0) return false;
    claims.truncate(guess.claimCount);
    if (guess.nextArgument != arguments.size() ||
        !llvm::all_of(claims, [&](const Claim& each) { return holds(each, guess); }))
      return false;
    found = guess;
    return true;
  }

  OpRef call;
  ArrayRef<Value> arguments;
  Context& context;
  Opcode opcode;
  const OpDef& def;
  SmallVector<Claim, 8> claims;
  Guess found;
};

} // namespace

bool raiseIntrinsic(Builder& builder, OpRef call) {
  const ll::CallIntrinsicOp intrinsic(call);
  std::string_view name = intrinsic.intrin().bytes();
  if (!consume(name, "llvm.nvvm.") || name.size() < 2 || intrinsic.args().size() > mostArguments) return false;
  for (const auto [opcode, start, initials] : raisableForms) {
    if (initials[0] != '\0' && (initials[0] != name[0] || initials[1] != name[1])) continue;
    const Step* first = &formSteps[start];
    if (first->action == Action::Text && !name.starts_with(first->text())) continue;
    Search search(intrinsic, opcode);
    if (!search.run(first, name)) continue;
    Builder located(builder.body, builder.block, call.location());
    if (const Value result = search.build(located)) builder.body.replace(call.result(), result);
    return true;
  }
  return false;
}

} // namespace skerry::nvvm
