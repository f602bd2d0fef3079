// Reads the ops of a bytecode file.
#include "bytecode/bytecode.h"
#include "bytecode/read_properties.h"
#include "ir/builder.h"
#include "ir/generic_form.h"
#include "support/limits.h"

namespace skerry::bytecode {
namespace {

/// The use lists that MLIR keeps have an order; Skerry has none to restore.
void skipUseListOrders(ByteReader& reader, size_t valueCount) {
  for (size_t left = valueCount > 1 ? reader.count() : 1; left != 0; --left) {
    if (valueCount > 1) reader.number();
    for (size_t uses = reader.checkCount(reader.flagged().value); uses != 0; --uses) reader.number();
  }
}

/// The region that is being read. Values are numbered from the nearest op around it that the file calls isolated: a
/// region's own come first, and then those of whichever nested region is open.
struct Scope {
  Body* body = nullptr;
  Region region;
  size_t numberedFrom = 0; ///< The place in `values` of number 0.
  size_t bodyStart = 0;    ///< Values before this place belong to another body.
  size_t nextValue = 0, endValue = 0;
  unsigned depth = 0;
};

class OpReader {
public:
  explicit OpReader(const InputFile& file)
      : file(file), context(file.context), attrs(file), shapes(file, attrs), budget(file.source.text().size()) {}

  Module readRoot(bool implicitModule) {
    ByteReader reader = file.section(Section::Ir);
    const auto [opCount, hasArguments] = reader.flagged();
    if (opCount != 1 || hasArguments) reader.fail("the file must hold exactly one op at its top");
    ByteReader ahead = reader;
    Module module = implicitModule && shapes.opcode(shapes.readName(ahead)) != findOp("builtin.module")
                        ? readIntoModule(reader)
                        : readAlone(reader);
    reader.expectEnd("the ops");
    return module;
  }

private:
  Module readAlone(ByteReader& reader) {
    auto body = std::make_unique<Body>(context);
    Scope scope{.body = body.get()};
    const Op root = readOp(reader, scope);
    body->settle();
    return {std::move(body), root};
  }

  Module readIntoModule(ByteReader& reader) {
    const Attr start = fileLoc(context, stringAttr(context, file.source.name()), 0, 0);
    Module module = createModule(context, file.location.with(start));
    const RegionRef region = module.root().region();
    Scope scope{.body = region.body};
    region.body->append(region.entry(), readOp(reader, scope));
    region.body->settle();
    return module;
  }

  /// A count of values or blocks. Each takes a byte of the file, so together they cannot outnumber its bytes.
  size_t readAllocation(ByteReader& reader) {
    const size_t count = reader.count();
    if (count > budget) reader.fail("the regions claim more values and blocks than the file can hold");
    budget -= count;
    return count;
  }

  Value readUse(ByteReader& reader, const Scope& scope) {
    const size_t place = scope.numberedFrom + reader.index(values.size() - scope.numberedFrom, "value");
    if (place < scope.bodyStart) [[unlikely]]
      fail(file.location, "an op uses a value from outside the isolated op around it");
    Value& value = values[place];
    if (!value) value = scope.body->createPlaceholder(types::none, file.location);
    return value;
  }

  /// The place of the first of the region's next `count` values.
  static size_t claimValues(const ByteReader& reader, Scope& scope, size_t count) {
    if (count > scope.endValue - scope.nextValue) reader.fail("a region defines more values than it declares");
    return std::exchange(scope.nextValue, scope.nextValue + count);
  }

  void define(const Scope& scope, size_t place, Value value) {
    if (values[place]) scope.body->replace(values[place], value);
    values[place] = value;
  }

  void readRegion(ByteReader& reader, Scope scope) {
    const size_t blockCount = readAllocation(reader), start = values.size();
    if (blockCount == 0) return;
    values.resize(start + readAllocation(reader));
    scope.nextValue = start;
    scope.endValue = values.size();
    for (size_t i = 0; i < blockCount; ++i) scope.body->addBlock(scope.region);
    for (size_t i = 0; i < blockCount; ++i) readBlock(reader, scope, scope.body->blocks(scope.region)[i]);
    if (scope.nextValue != scope.endValue) reader.fail("a region defines fewer values than it declares");
    values.truncate(start);
  }

  void readBlock(ByteReader& reader, Scope& scope, Block block) {
    const auto [opCount, hasArguments] = reader.flagged();
    if (hasArguments) readArguments(reader, scope, block);
    // Nested blocks could each claim the rest of the file, so room is made only for a modest count.
    constexpr size_t mostReserved = 4096;
    scope.body->data(block).ops.reserve(std::min(reader.checkCount(opCount), mostReserved));
    for (size_t i = 0; i < opCount; ++i) scope.body->append(block, readOp(reader, scope));
  }

  void readArguments(ByteReader& reader, Scope& scope, Block block) {
    const size_t count = reader.count(), first = claimValues(reader, scope, count);
    for (size_t i = 0; i < count; ++i) {
      const auto [typeIndex, hasLocation] =
          file.version >= since::optionalArgumentLocations ? reader.flagged() : Flagged{reader.number(), true};
      const Type type = attrs.typeAt(typeIndex, reader);
      const Location location = hasLocation ? attrs.placement(reader) : file.location.with(unknownLoc);
      define(scope, first + i, scope.body->addArgument(block, type, location));
    }
    if (file.version >= since::useListOrders && reader.byte() != 0) skipUseListOrders(reader, count);
  }

  Op readOp(ByteReader& reader, Scope& scope) {
    const size_t name = shapes.readName(reader);
    const uint8_t parts = reader.byte();
    const Location location = attrs.placement(reader);
    const OpShape shape = shapes.read(reader, name, parts, location);
    resultTypes.clear();
    for (size_t left = (parts & HasResults) != 0 ? reader.count() : 0; left != 0; --left)
      resultTypes.push_back(attrs.type(reader));
    operands.clear();
    for (size_t left = (parts & HasOperands) != 0 ? reader.count() : 0; left != 0; --left)
      operands.push_back(readUse(reader, scope));

    const size_t resultCount = resultTypes.size(), firstResult = claimValues(reader, scope, resultCount);
    const bool isPlain =
        resultCount <= 1 && !shape.splitsOperands && (parts & (HasSuccessors | HasRegions | HasUseListOrders)) == 0;
    const Op op = isPlain ? scope.body->create(shape.opcode, resultCount != 0 ? resultTypes[0] : Type(), operands,
                                               location, shape.attrs)
                          : readRestOfOp(reader, scope, shape, parts, location);
    for (size_t i = 0; i < resultCount; ++i) define(scope, firstResult + i, Value(op.index + i));
    return op;
  }

  Op readRestOfOp(ByteReader& reader, const Scope& scope, const OpShape& shape, uint8_t parts, Location location) {
    OpState state(context, shape.opcode, location);
    state.attrs = AttrDraft(context, shape.opcode, shape.attrs);
    state.operands = operands;
    state.resultTypes = resultTypes;
    const ArrayRef<Block> blocks = scope.region ? scope.body->blocks(scope.region) : ArrayRef<Block>();
    for (size_t left = (parts & HasSuccessors) != 0 ? reader.count() : 0; left != 0; --left)
      state.addSuccessor(blocks[reader.index(blocks.size(), "block")]);
    if (shape.splitsOperands) applyGenericForm(context, state, shape.sizes, {});
    if ((parts & HasUseListOrders) != 0) skipUseListOrders(reader, state.resultTypes.size());
    if ((parts & HasRegions) != 0) readRegions(reader, scope, state);
    return scope.body->create(state);
  }

  void readRegions(ByteReader& reader, const Scope& outer, OpState& state) {
    const auto [count, isIsolated] = reader.flagged();
    if (count == 0) return;
    Scope scope = outer;
    if (++scope.depth > limits::nesting) fail(state.location, "regions nest more than {} deep", limits::nesting);
    if (isIsolated) scope.numberedFrom = values.size();
    if (opDef(state.opcode).has(Isolated)) scope.bodyStart = values.size();
    // The section lets a lazy reader skip the regions.
    ByteReader section =
        isIsolated && file.version >= since::regionSections ? reader.section(Section::Ir) : ByteReader();
    ByteReader& from = section ? section : reader;
    for (size_t left = from.checkCount(count); left != 0; --left) {
      const RegionRef region = addRegion(state, *outer.body);
      scope.body = region.body;
      scope.region = region.id;
      readRegion(from, scope);
    }
    section.expectEnd("an op's regions");
    if (state.inner) state.inner->settle();
  }

  const InputFile& file;
  Context& context;
  AttrReader attrs;
  ShapeReader shapes;
  size_t budget;
  /// Of the open regions. One that has been used but not yet defined is a placeholder.
  SmallVector<Value, 0> values;
  /// Of the op being read, until its regions start.
  SmallVector<Type, 2> resultTypes;
  SmallVector<Value, 8> operands;
};

} // namespace
} // namespace skerry::bytecode

namespace skerry {

bool isBytecode(std::string_view contents) { return contents.starts_with(bytecode::magic); }

Module readBytecode(Context& context, const Source& source, const ParseOptions& options) {
  const bytecode::InputFile file(context, source);
  return bytecode::OpReader(file).readRoot(options.implicitModule);
}

} // namespace skerry
