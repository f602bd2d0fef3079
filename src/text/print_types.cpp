// Prints the builtin types.
#include "text/printer_state.h"

namespace skerry {
namespace {

void printShaped(Printer& printer, std::string_view name, Type type) {
  printer(name, '<');
  if (type.is(kind::UnrankedTensorType) || type.is(kind::UnrankedMemRefType)) printer("*x");
  for (const auto [index, size] : llvm::enumerate(shape(type))) {
    if (size == dynamicSize)
      printer("?x");
    else if (isVector(type) && index < 64 && (type.value() >> index & 1))
      printer('[', size, "]x");
    else
      printer(size, 'x');
  }
  printer(elementType(type));
  for (const Attr attr : type.children().drop_front()) {
    if (!attr) continue;
    printer(", ");
    if (type.is(kind::TensorType))
      printer(attr);
    else
      printer.withoutUsualType(attr);
  }
  printer('>');
}

/// Whether it is a name, then at most one part in angle brackets.
bool canFollowDot(std::string_view body) {
  if (body.empty() || !isLetter(body[0])) return false;
  const auto* end = llvm::find_if(body, [](char c) { return !continuesKeyword(c) || c == '$'; });
  return end == body.end() || (*end == '<' && body.back() == '>');
}

} // namespace

void printDialectSymbol(Printer& printer, char sigil, std::string_view dialect, function_ref<void()> printBody) {
  printer(sigil, dialect, '.');
  const size_t start = printer.out.size();
  printBody();
  if (canFollowDot(printer.out.text().substr(start))) return;
  printer.out[start - 1] = '<';
  printer('>');
}

void printBuiltinType(Printer& printer, Type type) {
  constexpr std::string_view integerPrefixes[] = {"i", "si", "ui"};
  switch (type.kind()) {
  case kind::IntegerType: return printer(integerPrefixes[static_cast<size_t>(signedness(type))], bitWidth(type));
  case kind::FloatType: return printer(floatFormats()[type.value()].name);
  case kind::IndexType: return printer("index");
  case kind::NoneType: return printer("none");
  case kind::FunctionType: return printer.functionType(functionInputs(type), functionResults(type));
  case kind::VectorType: return printShaped(printer, "vector", type);
  case kind::TensorType:
  case kind::UnrankedTensorType: return printShaped(printer, "tensor", type);
  case kind::MemRefType:
  case kind::UnrankedMemRefType: return printShaped(printer, "memref", type);
  case kind::ComplexType: return printer("complex<", elementType(type), '>');
  case kind::TupleType: return printer("tuple<", type.children(), '>');
  case kind::OpaqueType: return printDialectSymbol(printer, '!', type.child(0).bytes(), [&] { printer(type.bytes()); });
  }
}

void Printer::functionType(ArrayRef<Type> inputs, ArrayRef<Type> results) {
  (*this)('(', inputs, ") -> ");
  resultTypes(results);
}

void Printer::resultTypes(ArrayRef<Type> results) {
  if (results.size() == 1 && !results[0].is(kind::FunctionType)) return write(results[0]);
  (*this)('(', results, ')');
}

} // namespace skerry
