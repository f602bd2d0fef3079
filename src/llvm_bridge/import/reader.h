// Has LLVM read and check a .ll or .bc file, and finds the line of what it complains about.
//
// LLVM keeps no positions, so an origin is an entity's number: 0 is the file; then come the variables, the aliases, the
// ifuncs and the functions, each function followed by its instructions. The text is parsed again to find their lines.
#pragma once

#include "llvm_bridge/arena.h"
#include "llvm_bridge/import.h"

namespace llvm {
class Function;
class LLVMContext;
class Module;
} // namespace llvm

namespace skerry::importing {

/// `LlvmArena::run`, for work that reads `source`.
void runReading(LlvmArena& arena, const Source& source, function_ref<void()> work);

// The modules belong to the arena. Call these inside `runReading`.

/// Makes the origins of `source` entity numbers. LLVM's verifier checks a module with debug information, which the
/// importer takes on trust, and text if `mustVerify`; bitcode has been through it before. Bodies may be left unread.
llvm::Module& readModule(Context& context, LlvmArena& arena, Source& source, bool mustVerify);
/// For a body that is unread. It gets no debug information.
void readBody(llvm::Function& function, Location location);
/// Leaves each function's body to be materialized. `bytes` must outlive the arena's use; `source` is for messages.
llvm::Module& readBitcodeLazily(LlvmArena& arena, const Source& source, std::string_view bytes);

/// Converts what `readModule` gave. Defined in globals.cpp.
Module importModule(Context& context, llvm::Module& source, const Source& file, const ImportOptions& options);

} // namespace skerry::importing
