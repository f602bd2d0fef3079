// Instructions that come as text with `$N` in place of their operands: inline assembly, nvvm ops and nvvm intrinsics.
#include "targets/ptx/select.h"

namespace skerry::ptx {
namespace {

using nvvm::PtxSlot;

/// A value, or one member of it.
struct Item {
  Type type;
  ArrayRef<Operand> parts;
};

Item itemOf(Emitter& out, Value value, int member = PtxSlot::whole) {
  const Type type = out.body.type(value);
  if (member == PtxSlot::whole) return {type, out.values.parts(value)};
  if (isVector(type)) return {elementType(type), out.values.parts(value).slice(member, 1)};
  const ArrayRef<uint32_t> starts = out.values.fieldStarts(type);
  return {ll::structFields(type)[member],
          out.values.parts(value).slice(starts[member], starts[member + 1] - starts[member])};
}

/// The results of an op whose struct stands for several.
SmallVector<Item, 8> outputsOf(Emitter& out, OpRef op) {
  if (!op.resultType() || ll::isVoid(op.resultType())) return {};
  if (!op.resultType().is(ll::Struct)) return {itemOf(out, op.result())};
  SmallVector<Item, 8> items;
  for (uint64_t i = 0; i < ll::memberCount(op.resultType()); ++i)
    items.push_back(itemOf(out, op.result(), static_cast<int>(i)));
  return items;
}

unsigned widthOf(const Item& item) {
  if (isInteger(item.type)) return bitWidth(item.type);
  return item.parts.empty() ? 0 : item.parts.size() * bitsOf(item.parts[0].bank);
}

/// The register that an instruction of NVIDIA's takes the item in.
Bank naturalBank(const Item& item) {
  const unsigned width = widthOf(item);
  if (ll::isPointer(item.type) && ll::addressSpace(item.type) != static_cast<unsigned>(Space::Tensor)) return Bank::B64;
  return width > 64 ? Bank::B128 : width > 1 && width < 16 ? Bank::B16 : bankOfWidth(width);
}

/// Collects the operands of one piece of text, with the moves that they need before and after it.
class TemplateWriter {
public:
  TemplateWriter(Emitter& out, OpRef op) : out(out), op(op) {}

  void addOutput(const Item& item, Bank bank) {
    const bool isDirect = item.parts.size() == 1 && item.parts[0].bank == bank;
    operands.push_back(isDirect ? item.parts[0] : out.values.newRegister(bank));
    ++outputCount;
    if (!isDirect) conversions.emplace_back(item.parts, operands.back());
  }
  void addInput(const Item& item, Bank bank) {
    const bool isDirect = item.parts.size() == 1 && item.parts[0].bank == bank && item.parts[0].isRegister() &&
                          widthOf(item) == bitsOf(bank);
    operands.push_back(isDirect ? item.parts[0] : packParts(out, op, bank, item.parts, widthOf(item)));
  }
  void addTied(const Item& item, size_t output);
  /// False if the item is not a constant.
  bool addLiteral(const Item& item);
  void addAddress(Value pointer);
  void write(ArrayRef<Template::Piece> pieces);

private:
  Emitter& out;
  OpRef op;
  SmallVector<Operand, 16> operands;
  size_t outputCount = 0;
  SmallVector<std::pair<ArrayRef<Operand>, Operand>, 2> conversions;
};

void TemplateWriter::addTied(const Item& item, size_t output) {
  const Operand reg = operands[output];
  if (item.parts.size() == 1 && reg.bank != Bank::B128)
    out.convert(reg, item.parts[0], widthOf(item));
  else
    out.move(reg, packParts(out, op, reg.bank, item.parts, widthOf(item)));
  operands.push_back(reg);
}

bool TemplateWriter::addLiteral(const Item& item) {
  if (item.parts.size() != 1 || !item.parts[0].isLiteral()) return false;
  Operand& literal = operands.emplace_back(item.parts[0]);
  if (item.type == types::f32 || item.type == types::f64) literal = literal.asFloat();
  if (item.type == types::i1) literal.value &= 1;
  return true;
}

/// The text has fixed the space, so a base in a more precise one is of no use.
void TemplateWriter::addAddress(Value pointer) {
  const Type type = out.body.type(pointer);
  const bool hasBase =
      ll::isPointer(type) && out.values.address(pointer).space == static_cast<Space>(ll::addressSpace(type));
  operands.push_back(hasBase ? out.address(pointer) : out.inRegister(pointer));
}

void TemplateWriter::write(ArrayRef<Template::Piece> pieces) {
  // The text may write an output before it has read the inputs, or while it still writes another.
  for (unsigned round = 0; round < 2; ++round) {
    for (const Operand& output : ArrayRef(operands).take_front(outputCount))
      out.listing.mention(output, Listing::Hidden);
    if (round == 0) out.listing.endInstruction();
  }
  std::optional<Operand> uniqueNumber;
  out << "\t";
  for (const auto [text, index] : pieces) {
    out << text;
    if (index < Template::none) out << operands[index];
    if (index != ll::uniqueNumberOperand) continue;
    if (!uniqueNumber) uniqueNumber = Operand::literal(out.newLabel().number);
    out << *uniqueNumber;
  }
  out << "\n";
  out.listing.endInstruction();
  for (const auto& [parts, reg] : conversions) unpackParts(out, op, parts, reg);
}

SmallVector<Template::Piece, 16> piecesOf(OpRef op, std::string_view text, size_t operandCount) {
  SmallVector<Template::Piece, 16> pieces;
  const auto addText = [&](std::string_view plain) { pieces.push_back({plain, Template::none}); };
  ll::expandAsmText(op, text, operandCount, addText, [&](size_t index) { pieces.back().operand = index; });
  return pieces;
}

std::optional<Bank> bankOfConstraint(char letter) {
  switch (letter) {
  case 'b': return Bank::Pred;
  case 'c':
  case 'h': return Bank::B16;
  case 'r':
  case 'f': return Bank::B32;
  case 'l':
  case 'N':
  case 'd': return Bank::B64;
  case 'q': return Bank::B128;
  default: return std::nullopt;
  }
}

bool takesLiteral(std::string_view letters) {
  return letters.size() > 1 ? letters.find_first_of("ni") != std::string_view::npos : letters == "n" || letters == "i";
}

/// A constraint may offer several letters: the first register is taken.
Bank bankOfConstraint(OpRef op, std::string_view letters) {
  for (size_t i = 0; i < letters.size() && letters[i] != '{'; ++i)
    if (const std::optional<Bank> bank = bankOfConstraint(letters[i])) return *bank;
  if (letters == "n" || letters == "i") fail(op, "needs a constant for its constraint '{}'", letters);
  fail(op, "has the constraint '{}'; PTX has b, c, h, r, l, q, f, d and n", letters);
}

const Template& templateOfAssembly(Emitter& out, ll::InlineAsmOp op) {
  std::unique_ptr<Template>& known = out.module.templates[op.attrs().stored];
  if (known) {
    ll::checkConstraints(op, known->constraints);
    return *known;
  }
  ll::AsmConstraints constraints = ll::constraintsOf(op);
  requireForAssembly(out.target, op, op.asmString().bytes());
  known = std::make_unique<Template>(
      Template{piecesOf(op, op.asmString().bytes(), constraints.all.size()), std::move(constraints)});
  return *known;
}

void selectInlineAssembly(Emitter& out, ll::InlineAsmOp op) {
  const Template& assembly = templateOfAssembly(out, op);
  const ll::AsmConstraints& constraints = assembly.constraints;
  TemplateWriter writer(out, op);
  for (const auto [item, constraint] : llvm::zip_first(outputsOf(out, op), constraints.all))
    writer.addOutput(item, bankOfConstraint(op, constraint.letters));
  for (const auto [value, constraint] :
       llvm::zip(OpRef(op).operands(), ArrayRef(constraints.all).drop_front(constraints.outputCount))) {
    // As in LLVM, a struct stands for its first field. Triton passes the address of a barrier so.
    const Type type = out.body.type(value);
    const Item input = itemOf(out, value, type.is(ll::Struct) && ll::memberCount(type) != 0 ? 0 : PtxSlot::whole);
    if (constraint.tiedTo != ll::AsmConstraint::untied)
      writer.addTied(input, constraint.tiedTo);
    else if (!takesLiteral(constraint.letters) || !writer.addLiteral(input))
      writer.addInput(input, bankOfConstraint(op, constraint.letters));
  }
  writer.write(assembly.pieces);
}

void selectNvvmOp(Emitter& out, OpRef op) {
  nvvm::PtxForm& form = out.module.form;
  nvvm::buildPtxForm(op, form);
  out.require(op, form.needs);
  TemplateWriter writer(out, op);
  for (const PtxSlot& slot : form.slots) {
    const Item item = itemOf(out, slot.value, slot.member);
    if (slot.role == PtxSlot::Role::Output)
      writer.addOutput(item, naturalBank(item));
    else if (slot.tiedTo != PtxSlot::untied)
      writer.addTied(item, slot.tiedTo);
    else if (slot.role == PtxSlot::Role::Address)
      writer.addAddress(slot.value);
    else if (slot.role != PtxSlot::Role::Source || !isInteger(item.type) || item.type == types::i1 ||
             !writer.addLiteral(item))
      writer.addInput(item, naturalBank(item));
  }
  writer.write(piecesOf(op, form.text.str(), form.slots.size()));
}

const Template& templateOfIntrinsic(Emitter& out, ll::CallIntrinsicOp op) {
  std::unique_ptr<Template>& known = out.module.templates[op.intrin()];
  if (known) return *known;
  std::optional<nvvm::PlainIntrinsic> found = nvvm::findPlainIntrinsic(op.intrin().bytes());
  if (!found) out.target.reject(op);
  out.require(op, found->needs);
  known = std::make_unique<Template>(Template{.intrinsic = std::move(*found)});
  const nvvm::PlainIntrinsic& intrinsic = known->intrinsic;
  known->pieces = piecesOf(op, intrinsic.text, intrinsic.outputs.size() + intrinsic.inputs.size());
  return *known;
}

void selectIntrinsic(Emitter& out, ll::CallIntrinsicOp op) {
  const std::string_view name = op.intrin().bytes();
  const auto& [pieces, constraints, intrinsic] = templateOfIntrinsic(out, op);
  SmallVector<Item, 8> items = outputsOf(out, op);
  const size_t outputCount = items.size();
  for (const Value argument : op.args()) items.push_back(itemOf(out, argument));
  const std::string letters = intrinsic.outputs + intrinsic.inputs;
  const auto failTypes = [&] { fail(op, "calls '{}' with other types than it has", name); };
  if (outputCount != intrinsic.outputs.size() || items.size() != letters.size()) failTypes();
  TemplateWriter writer(out, op);
  for (const auto [i, item, letter] : llvm::enumerate(items, letters)) {
    if (letter == 'a' ? !ll::isPointer(item.type) : letter != 'n' && bankOfConstraint(letter) != naturalBank(item))
      failTypes();
    if (i < outputCount)
      writer.addOutput(item, naturalBank(item));
    else if (letter == 'a')
      writer.addAddress(op.args()[i - outputCount]);
    else if (letter != 'n')
      writer.addInput(item, naturalBank(item));
    else if (!writer.addLiteral(item))
      fail(op, "needs a constant as operand {} of '{}'", i - outputCount, name);
  }
  writer.write(pieces);
}

} // namespace

void selectTemplate(Emitter& out, OpRef op) {
  if (op.is(ll::InlineAsm)) return selectInlineAssembly(out, ll::InlineAsmOp(op));
  if (op.is(ll::CallIntrinsic)) return selectIntrinsic(out, ll::CallIntrinsicOp(op));
  selectNvvmOp(out, op);
}

} // namespace skerry::ptx
