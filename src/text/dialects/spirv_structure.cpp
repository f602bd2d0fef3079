// The syntax of the spirv dialect's functions, variables and constants.
#include "dialects/spirv/memory.ops.h"
#include "dialects/spirv/structure.ops.h"
#include "dialects/spirv/types.h"
#include "text/dialects/spirv.hooks.h"
#include "text/function_syntax.h"

namespace skerry::spirv {
namespace {

Signature parseNameAndSignature(OpParser& parser) {
  const OpDef& def = opDef(parser.opcode());
  parser.set(def.field(Common::SymbolName), parser.symbolName());
  Signature signature = parseSignature(parser, false);
  parser.set(def.field(Common::FunctionType), functionType(parser.context(), signature.inputs, signature.results));
  return signature;
}

void printNameAndSignature(OpPrinter& printer, OpRef op) {
  const Type type = op.attr(Common::FunctionType).asType();
  printer.symbolName(op.attr(Common::SymbolName).bytes());
  printSignature(printer, op, functionInputs(type), functionResults(type));
}

/// `bind(0, 1)` or `built_in("Position")`. They are fields of a global variable, and discardable on a local one.
void parseBinding(OpParser& parser) {
  const auto set = [&](std::string_view name, Attr value) {
    parser.attrs().set(stringAttr(parser.context(), name), value);
  };
  if (parser.consume("bind (")) {
    set("descriptor_set", parser.attribute(types::i32));
    parser.expect(',');
    set("binding", parser.attribute(types::i32));
    parser.expect(')');
  }
  if (parser.consume("built_in (")) {
    set("built_in", parser.stringAttribute());
    parser.expect(')');
  }
}

/// Also prints the attributes that are left, less the `hidden` fields.
void printBinding(OpPrinter& printer, OpRef op, SmallVector<unsigned, 6> hidden) {
  SmallVector<std::string_view, 3> shown;
  const Attr set = op.attr("descriptor_set"), binding = op.attr("binding"), builtIn = op.attr("built_in");
  if (set.is(kind::Integer) && binding.is(kind::Integer)) {
    printer(" bind(", signedValue(set), ", ", signedValue(binding), ')');
    shown.append({"descriptor_set", "binding"});
  }
  if (builtIn.is(kind::String)) {
    printer(" built_in(", builtIn, ')');
    shown.push_back("built_in");
  }
  for (const std::string_view name : shown)
    if (const int field = op.def().field(name); field >= 0) hidden.push_back(field);
  printer.attrDict(op, {.hidden = hidden, .hiddenDiscardable = shown});
}

/// Numbers and vectors show the constant's type themselves.
std::pair<Attr, Type> parseValueAndType(Parser& parser) {
  // Given no type, #spirv.null would take the constant's as its own, and drop it.
  const Attr value = parser.attribute(parser.at('#') ? types::none : Type());
  if (const Type own = typeOf(value); own && !own.is(kind::TensorType) && !parser.at(':')) return {value, own};
  parser.expect(':');
  return {value, parser.type()};
}

void printValueAndType(Printer& printer, Attr value, Type type) {
  printer(value);
  if (typeOf(value) != type) printer(" : ", type);
}

} // namespace

void parseFunc(OpParser& parser) {
  const Signature signature = parseNameAndSignature(parser);
  if (!parser.at('"')) fail(parser.here(), R"(expected the function's control, such as "None")");
  parser.attrs().setNumber(FuncOp::Field::functionControl, parser.enumCase(functionControlDef));
  parser.keywordAttrDict();
  parseFunctionBody(parser, signature);
}

void printFunc(OpPrinter& printer, OpRef op) {
  using Field = FuncOp::Field;
  printNameAndSignature(printer, op);
  printer(" \"", toString(FuncOp(op).functionControl()), '"');
  printer.attrDict(
      op, {.hidden = {Field::symName, Field::functionType, Field::argAttrs, Field::resAttrs, Field::functionControl},
           .keyword = true});
  printFunctionBody(printer, op);
}

void parseGraph(OpParser& parser) {
  const Signature signature = parseNameAndSignature(parser);
  parser.keywordAttrDict();
  parseFunctionBody(parser, signature);
}

void printGraph(OpPrinter& printer, OpRef op) {
  using Field = ARMGraphOp::Field;
  printNameAndSignature(printer, op);
  printer.attrDict(
      op, {.hidden = {Field::symName, Field::functionType, Field::argAttrs, Field::resAttrs}, .keyword = true});
  printFunctionBody(printer, op);
}

void parseVariableDecorations(OpParser& parser) {
  parseBinding(parser);
  parser.attrDict();
}

void printVariableDecorations(OpPrinter& printer, OpRef op) {
  using Field = GlobalVariableOp::Field;
  printBinding(printer, op, {Field::symName, Field::type, Field::initializer});
}

void parseLocalVariable(OpParser& parser) {
  using Group = VariableOp::Group;
  parseVariableDecorations(parser);
  parser.expect(':');
  const Location location = parser.here();
  const Type type = parser.typeOf(Group::pointer);
  if (!type.is(TypePointer)) fail(location, "expected a !spirv.ptr, not {}", type);
  parser.types(Group::initializer).assign(parser.operands(Group::initializer).size(), pointeeOf(type));
  parser.attrs().setNumber(VariableOp::Field::storageClass, static_cast<uint64_t>(storageClassOf(type)));
}

void printLocalVariable(OpPrinter& printer, OpRef op) {
  printBinding(printer, op, {VariableOp::Field::storageClass});
  printer(" : ", op.resultType());
}

void parseConstantValue(OpParser& parser) {
  const auto [value, type] = parseValueAndType(parser);
  parser.set(ConstantOp::Field::value, value);
  parser.types(ConstantOp::Group::constant).push_back(type);
}

void printConstantValue(OpPrinter& printer, OpRef op) {
  printValueAndType(printer, ConstantOp(op).value(), op.resultType());
}

void parseGlobalConstantValue(OpParser& parser) {
  const auto [value, type] = parseValueAndType(parser);
  parser.set(GlobalConstantOp::Field::value, value);
  parser.set(GlobalConstantOp::Field::type, type);
}

void printGlobalConstantValue(OpPrinter& printer, OpRef op) {
  printValueAndType(printer, GlobalConstantOp(op).value(), GlobalConstantOp(op).type());
}

void parseSpecConstant(OpParser& parser) {
  if (parser.consume("spec_id (")) {
    if (!parser.atNumber()) parser.failExpected("a number");
    parser.attrs().set(stringAttr(parser.context(), "spec_id"), parser.attribute());
    parser.expect(')');
  }
  parser.expect('=');
  parser.set(SpecConstantOp::Field::defaultValue, parser.attribute());
  parser.attrDict();
}

void printSpecConstant(OpPrinter& printer, OpRef op) {
  using Field = SpecConstantOp::Field;
  if (const Attr id = op.attr("spec_id"); id.is(kind::Integer)) printer(" spec_id(", signedValue(id), ')');
  printer(" = ", SpecConstantOp(op).defaultValue());
  printer.attrDict(op, {.hidden = {Field::symName, Field::defaultValue}, .hiddenDiscardable = {"spec_id"}});
}

void parseWrappedOp(OpParser& parser) {
  const OpRef wrapped = parser.regionOfGenericOp();
  if (wrapped.resultCount() != 1) fail(wrapped, "must have one result, to be a specialisation constant");
  Body& body = wrapped.body();
  body.append(wrapped.block(), body.create(Yield, {}, {wrapped.result()}, wrapped.location(), {}));
  parser.setOpLocation(wrapped.location());
  parser.types(SpecConstantOperationOp::Group::result).push_back(wrapped.resultType());
  parser.attrDict();
}

void printWrappedOp(OpPrinter& printer, OpRef op) {
  printer.genericOp(op.body()[op.body().ops(op.region().entry()).front()]);
}

void parseDefaultLabel(OpParser& parser) {
  if (!parser.consume("default :")) fail(parser.here(), "expected the default target first");
}

void printDefaultLabel(OpPrinter& printer, OpRef) { printer("default:"); }

std::string nameAddress(OpRef op, unsigned) {
  return std::string(leafName(AddressOfOp(op).variable()).bytes()).append("_addr");
}

std::string nameConstant(OpRef op, unsigned) {
  const Attr value = ConstantOp(op).value();
  const Type type = op.resultType();
  if (value.is(kind::Integer) && type == types::i1) return value.value() != 0 ? "true" : "false";
  std::string name = "cst";
  if (value.is(kind::Integer) && isInteger(type))
    name +=
        signedness(type) == Signedness::Unsigned ? std::to_string(value.value()) : std::to_string(signedValue(value));
  if (isVector(type)) name.append("_vec_").append(std::to_string(laneCount(type))) += 'x';
  const Type scalar = scalarType(type);
  if (!isInteger(scalar) && !isFloat(scalar)) return name;
  if (!isVector(type)) name += '_';
  if (isFloat(scalar)) return name.append(floatFormats()[scalar.value()].name);
  constexpr std::string_view prefixes[] = {"i", "si", "ui"};
  return name.append(prefixes[static_cast<size_t>(signedness(scalar))]).append(std::to_string(bitWidth(scalar)));
}

} // namespace skerry::spirv
