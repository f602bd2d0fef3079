// The builtin attributes: making them and reading them.
#pragma once

#include "ir/types.h"

#include <llvm/Support/MathExtras.h>

namespace skerry {

inline constexpr Attr unitAttr{&fixed::nodes[12]};

/// `value` is truncated or sign-extended to the type's width.
Attr integerAttr(Context& context, Type type, int64_t value);
Attr integerAttr(Context& context, Type type, const APInt& value);
inline Attr boolAttr(Context& context, bool value) { return integerAttr(context, types::i1, value); }
Attr floatAttr(Context& context, Type type, const APFloat& value);
Attr floatAttrFromBits(Context& context, Type type, const APInt& bits);
Attr stringAttr(Context& context, std::string_view text);
Attr arrayAttr(Context& context, ArrayRef<Attr> elements);
/// A flat reference, `@name`, to the string attribute `name`.
Attr symbolRefAttr(Context& context, Attr name);
/// A new attribute that equals no other.
Attr distinctAttr(Context& context, Attr referenced = unitAttr);

/// The type of an integer, float, typed string, opaque or elements attribute; null for any other.
Type typeOf(Attr attr);
/// The bits of an integer or float attribute.
APInt bitsOf(Attr attr);
APFloat floatOf(Attr attr);
/// An integer attribute's low 64 bits, sign-extended from its width. `Attr::value` zero-extends.
inline int64_t signedValue(Attr attr) {
  const unsigned width = bitWidth(attr.child(0).asType());
  return width == 0 ? 0 : llvm::SignExtend64(attr.value(), std::min(width, 64U));
}
/// The name that a symbol reference ends in, as a string attribute.
inline Attr leafName(Attr symbolRef) { return symbolRef.children().back(); }

struct NamedAttr {
  Attr name;
  Attr value;
};

/// Sorts the entries, whose names must differ.
Attr dictionaryAttr(Context& context, MutableArrayRef<NamedAttr> entries);
/// In all of these, a null dictionary is an empty one.
inline ArrayRef<NamedAttr> entries(Attr dictionary) {
  if (!dictionary) return {};
  return {reinterpret_cast<const NamedAttr*>(dictionary.children().data()), dictionary.children().size() / 2};
}
Attr lookup(Attr dictionary, std::string_view name);
/// The dictionary with `name` set to `value`, or removed if that is null.
Attr withEntry(Context& context, Attr dictionary, std::string_view name, Attr value);

Attr denseArrayAttr(Context& context, Type element, std::string_view bytes);
Attr denseArrayAttr(Context& context, ArrayRef<int32_t> values);
Attr denseArrayAttr(Context& context, ArrayRef<int64_t> values);

/// What one element of a dense attribute takes: whole bytes, little-endian, so an i1 takes one.
size_t elementBytes(Type element);
/// `bytes` holds every element, or one. Equal elements are stored once, as a splat.
Attr denseElementsAttr(Context& context, Type shaped, std::string_view bytes);
/// From integer or float attributes.
Attr denseElementsAttr(Context& context, Type shaped, ArrayRef<Attr> elements);
inline bool isSplat(Attr dense) { return dense.value() != 0; }
/// The bits of element `index` of a dense array, or of dense integer or float elements.
APInt elementBits(Attr dense, size_t index);
/// The integer or float attribute of `type` that has these bits.
Attr scalarAttr(Context& context, Type type, const APInt& bits);

} // namespace skerry
