// ensure-debug-info-scope-on-llvm-func: makes up a subprogram for each function that has none, so that its ops'
// locations become line tables.
#include "dialects/llvm/debug_info.h"
#include "dialects/llvm/globals.ops.h"
#include "ir/node_draft.h"
#include "ir/walk.h"
#include "passes/mlir/passes.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Support/Path.h>

namespace skerry::mlir {
namespace {

/// The file location that says where an op is in its function: of a call site, the caller's.
Attr ownFileLoc(Attr location) {
  if (location.is(kind::FileLoc)) return location;
  if (location.is(kind::NameLoc) || location.is(kind::CallSiteLoc)) return ownFileLoc(location.child(1));
  if (location.is(kind::FusedLoc))
    for (const Attr member : location.children().drop_front())
      if (const Attr found = ownFileLoc(member)) return found;
  return {};
}

class ScopeMaker {
public:
  ScopeMaker(OpRef module, ll::DIEmissionKind emission) : context(module.context()) {
    type = NodeDraft(context, ll::DISubroutineType)
               .setNumber(ll::DISubroutineTypeAttr::Field::callingConvention, llvm::dwarf::DW_CC_normal)
               .finish();
    using Field = ll::DICompileUnitAttr::Field;
    const Attr location = locationAttr(context, module.location());
    unit = ll::findMetadata(location, [](Attr metadata) { return metadata.is(ll::DICompileUnit); });
    if (unit) return;
    unit = NodeDraft(context, ll::DICompileUnit)
               .set(Field::id, distinctAttr(context))
               .setNumber(Field::sourceLanguage, llvm::dwarf::DW_LANG_C)
               .set(Field::file, fileOf(ownFileLoc(location)))
               .set(Field::producer, stringAttr(context, "MLIR"))
               .set(Field::isOptimized, boolAttr(context, true))
               .setNumber(Field::emissionKind, emission)
               .finish();
  }

  void visit(OpRef op) {
    if (op.is(ll::Func)) addScopes(ll::FuncOp(op));
    if (op.is(ll::Func) && !op.region().body->hasInnerBodies()) return;
    for (unsigned i = 0; i < op.regionCount(); ++i) forEachOp(op.region(i), [&](OpRef inner) { visit(inner); });
  }

private:
  void addScopes(ll::FuncOp function) {
    const Attr location = locationAttr(context, function.location()), place = ownFileLoc(location);
    Attr scope = ll::subprogramOf(function);
    if (!scope) {
      scope = subprogramFor(function, place);
      function.node().location = function.location().with(fusedLoc(context, {location}, scope));
    }
    walk(function, [&](OpRef op) {
      if (op != function) op.node().location = scoped(op.location(), scope, place);
    });
  }

  Attr fileOf(Attr fileLoc) {
    Attr& file = files[fileLoc ? fileLoc.child(0) : Attr()];
    if (file) return file;
    const llvm::StringRef path = fileLoc ? fileLoc.child(0).bytes() : "<unknown>";
    return file = ll::DIFileAttr::get(context, stringAttr(context, llvm::sys::path::filename(path)),
                                      stringAttr(context, llvm::sys::path::parent_path(path)));
  }

  Attr subprogramFor(ll::FuncOp function, Attr place) {
    using Field = ll::DISubprogramAttr::Field;
    using enum ll::DISubprogramFlags;
    const Attr file = place ? fileOf(place) : ll::DICompileUnitAttr(unit).file();
    const bool isDefined = !function.region().empty();
    NodeDraft draft(context, ll::DISubprogram);
    if (isDefined) draft.set(Field::id, distinctAttr(context)).set(Field::compileUnit, unit);
    return draft.set(Field::scope, file)
        .set(Field::name, function.symName())
        .set(Field::linkageName, function.symName())
        .set(Field::file, file)
        .setNumber(Field::line, place ? lineOf(place) : 1)
        .setNumber(Field::scopeLine, place ? lineOf(place) : 1)
        .setNumber(Field::subprogramFlags, uint64_t(Optimized) | (isDefined ? uint64_t(Definition) : 0))
        .set(Field::type, type)
        .finish();
  }

  /// `location` in a scope for its own file; of a call site, the callee alone.
  Attr inOwnFile(Attr location, Attr outer) {
    const Attr place = ownFileLoc(location);
    if (!place) return location;
    using Field = ll::DILexicalBlockFileAttr::Field;
    NodeDraft draft(context, ll::DILexicalBlockFile);
    const Attr scope =
        draft.set(Field::scope, outer).set(Field::file, fileOf(place)).setNumber(Field::discriminator, 0).finish();
    return fusedLoc(context, {location.is(kind::CallSiteLoc) ? inOwnFile(location.child(0), scope) : location}, scope);
  }

  Location scoped(Location original, Attr subprogram, Attr functionPlace) {
    // Most ops lie in their function's file, and need no attribute made of their place.
    if (const Attr file = pendingFile(context, original); file && (!functionPlace || file == functionPlace.child(0)))
      return original;
    const Attr location = locationAttr(context, original);
    if (location.is(kind::CallSiteLoc))
      return original.with(callSiteLoc(context, inOwnFile(location.child(0), subprogram), location.child(1)));
    const Attr place = ownFileLoc(location);
    const bool isElsewhere = place && functionPlace && place.child(0) != functionPlace.child(0);
    return isElsewhere ? original.with(inOwnFile(location, subprogram)) : original;
  }

  Context& context;
  Attr unit, type;
  /// By their paths.
  llvm::SmallDenseMap<Attr, Attr> files;
};

} // namespace

void ensureDebugScopes(OpRef module, ll::DIEmissionKind emission) { ScopeMaker(module, emission).visit(module); }

} // namespace skerry::mlir
