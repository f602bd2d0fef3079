// The constants of MLIR's bytecode, and the layouts that the reader and the writer share.
#pragma once

#include "ir/schema.h"

namespace skerry::bytecode {

inline constexpr std::string_view magic = "ML\xEFR";
/// A file with this producer numbers the distinct attributes in its text entries by their own entries.
inline constexpr std::string_view ownProducer = "Skerry";
inline constexpr uint8_t paddingByte = 0xCB;

/// The first version that has each feature.
namespace since {
inline constexpr unsigned dialectVersions = 1, regionSections = 2, useListOrders = 3, optionalArgumentLocations = 4,
                          opNameCount = 4, properties = 5, nativeSegmentSizes = 6;
} // namespace since

enum class Section : uint8_t {
  Strings,
  Dialects,
  Attributes,
  AttributeSizes,
  Ir,
  Resources,
  ResourceSizes,
  DialectVersion,
  Properties,
};
inline constexpr size_t sectionCount = 9;
inline constexpr uint8_t sectionIsAligned = 0x80;

/// Which parts an op's record has.
enum OpPart : uint8_t {
  HasAttributes = 1 << 0,
  HasResults = 1 << 1,
  HasOperands = 1 << 2,
  HasSuccessors = 1 << 3,
  HasRegions = 1 << 4,
  HasUseListOrders = 1 << 5,
  HasProperties = 1 << 6,
};

enum class ResourceCode : uint8_t { Blob, Bool, String };

enum class AttrCode : uint64_t {
  Array,
  Dictionary,
  String,
  TypedString,
  FlatSymbol,
  SymbolPath,
  Type,
  Unit,
  Integer,
  Float,
  CallSiteLoc,
  FileLoc,
  FusedLoc,
  FusedLocWithMetadata,
  NameLoc,
  UnknownLoc,
  DenseResource,
  DenseArray,
  DenseElements,
  DenseStrings,
  SparseElements,
  Distinct,
  FileRangeLoc,
};

enum class TypeCode : uint64_t {
  Integer,
  Index,
  Function,
  Bf16,
  F16,
  F32,
  F64,
  F80,
  F128,
  Complex,
  MemRef,
  MemRefWithSpace,
  None,
  Tensor,
  TensorWithEncoding,
  Tuple,
  UnrankedMemRef,
  UnrankedMemRefWithSpace,
  UnrankedTensor,
  Vector,
  ScalableVector,
};

/// The types of the codes from Bf16 on. Other floats are stored as text.
inline constexpr FloatKind codedFloats[] = {FloatKind::bf16, FloatKind::f16, FloatKind::f32,
                                            FloatKind::f64,  FloatKind::f80, FloatKind::f128};

/// Dense elements of such a type are packed eight to a byte.
inline bool isBit(Type type) { return isInteger(type) && bitWidth(type) == 1; }

/// How one parameter of a dialect's attribute is stored.
enum class Param : char {
  Attribute = 'a',
  OptionalAttribute = 'o',
  Number = 'n',
  OptionalNumber = '?',
  Byte = 'b',
  String = 's',
  Attributes = 'A', ///< A byte that says whether there are any; their count; each as an optional attribute.
  Numbers = 'N',    ///< The same for numbers.
  Missing = '-',    ///< The encoding has no room for it.
};

struct NodeLayout {
  Kind kind;
  std::string_view params; ///< A Param for each of the row's.
};

/// The LLVM dialect's attributes that have a binary form, indexed by their codes.
ArrayRef<NodeLayout> llvmLayouts();

/// One item of an op's properties.
struct Property {
  enum class Form : uint8_t {
    Attribute,
    AttributeOrUnit, ///< MLIR needs it, but Skerry may lack it, and then writes a unit attribute.
    OptionalAttribute,
    Number,
    SegmentSizes, ///< A list of numbers, dense or sparse.
  };

  std::string_view name;
  Form form;
  int field = -1; ///< In the op's row; -1 for the sizes of operand groups or of successors' arguments.
};

/// The op's properties in the order in which `version` stores them.
SmallVector<Property, 0> propertiesOf(const OpDef& def, unsigned version);

} // namespace skerry::bytecode
