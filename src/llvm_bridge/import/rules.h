// What LLVM's attributes and metadata become in the dialect, whichever reader found them. Metadata comes in the plain
// form of llvm_bridge/extensions.h.
#pragma once

#include "ir/builder.h"
#include "llvm_bridge/import.h"
#include "llvm_bridge/intrinsics.h"

#include <llvm/IR/Attributes.h>

namespace skerry::importing {

struct RawAttribute {
  llvm::Attribute::AttrKind kind = llvm::Attribute::None; ///< None for a string attribute.
  llvm::StringRef name = {}, text = {};                   ///< Of a string attribute.
  uint64_t number = 0;                                    ///< In LLVM's encoding.
  Attr value = {};                                        ///< A type, or an #llvm.constant_range.
};

struct Attachment {
  std::string_view kind;
  Attr node; ///< Null if it has no plain form.
};

struct ModuleFacts {
  std::string_view dataLayout, triple, assembly;
  /// Each node of each named metadata, in order.
  SmallVector<Attachment, 8> named;
};

class Rules {
public:
  /// Ops go to the end of `destination`, a builtin.module or gpu.module.
  Rules(OpRef destination, const ImportOptions& options)
      : context(destination.context()), options(options),
        top(*destination.region().body, destination.region().entry()) {}
  virtual ~Rules() = default;

  // attribute_rules.cpp

  void addFunctionAttrs(ArrayRef<RawAttribute> attributes, AttrDraft& attrs);
  void addCallSiteAttrs(ArrayRef<RawAttribute> attributes, OpState& call);
  Attr parameterDictionary(ArrayRef<RawAttribute> attributes);
  /// Sets `arg_attrs` and `res_attrs`, unless all their dictionaries are empty.
  void addParameterAttrs(ArrayRef<Attr> parameters, Attr result, OpState& state) const;
  /// As in a function's `passthrough`; null if there are none.
  Attr passthrough(ArrayRef<RawAttribute> attributes);

  // metadata_rules.cpp

  /// For an instruction, a function or a variable.
  void addMetadata(ArrayRef<Attachment> attachments, OpState& state);
  Attr aliasScope(Attr scope);
  /// Whether an instruction of the function being read is in this alias scope or access group.
  virtual bool isMentioned(Attr /*scopeOrGroup*/) { return true; }

  // module_rules.cpp

  /// The module's attributes, flags and linker options.
  void describeModule(const ModuleFacts& facts);
  /// The one table of all the comdats, each with its kind.
  void addComdats(ArrayRef<std::pair<std::string_view, uint64_t>> comdats);
  Attr comdatRef(std::string_view name) const;

  Attr string(std::string_view text) const { return stringAttr(context, text); }
  void setExtension(AttrDraft& attrs, std::string_view name, Attr value) const {
    if (value) attrs.set(string(name), value);
  }
  /// For a hint that is dropped: compiling does not mention it.
  void warnOfHint(std::string message) const {
    if (!options.forCompiling) warn(context, here, std::move(message));
  }
  /// For what --emit-expensive-warnings asks to hear of.
  void warnIfAsked(std::string message) const {
    if (options.emitExpensiveWarnings) warn(context, here, std::move(message));
  }

  Context& context;
  const ImportOptions options;
  /// Appends to the destination module.
  Builder top;
  /// The location of what is being converted.
  Location here;
  /// What a metadata node has become, by the node and the kind of attribute that it was read as.
  DenseMap<std::pair<Attr, unsigned>, Attr> readings;
};

/// The op that calls of the intrinsic with this base name become, if their arguments are plain; null if there is none.
const IntrinsicVariant* importedVariant(std::string_view name);

/// An array of what `convert` gives for each operand of a node; null if that is ever null, or `list` is no node.
Attr mapList(Context& context, Attr list, function_ref<Attr(Attr)> convert);

/// The tensor or vector with the shape of nested arrays and a vector; null unless they hold numbers.
Type shapedType(Context& context, Type type);

/// A global that has only a number is named by this and a number.
inline constexpr std::string_view namelessGlobalPrefix = "mlir.llvm.nameless_global_";

/// Larger constant indices of a getelementptr stay operands, as in MLIR.
inline constexpr unsigned constantIndexBits = 29;

} // namespace skerry::importing
