#include "ir/verify_row.h"

#include "ir/walk.h"

#include <numeric>

namespace skerry {
namespace {

void verifyAttributes(OpRef op, const OpDef& def) {
  const OpAttrs attrs = op.attrs();
  for (const AttrField& field : def.attrs) {
    // A packed field was checked when it was set.
    const Attr stored = field.width == 0 ? attrs.slot(field.slot) : Attr();
    if (stored && !field.shape->matches(op.context(), stored))
      fail(op, "needs {} as its attribute '{}', not {}", field.shape->description, field.name, stored);
    if (!stored && field.presence == Presence::Required && !attrs.has(field))
      fail(op, "needs the attribute '{}'", field.name);
  }
}

void verifyCount(OpRef op, std::span<const ValueField> groups, size_t count, std::string_view what) {
  size_t least = 0, most = 0;
  for (const ValueField& group : groups) {
    least += group.arity == Arity::One;
    most += group.arity == Arity::Variadic ? count + 1 : 1;
  }
  if (count < least) fail(op, "needs {}{} {}, but has {}", least == most ? "" : "at least ", least, what, count);
  if (count > most) fail(op, "takes {}{} {}, but has {}", least == most ? "" : "at most ", most, what, count);
}

void verifyGroupSizes(OpRef op, const OpDef& def) {
  const ArrayRef<uint32_t> sizes = op.groupSizes();
  if (sizes.size() != def.operands.size() ||
      std::accumulate(sizes.begin(), sizes.end(), size_t(0)) != op.ordinaryOperands().size())
    fail(op, "has operand group sizes that do not match its operands");
  for (const auto [group, size] : llvm::zip(def.operands, sizes))
    if (group.arity == Arity::One ? size != 1 : group.arity == Arity::Optional && size > 1)
      fail(op, "cannot have {} values as its operand '{}'", size, group.name);
}

/// Numbers groups as ValueField::tiedTo does. `typesOf(group, visit)` visits the type of each of its values.
template <class TypesOf>
void verifyTypes(OpRef op, const OpDef& def, TypesOf typesOf) {
  const size_t operandGroups = def.operands.size(), groups = operandGroups + def.results.size();
  const auto field = [&](size_t i) -> const ValueField& {
    return i < operandGroups ? def.operands[i] : def.results[i - operandGroups];
  };
  for (size_t i = 0; i < groups; ++i) {
    const ValueField& group = field(i);
    if (!group.accepts) continue;
    typesOf(i, [&](Type type) {
      if (!group.accepts(op.context(), type))
        fail(op, "needs {} as its {} '{}', not {}", group.description, i < operandGroups ? "operand" : "result",
             group.name, type);
    });
  }
  // Only now, so that `derive` sees a type that its group accepts.
  for (size_t i = 0; i < groups; ++i) {
    const ValueField& group = field(i);
    if (group.tiedTo < 0) continue;
    typesOf(group.tiedTo, [&](Type source) {
      const Type expected = group.derive ? group.derive(op.context(), source) : source;
      typesOf(i, [&](Type type) {
        if (type != expected)
          fail(op, "needs '{}' to be {}, since '{}' is {}, but it is {}", group.name, expected,
               field(group.tiedTo).name, source, type);
      });
    });
  }
}

void verifyValues(OpRef op, const OpDef& def) {
  const Body& body = op.body();
  const ArrayRef<Value> operands = op.ordinaryOperands();
  const size_t operandGroups = def.operands.size();
  if (def.fixedArity && operands.size() == operandGroups && op.resultCount() == def.results.size()) {
    verifyTypes(op, def, [&](size_t group, auto visit) {
      visit(body.type(group < operandGroups ? operands[group] : op.result(group - operandGroups)));
    });
    return;
  }
  verifyCount(op, def.operands, operands.size(), "operands");
  verifyCount(op, def.results, op.resultCount(), "results");
  if (!op.groupSizes().empty()) verifyGroupSizes(op, def);
  verifyTypes(op, def, [&](size_t group, auto visit) {
    if (group < operandGroups) {
      for (const Value value : op.operandGroup(group)) visit(body.type(value));
    } else {
      const auto [first, count] = op.resultGroup(group - operandGroups);
      for (unsigned i = 0; i < count; ++i) visit(op.resultType(first + i));
    }
  });
}

void verifyArity(OpRef op, size_t count, size_t least, bool variadic, std::string_view what) {
  if (variadic ? count < least : count != least) fail(op, "needs {} {}, but has {}", least, what, count);
}

const DialectDef* dialectOfName(std::string_view name) {
  const size_t dot = name.find('.');
  const std::optional<Dialect> dialect =
      dot == std::string_view::npos ? std::nullopt : findDialect(name.substr(0, dot));
  return dialect ? dialectDefs[static_cast<size_t>(*dialect)] : nullptr;
}

void verifyParameterAttributes(OpRef op, Common which, auto DialectDef::* hook) {
  const Attr dictionaries = op.attr(which);
  if (!dictionaries) return;
  for (unsigned index = 0; const Attr dictionary : dictionaries.children()) {
    for (const auto [name, value] : entries(dictionary)) {
      if (name.bytes().find('.') == std::string_view::npos)
        fail(op, "has the attribute '{}' on an argument or result, but its name has no dialect prefix", name.bytes());
      if (const DialectDef* dialect = dialectOfName(name.bytes()); dialect && dialect->*hook)
        (dialect->*hook)(op, index, name.bytes(), value);
    }
    ++index;
  }
}

} // namespace

void verifyAgainstRow(OpRef op) {
  const OpDef& def = op.def();
  const bool variadicSuccessors = !def.successors.empty() && def.successors.back().variadic;
  verifyArity(op, op.regionCount(), def.regionCount, def.variadicRegions, "regions");
  verifyArity(op, op.successors().size(), def.successors.size() - variadicSuccessors, variadicSuccessors, "successors");
  verifyAttributes(op, def);
  verifyValues(op, def);
}

void verifyDialectAttributes(OpRef op) {
  for (const auto [name, value] : entries(op.discardableAttrs()))
    if (const DialectDef* dialect = dialectOfName(name.bytes()); dialect && dialect->verifyAttribute)
      dialect->verifyAttribute(op, name.bytes(), value);
  if (!op.has(FunctionLike)) return;
  verifyParameterAttributes(op, Common::ArgAttrs, &DialectDef::verifyArgumentAttribute);
  verifyParameterAttributes(op, Common::ResultAttrs, &DialectDef::verifyResultAttribute);
}

} // namespace skerry
