// Handles to interned attributes and types. Equal values have equal handles.
#pragma once

#include "support/adt.h"

namespace skerry {

/// Which attribute or type a node is: a constant of `kind::`, or of a dialect's table.
enum class Kind : uint16_t {};

/// Every attribute and type has one shape: a scalar, child nodes and bytes. The last two follow the header.
/// So walking, hashing and rewriting are written once, and each kind only says what its parts mean.
struct alignas(8) AttrNode {
  Kind kind;
  uint16_t depth : 14; ///< One more than its deepest child's; saturates. A named node has its body's.
  uint16_t isType : 1;
  uint16_t isNamed : 1; ///< See Context::internNamed.
  uint32_t id;          ///< Dense, in order of creation: for side tables and for a stable order.
  uint32_t childCount;
  uint32_t byteCount;
  uint64_t value;
};

class Type;

/// An attribute, a location or a type; a type used as an attribute is the same node. May be null.
class Attr {
public:
  constexpr Attr() = default;
  constexpr explicit Attr(const AttrNode* node) : node(node) {}
  constexpr explicit operator bool() const { return node != nullptr; }
  constexpr bool operator==(const Attr&) const = default;

  Kind kind() const { return node->kind; }
  bool is(Kind kind) const { return node && node->kind == kind; }
  bool isType() const { return node && node->isType; }
  bool isNamed() const { return node->isNamed; }
  inline Type asType() const;
  uint32_t id() const { return node->id; }
  unsigned depth() const { return node->depth; }
  const AttrNode* raw() const { return node; }

  uint64_t value() const { return node->value; }
  ArrayRef<Attr> children() const { return {reinterpret_cast<const Attr*>(node + 1), node->childCount}; }
  Attr child(size_t i) const { return children()[i]; }
  /// Aligned to 8, and followed by a NUL.
  std::string_view bytes() const { return {reinterpret_cast<const char*>(children().end()), node->byteCount}; }
  template <class T>
  ArrayRef<T> bytesAs() const {
    return {reinterpret_cast<const T*>(children().end()), node->byteCount / sizeof(T)};
  }

  /// This node as the generated view `View`, which is null if the node is of another kind.
  template <class View>
  View as() const {
    return View(is(View::code) ? *this : Attr());
  }

protected:
  const AttrNode* node = nullptr;
};

class Type : public Attr {
public:
  using Attr::Attr;
};

inline Type Attr::asType() const {
  assert(!node || isType());
  return Type(node);
}

inline ArrayRef<Type> asTypes(ArrayRef<Attr> attrs) { return {static_cast<const Type*>(attrs.data()), attrs.size()}; }
inline ArrayRef<Attr> asAttrs(ArrayRef<Type> types) { return {types.data(), types.size()}; }

/// The node as MLIR text, for messages. Defined with the printer.
std::string toString(Attr attr);

} // namespace skerry

template <class Handle>
  requires std::derived_from<Handle, skerry::Attr>
struct llvm::DenseMapInfo<Handle> {
  using Pointer = DenseMapInfo<const skerry::AttrNode*>;
  static Handle getEmptyKey() { return Handle(Pointer::getEmptyKey()); }
  static Handle getTombstoneKey() { return Handle(Pointer::getTombstoneKey()); }
  static unsigned getHashValue(Handle key) { return Pointer::getHashValue(key.raw()); }
  static bool isEqual(Handle a, Handle b) { return a == b; }
};
