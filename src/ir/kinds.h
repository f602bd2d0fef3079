// The builtin types, attributes and locations, and what the parts of each one's node hold.
#pragma once

#include "ir/attr.h"

namespace skerry::kind {

// Types. `dims` are int64s in the bytes, with `dynamicSize` for `?`.
inline constexpr Kind IntegerType{0};        ///< value: width | Signedness << 32
inline constexpr Kind FloatType{1};          ///< value: FloatKind
inline constexpr Kind IndexType{2};          //
inline constexpr Kind NoneType{3};           //
inline constexpr Kind FunctionType{4};       ///< value: input count; children: inputs, results
inline constexpr Kind VectorType{5};         ///< children: element; dims; value: a bit for each scalable dim
inline constexpr Kind TensorType{6};         ///< children: element, encoding or null; dims
inline constexpr Kind UnrankedTensorType{7}; ///< children: element
inline constexpr Kind MemRefType{8};         ///< children: element, layout or null, memory space or null; dims
inline constexpr Kind UnrankedMemRefType{9}; ///< children: element, memory space or null
inline constexpr Kind ComplexType{10};       ///< children: element
inline constexpr Kind TupleType{11};         ///< children: elements
inline constexpr Kind OpaqueType{12};        ///< children: dialect name; bytes: the text after it
inline constexpr Kind LastBuiltinType = OpaqueType;

// Attributes.
inline constexpr Kind Unit{16};
inline constexpr Kind Integer{17};        ///< children: type; value: low 64 bits, zero-extended; bytes: all, if wider
inline constexpr Kind Float{18};          ///< As Integer, holding the bits.
inline constexpr Kind String{19};         ///< bytes; children: its type, if it has one
inline constexpr Kind Array{20};          ///< children
inline constexpr Kind Dictionary{21};     ///< children: name, value, name, value…, sorted by name
inline constexpr Kind SymbolRef{22};      ///< children: the names, outermost first
inline constexpr Kind DenseArray{23};     ///< children: element type; bytes: elements
inline constexpr Kind DenseElements{24};  ///< children: shaped type; value: is a splat; bytes: see `elementBytes`
inline constexpr Kind DenseStrings{25};   ///< children: shaped type, strings; value: is a splat
inline constexpr Kind DenseResource{26};  ///< children: shaped type; bytes: the key of `Context::resource`
inline constexpr Kind SparseElements{27}; ///< children: shaped type, indices, values
inline constexpr Kind StridedLayout{28};  ///< value: offset; bytes: int64 strides
inline constexpr Kind AffineExpr{29};     ///< Only inside the next two; see ir/affine.h.
inline constexpr Kind AffineMap{30};      ///< value: dims | symbols << 32; children: results
inline constexpr Kind IntegerSet{31};     ///< As AffineMap; bytes: whether each constraint is an equality
inline constexpr Kind Opaque{32};         ///< children: dialect name, type; bytes: the text after the name
inline constexpr Kind Distinct{33};       ///< children: the referenced attribute; value: makes it unique

// Locations.
inline constexpr Kind UnknownLoc{40};
inline constexpr Kind FileLoc{41}; ///< children: file name; value: line | column << 32; bytes: uint32 end line, column
inline constexpr Kind NameLoc{42}; ///< children: name, location
inline constexpr Kind CallSiteLoc{43}; ///< children: callee, caller
inline constexpr Kind FusedLoc{44};    ///< children: metadata or null, locations

/// Never seen by users: an op's discardable attributes and then its attribute slots.
inline constexpr Kind OpAttrs{48};

} // namespace skerry::kind

namespace skerry {

constexpr bool isDialectKind(Kind kind) { return kind > kind::OpAttrs; }

} // namespace skerry
