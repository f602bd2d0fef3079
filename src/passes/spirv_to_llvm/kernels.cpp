// Entry points as OpenCL kernels: their parameters, the state that a shader keeps in variables, and the built-ins.
#include "ir/walk.h"
#include "passes/spirv_to_llvm/converter.h"

#include <map>

namespace skerry::spirv::to_llvm {
namespace {

constexpr uint64_t mostBuffers = 1 << 12;

struct BuiltInRow {
  std::string_view name, function;
  enum Shape : uint8_t { ByAxis, Size, Word, Mask } shape;
};

constexpr BuiltInRow builtInRows[] = {
    {"GlobalInvocationId", "get_global_id", BuiltInRow::ByAxis},
    {"LocalInvocationId", "get_local_id", BuiltInRow::ByAxis},
    {"WorkgroupId", "get_group_id", BuiltInRow::ByAxis},
    {"NumWorkgroups", "get_num_groups", BuiltInRow::ByAxis},
    {"WorkgroupSize", "get_local_size", BuiltInRow::ByAxis},
    {"EnqueuedWorkgroupSize", "get_enqueued_local_size", BuiltInRow::ByAxis},
    {"GlobalSize", "get_global_size", BuiltInRow::ByAxis},
    {"GlobalOffset", "get_global_offset", BuiltInRow::ByAxis},
    {"LocalInvocationIndex", "get_local_linear_id", BuiltInRow::Size},
    {"GlobalLinearId", "get_global_linear_id", BuiltInRow::Size},
    {"WorkDim", "get_work_dim", BuiltInRow::Word},
    {"SubgroupSize", "get_sub_group_size", BuiltInRow::Word},
    {"SubgroupMaxSize", "get_max_sub_group_size", BuiltInRow::Word},
    {"NumSubgroups", "get_num_sub_groups", BuiltInRow::Word},
    {"NumEnqueuedSubgroups", "get_enqueued_num_sub_groups", BuiltInRow::Word},
    {"SubgroupId", "get_sub_group_id", BuiltInRow::Word},
    {"SubgroupLocalInvocationId", "get_sub_group_local_id", BuiltInRow::Word},
    {"SubgroupEqMask", "get_sub_group_eq_mask", BuiltInRow::Mask},
    {"SubgroupGeMask", "get_sub_group_ge_mask", BuiltInRow::Mask},
    {"SubgroupGtMask", "get_sub_group_gt_mask", BuiltInRow::Mask},
    {"SubgroupLeMask", "get_sub_group_le_mask", BuiltInRow::Mask},
    {"SubgroupLtMask", "get_sub_group_lt_mask", BuiltInRow::Mask},
};

Term valueOfBuiltIn(const BodyConverter& body, OpRef variable, llvm::StringRef name, Type type) {
  name.consume_back("KHR");
  // A shader's size does not shrink in a subgroup that is not full.
  if (name == "SubgroupSize" && !body.types.rules.isKernel) name = "SubgroupMaxSize";
  const auto* row =
      llvm::find_if(builtInRows, [&](const BuiltInRow& each) { return llvm::StringRef(each.name) == name; });
  if (!isInteger(scalarType(type)) || (row == std::end(builtInRows) && name != "DeviceIndex"))
    fail(variable, "is the built-in {}, which a kernel does not have as {}", name.str(), type);
  const unsigned width = bitWidth(scalarType(type));
  if (name == "DeviceIndex") return {body.builder, body.builder.emit(ll::Zero, type)};
  if (row->shape == BuiltInRow::ByAxis)
    return makeComposite(body.builder, type, [&](unsigned axis) { return body.id(row->function, axis).resize(width); });
  const Type mask = vectorType(variable.context(), {4}, types::i32);
  return body
      .call(row->function, row->shape == BuiltInRow::Mask   ? mask
                           : row->shape == BuiltInRow::Size ? types::i64
                                                            : types::i32)
      .resize(width);
}

/// The variable is a built-in, or a struct of them.
Term valueOfInput(const BodyConverter& body, GlobalVariableOp variable, Type held) {
  const Type type = body.types.convert(held);
  if (variable.builtIn()) return valueOfBuiltIn(body, variable, variable.builtIn().bytes(), type);
  const ArrayRef<Attr> lists = held.is(TypeStruct) ? structParts(held).memberDecorations : ArrayRef<Attr>();
  return makeComposite(body.builder, type, [&](unsigned n) {
    const Attr which = lists.empty() ? Attr() : decorationIn(lists[n], Decoration::BuiltIn);
    if (!which || which.children().empty())
      fail(variable, "is an input that is no built-in, which a kernel cannot have");
    return valueOfBuiltIn(body, variable, toString(static_cast<BuiltIn>(which.child(0).value())),
                          ll::memberType(type, n));
  });
}

StorageClass storageOf(OpRef variable) { return storageClassOf(GlobalVariableOp(variable).type()); }
bool isBuffer(OpRef op) {
  return op.is(GlobalVariable) &&
         (storageOf(op) == StorageClass::StorageBuffer || storageOf(op) == StorageClass::Uniform);
}
bool isOnStack(OpRef op) {
  using enum StorageClass;
  return op.is(GlobalVariable) && llvm::is_contained({Private, Function, PushConstant, Output}, storageOf(op)) &&
         !GlobalVariableOp(op).builtIn();
}

/// Zero is the only initial value that shared memory can have.
bool isClearedShared(OpRef op) {
  return op.is(GlobalVariable) && storageOf(op) == StorageClass::Workgroup && GlobalVariableOp(op).initializer();
}

SmallVector<GlobalVariableOp> listedBy(const ModuleConverter& module, EntryPointOp entry) {
  SmallVector<GlobalVariableOp> variables;
  for (const Attr symbol : entry.interface().children())
    if (const auto variable = module.find(symbol).as<GlobalVariableOp>()) variables.push_back(variable);
  return variables;
}

void assignSlots(ModuleConverter& module) {
  Slots& slots = module.slots;
  for (const OpRef op : llvm::make_filter_range(module.contents, isBuffer)) {
    module.types.user = op.location();
    const uint64_t count = module.buffersIn(op).value_or(1);
    if (count == 0 || count > mostBuffers)
      fail(op, "must be an array of 1 to {} buffers to be a kernel's parameters", mostBuffers);
    slots.first[op.id()] = std::exchange(slots.count, slots.count + count);
  }
  slots.buffers = slots.count;
  for (const OpRef op : module.contents) {
    if (isOnStack(op)) slots.first[op.id()] = slots.count++;
    if (op.is(Func) && slots.buffers != 0)
      walk(op, [&](OpRef inner) { slots.hasSizes |= inner.is(ArrayLength) || inner.is(KHRUntypedArrayLength); });
  }
}

/// Where the last byte of a value ends.
uint64_t extentOf(Types& types, Stored stored) {
  const uint64_t count = isComposite(stored.type) ? types.countOf(stored.type) : 0;
  if (count == 0) return types.sizeOf(stored);
  uint64_t last = count - 1;
  for (uint64_t n = 0; stored.type.is(TypeStruct) && n < count; ++n)
    if (types.offsetIn(stored, n) > types.offsetIn(stored, last)) last = n;
  return types.offsetIn(stored, last) + extentOf(types, types.memberOf(stored, last));
}

void clear(Term address, uint64_t size) {
  Builder& builder = address.builder();
  const Term zero = legal::integer(builder, 8, 0), count = legal::integer(builder, 64, static_cast<int64_t>(size));
  AttrDraft attrs(builder.context(), ll::IntrMemset);
  attrs.setNumber(ll::IntrMemsetOp::Field::isVolatile, 0);
  builder.add(ll::IntrMemset, {}, {address.value, zero.value, count.value}, attrs.finish());
}

/// What the module says of one function as an entry point.
struct EntryFacts {
  SmallVector<OpRef, 2> modes;
  /// The constant that is the built-in WorkgroupSize, which overrides the modes.
  Attr blockSize;
  /// Before version 1.4 an entry point does not list its resources, and has all the module's.
  SmallVector<GlobalVariableOp> variables;
};

/// The kernel makes what the entry point's function takes for granted, and calls it.
class KernelBuilder {
public:
  KernelBuilder(ModuleConverter& module, EntryPointOp entry, const EntryFacts& facts)
      : module(module), types(module.types), entry(entry), source(module.find(entry.fn())), variables(facts.variables) {
    types.user = source.location();
    if (!source.is(Func) || source.region().empty()) fail(entry, "needs a function with a body");
    for (const Type type : functionInputs(FuncOp(source).functionType())) parameters.push_back(types.convert(type));
    const Attr name = entry.attr("name").is(kind::String) ? entry.attr("name") : leafName(entry.fn());
    findResources(name.bytes());
    if (module.calls.symbols.find(name)) fail(entry, "has the name of another entry point");
    kernel =
        module.addFunction(name.bytes(), ll::functionType(module.context, ll::voidType(module.context), parameters),
                           true, source.location());
    kernel.setCConv(ll::CConv::spir_kernelcc);
    kernel.setConvergent(true);
    if (module.slots.hasSizes)
      kernel.setAttr(bufferSizesMark, integerAttr(module.context, types::i32, static_cast<int64_t>(buffers.size())));
    for (const OpRef mode : facts.modes) applyMode(mode);
    if (facts.blockSize) setBlock([&](unsigned axis) { return module.numberOf(facts.blockSize, axis); });
  }

  void addBody() {
    Builder builder(*kernel.region().body, kernel.region().entry(), source.location());
    BodyConverter body(module, builder.body, builder);
    for (const Value value : builder.body.arguments(builder.block)) arguments.emplace_back(builder, value);
    SmallVector<Value> passed(builder.body.arguments(builder.block).take_front(firstBuffer));
    if (module.slots.count != 0) passed.push_back(fillSlots(body).value);
    clearSharedMemory(body);
    const ll::FuncOp callee(module.counterpart(source));
    ll::call(builder, callee, passed).setAttr(Common::ArgAttrs, callee.argAttrs());
    addReturn(builder);
    if (!callee.argAttrs()) return;
    SmallVector<Attr> attributes(callee.argAttrs().children().take_front(firstBuffer));
    attributes.resize(parameters.size(), dictionaryAttr(module.context, {}));
    kernel.setArgAttrs(arrayAttr(module.context, attributes));
  }

private:
  /// A set, a binding and an element.
  using Binding = std::array<uint64_t, 3>;

  static Binding bindingOf(GlobalVariableOp variable, uint64_t element) {
    if (!variable.hasBinding()) fail(variable, "is a buffer without a binding");
    return {variable.hasDescriptorSet() ? uint32_t(variable.descriptorSet()) : 0, uint32_t(variable.binding()),
            element};
  }

  void findResources(std::string_view name) {
    firstBuffer = parameters.size();
    for (const GlobalVariableOp variable : variables) {
      for (uint64_t n = 0; isBuffer(variable) && n < module.buffersIn(variable).value_or(1); ++n)
        buffers[bindingOf(variable, n)];
      if (storageOf(variable) != StorageClass::PushConstant) continue;
      if (pushed)
        fail(variable, "is a second block of push constants, and the entry point does not say which is its own");
      if (!module.storedIn(variable).type.is(TypeStruct))
        fail(variable, "must be a struct, as it holds push constants");
      pushed = variable;
    }
    for (auto& [binding, parameter] : buffers) {
      parameter = parameters.size();
      parameters.push_back(module.pointerType(StorageClass::StorageBuffer));
    }
    const auto given = module.options.pushedParameters.find(name);
    pushedParameters = given == module.options.pushedParameters.end() ? membersOfPushed() : given->second;
    for (const PushedParameter& parameter : pushedParameters) parameters.push_back(parameter.type);
    if (module.slots.hasSizes) parameters.append(buffers.size(), types::i64);
  }

  std::vector<PushedParameter> membersOfPushed() const {
    std::vector<PushedParameter> members;
    const Stored block = pushed ? module.storedIn(pushed) : Stored();
    for (uint64_t n = 0; pushed && n < types.countOf(block.type); ++n) {
      const Stored part = types.memberOf(block, n);
      members.push_back({types.offsetIn(block, n), isComposite(part.type)
                                                       ? typeOfBytes(module.context, extentOf(types, part))
                                                       : types.convert(part.type)});
    }
    return members;
  }

  void setBlock(function_ref<uint64_t(unsigned)> sizeAlong) const {
    std::array<int32_t, 3> block = {};
    for (unsigned axis = 0; axis < 3; ++axis) block[axis] = static_cast<int32_t>(sizeAlong(axis));
    kernel.setReqdWorkGroupSize(denseArrayAttr(module.context, ArrayRef<int32_t>(block)));
  }

  void applyMode(OpRef op) const {
    const auto mode = static_cast<ExecutionMode>(op.number(op.def().field("execution_mode")));
    const auto value = [&](unsigned n) {
      if (n >= op.attr("values").children().size()) fail(op, "has too few values");
      return module.numberOf(op.attr("values").child(n));
    };
    if (mode == ExecutionMode::LocalSize || mode == ExecutionMode::LocalSizeId) setBlock(value);
    if (mode == ExecutionMode::SubgroupSize) kernel.setIntelReqdSubGroupSize(static_cast<int32_t>(value(0)));
    using enum ExecutionMode;
    if (llvm::is_contained({RoundingModeRTZ, RoundingModeRTPINTEL, RoundingModeRTNINTEL, DenormFlushToZero}, mode))
      fail(op, "asks for {}, which a kernel cannot have", mode);
  }

  Term fillSlots(BodyConverter& body) const {
    const Slots& slots = module.slots;
    body.slots =
        body.allocate(ll::arrayType(module.context, slots.count + (slots.hasSizes ? slots.buffers : 0), types::i64));
    const Term none(body.builder, body.builder.emit(ll::Zero, module.pointerType(StorageClass::StorageBuffer)));
    std::vector<std::optional<size_t>> bound(slots.buffers);
    for (const GlobalVariableOp variable : variables) {
      const unsigned first = slots.first.lookup(variable.id());
      for (uint64_t n = 0; isBuffer(variable) && n < module.buffersIn(variable).value_or(1); ++n)
        bound[first + n] = buffers.at(bindingOf(variable, n));
      if (isOnStack(variable)) opencl::store(makeVariable(body, variable), body.slot(first));
    }
    for (const auto [n, parameter] : llvm::enumerate(bound)) {
      opencl::store(parameter ? arguments[*parameter] : none, body.slot(n));
      if (!slots.hasSizes) continue;
      const Term size = parameter ? ArrayRef(arguments).take_back(buffers.size())[*parameter - firstBuffer]
                                  : legal::integer(body.builder, 64, 0);
      opencl::store(size, body.slot(slots.count + n));
    }
    return body.slots;
  }

  Term makeVariable(BodyConverter& body, GlobalVariableOp variable) const {
    const Stored stored = module.storedIn(variable);
    const uint64_t alignment = std::max<uint64_t>(types.layout.alignment(types.convert(stored.type)), 8);
    const Term address = body.allocate(types.storageFor(stored), alignment);
    if (variable.initializer())
      body.store({address, stored, alignment}, body.constant(variable.initializer(), stored.type));
    if (variable != pushed) return address;
    // A shader may read the gaps between the parameters too.
    const uint64_t size = types.sizeOf(stored);
    clear(address, size);
    for (const auto [parameter, argument] :
         llvm::zip(pushedParameters, ArrayRef(arguments).drop_front(firstBuffer + buffers.size())))
      if (parameter.offset + types.layout.storeSize(parameter.type) <= size)
        opencl::store(argument, address.offset(static_cast<int64_t>(parameter.offset)),
                      llvm::MinAlign(alignment, parameter.offset));
    return address;
  }

  void clearSharedMemory(BodyConverter& body) const {
    if (llvm::none_of(variables, isClearedShared)) return;
    legal::when(body.linearId().equals(0), {}, [&](MutableArrayRef<Term>) {
      for (const GlobalVariableOp variable : llvm::make_filter_range(variables, isClearedShared)) {
        const Place place = body.placeOfVariable(variable);
        clear(place.address, types.sizeOf(place.stored));
      }
    });
    body.barrier();
  }

  ModuleConverter& module;
  Types& types;
  EntryPointOp entry;
  OpRef source;
  ll::FuncOp kernel{OpRef()};
  SmallVector<GlobalVariableOp> variables;
  OpRef pushed;
  std::vector<PushedParameter> pushedParameters;
  /// The parameter of each.
  std::map<Binding, size_t> buffers;
  size_t firstBuffer = 0;
  SmallVector<Type> parameters;
  SmallVector<Term> arguments;
};

} // namespace

void addKernels(ModuleConverter& module) {
  assignSlots(module);
  DenseMap<Attr, EntryFacts> facts;
  Attr blockSize;
  size_t entryPoints = 0;
  SmallVector<GlobalVariableOp> variables;
  for (const OpRef op : module.contents) {
    entryPoints += op.is(EntryPoint) ? 1 : 0;
    if (isBuffer(op) || isOnStack(op) || isClearedShared(op)) variables.emplace_back(op);
    if (op.is(DeclareExecutionMode) || op.is(ExecutionModeId)) facts[op.attr("fn")].modes.push_back(op);
    const Attr builtIn = op.is(GlobalVariable) || !symbolName(op) ? Attr() : op.attr("built_in");
    if (builtIn.is(kind::String) && builtIn.bytes() == "WorkgroupSize")
      blockSize = symbolRefAttr(module.context, symbolName(op));
  }
  const Attr vce = module.module.attr("vce_triple");
  std::vector<KernelBuilder> kernels;
  for (const OpRef op : module.contents) {
    const auto entry = op.as<EntryPointOp>();
    if (!entry ||
        (entry.executionModel() != ExecutionModel::GLCompute && entry.executionModel() != ExecutionModel::Kernel))
      continue;
    EntryFacts& own = facts[entry.fn()];
    own.blockSize = blockSize;
    const bool isListing = entryPoints > 1 && vce.is(Vce) && VceAttr(vce).version() >= Version::v1_4;
    own.variables = isListing ? listedBy(module, entry) : variables;
    kernels.emplace_back(module, entry, own);
  }
  if (kernels.empty()) fail(module.module.location(), "the module has no compute entry point");
  // Only now, so that no function takes a kernel's name.
  for (KernelBuilder& kernel : kernels) kernel.addBody();
}

Term BodyConverter::sizeOfBuffer(Term address) {
  Term size = legal::integer(builder, 64, 0);
  for (unsigned n = 0; n < module.slots.buffers; ++n) {
    const Term isIt = opencl::load(address.type(), slot(n)).equals(address);
    size = isIt.select(opencl::load(types::i64, slot(module.slots.count + n)), size);
  }
  return size;
}

Term BodyConverter::builtIn(GlobalVariableOp variable) {
  if (const auto known = builtIns.find(variable.id()); known != builtIns.end()) return known->second;
  const Stored stored = module.storedIn(variable);
  return builtIns[variable.id()] = atStart([&] {
           const Term address = allocate(types.storageFor(stored));
           store({address, stored, types.leastAlignment(stored)}, valueOfInput(*this, variable, stored.type));
           return address;
         });
}

} // namespace skerry::spirv::to_llvm
