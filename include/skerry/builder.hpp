// Makes IR without text: any op by its name, and the llvm dialect's commonest ones by a method each.
#pragma once

#include "skerry/skerry.hpp"

namespace skerry {
inline namespace v1 {

struct Edge {
  Block block;
  std::vector<Value> arguments = {};
};

/// Appends to `block`, and gives each op `location`.
class Builder {
public:
  explicit Builder(const Module& module) : module(module), block(module.root().blocks().front()) {}

  /// skerry_op_spec says how results are inferred, and how attributes are made to fit.
  Op op(const std::string& name, const std::vector<Value>& operands = {}, const std::vector<Type>& results = {},
        const NamedAttrs& attrs = {}, const std::vector<Edge>& edges = {}) const {
    std::vector<skerry_named_attr> named;
    named.reserve(attrs.size());
    for (const auto& [key, value] : attrs) named.push_back({key.c_str(), value.raw});
    std::vector<std::vector<skerry_value>> passed;
    std::vector<skerry_successor> successors;
    successors.reserve(edges.size());
    for (const Edge& edge : edges)
      successors.push_back(
          {edge.block.raw, passed.emplace_back(detail::rawOf(edge.arguments)).data(), edge.arguments.size()});
    const std::vector<skerry_value> values = detail::rawOf(operands);
    const std::vector<skerry_attr> types = detail::rawOf(results);
    const skerry_op_spec spec{
        name.c_str(), values.data(), values.size(),     types.data(),      types.size(),
        named.data(), named.size(),  successors.data(), successors.size(), location ? location->raw : skerry_attr{}};
    return {block.owner, skerry_block_append(block.raw, &spec)};
  }

  /// The result of a new op that has one.
  Value value(const std::string& name, const std::vector<Value>& operands = {},
              const std::optional<Type>& type = std::nullopt, const NamedAttrs& attrs = {}) const {
    return op(name, operands, type ? std::vector{*type} : std::vector<Type>(), attrs).results().at(0);
  }

  /// Adds a function to the module, and goes on in its first block, whose arguments are the parameters.
  Op function(const std::string& name, const std::vector<Type>& parameters,
              const std::optional<Type>& result = std::nullopt, const NamedAttrs& attrs = {}) {
    const Op made = declare(name, parameters, result, attrs);
    block = made.addBlock(parameters);
    return made;
  }
  /// The same for a kernel in NVIDIA's terms, which compiles for the other targets too.
  Op kernel(const std::string& name, const std::vector<Type>& parameters) {
    return function(name, parameters, std::nullopt, {{"nvvm.kernel", module.unit()}});
  }
  /// A function without a body, such as one of libdevice's.
  Op declare(const std::string& name, const std::vector<Type>& parameters,
             const std::optional<Type>& result = std::nullopt, NamedAttrs attrs = {}) const {
    attrs.emplace_back("sym_name", module.string(name));
    attrs.emplace_back("function_type", module.functionType(parameters, result));
    Builder outer(module);
    outer.location = location;
    return outer.op("llvm.func", {}, {}, attrs);
  }
  /// A new block beside the current one.
  Block addBlock(const std::vector<Type>& arguments = {}) const { return block.parent().addBlock(arguments); }

  Value integer(const Type& type, int64_t number) const { return constant(type, type.integer(number)); }
  Value real(const Type& type, double number) const { return constant(type, type.real(number)); }
  /// By one of LLVM's predicates, such as "slt" or "oeq".
  Value compareIntegers(const std::string& predicate, const Value& a, const Value& b) const {
    return value("llvm.icmp", {a, b}, std::nullopt, {{"predicate", module.string(predicate)}});
  }
  Value compareReals(const std::string& predicate, const Value& a, const Value& b) const {
    return value("llvm.fcmp", {a, b}, std::nullopt, {{"predicate", module.string(predicate)}});
  }
  /// The address of element `index` of an array of `element` at `base`.
  Value elementAt(const Type& element, const Value& base, const Value& index) const {
    return value("llvm.getelementptr", {base, index}, base.type(),
                 {{"elem_type", element},
                  {"rawConstantIndices", module.integers({INT32_MIN})},
                  {"noWrapFlags", module.string("inbounds")}});
  }
  Value load(const Type& type, const Value& address) const { return value("llvm.load", {address}, type); }
  void store(const Value& stored, const Value& address) const { op("llvm.store", {stored, address}); }
  /// Gives nothing without a `result`.
  std::optional<Value> call(const std::string& callee, const std::vector<Value>& arguments,
                            const std::optional<Type>& result = std::nullopt) const {
    const NamedAttrs attrs{{"callee", module.string(callee)}};
    if (result) return value("llvm.call", arguments, result, attrs);
    op("llvm.call", arguments, {}, attrs);
    return std::nullopt;
  }

  void branch(const Edge& edge) const { op("llvm.br", {}, {}, {}, {edge}); }
  void branchIf(const Value& condition, const Edge& taken, const Edge& otherwise) const {
    op("llvm.cond_br", {condition}, {}, {}, {taken, otherwise});
  }
  void ret(const std::vector<Value>& result = {}) const { op("llvm.return", result); }

  Module module;
  Block block;
  std::optional<Attr> location;

private:
  Value constant(const Type& type, const Attr& number) const {
    return value("llvm.mlir.constant", {}, type, {{"value", number}});
  }
};

} // namespace v1
} // namespace skerry
