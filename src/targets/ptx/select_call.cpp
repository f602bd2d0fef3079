// The calling convention, as NVIDIA's ABI has it: signatures, parameters, calls and returns.
//
// Integers, pointers, f32 and f64 are scalar parameters, of at least 32 bits unless they are a kernel's. Everything
// else is an array of bytes. A variadic call puts its extra arguments in local memory, and passes their address last.
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/llvm/symbols.h"
#include "targets/ptx/select.h"

namespace skerry::ptx {
namespace {

using Form = Operand::Form;

/// The bytes of a kernel's parameters before PTX 8.1, and since.
constexpr uint64_t smallParameterSpace = 4096, largeParameterSpace = 32764;
constexpr uint64_t strictestParameterAlignment = 128;

struct Parameter {
  Parameter(Type type, Attr attrs, OpRef user, const ll::DataLayout& layout);

  /// Everything before the name, and after it.
  void declare(TextBuffer& out, std::string_view name, bool isOfKernel) const;

  Type type;
  Attr attrs;
  bool isByval, isScalar;
  /// `alignment` is that in memory, where variadic arguments go.
  uint64_t size, alignment, declaredAlignment;
};

bool hasPackedBits(Type type, const ll::DataLayout& layout) {
  if (layout.size(type) == 0) return false;
  while (type.is(ll::Array)) type = elementType(type);
  if (isVector(type)) return layout.bits(elementType(type)) % 8 != 0;
  return type.is(ll::Struct) &&
         llvm::any_of(ll::structFields(type), [&](Type field) { return hasPackedBits(field, layout); });
}

[[noreturn]] void failOnPackedBits(OpRef user, Type type) {
  fail(user, "passes {}, where lanes share bytes, which is not supported for PTX", type);
}

Parameter::Parameter(Type type, Attr attrs, OpRef user, const ll::DataLayout& layout) : type(type), attrs(attrs) {
  const Attr pointee = lookup(attrs, "llvm.byval"), stated = lookup(attrs, "llvm.align");
  const Type held = pointee ? pointee.asType() : type;
  isByval = static_cast<bool>(pointee);
  isScalar = !isByval && (ll::isPointer(type) || type == types::f32 || type == types::f64 ||
                          (isInteger(type) && bitWidth(type) <= 64));
  size = layout.size(held);
  alignment = std::max(layout.alignment(held), isByval && stated ? stated.value() : 1);
  declaredAlignment = std::min(alignment, strictestParameterAlignment);
  if (isScalar) return;
  // NVIDIA's front end says so that a struct is aligned beyond its members.
  if (const Attr raised = lookup(attrs, "llvm.alignstack"))
    declaredAlignment = std::max(declaredAlignment, raised.value());
  // Lanes that share bytes in memory get whole ones here.
  if (isVector(type)) size = std::max(size, laneCount(type) * layout.storeSize(elementType(type)));
  if (size > (1 << 16)) fail(user, "passes a value of {} bytes, which is too large for a PTX parameter", size);
  if (ll::isAggregate(type) && hasPackedBits(type, layout)) failOnPackedBits(user, type);
}

void Parameter::declare(TextBuffer& out, std::string_view name, bool isOfKernel) const {
  if (!isScalar) {
    out << ".param .align " << declaredAlignment << " .b8 " << name << "[" << std::max<uint64_t>(size, 1) << "]";
    return;
  }
  const std::string_view kind = !isOfKernel ? ".b" : isFloat(type) ? ".f" : ".u";
  out << ".param " << kind << 8 * (isOfKernel ? size : std::max<uint64_t>(size, 4)) << " ";
  if (isOfKernel && ll::isPointer(type) && size == 8 && ll::addressSpace(type) <= static_cast<unsigned>(Space::Local)) {
    const Attr stated = lookup(attrs, "llvm.align");
    out << (ll::addressSpace(type) == 0 ? ".ptr" : ".ptr ") << qualifier(static_cast<Space>(ll::addressSpace(type)))
        << " .align " << (stated ? stated.value() : 1) << " ";
  }
  out << name;
}

Attr resultAttrs(OpRef op) {
  const Attr all = op.attr(Common::ResultAttrs);
  return all && !all.children().empty() ? all.child(0) : Attr();
}

SmallVector<Parameter, 8> parametersOf(ll::FuncOp function, const ll::DataLayout& layout) {
  SmallVector<Parameter, 8> parameters;
  for (const auto [i, type] : llvm::enumerate(ll::parameterTypes(function.functionType())))
    parameters.emplace_back(type, ll::argumentAttrs(function, i), function, layout);
  if (ll::isVariadic(function.functionType()))
    parameters.emplace_back(ll::pointerType(function.context()), Attr(), function, layout);
  return parameters;
}

void checkKernel(Target& target, ll::FuncOp kernel, ArrayRef<Parameter> parameters) {
  if (!ll::isVoid(ll::returnType(kernel.functionType())) || ll::isVariadic(kernel.functionType()))
    fail(kernel, "is a kernel, so it can neither return a value nor be variadic");
  for (const Parameter& parameter : parameters)
    if (hasPackedBits(parameter.type, target.layout)) failOnPackedBits(kernel, parameter.type);
  uint64_t bytes = 0;
  for (const Parameter& parameter : parameters)
    bytes = llvm::alignTo(bytes, parameter.declaredAlignment) + parameter.size;
  if (bytes > largeParameterSpace)
    fail(kernel, "has {} bytes of parameters, and a kernel may have {}", bytes, largeParameterSpace);
  if (bytes > smallParameterSpace) target.require(kernel, since(Chip::sm_70, 81));
}

std::string_view accessType(unsigned bytes) { return bytes == 1 ? ".u8" : rawType(bankOfWidth(8 * bytes)); }

bool isOneAccess(Part part, uint64_t alignment) {
  return llvm::isPowerOf2_32(part.bytes) && llvm::MinAlign(alignment, part.offset) >= part.bytes;
}

void loadPart(Emitter& out, Operand to, Operand address, Part part, uint64_t alignment) {
  const auto load = [&](Operand into, unsigned offset, unsigned bytes) {
    out.write({"ld", qualifier(address.space), accessType(bytes)},
              {into, address.plus(static_cast<int64_t>(part.offset + offset)).inBrackets()});
  };
  if (isOneAccess(part, alignment) && to.bank != Bank::Pred) return load(to, 0, part.bytes);
  const Operand whole = out.values.newRegister(Bank::B64);
  load(whole, 0, 1);
  for (unsigned i = 1; i < part.bytes; ++i) {
    const Operand byte = out.values.newRegister(Bank::B64);
    load(byte, i, 1);
    out.write({"bfi.b64"}, {whole, byte, whole, Operand::literal(8 * i), Operand::literal(8)});
  }
  out.convert(to, whole, 64);
}

void storePart(Emitter& out, Operand from, Operand address, Part part, uint64_t alignment) {
  const auto store = [&](Operand source, unsigned offset, unsigned bytes) {
    out.write({"st", qualifier(address.space), accessType(bytes)},
              {address.plus(static_cast<int64_t>(part.offset + offset)).inBrackets(), source});
  };
  if (from.form == Form::Undefined) return;
  if (from.bank == Bank::Pred) from = out.converted(Bank::B32, from, 1);
  if (isOneAccess(part, alignment)) return store(from, 0, part.bytes);
  for (unsigned i = 0; i < part.bytes; ++i)
    store(out.compute(from.bank, {"shr.u", sizeName(from.bank)}, {from, Operand::literal(8 * i)}), i, 1);
}

/// Leaves out the parts that nothing reads.
void loadValue(Emitter& out, Value value, Operand address) {
  const Type type = out.body.type(value);
  ArrayRef<Operand> parts = out.values.parts(value);
  out.values.forEachPart(type, 0, [&](Part part) {
    if (const Operand to = parts.consume_front(); out.values.isNeeded(to))
      loadPart(out, to, address, part, out.target.layout.alignment(type));
  });
}

void storeValue(Emitter& out, Value value, Operand address) {
  const Type type = out.body.type(value);
  ArrayRef<Operand> parts = out.values.parts(value);
  out.values.forEachPart(type, 0, [&](Part part) {
    storePart(out, parts.consume_front(), address, part, out.target.layout.alignment(type));
  });
}

void pass(Emitter& out, Value value, const Parameter& parameter, Operand address) {
  if (isInteger(parameter.type) && parameter.isScalar) {
    const Bank bank = parameter.size <= 4 ? Bank::B32 : Bank::B64;
    const Operand extended = out.converted(bank, value, static_cast<bool>(lookup(parameter.attrs, "llvm.signext")));
    return storePart(out, extended, address, {bank, 0, bitsOf(bank) / 8}, 8);
  }
  if (!parameter.isByval) return storeValue(out, value, address);
  const Operand source = out.address(value);
  const Attr stated = lookup(parameter.attrs, "llvm.align");
  const uint64_t alignment = stated ? stated.value() : parameter.alignment;
  for (Part part{}; part.offset < parameter.size; part.offset += part.bytes) {
    part.bytes = std::min({alignment, llvm::bit_floor(parameter.size - part.offset), uint64_t(8)});
    const Operand carrier = out.values.newRegister(bankOfWidth(8 * part.bytes));
    loadPart(out, carrier, source, part, alignment);
    storePart(out, carrier, address, part, alignment);
  }
}

class CallWriter {
public:
  CallWriter(Emitter& out, ll::CallOp call);
  void write();

private:
  Operand storeExtraArguments();
  void declare(const Parameter& parameter, std::string_view name) const {
    parameter.declare(out.listing.text, name, false);
  }
  void declarePrototype() const;

  Emitter& out;
  ll::CallOp call;
  OpRef callee;
  ArrayRef<Value> arguments, extraArguments;
  SmallVector<Parameter, 8> parameters;
  std::optional<Parameter> result;
};

CallWriter::CallWriter(Emitter& out, ll::CallOp call) : out(out), call(call), arguments(call.calleeOperands()) {
  const ll::DataLayout& layout = out.target.layout;
  if (!call.opBundleOperands().empty()) fail(call, "has operand bundles, which are not supported for PTX");
  if (call.callee())
    callee = out.module.symbols.find(leafName(call.callee()), call).as<ll::FuncOp>();
  else
    arguments = arguments.drop_front();
  if (call.callee() && (!callee || isKernel(callee)))
    fail(call, "must call a device function, and '{}' is none", leafName(call.callee()).bytes());
  if (call.resultType()) result.emplace(call.resultType(), resultAttrs(call), call, layout);
  const Type variadic = call.varCalleeType();
  if (variadic) {
    extraArguments = arguments.drop_front(ll::parameterTypes(variadic).size());
    arguments = arguments.drop_back(extraArguments.size());
  }
  for (const auto [i, argument] : llvm::enumerate(arguments))
    parameters.emplace_back(out.body.type(argument), ll::argumentAttrs(callee ? callee : call, i), call, layout);
  if (variadic) parameters.emplace_back(ll::pointerType(call.context()), Attr(), call, layout);
}

/// Gives their generic address.
Operand CallWriter::storeExtraArguments() {
  if (extraArguments.empty()) return Operand::literal(0, Bank::B64);
  const Operand buffer = out.values.newLocal(0, 8);
  LocalVariable variable{0, 8};
  for (const auto [i, argument] : llvm::enumerate(extraArguments)) {
    const Parameter parameter(out.body.type(argument), ll::argumentAttrs(call, arguments.size() + i), call,
                              out.target.layout);
    const uint64_t offset = llvm::alignTo(variable.size, parameter.alignment);
    if (parameter.isByval)
      pass(out, argument, parameter, buffer.plus(static_cast<int64_t>(offset)));
    else
      storeValue(out, argument, buffer.plus(static_cast<int64_t>(offset)));
    variable = {offset + std::max<uint64_t>(parameter.size, 1), std::max(variable.alignment, parameter.alignment)};
  }
  out.values.locals[buffer.number] = variable;
  return out.compute(Bank::B64, {"cvta.local.u64"}, {out.compute(Bank::B64, {"mov.u64"}, {buffer})});
}

void CallWriter::declarePrototype() const {
  out << "\t$prototype: .callprototype (";
  if (result) declare(*result, "_");
  out << ") _ (";
  for (const Parameter& parameter : parameters) {
    if (&parameter != parameters.begin()) out << ", ";
    declare(parameter, "_");
  }
  out << ");\n";
}

void CallWriter::write() {
  const Operand function = callee ? out.module.symbols.use(callee) : out.inRegister(call.operand(0));
  const auto argumentAt = [](size_t index) { return Operand::named(Form::Argument, index, Space::Param); };
  const Operand returned = Operand::named(Form::Returned, 0, Space::Param);
  const Operand extras = storeExtraArguments();
  out << "\t{\n";
  const auto declareLine = [&](const Parameter& parameter, std::string_view name) {
    out << "\t";
    declare(parameter, name);
    out.finish();
  };
  for (const auto [i, parameter] : llvm::enumerate(parameters)) declareLine(parameter, format("$argument{}", i));
  if (result) declareLine(*result, "$returned");
  if (!callee) declarePrototype();
  for (const auto [i, argument] : llvm::enumerate(arguments)) pass(out, argument, parameters[i], argumentAt(i));
  if (call.varCalleeType()) storePart(out, extras, argumentAt(arguments.size()), {Bank::B64, 0, 8}, 8);

  out.start({callee ? "call.uni" : "call"});
  if (result) out << "(" << returned << "), ";
  out << function << ", (";
  for (size_t i = 0; i < parameters.size(); ++i) out << (i == 0 ? "" : ", ") << argumentAt(i);
  (out << (callee ? ")" : "), $prototype")).finish();
  if (result) loadValue(out, call.result(), returned);
  out << "\t}\n";
}

void startVariadicList(Emitter& out, OpRef op) {
  const Type signature = ll::FuncOp(out.function).functionType();
  if (!ll::isVariadic(signature)) fail(op, "is not in a variadic function");
  const Operand last = Operand::named(Form::Parameter, ll::parameterTypes(signature).size());
  const Operand extras = out.compute(Bank::B64, {"ld.param.b64"}, {last.inBrackets()});
  storePart(out, extras, out.address(op.operand(0)), {Bank::B64, 0, 8}, 8);
}

} // namespace

void loadParameters(Emitter& out) {
  for (const auto [i, parameter] : llvm::enumerate(out.body.arguments(out.function.region().entry()))) {
    const Operand name = Operand::named(Form::Parameter, i, Space::Param);
    if (!ll::argumentAttr(out.function, i, "llvm.byval")) {
      loadValue(out, parameter, name);
    } else if (const Operand pointer = out.values[parameter]; out.values.isNeeded(pointer)) {
      if (pointer.space != Space::Generic) {
        out.write({"mov", rawType(pointer.bank)}, {pointer, name});
        continue;
      }
      out.require(out.function, since(Chip::sm_70, 77));
      out.write({"cvta.param.u64"}, {pointer, out.inRegister(name)});
    }
  }
}

void writeSignature(ModuleState& module, OpRef op, Attr name, TextBuffer& out) {
  const ll::FuncOp function(op);
  const SmallVector<Parameter, 8> parameters = parametersOf(function, module.target.layout);
  const bool isEntry = isKernel(function);
  if (isEntry) checkKernel(module.target, function, parameters);
  out << linkageDirective(function, !function.region().empty()) << (isEntry ? ".entry " : ".func ");
  if (const Type type = ll::returnType(function.functionType()); !ll::isVoid(type)) {
    Parameter(type, {}, function, module.target.layout).declare(out << "(", "$result", false);
    out << ") ";
  }
  out << name.bytes() << "(";
  llvm::SmallString<64> parameterName;
  for (const auto [i, parameter] : llvm::enumerate(parameters)) {
    parameterName = name.bytes();
    parameterName.append({"_param_", std::to_string(i)});
    parameter.declare(out << (i == 0 ? "\n\t" : ",\n\t"), parameterName.str(), isEntry);
  }
  out << (parameters.empty() ? ")" : "\n)");
}

void writeKernelDirectives(Target& target, OpRef kernel, TextBuffer& out) {
  struct Directive {
    std::string_view attribute, name;
    Availability needs = {};
  };
  constexpr Directive directives[] = {{"nvvm.reqntid", ".reqntid"},
                                      {"nvvm.maxntid", ".maxntid"},
                                      {"nvvm.minctasm", ".minnctapersm"},
                                      {"nvvm.maxnreg", ".maxnreg"},
                                      {"nvvm.cluster_dim", ".reqnctapercluster", since(Chip::sm_90)},
                                      {"nvvm.cluster_max_blocks", ".maxclusterrank", since(Chip::sm_90)},
                                      {"nvvm.blocksareclusters", ".blocksareclusters", since(Chip::sm_90, 90)}};
  const auto find = [&](std::string_view name) { return lookup(kernel.discardableAttrs(), name); };
  for (const Directive& directive : directives) {
    const Attr value = find(directive.attribute);
    // PTX refuses a bound beside the exact figure, which says more.
    if (!value || (directive.name == ".maxntid" && find("nvvm.reqntid")) ||
        (directive.name == ".maxclusterrank" && find("nvvm.cluster_dim")))
      continue;
    target.require(kernel, directive.needs);
    const ArrayRef<int32_t> sizes = value.is(kind::DenseArray) ? value.bytesAs<int32_t>() : ArrayRef<int32_t>();
    if (directive.name == ".reqnctapercluster" && !find("nvvm.blocksareclusters")) out << ".explicitcluster\n";
    // A zero leaves the size to the launch.
    if (llvm::is_contained(sizes, 0) || (value.is(kind::Integer) && value.value() == 0)) continue;
    out << directive.name;
    if (value.is(kind::Integer)) out << " " << value.value();
    for (const auto [i, size] : llvm::enumerate(sizes)) out << (i == 0 ? " " : ", ") << static_cast<uint32_t>(size);
    out << "\n";
  }
}

void selectCall(Emitter& out, OpRef op) {
  if (op.is(ll::Call)) return CallWriter(out, ll::CallOp(op)).write();
  if (op.is(ll::IntrVastart)) return startVariadicList(out, op);
  if (!op.operands().empty())
    pass(out, op.operand(0), {op.operandType(0), resultAttrs(out.function), op, out.target.layout},
         Operand::named(Form::Result, 0, Space::Param));
  out.write({"ret"});
}

} // namespace skerry::ptx
