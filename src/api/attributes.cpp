// The C interface's types and attributes.
#include "api/module.h"
#include "dialects/llvm/type_rules.h"
#include "ir/parse_scalar.h"
#include "support/limits.h"
#include "text/parse.h"

#include <llvm/ADT/SmallVectorExtras.h>

using namespace skerry;
using namespace skerry::api;

namespace {

/// What `make` gives, once it has been checked as the parser would check it.
skerry_attr made(skerry_module* module, function_ref<Attr(skerry_module&, Context&)> make) {
  return ask(module, [&](skerry_module& own) {
    const Attr attr = make(own, own.context);
    if (attr.depth() > limits::nesting)
      fail(Location(), "a type or an attribute nests more than {} deep", limits::nesting);
    if (dialectOf(attr.kind()) != Dialect::builtin) verifyNode(own.context, attr, {});
    return own.handleOf(attr);
  });
}

SmallVector<Type> typesOf(skerry_module& module, const skerry_attr* types, size_t count) {
  return llvm::map_to_vector(ArrayRef(types, count), [&](skerry_attr type) { return module.typeOf(type); });
}

Attr numberOf(Context& context, Type type, Attr number) {
  if (isVector(type)) return denseElementsAttr(context, type, ArrayRef(numberOf(context, elementType(type), number)));
  const Attr converted = convertScalar(context, number, type);
  if (!converted) fail(Location(), "{} is no value of the type {}", number, type);
  return converted;
}

std::string_view textOf(const char* text) { return text ? text : ""; }

} // namespace

skerry_attr skerry_type_integer(skerry_module* module, unsigned bits) {
  return made(module, [&](skerry_module&, Context& context) {
    if (bits == 0 || bits > limits::integerWidth) fail(Location(), "an integer cannot have {} bits", bits);
    return integerType(context, bits);
  });
}

skerry_attr skerry_type_float(skerry_module* module, const char* name) {
  return made(module, [&](skerry_module&, Context& context) {
    const Type type = scalarTypeNamed(context, textOf(name));
    if (!isFloat(type)) fail(Location(), "'{}' is no float type", textOf(name));
    return type;
  });
}

skerry_attr skerry_type_pointer(skerry_module* module, unsigned address_space) {
  return made(module, [&](skerry_module&, Context& context) { return ll::pointerType(context, address_space); });
}

skerry_attr skerry_type_vector(skerry_attr element, uint32_t lanes) {
  return made(element.handle.module, [&](skerry_module& own, Context& context) {
    const Type type = own.typeOf(element);
    if (lanes == 0 || (!isInteger(type) && !isFloat(type) && !ll::isPointer(type)))
      fail(Location(), "there is no vector of {} times {}", lanes, type);
    return vectorType(context, {lanes}, type);
  });
}

skerry_attr skerry_type_array(skerry_attr element, uint64_t length) {
  return made(element.handle.module, [&](skerry_module& own, Context& context) {
    return ll::arrayType(context, length, own.typeOf(element));
  });
}

skerry_attr skerry_type_struct(skerry_module* module, const skerry_attr* fields, size_t count) {
  return made(module, [&](skerry_module& own, Context& context) {
    return ll::structType(context, typesOf(own, fields, count));
  });
}

skerry_attr skerry_type_function(skerry_module* module, const skerry_attr* result, const skerry_attr* parameters,
                                 size_t count) {
  return made(module, [&](skerry_module& own, Context& context) {
    return ll::functionType(context, result ? own.typeOf(*result) : ll::voidType(context),
                            typesOf(own, parameters, count));
  });
}

skerry_attr skerry_attr_parse(skerry_module* module, const char* text) {
  return ask(module, [&](skerry_module& own) { return own.handleOf(parseAttribute(own.context, textOf(text))); });
}

skerry_attr skerry_attr_unit(skerry_module* module) {
  return made(module, [](skerry_module&, Context&) { return unitAttr; });
}

skerry_attr skerry_attr_integer(skerry_attr type, int64_t value) {
  return made(type.handle.module, [&](skerry_module& own, Context& context) {
    return numberOf(context, own.typeOf(type), integerAttr(context, types::i64, value));
  });
}

skerry_attr skerry_attr_real(skerry_attr type, double value) {
  return made(type.handle.module, [&](skerry_module& own, Context& context) {
    return numberOf(context, own.typeOf(type), floatAttr(context, types::f64, APFloat(value)));
  });
}

skerry_attr skerry_attr_string(skerry_module* module, const char* data, size_t size) {
  return made(module, [&](skerry_module&, Context& context) { return stringAttr(context, {data, size}); });
}

skerry_attr skerry_attr_array(skerry_module* module, const skerry_attr* elements, size_t count) {
  return made(module, [&](skerry_module& own, Context& context) {
    return arrayAttr(
        context, llvm::map_to_vector(ArrayRef(elements, count), [&](skerry_attr each) { return own.attrOf(each); }));
  });
}

skerry_attr skerry_attr_integers(skerry_module* module, const int32_t* values, size_t count) {
  return made(module,
              [&](skerry_module&, Context& context) { return denseArrayAttr(context, ArrayRef(values, count)); });
}

skerry_attr skerry_attr_location(skerry_module* module, const char* file, unsigned line, unsigned column) {
  return made(module, [&](skerry_module&, Context& context) {
    return fileLoc(context, stringAttr(context, textOf(file)), line, column);
  });
}
