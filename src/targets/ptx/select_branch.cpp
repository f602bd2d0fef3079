// Branches, switches and traps. A block's arguments are registers that each edge into it sets.
#include "dialects/llvm/intrinsics.ops.h"
#include "targets/ptx/select.h"

#include <map>

namespace skerry::ptx {
namespace {

/// A switch with this many cases that fill this share of their range jumps through a table.
constexpr size_t fewestTableCases = 5, sparsestTable = 3;
/// Up to this many cases are compared one by one.
constexpr size_t mostLinearCases = 4;

class BranchWriter {
public:
  BranchWriter(Emitter& out, OpRef op, Block next) : out(out), op(op), next(next) {}

  void writeJump(const Successor& edge, bool isLast);
  void writeConditional();
  void writeSwitch();

private:
  struct Case {
    int64_t value;
    Operand label;
  };

  void writeMove(Operand to, Operand from, unsigned role);
  void writeMoves(const Successor& edge, bool isConditional);
  void branchIf(Operand condition, bool isTakenIfTrue, Operand label);
  Operand labelFor(const Successor& edge);
  void writeEdges();
  void writeTable(Operand value, ArrayRef<Case> cases, Operand otherwise);
  void writeSearch(Operand value, ArrayRef<Case> cases, Operand otherwise);

  Emitter& out;
  OpRef op;
  Block next;
  /// A register for each literal that an edge passes, which only stands for its value.
  std::map<int64_t, Operand> literals;
  /// Edges whose moves follow the branch, each under a label of its own.
  SmallVector<std::pair<Operand, const Successor*>, 2> splitEdges;
};

void BranchWriter::writeMove(Operand to, Operand from, unsigned role) {
  if (from.form == Operand::Form::Undefined) return;
  if (from.isRegister()) return out.listing.copy(to, from, role);
  const auto [entry, isNew] = literals.try_emplace(from.value);
  if (isNew) entry->second = out.values.newRegister(to.bank);
  out.start({"mov", rawType(to.bank)});
  out.listing.mentionSetToLiteral(to, entry->second, role);
  (out << ", " << from).finish();
}

void BranchWriter::writeMoves(const Successor& edge, bool isConditional) {
  const unsigned role = Listing::OnEdge | (isConditional ? Listing::Conditional : 0);
  for (const auto [parameter, argument] : llvm::zip(out.body.arguments(edge.block), op.argumentsOf(edge)))
    for (const auto [part, from] : llvm::zip(out.values.parts(parameter), out.values.parts(argument)))
      writeMove(out.values.incoming(parameter, part), from, role);
}

void BranchWriter::writeJump(const Successor& edge, bool isLast) {
  writeMoves(edge, op.successors().size() > 1);
  if (!isLast || edge.block != next) out.write({"bra"}, {Emitter::labelOf(edge.block)});
}

void BranchWriter::branchIf(Operand condition, bool isTakenIfTrue, Operand label) {
  (out << (isTakenIfTrue ? "\t@" : "\t@!") << condition << " bra " << label).finish();
}

Operand BranchWriter::labelFor(const Successor& edge) {
  if (edge.count == 0) return Emitter::labelOf(edge.block);
  if (!splitEdges.empty() && splitEdges.back().second->block == edge.block &&
      op.argumentsOf(*splitEdges.back().second) == op.argumentsOf(edge))
    return splitEdges.back().first;
  return splitEdges.emplace_back(out.newLabel(), &edge).first;
}

void BranchWriter::writeEdges() {
  for (const auto& [label, edge] : splitEdges) {
    out.placeLabel(label);
    writeJump(*edge, edge == splitEdges.back().second);
  }
}

/// Moves come before the branch: ptxas peels a loop whose back edge has a block of its own.
void BranchWriter::writeConditional() {
  const Operand condition = out.inRegister(op.operand(0));
  const Successor &ifTrue = op.successors()[0], &ifFalse = op.successors()[1];
  if (ifTrue.block == ifFalse.block) {
    branchIf(condition, true, labelFor(ifTrue));
    writeJump(ifFalse, splitEdges.empty());
    return writeEdges();
  }
  writeMoves(ifTrue, false);
  writeMoves(ifFalse, false);
  const bool jumpsIfTrue = ifTrue.block != next;
  branchIf(condition, jumpsIfTrue, Emitter::labelOf(jumpsIfTrue ? ifTrue.block : ifFalse.block));
  if (jumpsIfTrue && ifFalse.block != next) out.write({"bra"}, {Emitter::labelOf(ifFalse.block)});
}

void BranchWriter::writeTable(Operand value, ArrayRef<Case> cases, Operand otherwise) {
  out.require(op, since(Chip::sm_50, 60));
  const int64_t first = cases.front().value, range = cases.back().value - first;
  const std::string_view size = sizeName(value.bank);
  const Operand index = first == 0 ? value : out.compute(value.bank, {"sub.s", size}, {value, Operand::literal(first)});
  branchIf(out.compute(Bank::Pred, {"setp.gt.u", size}, {index, Operand::literal(range)}), true, otherwise);
  const Operand narrow = out.converted(Bank::B32, index, bitsOf(index.bank)), table = out.newLabel();
  out << table << ": .branchtargets ";
  for (int64_t i = 0; i <= range; ++i)
    out << (i == 0 ? "" : ", ") << (cases.front().value == first + i ? cases.consume_front().label : otherwise);
  out.finish();
  out.write({"brx.idx"}, {narrow, table});
}

/// `cases` are sorted.
void BranchWriter::writeSearch(Operand value, ArrayRef<Case> cases, Operand otherwise) {
  const auto compare = [&](std::string_view name, const Case& with) {
    return out.compute(Bank::Pred, {name, sizeName(value.bank)}, {value, Operand::literal(with.value)});
  };
  if (cases.size() <= mostLinearCases) {
    for (const Case& each : cases) branchIf(compare("setp.eq.b", each), true, each.label);
    return out.write({"bra"}, {otherwise});
  }
  const uint64_t range = static_cast<uint64_t>(cases.back().value) - cases.front().value;
  if (cases.size() >= fewestTableCases && range < sparsestTable * cases.size())
    return writeTable(value, cases, otherwise);
  const size_t half = cases.size() / 2;
  const Operand upper = out.newLabel();
  branchIf(compare("setp.ge.s", cases[half]), true, upper);
  writeSearch(value, cases.take_front(half), otherwise);
  out.placeLabel(upper);
  writeSearch(value, cases.drop_front(half), otherwise);
}

void BranchWriter::writeSwitch() {
  const unsigned width = bitWidth(op.operandType(0));
  const Operand value = out.inRegister(out.converted(width <= 32 ? Bank::B32 : Bank::B64, op.operand(0), true));
  const Operand otherwise = labelFor(op.successors()[0]);
  SmallVector<Case, 16> cases;
  for (const auto [i, edge] : llvm::enumerate(op.successors().drop_front()))
    cases.push_back({elementBits(ll::SwitchOp(op).caseValues(), i).getSExtValue(), labelFor(edge)});
  llvm::sort(cases, [](const Case& a, const Case& b) { return a.value < b.value; });
  writeSearch(value, cases, otherwise);
  writeEdges();
}

} // namespace

void selectBranch(Emitter& out, OpRef op, Block next) {
  BranchWriter writer(out, op, next);
  switch (op.opcode()) {
  case ll::Br: return writer.writeJump(op.successors()[0], true);
  case ll::CondBr: return writer.writeConditional();
  case ll::Switch: return writer.writeSwitch();
  // Without an instruction here, ptxas would take the next block for a successor.
  case ll::Unreachable: return out.write({"exit"});
  case ll::IntrDebugtrap: return out.write({"brkpt"});
  default: return out.write({"trap"});
  }
}

} // namespace skerry::ptx
