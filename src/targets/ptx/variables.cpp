#include "targets/ptx/variables.h"

#include "dialects/llvm/attributes.ops.h"
#include "dialects/llvm/build.h"
#include "dialects/llvm/kernels.h"
#include "dialects/llvm/symbols.h"

namespace skerry::ptx {
namespace {

/// MLIR gives dynamic shared memory internal linkage, but to PTX it is that only if it is external.
bool isDefined(ll::GlobalOp global) {
  if (ll::isDynamicShared(global)) return false;
  const bool isExternal = global.linkage() == ll::Linkage::external || global.linkage() == ll::Linkage::extern_weak;
  return global.value() || !global.region().empty() || !isExternal;
}

uint64_t alignmentOf(ll::GlobalOp global, const ll::DataLayout& layout) {
  const uint64_t stated = global.number(Common::Alignment);
  return stated != 0 ? stated : layout.preferredAlignment(global.globalType());
}

/// Front ends give shared variables an undefined value, or none.
bool asksForZeros(ll::GlobalOp global) {
  if (const Value result = ll::initializerResult(global)) {
    const OpRef source = global.region().body->definition(result);
    return source.is(ll::Zero) || source.is(ll::Constant);
  }
  return global.value() && !global.value().is(ll::UndefValue) && !global.value().is(ll::PoisonValue);
}

void checkSharedVariable(OpRef global, const ll::ConstantImage& image) {
  if (!image.isZero()) fail(global, "is in shared memory, which has no initial value");
  if (asksForZeros(ll::GlobalOp(global)))
    warn(global.context(), global.location(),
         "shared memory has no initial value, so this variable does not start as zero");
}

/// llvm.used and its like keep symbols alive, and are no variables themselves.
bool isListOfSymbols(OpRef global) { return symbolName(global).bytes().starts_with("llvm."); }

} // namespace

VariableWriter::VariableWriter(ModuleState& module, OpRef root, TextBuffer& out) : module(module), out(out) {
  const Attr named = lookup(root.discardableAttrs(), "llvm.named_metadata");
  const Attr annotations = named.is(kind::Dictionary) ? lookup(named, "nvvm.annotations") : Attr();
  // Each is a symbol, and then pairs of a name and a number.
  for (const Attr node : annotations.is(kind::Array) ? annotations.children() : ArrayRef<Attr>()) {
    if (!node.is(kind::Array) || node.children().empty() || !node.child(0).is(kind::SymbolRef)) continue;
    for (const Attr word : node.children())
      if (word.is(kind::String) && word.bytes() == "managed") managed.insert(leafName(node.child(0)));
  }
}

/// Whole words make the text shorter, and are how PTX before 7.1 holds an address.
unsigned VariableWriter::elementSize(OpRef global, const ll::ConstantImage& image) const {
  const ll::GlobalOp variable(global);
  const ll::DataLayout& layout = module.target.layout;
  if (image.isZero()) return 1;
  const auto size = static_cast<unsigned>(
      llvm::MinAlign(llvm::MinAlign(layout.size(variable.globalType()), alignmentOf(variable, layout)), 8));
  const bool holdsWholeAddresses = llvm::all_of(image.relocations, [&](const auto& entry) {
    return size == 8 && entry.second.size == 8 && entry.first % 8 == 0;
  });
  return holdsWholeAddresses ? size : 1;
}

void VariableWriter::writeHeader(OpRef global, const ll::ConstantImage& image, bool isDefinition) {
  const ll::GlobalOp variable(global);
  const ll::DataLayout& layout = module.target.layout;
  const uint64_t size = layout.size(variable.globalType()), element = elementSize(global, image);
  if (variable.threadLocal()) fail(global, "is thread-local, which is not supported for PTX");
  const std::string_view linkage = linkageDirective(global, isDefinition);
  // Only a visible variable can be declared ahead.
  out << (linkage.empty() && states[global.id()] == State::Declared ? ".visible " : linkage)
      << qualifier(spaceOfVariable(global)) << (managed.contains(symbolName(global)) ? " .attribute(.managed)" : "")
      << " .align " << alignmentOf(variable, layout) << (element == 1 && image.relocations.empty() ? " .b" : " .u")
      << 8 * element << " " << module.symbols.nameOf(global).bytes() << "[";
  if (size != 0 || isDefinition) out << std::max<uint64_t>(size / element, 1);
  out << "]";
}

void VariableWriter::writeAddress(OpRef global, const ll::Relocation& relocation) {
  const OpRef symbol = module.symbols.find(relocation.symbol, global);
  // No library defines what C++ puts in the slot of a function that cannot be called.
  const std::string_view name = relocation.symbol.bytes();
  if ((name == "__cxa_pure_virtual" || name == "__cxa_deleted_virtual") && symbol.region().empty())
    return out.append('0');
  const Space space = module.symbols.use(symbol).space;
  const bool isMadeGeneric = space != Space::Generic && relocation.space == 0;
  if (space == Space::Shared)
    fail(global, "holds the address of '{}', which is in shared memory and has none until a launch",
         relocation.symbol.bytes());
  if (!isMadeGeneric && relocation.space != static_cast<unsigned>(space) && symbol.is(ll::Global))
    fail(global, "holds the address of '{}' in a space that it is not in", relocation.symbol.bytes());
  out << (isMadeGeneric ? "generic(" : "") << module.symbols.nameOf(symbol).bytes() << (isMadeGeneric ? ")" : "");
  if (relocation.addend != 0) (out << "+").appendSigned(relocation.addend);
}

void VariableWriter::writeValues(OpRef global, const ll::ConstantImage& image) {
  const unsigned element = elementSize(global, image);
  uint64_t end = image.bytes.find_last_not_of('\0') + 1;
  if (!image.relocations.empty())
    end = std::max(end, image.relocations.rbegin()->first + image.relocations.rbegin()->second.size);
  auto next = image.relocations.begin();
  for (uint64_t at = 0; at < end; at += element) {
    out << (at == 0 ? " = {" : at / element % 32 == 0 ? ",\n\t" : ", ");
    if (next == image.relocations.end() || at < next->first) {
      out << image.bitsAt(8 * at, 8 * element).getZExtValue();
      continue;
    }
    if (element == 1) {
      module.target.require(global, since(Chip::sm_50, 71));
      out << "0xFF" << std::string(2 * (at - next->first), '0') << "(";
    }
    writeAddress(global, next->second);
    if (element == 1) out << ")";
    if (at + element == next->first + next->second.size) ++next;
  }
  out << "}";
}

void VariableWriter::write(OpRef global) {
  struct Pending {
    OpRef global;
    std::optional<ll::ConstantImage> image;
  };
  std::vector<Pending> stack{{global, {}}};
  while (!stack.empty()) {
    const OpRef current = stack.back().global;
    State& state = states.grow(current.id());
    if (std::optional<ll::ConstantImage>& image = stack.back().image) {
      if (spaceOfVariable(current) == Space::Shared) checkSharedVariable(current, *image);
      if (!isListOfSymbols(current)) {
        writeHeader(current, *image, isDefined(ll::GlobalOp(current)));
        if (!image->isZero()) writeValues(current, *image);
        out << ";\n";
      }
      state = State::Written;
      stack.pop_back();
    } else if (state != State::Unseen) {
      // Variables that hold each other's addresses: one is declared ahead.
      if (std::exchange(state, std::max(state, State::Declared)) == State::Waiting) {
        writeHeader(current, ll::imageOf(current, module.target.layout), false);
        out << ";\n";
      }
      stack.pop_back();
    } else {
      state = State::Waiting;
      image = ll::imageOf(current, module.target.layout);
      SmallVector<OpRef, 4> held;
      for (const auto& [offset, relocation] : image->relocations)
        held.push_back(module.symbols.find(relocation.symbol, current));
      for (const OpRef symbol : llvm::reverse(held))
        if (symbol.is(ll::Global)) stack.push_back({symbol, {}});
    }
  }
}

} // namespace skerry::ptx
