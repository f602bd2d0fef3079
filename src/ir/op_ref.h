// An op together with its body: the handle that most code passes around.
#pragma once

#include "ir/body.h"

namespace skerry {

struct RegionRef {
  Body* body = nullptr;
  Region id;

  ArrayRef<Block> blocks() const { return body->blocks(id); }
  bool empty() const { return blocks().empty(); }
  Block entry() const { return blocks().front(); }
};

/// May be null. The tables generate a subclass for each op, with an accessor for each field: see `as`.
class OpRef {
public:
  OpRef() = default;
  OpRef(Body& body, Op op) : record(&body.node(op)), op(op) {}
  explicit operator bool() const { return record != nullptr; }
  bool operator==(const OpRef& other) const { return record == other.record; }

  Body& body() const { return Body::holding(*record, op); }
  Context& context() const { return body().context(); }
  Op id() const { return op; }
  Node& node() const { return *record; }

  Opcode opcode() const { return record->opcode; }
  bool is(Opcode opcode) const { return record && record->opcode == opcode; }
  /// This op as the generated view `View`, which is null if the op is another: `if (auto load = op.as<LoadOp>())`.
  template <class View>
  View as() const {
    return View(is(View::code) ? *this : OpRef());
  }
  const OpDef& def() const { return opDef(opcode()); }
  bool has(uint32_t anyTrait) const { return def().has(anyTrait); }
  std::string_view name() const { return is(pseudo::Unregistered) ? attrs().slot(0).bytes() : def().name; }
  Location location() const { return record->location; }
  Block block() const { return record->block; }
  /// The op whose region holds this one; null at the top.
  OpRef parent() const;

  /// All of them, the successors' arguments last.
  MutableArrayRef<Value> operands() const {
    return isWide() ? wide().operands : MutableArrayRef<Value>(record->words, record->operandCount);
  }
  Value operand(size_t i) const { return operands()[i]; }
  Type operandType(size_t i) const { return body().type(operand(i)); }
  /// Those that are no successor's arguments.
  MutableArrayRef<Value> ordinaryOperands() const {
    return successors().empty() ? operands() : operands().take_front(successors().front().first);
  }
  /// The operands of group `group` of the row.
  MutableArrayRef<Value> operandGroup(unsigned group) const;
  ArrayRef<uint32_t> groupSizes() const { return isWide() ? wide().groupSizes : ArrayRef<uint32_t>(); }

  unsigned resultCount() const { return isWide() ? wide().resultCount : record->type ? 1 : 0; }
  Value result(unsigned i = 0) const { return Value(op.index + i); }
  /// Null for an op without results.
  Type resultType() const { return record->type; }
  Type resultType(unsigned i) const { return body().type(result(i)); }
  /// The number of the first result of group `group` of the row, and how many it has.
  std::pair<unsigned, unsigned> resultGroup(unsigned group) const;

  MutableArrayRef<Successor> successors() const { return isWide() ? wide().successors : MutableArrayRef<Successor>(); }
  MutableArrayRef<Value> argumentsOf(const Successor& edge) const { return operands().slice(edge.first, edge.count); }

  unsigned regionCount() const { return isWide() ? static_cast<unsigned>(wide().regions.size()) : 0; }
  RegionRef region(unsigned i = 0) const { return {wide().inner ? wide().inner : &body(), wide().regions[i]}; }

  OpAttrs attrs() const { return {record->storedAttrs, record->flags}; }
  void setAttrs(OpAttrs attrs) const {
    record->storedAttrs = attrs.stored;
    record->flags = attrs.flags;
  }
  /// By index in the row. See OpAttrs::get and ::number, and AttrDraft::set and ::setNumber.
  Attr attr(unsigned field) const { return attrs().get(context(), def().attrs[field]); }
  uint64_t number(unsigned field, uint64_t absent = 0) const { return attrs().number(def().attrs[field], absent); }
  void setAttr(unsigned field, Attr value) const;
  void setNumber(unsigned field, uint64_t value) const;
  /// The same for an attribute that the op may lack: then it reads as null or 0, and setting it does nothing.
  Attr attr(Common which) const;
  uint64_t number(Common which) const;
  void setAttr(Common which, Attr value) const;
  void setNumber(Common which, uint64_t value) const;
  /// The same by name, for the row's attributes and discardable ones alike.
  Attr attr(std::string_view name) const;
  void setAttr(std::string_view name, Attr value) const;
  Attr discardableAttrs() const { return attrs().discardable(); }

private:
  bool isWide() const { return record->operandCount == Node::isWide; }
  WideParts& wide() const { return body().wide(*record); }

  Node* record = nullptr;
  Op op;
};
static_assert(sizeof(OpRef) == 16, "it is passed in two registers");

[[noreturn]] void throwError(OpRef op, fmt::string_view pattern, fmt::format_args arguments);

/// An error at the op, whose name starts the message: `fail(op, "needs {} operands", 2)`.
template <class... Args>
[[noreturn]] void fail(OpRef op, Pattern<Args...> pattern, const Args&... args) {
  throwError(op, pattern, fmt::make_format_args(args...));
}

inline OpRef Body::operator[](Op op) { return {*this, op}; }

inline OpRef Body::definition(Value value) {
  const Node& n = node(value);
  if (n.opcode == pseudo::Argument) return {};
  return {*this, Op(n.opcode == pseudo::Result ? value.index - n.words[0].index : value.index)};
}

inline OpRef Body::terminator(Block block) { return ops(block).empty() ? OpRef() : (*this)[ops(block).back()]; }

inline ArrayRef<Successor> Body::successors(Block block) {
  return ops(block).empty() ? ArrayRef<Successor>() : terminator(block).successors();
}

/// A top-level op, usually a builtin.module, and all that it holds.
class Module {
public:
  Module(std::unique_ptr<Body> body, Op root) : body(std::move(body)), rootOp(root) {}
  OpRef root() const { return (*body)[rootOp]; }
  Context& context() const { return body->context(); }

private:
  std::unique_ptr<Body> body;
  Op rootOp;
};

} // namespace skerry
