// The classes of skerry._core that walk and build IR.
#include "bindings.h"
#include "sources.h"

#include <nanobind/stl/variant.h>

namespace skerry::python {
namespace {

using namespace nb::literals;
using Releases = nb::call_guard<nb::gil_scoped_release>;

/// A type, or its text.
using TypeLike = std::variant<Type, std::string>;
using Types = std::vector<TypeLike>;
using AttrsLike = std::optional<nb::typed<nb::dict, nb::str, nb::object>>;
/// A block, or a block and its arguments.
using EdgeLike = std::variant<Block, std::pair<Block, std::vector<Value>>>;

Type typeOf(const Module& module, const TypeLike& given) {
  return given.index() == 0 ? std::get<0>(given) : module.parseAttr(std::get<1>(given));
}
std::optional<Type> typeOf(const Module& module, const std::optional<TypeLike>& given) {
  return given ? std::optional(typeOf(module, *given)) : std::nullopt;
}
std::vector<Type> typesOf(const Module& module, const Types& given) {
  std::vector<Type> types;
  types.reserve(given.size());
  for (const TypeLike& each : given) types.push_back(typeOf(module, each));
  return types;
}

Edge edgeOf(const EdgeLike& given) {
  return given.index() == 0 ? Edge{std::get<0>(given)} : Edge{std::get<1>(given).first, std::get<1>(given).second};
}

Attr attrOf(const Module& module, nb::handle given, unsigned depth = 0) {
  if (nb::isinstance<Attr>(given)) return nb::cast<Attr>(given);
  if (given.is(Py_True)) return module.unit();
  if (given.is(Py_False)) return module.integerType(1).integer(0);
  if (int64_t number = 0; nb::try_cast(given, number, /*convert=*/false)) return module.integerType(64).integer(number);
  if (nb::isinstance<nb::float_>(given)) return module.floatType("f64").real(nb::cast<double>(given));
  if (nb::isinstance<nb::str>(given)) return module.string(nb::cast<std::string_view>(given));
  constexpr unsigned deepest = 100;
  if (depth > deepest || (!nb::isinstance<nb::list>(given) && !nb::isinstance<nb::tuple>(given)))
    throw nb::type_error("an attribute is an Attr, a bool, a number of 64 bits, a str, or a list of those");
  if (std::vector<int32_t> numbers; nb::len(given) != 0 && nb::try_cast(given, numbers, /*convert=*/false))
    return module.integers(numbers);
  std::vector<Attr> elements;
  for (const nb::handle each : given) elements.push_back(attrOf(module, each, depth + 1));
  return module.array(elements);
}

NamedAttrs attrsOf(const Module& module, const AttrsLike& given) {
  NamedAttrs attrs;
  if (given)
    for (const auto [name, value] : *given) attrs.emplace_back(nb::cast<std::string>(name), attrOf(module, value));
  return attrs;
}

template <class Handle>
nb::class_<Handle> bindHandle(nb::module_& module, const char* name, const char* doc) {
  return nb::class_<Handle>(module, name, doc)
      .def("__eq__", [](const Handle& self,
                        nb::handle other) { return nb::isinstance<Handle>(other) && self == nb::cast<Handle>(other); })
      .def("__hash__",
           [](const Handle& self) { return std::hash<const void*>()(self.raw.handle.storage) + self.raw.handle.id; });
}

nb::object plainValue(const Attr& attr) {
  if (const std::optional<int64_t> number = attr.asInteger()) return nb::int_(*number);
  if (const std::optional<double> number = attr.asReal()) return nb::float_(*number);
  const std::optional<std::string_view> text = attr.asString();
  return text ? nb::object(asText(*text)) : nb::none();
}

void bindHandles(nb::module_& module) {
  auto attr = bindHandle<Attr>(module, "Attr", "An attribute, a type or a location.");
  auto value = bindHandle<Value>(module, "Value", "An op's result, or a block's argument.");
  auto block = bindHandle<Block>(module, "Block", "A list of ops, with arguments.");
  auto op = bindHandle<Op>(module, "Op", "It lasts until passes run on its module.");
  attr.def("__str__", &Attr::text)
      .def("__repr__", [](const Attr& self) { return "Attr(" + self.text() + ")"; })
      .def_prop_ro("value", plainValue, nb::sig("def value(self, /) -> int | float | str | None"),
                   "The number, the string or the symbol's name that it holds; None for any other kind.");
  value.def_prop_ro("type", &Value::type).def_prop_ro("definition", &Value::definition);
  block.def_prop_ro("parent", &Block::parent)
      .def_prop_ro("ops", &Block::ops)
      .def_prop_ro("arguments", &Block::arguments);
  op.def_prop_ro("name", &Op::name)
      .def("__repr__", [](const Op& self) { return "Op(" + std::string(self.name()) + ")"; })
      .def_prop_ro("parent", &Op::parent)
      .def_prop_ro("location", &Op::location)
      .def_prop_ro("operands", &Op::operands)
      .def_prop_ro("results", &Op::results)
      .def_prop_ro("successors", &Op::successors)
      .def_prop_ro(
          "regions",
          [](const Op& self) {
            std::vector<std::vector<Block>> regions(self.regionCount());
            for (size_t i = 0; i < regions.size(); ++i) regions[i] = self.blocks(i);
            return regions;
          },
          "The blocks of each.")
      .def_prop_ro(
          "attrs",
          [](const Op& self) {
            nb::typed<nb::dict, nb::str, Attr> all;
            for (const auto& [name, each] : self.attrs()) all[asText(name)] = each;
            return all;
          },
          "A copy; `set_attr` changes them.")
      .def(
          "walk",
          [](const Op& self) {
            std::vector<Op> all;
            self.walk([&](const Op& each) { all.push_back(each); });
            return all;
          },
          "This op and all that it holds, each before its regions.")
      .def(
          "set_attr",
          [](const Op& self, const std::string& name, nb::handle given) {
            self.setAttr(name, given.is_none() ? std::nullopt : std::optional(attrOf(Module(self.owner), given)));
          },
          "name"_a, "value"_a.none(), "None removes it.")
      .def(
          "add_block",
          [](const Op& self, const Types& arguments, size_t region) {
            return self.addBlock(typesOf(Module(self.owner), arguments), region);
          },
          "arguments"_a = Types(), "region"_a = 0);
}

void bindModule(nb::module_& module) {
  nb::class_<Module>(module, "Module")
      .def(nb::init<>())
      .def(
          "_parse",
          [](Module& self, nb::handle given, nb::handle name, const Options& options) {
            const HeldSource held = sourceOf(given, name);
            self = withoutGil([&] { return Module::parse(held.source, options); });
          },
          "source"_a.none(), "name"_a.none(), "options"_a)
      .def("_run_passes", &Module::runPasses, Releases())
      .def("_write", &Module::write, Releases())
      .def("verify", &Module::verify, Releases())
      .def_prop_ro("root", &Module::root)
      .def("attr", &Module::parseAttr, "text"_a, "Any attribute or type, from its text.")
      .def("location", &Module::location, "file"_a, "line"_a, "column"_a = 1);
}

void bindBuilder(nb::module_& module) {
  using Values = std::vector<Value>;
  using Name = const std::string&;
  using OptionalType = const std::optional<TypeLike>&;
  nb::class_<Builder>(module, "Builder", "Appends ops to `block`, and gives each one `location`.")
      .def(nb::init<const Module&>(), "module"_a)
      .def_prop_rw(
          "block", [](const Builder& self) { return self.block; },
          [](Builder& self, const Block& block) { self.block = block; })
      .def_prop_rw(
          "location", [](const Builder& self) { return self.location; },
          [](Builder& self, const std::optional<Attr>& location) { self.location = location; },
          nb::for_setter(nb::arg().none()))
      .def(
          "op",
          [](const Builder& self, Name name, const Values& operands, const Types& results, const AttrsLike& attrs,
             const std::vector<EdgeLike>& successors) {
            std::vector<Edge> edges;
            edges.reserve(successors.size());
            for (const EdgeLike& each : successors) edges.push_back(edgeOf(each));
            return self.op(name, operands, typesOf(self.module, results), attrsOf(self.module, attrs), edges);
          },
          "name"_a, "operands"_a = Values(), "results"_a = Types(), "attrs"_a = nb::none(),
          "successors"_a = std::vector<EdgeLike>())
      .def(
          "value",
          [](const Builder& self, Name name, const Values& operands, OptionalType type, const AttrsLike& attrs) {
            return self.value(name, operands, typeOf(self.module, type), attrsOf(self.module, attrs));
          },
          "name"_a, "operands"_a = Values(), "type"_a = nb::none(), "attrs"_a = nb::none())
      .def(
          "function",
          [](Builder& self, Name name, const Types& parameters, OptionalType result, const AttrsLike& attrs) {
            return self.function(name, typesOf(self.module, parameters), typeOf(self.module, result),
                                 attrsOf(self.module, attrs));
          },
          "name"_a, "parameters"_a, "result"_a = nb::none(), "attrs"_a = nb::none())
      .def(
          "kernel",
          [](Builder& self, Name name, const Types& parameters) {
            return self.kernel(name, typesOf(self.module, parameters));
          },
          "name"_a, "parameters"_a)
      .def(
          "declare",
          [](const Builder& self, Name name, const Types& parameters, OptionalType result) {
            return self.declare(name, typesOf(self.module, parameters), typeOf(self.module, result));
          },
          "name"_a, "parameters"_a, "result"_a = nb::none())
      .def(
          "add_block",
          [](const Builder& self, const Types& arguments) { return self.addBlock(typesOf(self.module, arguments)); },
          "arguments"_a = Types())
      .def(
          "constant",
          [](const Builder& self, const TypeLike& type, std::variant<int64_t, double> number) {
            const Type own = typeOf(self.module, type);
            return number.index() == 0 ? self.integer(own, std::get<0>(number)) : self.real(own, std::get<1>(number));
          },
          "type"_a, "number"_a)
      .def("compare_integers", &Builder::compareIntegers, "predicate"_a, "a"_a, "b"_a)
      .def("compare_reals", &Builder::compareReals, "predicate"_a, "a"_a, "b"_a)
      .def(
          "element_at",
          [](const Builder& self, const TypeLike& element, const Value& base, const Value& index) {
            return self.elementAt(typeOf(self.module, element), base, index);
          },
          "element"_a, "base"_a, "index"_a)
      .def(
          "load",
          [](const Builder& self, const TypeLike& type, const Value& address) {
            return self.load(typeOf(self.module, type), address);
          },
          "type"_a, "address"_a)
      .def("store", &Builder::store, "value"_a, "address"_a)
      .def(
          "call",
          [](const Builder& self, Name callee, const Values& arguments, OptionalType result) {
            return self.call(callee, arguments, typeOf(self.module, result));
          },
          "callee"_a, "arguments"_a, "result"_a = nb::none())
      .def(
          "branch", [](const Builder& self, const EdgeLike& edge) { self.branch(edgeOf(edge)); }, "to"_a)
      .def(
          "branch_if",
          [](const Builder& self, const Value& condition, const EdgeLike& taken, const EdgeLike& otherwise) {
            self.branchIf(condition, edgeOf(taken), edgeOf(otherwise));
          },
          "condition"_a, "taken"_a, "otherwise"_a)
      .def("ret", &Builder::ret, "result"_a = Values());
}

} // namespace

void bindIr(nb::module_& module) {
  bindHandles(module);
  bindModule(module);
  bindBuilder(module);
}

} // namespace skerry::python
