// A library's types, attributes, metadata and globals.
#include "dialects/llvm/data_layout.h"
#include "dialects/llvm/globals.ops.h"
#include "ir/verifier.h"
#include "llvm_bridge/extensions.h"
#include "llvm_bridge/import/direct/library_reader.h"
#include "llvm_bridge/import/specialize.h"

namespace skerry::importing {
namespace {

using namespace llvm::bitc;
using llvm::Attribute;

/// The attributes that are kept. Those that map to None only make promises.
constexpr std::pair<uint64_t, Attribute::AttrKind> knownAttributes[] = {
    {ATTR_KIND_ALWAYS_INLINE, Attribute::AlwaysInline},
    {ATTR_KIND_NO_INLINE, Attribute::NoInline},
    {ATTR_KIND_NO_UNWIND, Attribute::NoUnwind},
    {ATTR_KIND_READ_NONE, Attribute::None},
    {ATTR_KIND_READ_ONLY, Attribute::None},
    {ATTR_KIND_ARGMEMONLY, Attribute::None},
    {ATTR_KIND_NO_CAPTURE, Attribute::None}};

/// Null if it is unknown or malformed. The operands after the first have become `parts`.
Type makeType(Context& context, const LibraryIndex::TypeRecord& record, ArrayRef<Type> parts) {
  const uint32_t first = record.operands.empty() ? 0 : record.operands[0];
  switch (record.code) {
  case TYPE_CODE_VOID: return ll::voidType(context);
  case TYPE_CODE_HALF: return types::f16;
  case TYPE_CODE_FLOAT: return types::f32;
  case TYPE_CODE_DOUBLE: return types::f64;
  case TYPE_CODE_INTEGER: return first != 0 && first <= 64 ? integerType(context, first) : Type();
  case TYPE_CODE_POINTER: return record.operands.size() == 2 ? ll::pointerType(context, record.operands[1]) : Type();
  case TYPE_CODE_OPAQUE_POINTER: return ll::pointerType(context, first);
  case TYPE_CODE_VECTOR:
    return parts.size() == 1 && first != 0 && (isInteger(parts[0]) || isFloat(parts[0]))
               ? vectorType(context, {first}, parts[0])
               : Type();
  case TYPE_CODE_ARRAY: return parts.size() == 1 ? ll::arrayType(context, first, parts[0]) : Type();
  case TYPE_CODE_STRUCT_ANON:
  case TYPE_CODE_STRUCT_NAMED: return ll::structType(context, parts, first != 0);
  case TYPE_CODE_FUNCTION: return ll::functionType(context, parts[0], parts.drop_front(), first != 0);
  default: return {};
  }
}

} // namespace

LibraryReader::LibraryReader(OpRef module, LibraryIndex& library, const LinkOptions& linkOptions)
    : Rules(module, {.forCompiling = true}), library(library), linkOptions(linkOptions), symbols(module) {
  readConstants(library.constants, constants);
  if (!linkOptions.willInlineAll) readAttributes();
}

unsigned LibraryReader::stackSpace() {
  for (const uint32_t position : library.otherItems)
    if (const BlockCursor& item = library.reread(position);
        !item.isBlock && item.code == MODULE_CODE_DATALAYOUT && library.version >= 2)
      return ll::DataLayout(std::string(item.operands.begin(), item.operands.end()), here).allocaSpace();
  return 0;
}

void LibraryReader::readAttributes() {
  for (auto [block, records] :
       {std::pair(&library.attributeGroups, &attributeGroups), {&library.attributeLists, &attributeLists}}) {
    BlockCursor record = library.open(*block);
    record.mostOperands = 16;
    while (record.next()) records->emplace_back(record.operands.begin(), record.operands.end());
  }
}

/// A list has the ids of groups, and both count from 1. A group is its id, what it applies to, and pairs of a form and
/// an attribute; strings come last, and only say how the library was built.
SmallVector<RawAttribute, 2> LibraryReader::attributes(uint64_t list) const {
  constexpr uint64_t firstStringForm = 3;
  SmallVector<RawAttribute, 2> kept;
  if (linkOptions.willInlineAll) return kept;
  require(list <= attributeLists.size());
  for (const uint64_t id : list == 0 ? ArrayRef<uint64_t>() : attributeLists[list - 1]) {
    require(id - 1 < attributeGroups.size() && attributeGroups[id - 1].size() > 2 && attributeGroups[id - 1][0] == id);
    const ArrayRef<uint64_t> group = attributeGroups[id - 1];
    for (size_t i = 2; i + 1 < group.size() && group[i] < firstStringForm; i += 2) {
      const auto* known = llvm::find_if(knownAttributes, [&](const auto& pair) { return pair.first == group[i + 1]; });
      require(group[i] == 0 && known != std::end(knownAttributes));
      if (known->second != Attribute::None) kept.push_back({known->second});
    }
  }
  return kept;
}

Type LibraryReader::type(uint64_t id) {
  const LibraryIndex::TypeRecord& record = library.type(id);
  if (const Type known = types.lookup(id)) return known;
  // Only what a pointer points to may come later, and that does not matter.
  SmallVector<Type, 8> parts;
  for (size_t i = 1; i < record.operands.size() && record.code != TYPE_CODE_POINTER; ++i) {
    require(record.operands[i] < id);
    parts.push_back(type(record.operands[i]));
  }
  const Type made = makeType(context, record, parts);
  require(made && made.depth() < 16);
  return types[id] = made;
}

void LibraryReader::readConstants(const BlockSpan& block, std::vector<ConstantRecord>& records) const {
  uint32_t typeId = ~0U;
  for (BlockCursor record = library.open(block); record.next();) {
    require(!record.isBlock);
    if (record.code == CST_CODE_SETTYPE)
      typeId = record[0];
    else
      records.push_back(
          {record.code, typeId, SmallVector<uint64_t, 1>(record.operands.begin(), record.operands.end())});
  }
}

Attr LibraryReader::constantAttr(const ConstantRecord& record) {
  const Type own = type(record.type);
  const auto number = [&](Type numberType, uint64_t bits) {
    require(isInteger(numberType) || isFloat(numberType));
    return scalarAttr(context, numberType, APInt(bitWidth(numberType), bits, false, /*implicitTrunc=*/true));
  };
  if (record.code == CST_CODE_NULL && (isInteger(own) || isFloat(own))) return number(own, 0);
  if (record.operands.empty()) return {};
  if (record.code == CST_CODE_INTEGER) return number(own, signedField(record.operands[0]));
  if (record.code == CST_CODE_FLOAT) return number(own, record.operands[0]);
  if (record.code == CST_CODE_AGGREGATE && own.is(ll::Array)) return tableOfVectors(own, record);
  if (record.code != CST_CODE_DATA) return {};
  require(record.operands.size() == (own.is(ll::Array) ? ll::arrayLength(own) : isVector(own) ? laneCount(own) : 0));
  SmallVector<Attr, 32> elements;
  for (const uint64_t bits : record.operands) elements.push_back(number(elementType(own), bits));
  return denseElementsAttr(context, isVector(own) ? own : shapedType(context, own), elements);
}

Attr LibraryReader::tableOfVectors(Type array, const ConstantRecord& record) {
  const Type row = elementType(array);
  require(isVector(row) && ll::arrayLength(array) == record.operands.size());
  SmallVector<Attr, 32> elements;
  for (const uint64_t id : record.operands) {
    require(id - library.globals.size() < constants.size());
    const ConstantRecord& member = constants[id - library.globals.size()];
    require(type(member.type) == row && (member.code == CST_CODE_DATA || member.code == CST_CODE_NULL));
    const Attr lanes = constantAttr(member);
    for (unsigned i = 0; i < laneCount(row); ++i)
      elements.push_back(
          scalarAttr(context, elementType(row), lanes ? elementBits(lanes, i) : APInt(bitWidth(elementType(row)), 0)));
  }
  return denseElementsAttr(context, shapedType(context, array), elements);
}

const ConstantRecord& LibraryReader::initializerOf(uint64_t variable) {
  require(variable < library.globals.size() && library.globals[variable].code == MODULE_CODE_GLOBALVAR);
  const uint64_t index = library.fieldsOf(library.globals[variable])[2] - 1 - library.globals.size();
  require(index < constants.size());
  return constants[index];
}

int64_t LibraryReader::reflect(uint64_t variable) {
  const ConstantRecord& question = initializerOf(variable);
  require(question.code == CST_CODE_CSTRING);
  const NamedInteger* answer =
      findNamed(linkOptions.reflection, std::string(question.operands.begin(), question.operands.end()));
  return answer ? answer->value : 0;
}

/// A node refers to others by their numbers plus one, and only a distinct one, a loop's, refers to later ones.
Attr LibraryReader::metadataNode(uint64_t number) {
  if (metadataNodes.empty()) {
    std::vector<std::pair<size_t, SmallVector<uint64_t, 4>>> distinct;
    const auto listOf = [&](ArrayRef<uint64_t> references) {
      SmallVector<Attr, 4> operands;
      for (const uint64_t reference : references)
        operands.push_back(reference - 1 < metadataNodes.size() ? metadataNodes[reference - 1] : unitAttr);
      return arrayAttr(context, operands);
    };
    for (BlockCursor record = library.open(library.metadata); record.next();) {
      if (record.code == METADATA_STRING_OLD) {
        metadataNodes.push_back(string(std::string(record.operands.begin(), record.operands.end())));
      } else if (record.code == METADATA_STRINGS) {
        require(record[0] <= record.blob.size() * 8);
        metadataNodes.resize(metadataNodes.size() + record[0], unitAttr); // Only numbers are asked for in such a file.
      } else if (record.code == METADATA_VALUE) {
        const uint64_t index = record[1] - library.globals.size();
        const Attr value = index < constants.size() ? constantAttr(constants[index]) : Attr();
        metadataNodes.push_back(value ? value : unitAttr);
      } else if (record.code == METADATA_NODE) {
        metadataNodes.push_back(listOf(record.operands));
      } else if (record.code == METADATA_DISTINCT_NODE) {
        distinct.emplace_back(metadataNodes.size(), ArrayRef(record.operands));
        metadataNodes.push_back(extensions::itself);
      } else {
        require(llvm::is_contained({METADATA_NAME, METADATA_NAMED_NODE, METADATA_INDEX_OFFSET, METADATA_INDEX},
                                   record.code));
      }
    }
    for (const auto& [index, references] : distinct) metadataNodes[index] = distinctAttr(context, listOf(references));
  }
  require(number < metadataNodes.size());
  return metadataNodes[number];
}

Attr LibraryReader::use(uint64_t number) {
  require(number < library.globals.size());
  Attr& name = names[number];
  if (name) return name;
  const LibraryIndex::Global& global = library.globals[number];
  if (!global.isFunction() || global.bodyWord != 0) pending.push_back(number);
  return name = string(library.nameOf(global));
}

Op LibraryReader::readGlobal(uint32_t number) {
  const LibraryIndex::Global& global = library.globals[number];
  const SmallVector<uint64_t, 16> fields(library.fieldsOf(global));
  require(fields.size() > 5 && global.nameSize != 0);
  OpState state(context, global.isFunction() ? ll::Func : ll::Global, here);
  const RegionRef region = addRegion(state, top.body);
  state.attrs.set(string("sym_name"), use(number));
  state.attrs.set(string("linkage"), ll::linkageAttr(context, ll::Linkage::internal));
  if (global.isFunction()) {
    // Its type, calling convention, whether it is only declared, linkage and attributes.
    require((fields[1] == 0 || linkOptions.willInlineAll) && type(fields[0]).is(ll::Function));
    state.attrs.set(ll::FuncOp::Field::functionType, type(fields[0]));
    addFunctionAttrs(attributes(fields[4]), state.attrs);
    readLibraryBody(*this, library.bodyOf(global), type(fields[0]), region);
  } else {
    // Its type; bits for constant and for an explicit type, then its address space; initialiser, linkage and alignment.
    const Attr value = constantAttr(initializerOf(number));
    require(value && (fields[1] & 2) != 0 && fields[4] < 32);
    state.attrs.set(ll::GlobalOp::Field::globalType, type(fields[0]));
    state.attrs.set(ll::GlobalOp::Field::value, value);
    state.attrs.setNumber(ll::GlobalOp::Field::constant, fields[1] & 1);
    state.attrs.setNumber(ll::GlobalOp::Field::addrSpace, fields[1] >> 2);
    setAlignment(state, fields[4]);
  }
  return top.body.create(state);
}

void LibraryReader::link(ArrayRef<uint32_t> roots) {
  SmallVector<std::pair<Op, OpRef>, 8> made;
  for (const uint32_t root : roots) {
    // Library code has no lines of its own, so its errors point at the declaration that brought it in.
    here = symbols.find(use(root)).location();
    require(library.fieldsOf(library.globals[root])[3] == 0); // External linkage.
    while (!pending.empty()) {
      const uint32_t number = pending.pop_back_val();
      const OpRef declaration = symbols.find(use(number)), op = top.body[readGlobal(number)];
      require(!declaration || (llvm::is_contained(roots, number) && op.is(ll::Func) &&
                               declaration.attr(Common::FunctionType) == op.attr(Common::FunctionType)));
      made.emplace_back(op.id(), declaration);
    }
  }
  for (const auto& [op, declaration] : made) {
    if (declaration) top.body.erase(declaration.id());
    top.keep(op);
  }
  top.body.settle();
  for (const auto& [op, declaration] : made) verify(top.body[op]);
}

bool linkDirectly(OpRef module, LibraryIndex& library, ArrayRef<uint32_t> roots, const LinkOptions& options) {
  try {
    LibraryReader(module, library, options).link(roots);
    return true;
  } catch (const GiveUp&) {
    return false;
  }
}

} // namespace skerry::importing
