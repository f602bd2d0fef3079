// The text of a whole module. Functions are written first, since only then is it known what must be declared for them
// and which version they need.
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/symbols.h"
#include "ir/walk.h"
#include "passes/lower_to_llvm.h"
#include "support/timing.h"
#include "targets/ptx/select.h"
#include "targets/ptx/variables.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry::ptx {
namespace {

bool isGridConstant(OpRef function, unsigned index) {
  return static_cast<bool>(ll::argumentAttr(function, index, "nvvm.grid_constant"));
}

void copyParameters(OpRef function, const ll::DataLayout& layout) {
  copyWrittenByvalArguments(function, layout, [&](unsigned index) { return !isGridConstant(function, index); });
}

bool isExported(OpRef symbol) { return !linkageDirective(symbol, true).empty(); }

class ModuleWriter {
public:
  ModuleWriter(OpRef module, const Options& options, const ll::DataLayout& layout)
      : module(module), state(module, options, layout) {}
  Assembly write();

private:
  void writeFunctions();
  void writeVariables();
  void writeAlias(OpRef alias);
  void writeDeclarations();
  void writeFiles();

  OpRef module;
  ModuleState state;
  TextBuffer declarations, variables, definitions;
};

void ModuleWriter::writeFunctions() {
  Timings* timings = module.context().timings;
  forEachOp(module.region(), [&](OpRef op) {
    checkModuleMember(op, "PTX");
    if (!op.is(ll::Func) || op.region().empty()) return;
    {
      const StageTimer timer(timings, "legalize");
      copyParameters(op, state.target.layout);
      legalize(op, state.target);
    }
    const StageTimer timer(timings, "write PTX");
    writeFunction(state, op, definitions);
  });
}

void ModuleWriter::writeVariables() {
  VariableWriter writer(state, module, variables);
  forEachOp(module.region(), [&](OpRef op) {
    const auto global = op.as<ll::GlobalOp>();
    if (!global) return;
    const bool hasValue = global.value() || !global.region().empty();
    if (state.symbols.isUsed(op) || (isExported(op) && hasValue)) writer.write(op);
  });
  if (const Attr text = lookup(module.discardableAttrs(), "llvm.module_asm"); text.is(kind::Array))
    for (const Attr line : text.children()) variables << line.bytes() << "\n";
}

/// Within the module, an alias is just another name for its target.
void ModuleWriter::writeAlias(OpRef alias) {
  if (!isExported(alias)) return;
  const OpRef function = state.symbols.find(symbolName(alias), alias);
  if (!function.is(ll::Func) || isKernel(function) || function.region().empty())
    fail(alias, "can be visible outside a PTX module only if it stands for a device function that is defined there");
  state.target.require(alias, since(Chip::sm_50, 63));
  const Attr name = state.symbols.nameOf(alias);
  writeSignature(state, function, name, declarations);
  declarations << ";\n";
  definitions << ".alias " << name.bytes() << ", " << state.symbols.nameOf(function).bytes() << ";\n";
}

void ModuleWriter::writeDeclarations() {
  DenseSet<Attr> declared;
  forEachOp(module.region(), [&](OpRef op) {
    if (op.is(ll::Alias)) writeAlias(op);
    if (!op.is(ll::Func) || !state.symbols.isUsed(op) || !declared.insert(state.symbols.nameOf(op)).second) return;
    writeSignature(state, op, state.symbols.nameOf(op), declarations);
    declarations << ";\n";
  });
}

/// ptxas takes only ASCII, and no escaped quote.
void ModuleWriter::writeFiles() {
  for (const auto [i, file] : llvm::enumerate(state.files.names)) {
    definitions << ".file " << i + 1 << " \"";
    for (const char c : file.bytes()) {
      if (llvm::isPrint(c) && c != '"' && c != '\\')
        definitions.append(c);
      else
        definitions << format("\\{:03o}", static_cast<unsigned>(static_cast<uint8_t>(c)));
    }
    definitions << "\"\n";
  }
}

Assembly ModuleWriter::write() {
  writeFunctions();
  writeVariables();
  writeDeclarations();
  writeFiles();
  const Target& target = state.target;
  Assembly assembly{
      format(".version {}.{}\n.target {}\n.address_size 64\n\n", target.version / 10, target.version % 10, target.chip),
      target.chip, target.version};
  assembly.text.reserve(assembly.text.size() + declarations.size() + variables.size() + definitions.size());
  assembly.text.append(declarations.text()).append(variables.text()).append(definitions.text());
  return assembly;
}

} // namespace

bool legalizeEarly(OpRef function, const Options& options, const ll::DataLayout& layout) {
  if (isKernel(function)) copyParameters(function, layout);
  return splitVectors(function, Target(options, layout));
}

Assembly emit(OpRef module, const Options& options) {
  const ll::DataLayout layout = ll::DataLayout::of(module, defaultDataLayout);
  if (layout.pointerBits(0) != 64 || layout.pointerBits(1) != 64 || layout.isBigEndian())
    fail(module.location(), "PTX needs a little-endian data layout with 64-bit pointers");
  return ModuleWriter(module, options, layout).write();
}

} // namespace skerry::ptx
