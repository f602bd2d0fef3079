// ldmatrix, stmatrix, movmatrix, mma.sync, wmma and wgmma, with the fragment layouts of the PTX manual. A fragment is
// made of tiles of 8 rows; lane l holds a run of neighbouring elements in row l / 4, at place l % 4.
#include "run/cpu/matrix.h"
#include "run/cpu/ptx_decoder.h"

namespace skerry::cpu {
namespace {

constexpr unsigned warpSize = 32, tileRows = 8;

struct Shape {
  unsigned m = 0, n = 0, k = 0;
};

Shape shapeOf(const PtxInstruction& instruction) {
  for (llvm::StringRef text : instruction.name.modifiers) {
    Shape shape;
    const auto take = [&](llvm::StringRef letter, unsigned& size) {
      return text.consume_front(letter) && !text.consumeInteger(10, size);
    };
    if (take("m", shape.m) && take("n", shape.n) && (text.empty() || take("k", shape.k)) && shape.m <= 256 &&
        shape.n <= 256 && shape.k <= 256)
      return shape;
  }
  instruction.refuse();
}

ElementFormat formatOf(ptx::DataType type) { return {type.bits, type.isFloat(), type.isSigned(), type.format}; }
unsigned perRegister(ElementFormat format) { return std::max(1U, 32 / format.bits); }

/// Runs once for a whole warp.
template <class Complete>
void acrossWarp(const PtxInstruction& instruction, Complete complete) {
  instruction.decoder.collective(instruction.outputs, instruction.inputs,
                                 {.name = instruction.name.text, .aligned = true}, [complete](Exchange& exchange) {
                                   if (exchange.lanes != lowBits(warpSize))
                                     exchange.warp.fault(exchange.site(), exchange.firstLane(),
                                                         "a matrix instruction needs all 32 threads of its warp");
                                   complete(exchange);
                                   return true;
                                 });
}

/// Reads A or B from inputs `first` on. Its tiles go down its rows first.
Matrix readFactor(Exchange& exchange, size_t first, unsigned rows, unsigned columns, ElementFormat format) {
  Matrix matrix(rows, columns);
  const unsigned run = perRegister(format), tilesDown = rows / tileRows;
  for (unsigned row = 0; row < rows; ++row)
    for (unsigned column = 0; column < columns; ++column) {
      const Cell cell =
          exchange.in(first + row / tileRows + column / (4 * run) * tilesDown, row % tileRows * 4 + column / run % 4);
      matrix(row, column) = unpack(cell, column % run, format);
    }
  return matrix;
}

/// Calls `visit(register, index in it, element)` for a lane's part of C or D, whose runs are always of two.
template <class Visit>
void forEachSum(Matrix& matrix, unsigned lane, ElementFormat format, Visit visit) {
  const unsigned tilesDown = matrix.rows / tileRows;
  for (unsigned i = 0; i < matrix.rows * matrix.columns / warpSize; ++i)
    visit(i / perRegister(format), i % perRegister(format),
          matrix(i / 2 % tilesDown * tileRows + lane / 4, i / 2 / tilesDown * 8 + lane % 4 * 2 + i % 2));
}

Matrix readSum(Exchange& exchange, size_t first, unsigned rows, unsigned columns, ElementFormat format) {
  Matrix matrix(rows, columns);
  for (unsigned lane = 0; lane < warpSize; ++lane)
    forEachSum(matrix, lane, format, [&](size_t reg, unsigned index, Element& element) {
      element = unpack(exchange.in(first + reg, lane), index, format);
    });
  return matrix;
}

void writeSum(Exchange& exchange, Matrix& matrix, ElementFormat format, bool saturates) {
  for (unsigned lane = 0; lane < warpSize; ++lane) {
    Cell cell;
    forEachSum(matrix, lane, format, [&](size_t reg, unsigned index, Element& element) {
      if (index == 0) cell = {};
      pack(cell, index, element, format, saturates);
      exchange.out(reg, lane, cell);
    });
  }
}

/// Throws unless these are the registers of a lane's part of a matrix of so many elements.
void expectFragment(const PtxInstruction& instruction, Regs regs, unsigned elements, ElementFormat format) {
  if (regs.size() * perRegister(format) * warpSize != elements)
    fail(instruction.op.location(), "an operand of '{}' has {} registers, which does not fit its shape",
         instruction.name.text, regs.size());
}

void decodeMma(const PtxInstruction& instruction) {
  const ptx::Mnemonic& name = instruction.name;
  const Shape shape = shapeOf(instruction);
  if (name.types.size() != 4 || instruction.operands.size() != 3 || shape.n != 8 ||
      llvm::any_of(name.types, [](ptx::DataType type) { return type.bits < 4 || type.bits > 64; }) ||
      perRegister(formatOf(name.types[1])) != perRegister(formatOf(name.types[2])) || (shape.m != 8 && shape.m != 16) ||
      shape.k % (4 * perRegister(formatOf(name.types[1]))) != 0 ||
      llvm::any_of(name.modifiers,
                   [](std::string_view each) { return each.starts_with("sp") || each.starts_with("kind"); }))
    instruction.refuse();
  const ElementFormat d = formatOf(name.types[0]), a = formatOf(name.types[1]), b = formatOf(name.types[2]),
                      c = formatOf(name.types[3]);
  expectFragment(instruction, instruction.outputs, shape.m * shape.n, d);
  expectFragment(instruction, instruction.operands[0], shape.m * shape.k, a);
  expectFragment(instruction, instruction.operands[1], shape.n * shape.k, b);
  expectFragment(instruction, instruction.operands[2], shape.m * shape.n, c);
  const size_t firstOfB = instruction.operands[0].size(), firstOfC = firstOfB + instruction.operands[1].size();
  acrossWarp(instruction, [=, saturates = name.has("satfinite")](Exchange& exchange) {
    Matrix left = readFactor(exchange, 0, shape.m, shape.k, a),
           right = readFactor(exchange, firstOfB, shape.n, shape.k, b);
    Matrix sum = readSum(exchange, firstOfC, shape.m, shape.n, c);
    sum.addProduct(left, right);
    writeSum(exchange, sum, d, saturates);
  });
}

/// A wmma's A, the transpose of its B, or its C or D. The manual leaves open which lane holds what: here the lanes hold
/// runs in the order of the rows, and start again if there are more places than elements.
struct OpaqueFragment {
  OpaqueFragment(const PtxInstruction& instruction, Regs regs, unsigned rows, unsigned columns, ElementFormat format)
      : rows(rows), columns(columns), perLane(static_cast<unsigned>(regs.size()) * perRegister(format)),
        format(format) {
    if (format.bits < 8 || format.bits > 64 || rows * columns == 0) instruction.refuse();
    if (perLane == 0 || perLane * warpSize % (rows * columns) != 0)
      expectFragment(instruction, regs, rows * columns, format);
  }

  Matrix read(Exchange& exchange, size_t first) const {
    Matrix matrix(rows, columns);
    const unsigned run = perRegister(format);
    for (unsigned i = 0; i < rows * columns; ++i)
      matrix(i / columns, i % columns) = unpack(exchange.in(first + i % perLane / run, i / perLane), i % run, format);
    return matrix;
  }

  /// `add(cell, index in it, lane, row, column)` puts an element into its register.
  void write(Exchange& exchange, function_ref<void(Cell&, unsigned, unsigned, unsigned, unsigned)> add) const {
    const unsigned run = perRegister(format);
    for (unsigned first = 0; first < perLane * warpSize; first += run) {
      Cell cell;
      for (unsigned i = first; i < first + run; ++i) add(cell, i % run, i / perLane, i / columns % rows, i % columns);
      exchange.out(first % perLane / run, first / perLane, cell);
    }
  }

  unsigned rows, columns, perLane;
  ElementFormat format;
};

void decodeWmmaAccess(const PtxInstruction& instruction, bool loads) {
  const ptx::Mnemonic& name = instruction.name;
  const Shape shape = shapeOf(instruction);
  const size_t required = loads ? 1 : 2;
  if (instruction.operands.size() < required || name.types.size() != 1) instruction.refuse();
  const bool isB = name.has("b"), rowsAreRuns = name.has("row") != isB,
             hasStride = instruction.operands.size() > required;
  const OpaqueFragment fragment(instruction, loads ? instruction.outputs : instruction.operands[1],
                                isB ? shape.n : shape.m, isB || name.has("a") ? shape.k : shape.n,
                                formatOf(name.type()));
  acrossWarp(instruction, [=, space = instruction.space(), last = instruction.inputs.size() - 1](Exchange& exchange) {
    const unsigned bits = fragment.format.bits, size = bits / 8, run = perRegister(fragment.format);
    const Word base = exchange.defined(0, 0, "an address");
    const Word stride = hasStride     ? exchange.defined(last, 0, "an address")
                        : rowsAreRuns ? fragment.columns
                                      : fragment.rows;
    const auto addressOf = [&](Word row, Word column) {
      return base + size * (rowsAreRuns ? row * stride + column : column * stride + row);
    };
    MemoryPort port(exchange.warp, {space, size, size}, exchange.site());
    if (loads)
      return fragment.write(exchange, [&](Cell& cell, unsigned index, unsigned lane, unsigned row, unsigned column) {
        const Cell part = port.load(port.read(lane, addressOf(row, column)), 0, size);
        cell = {cell.bits | part.bits << (index * bits), cell.undefined | part.undefined << (index * bits),
                std::max(cell.origin, part.origin)};
      });
    for (unsigned i = 0; i < fragment.rows * fragment.columns; ++i) {
      const unsigned lane = i / fragment.perLane, shift = i % run * bits;
      const Cell cell = exchange.in(1 + i % fragment.perLane / run, lane);
      port.store(lane, addressOf(i / fragment.columns, i % fragment.columns),
                 Cell{cell.bits >> shift, cell.undefined >> shift & lowBits(bits), cell.origin});
    }
  });
}

void decodeWmma(const PtxInstruction& instruction) {
  const ptx::Mnemonic& name = instruction.name;
  if (!name.has("mma")) return decodeWmmaAccess(instruction, name.has("load"));
  const Shape shape = shapeOf(instruction);
  const ArrayRef<Regs> operands = instruction.operands;
  if (operands.size() != 3 || (name.types.size() != 2 && name.types.size() != 4) || name.which({"rz", "rm", "rp"}) >= 0)
    instruction.refuse();
  // Factors of f16 are not named.
  const auto factor = [&](size_t i) {
    return name.types.size() == 4 ? formatOf(name.types[i]) : ElementFormat{16, true, true, FloatKind::f16};
  };
  const OpaqueFragment a(instruction, operands[0], shape.m, shape.k, factor(1)),
      b(instruction, operands[1], shape.n, shape.k, factor(2)),
      c(instruction, operands[2], shape.m, shape.n, formatOf(name.sourceType())),
      d(instruction, instruction.outputs, shape.m, shape.n, formatOf(name.type()));
  const size_t firstOfB = operands[0].size(), firstOfC = firstOfB + operands[1].size();
  acrossWarp(instruction, [=, saturates = name.has("satfinite")](Exchange& exchange) {
    Matrix left = a.read(exchange, 0), right = b.read(exchange, firstOfB), sum = c.read(exchange, firstOfC);
    sum.addProduct(left, right);
    d.write(exchange, [&](Cell& cell, unsigned index, unsigned, unsigned row, unsigned column) {
      pack(cell, index, sum(row, column), d.format, saturates);
    });
  });
}

/// A wgmma's matrix descriptor: where each element of an operand is in shared memory.
class Descriptor {
public:
  Descriptor(Word bits, bool isTransposed)
      : start(field(bits, 0)), leading(field(bits, 16)), stride(field(bits, 32)), baseOffset(bits >> 49 & 7),
        rowBytes(bits >> 62 == 0 ? 16 : 256 >> (bits >> 62)), isTransposed(isTransposed) {}

  /// `row` is along M or N.
  Word addressOf(unsigned row, unsigned k, unsigned elementBytes) const {
    const bool swizzles = rowBytes > 16;
    // One index picks among rows of `rowBytes`, in groups of eight; the other runs along them, and on into the next
    // tile.
    const Word across = isTransposed ? k : row, along = Word(isTransposed ? row : k) * elementBytes;
    const Word groupStep = isTransposed && !swizzles ? leading : stride,
               tileStep = isTransposed && !swizzles ? stride : leading;
    const Word address =
        start + across / 8 * groupStep + across % 8 * rowBytes + along / rowBytes * tileStep + along % rowBytes;
    return address ^ ((address / 128 - baseOffset) & (rowBytes / 16 - 1)) * 16;
  }

private:
  static Word field(Word bits, unsigned shift) { return (bits >> shift & 0x3FFF) * 16; }

  Word start, leading, stride, baseOffset, rowBytes;
  bool isTransposed;
};

Matrix readShared(Exchange& exchange, const Descriptor& descriptor, unsigned firstRow, unsigned rows, unsigned columns,
                  ElementFormat format) {
  const unsigned size = format.bits / 8;
  MemoryPort port(exchange.warp, {Space::Shared, size, size}, exchange.site());
  Matrix matrix(rows, columns);
  for (unsigned row = 0; row < rows; ++row)
    for (unsigned k = 0; k < columns; ++k)
      matrix(row, k) =
          unpack(port.load(port.read(0, descriptor.addressOf(firstRow + row, k, size)), 0, size), 0, format);
  return matrix;
}

/// Each of the four warps works out its own 16 rows, at once.
void decodeWgmma(const PtxInstruction& instruction) {
  const ptx::Mnemonic& name = instruction.name;
  const Shape shape = shapeOf(instruction);
  const ArrayRef<Regs> operands = instruction.operands;
  if (name.types.size() != 3 || operands.size() < 4 || name.types[1].bits * shape.k != 256 || name.types[1].bits < 8 ||
      name.types[1].bits > 32 || name.types[0].bits > 32 || name.types[2].bits != name.types[1].bits || shape.m != 64 ||
      shape.n % 8 != 0 || name.has("sp"))
    instruction.refuse();
  const ElementFormat d = formatOf(name.types[0]), a = formatOf(name.types[1]), b = formatOf(name.types[2]);
  const bool aIsShared = operands[1].size() == 1, mayTranspose = operands.size() > 6;
  expectFragment(instruction, instruction.outputs, 16 * shape.n, d);
  expectFragment(instruction, operands[0], 16 * shape.n, d);
  if (!aIsShared) expectFragment(instruction, operands[1], 16 * shape.k, a);
  const auto scale = static_cast<double>(operands.size() > 4 ? instruction.literal(4) * instruction.literal(5) : 1);
  const bool transposesA = mayTranspose && aIsShared && instruction.literal(6) != 0;
  const bool transposesB = mayTranspose && instruction.literal(operands.size() - 1) != 0;
  const size_t firstOfA = operands[0].size(), indexOfB = firstOfA + operands[1].size();
  acrossWarp(instruction, [=, saturates = name.has("satfinite")](Exchange& exchange) {
    const auto descriptor = [&](size_t input, bool transposed) {
      return Descriptor(exchange.defined(input, 0, "a matrix descriptor"), transposed);
    };
    Matrix left = aIsShared ? readShared(exchange, descriptor(firstOfA, transposesA), exchange.warp.index % 4 * 16, 16,
                                         shape.k, a)
                            : readFactor(exchange, firstOfA, 16, shape.k, a);
    Matrix right = readShared(exchange, descriptor(indexOfB, transposesB), 0, shape.n, shape.k, b);
    Matrix sum = exchange.defined(indexOfB + 1, 0, "a wgmma's scale") != 0 ? readSum(exchange, 0, 16, shape.n, d)
                                                                           : Matrix(16, shape.n);
    sum.addProduct(left, right, scale);
    writeSum(exchange, sum, d, saturates);
  });
}

/// One register of each lane: 8 by 8 elements of 16 bits.
using Tile = std::array<Cell, warpSize>;

Tile transposed(const Tile& tile) {
  Tile result;
  for (unsigned lane = 0; lane < warpSize; ++lane)
    for (unsigned half = 0; half < 2; ++half) {
      const Cell& source = tile[(lane % 4 * 2 + half) * 4 + lane / 8];
      const auto moved = [&](Word bits) { return (bits >> (lane / 4 % 2 * 16) & 0xFFFF) << (16 * half); };
      Cell& cell = result[lane];
      cell = {cell.bits | moved(source.bits), cell.undefined | moved(source.undefined),
              std::max(cell.origin, source.origin)};
    }
  return result;
}

Tile readTile(Exchange& exchange, size_t input) {
  Tile tile;
  for (unsigned lane = 0; lane < warpSize; ++lane) tile[lane] = exchange.in(input, lane);
  return tile;
}

void writeTile(Exchange& exchange, size_t output, const Tile& tile) {
  for (unsigned lane = 0; lane < warpSize; ++lane) exchange.out(output, lane, tile[lane]);
}

/// ldmatrix and stmatrix: lane 8t + r has the address of row r of tile t.
void decodeTileAccess(const PtxInstruction& instruction, bool loads) {
  const Shape shape = shapeOf(instruction);
  const size_t tiles = loads ? instruction.outputs.size() : instruction.inputs.size() - 1;
  if (shape.m != 8 || shape.n != 8 || instruction.operands.size() != (loads ? 1 : 2) || tiles > 4) instruction.refuse();
  acrossWarp(instruction,
             [=, space = instruction.space(), transposes = instruction.name.has("trans")](Exchange& exchange) {
               MemoryPort port(exchange.warp, {space, 16, 16}, exchange.site());
               for (size_t t = 0; t < tiles; ++t) {
                 Tile tile = loads ? Tile() : readTile(exchange, 1 + t);
                 if (!loads && transposes) tile = transposed(tile);
                 for (size_t row = 0; row < tileRows; ++row) {
                   const auto lane = static_cast<unsigned>(tileRows * t + row);
                   const Word address = exchange.defined(0, lane, "an address");
                   if (!loads) {
                     port.store(lane, address, ArrayRef(tile).slice(4 * row, 4));
                     continue;
                   }
                   const Place place = port.read(lane, address);
                   for (size_t i = 0; i < 4; ++i) tile[4 * row + i] = port.load(place, 4 * i, 4);
                 }
                 if (loads) writeTile(exchange, t, transposes ? transposed(tile) : tile);
               }
             });
}

} // namespace

bool decodePtxMatrix(const PtxInstruction& instruction) {
  const std::string_view base = instruction.name.base;
  if (base == "mma") {
    decodeMma(instruction);
  } else if (base == "wmma") {
    decodeWmma(instruction);
  } else if (base == "wgmma") { // Its fences, commits and waits have nothing to do.
    if (instruction.name.has("mma_async")) decodeWgmma(instruction);
  } else if (base == "ldmatrix" || base == "stmatrix") {
    decodeTileAccess(instruction, base == "ldmatrix");
  } else if (base == "movmatrix") {
    instruction.expect(1);
    acrossWarp(instruction, [](Exchange& exchange) { writeTile(exchange, 0, transposed(readTile(exchange, 0))); });
  } else {
    return false;
  }
  return true;
}

} // namespace skerry::cpu
