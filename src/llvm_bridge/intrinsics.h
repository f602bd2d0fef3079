// What the `intrinsic` column of the op tables becomes (docs/op-tables.md). A name with fields in it is expanded at
// build time to one variant for each choice, so export picks a variant by its conditions, and import by its name.
#pragma once

#include "dialects/llvm/field_key.h"
#include "ir/op_ref.h"

namespace skerry {

class FunctionExporter;

struct IntrinsicCondition {
  enum class Test : uint8_t {
    Set,    ///< Present, and not the boolean false.
    Unset,  //
    Equals, ///< An attribute whose number is `value`.
    HasType ///< The `typeKey` of the group's first value is `type`.
  };
  FieldRef field;
  Test test;
  int64_t value = 0;
  std::string_view type = {};
};

struct IntrinsicArgument {
  /// What is passed if there is no field, or it is absent.
  enum class Fallback : uint8_t { Nothing, Number, Undef, Poison };
  FieldRef field;
  bool passesPresence = false; ///< Passes whether the field is set, in place of its value.
  Fallback fallback = Fallback::Nothing;
  int64_t number = 0;
};

struct IntrinsicVariant {
  std::string_view name; ///< In full, without an overload suffix: "llvm.nvvm.shfl.sync.up.f32".
  Opcode opcode;
  std::span<const IntrinsicCondition> conditions;
  std::span<const IntrinsicArgument> arguments;
};

using ExportHook = void (*)(FunctionExporter&, OpRef);

// Generated.
/// Sorted by opcode, then in the row's order.
extern const std::span<const IntrinsicVariant> intrinsicVariants;
/// Indices of the above, sorted by name.
extern const std::span<const uint16_t> intrinsicVariantsByName;
/// The hook of a row with `%custom`; null for any other.
ExportHook exportHookOf(Opcode opcode);

bool isSet(OpRef op, FieldRef field);

ArrayRef<IntrinsicVariant> variantsOf(Opcode opcode);
/// The first variant whose conditions the op meets; null if there is none.
const IntrinsicVariant* variantFor(OpRef op);
/// Every variant with this name. LLVM may know the intrinsic of a row under a newer name, or not at all.
SmallVector<const IntrinsicVariant*, 2> variantsNamed(std::string_view name);

} // namespace skerry
