// The module skerry._core: results, compiles and launches. The package around it gives them Python's manners.
#include "bindings.h"
#include "sources.h"

#include <nanobind/ndarray.h>

namespace skerry::python {
namespace {

using namespace nb::literals;
using Array = nb::ndarray<nb::ro>;

nb::list diagnosticsOf(const Result& result) {
  nb::list all;
  for (const skerry_diagnostic& each : result.diagnostics())
    all.append(nb::make_tuple(each.severity, asText(each.file), each.line, each.column, asText(each.message)));
  return all;
}

nb::bytes outputOf(const Result& result) { return nb::bytes(result.output().data(), result.output().size()); }

/// In one call, even to making the named tuple `type`: the same steps in Python add a fifth to a small compile.
nb::object compileAs(const nb::type_object& type, nb::handle given, nb::handle name,
                     std::optional<std::string_view> target, Options options) {
  if (target && !target->empty()) options.push_back(std::string("target=").append(*target));
  const Result result = [&] {
    if (nb::isinstance<Module>(given)) {
      const Module& module = nb::cast<const Module&>(given);
      return withoutGil([&] { return module.compile(options); });
    }
    const HeldSource held = sourceOf(given, name);
    return withoutGil([&] { return compile(held.source, options); });
  }();
  const nb::tuple arguments = nb::make_tuple(
      nb::make_tuple(outputOf(result), result.target(), result.kind(), asText(result.messages()), result.report()));
  PyObject* made = PyTuple_Type.tp_new(reinterpret_cast<PyTypeObject*>(type.ptr()), arguments.ptr(), nullptr);
  if (!made) throw nb::python_error();
  return nb::steal(made);
}

/// An argument of a launch, with whatever keeps its bytes alive.
struct Argument {
  skerry_argument raw() {
    void* own = kind == SKERRY_INTEGER ? static_cast<void*>(&integer)
                : kind == SKERRY_REAL  ? static_cast<void*>(&real)
                                       : data;
    return {kind, own, size, type.c_str(), name.c_str()};
  }

  skerry_argument_kind kind = SKERRY_NULL;
  std::string name, type;
  Array array;
  void* data = nullptr;
  size_t size = 0;
  int64_t integer = 0;
  double real = 0;
};

skerry_argument_kind kindOf(const Array& array, bool isWritable, const std::string& name) {
  const int place = array.device_type();
  if (place == nb::device::cpu::value || place == nb::device::cuda_host::value)
    return isWritable ? SKERRY_BUFFER : SKERRY_READ_ONLY_BUFFER;
  if (place != nb::device::cuda::value && place != nb::device::cuda_managed::value)
    throw nb::value_error(("argument " + name + " is in neither the host's nor an NVIDIA GPU's memory").c_str());
  if (!isWritable)
    throw nb::value_error(("argument " + name + " is read-only, which a GPU's tensor may not be").c_str());
  return SKERRY_CUDA_BUFFER;
}

void checkContiguous(const Array& array, const std::string& name) {
  int64_t expected = 1;
  for (size_t axis = array.ndim(); axis-- > 0 && array.size() != 0; expected *= static_cast<int64_t>(array.shape(axis)))
    if (array.shape(axis) > 1 && array.stride(axis) != expected)
      throw nb::value_error(("argument " + name + " is not contiguous in C's order").c_str());
}

Argument buffer(nb::handle given, std::string name) {
  Argument argument{.name = std::move(name)};
  nb::ndarray<> writable;
  if (nb::try_cast(given, writable, /*convert=*/false))
    argument.array = Array(writable);
  else if (!nb::try_cast(given, argument.array, /*convert=*/false))
    throw nb::type_error(("argument " + argument.name + " is no array, number or None").c_str());
  argument.kind = kindOf(argument.array, writable.is_valid(), argument.name);
  checkContiguous(argument.array, argument.name);
  argument.data = const_cast<void*>(argument.array.data());
  argument.size = argument.array.nbytes();
  return argument;
}

/// Runs Python's signal handlers, and leaves what they raise for `launch` to pass on.
bool wasInterrupted(void* /*data*/) {
  const nb::gil_scoped_acquire held;
  return PyErr_CheckSignals() != 0;
}

Result launch(nb::handle given, nb::handle name, std::vector<Argument> arguments, const Options& options) {
  const HeldSource held = sourceOf(given, name);
  std::vector<skerry_argument> raw;
  raw.reserve(arguments.size());
  for (Argument& argument : arguments) raw.push_back(argument.raw());
  try {
    Result result = withoutGil([&] { return run(held.source, raw, options, wasInterrupted); });
    if (!PyErr_Occurred()) return result;
  } catch (const Error&) {
    if (!PyErr_Occurred()) throw;
  }
  throw nb::python_error();
}

void translate(const std::exception_ptr& thrown, void* /*data*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object type = nb::module_::import_("skerry._errors").attr("Error");
    const nb::object raised = type(asText(error.what()), diagnosticsOf(error.result), asText(error.result.output()));
    PyErr_SetObject(type.ptr(), raised.ptr());
  }
}

void bindArguments(nb::module_& module) {
  nb::class_<Argument>(module, "Argument")
      .def(nb::init<>())
      .def_static("buffer", buffer, "array"_a, "name"_a)
      .def_static("integer",
                  [](int64_t number, std::string name) {
                    return Argument{.kind = SKERRY_INTEGER, .name = std::move(name), .integer = number};
                  })
      .def_static("real",
                  [](double number, std::string name) {
                    return Argument{.kind = SKERRY_REAL, .name = std::move(name), .real = number};
                  })
      .def_static("local", [](size_t size) { return Argument{.kind = SKERRY_LOCAL, .name = "local", .size = size}; })
      .def_static("scalar", [](nb::handle bytes, std::string type, std::string name) {
        Argument argument = buffer(bytes, std::move(name));
        argument.kind = SKERRY_SCALAR;
        argument.type = std::move(type);
        return argument;
      });
}

} // namespace

nb::str asText(std::string_view bytes) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "replace"));
}

NB_MODULE(_core, module) {
  nb::register_exception_translator(translate);
  nb::class_<Result>(module, "Result")
      .def_prop_ro("output", outputOf)
      .def_prop_ro("messages", [](const Result& result) { return asText(result.messages()); });
  bindArguments(module);
  bindIr(module);

  module.def("version", skerry_version);
  module.def("main", [](const std::vector<nb::bytes>& words) {
    std::vector<const char*> pointers;
    pointers.reserve(words.size());
    for (const nb::bytes& word : words) pointers.push_back(word.c_str());
    return skerry_main(static_cast<int>(pointers.size()), pointers.data());
  });
  module.def(
      "compile", compileAs, "type"_a, "source"_a.none(), "name"_a.none(), "target"_a.none(), "options"_a,
      nb::sig("def compile(type: type[tuple[object, ...]], source: object, name: str | None, target: str | None, "
              "options: Sequence[str]) -> typing.Any"));
  module.def("run", launch, "source"_a.none(), "name"_a.none(), "arguments"_a, "options"_a);
}

} // namespace skerry::python
