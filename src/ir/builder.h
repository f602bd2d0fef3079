// Appends ops to a block.
#pragma once

#include "ir/op_ref.h"

namespace skerry {

class Builder {
public:
  Builder(Body& body, Block block, Location location = {}) : body(body), block(block), location(location) {}

  Context& context() const { return body.context(); }

  /// `type` is null for an op without a result.
  OpRef add(Opcode opcode, Type type, ArrayRef<Value> operands, OpAttrs attrs) {
    return keep(body.create(opcode, type, operands, location, attrs));
  }
  OpRef add(Opcode opcode, Type type, ArrayRef<Value> operands = {}) {
    return add(opcode, type, operands, defaultAttrs(context(), opcode));
  }
  OpRef add(OpState& state) { return keep(body.create(state)); }
  /// The result of a new op.
  Value emit(Opcode opcode, Type type, ArrayRef<Value> operands = {}) { return add(opcode, type, operands).result(); }
  /// Puts back an op of `Body::takeOps`.
  OpRef keep(Op op) {
    body.append(block, op);
    return body[op];
  }
  OpState state(Opcode opcode) const { return {context(), opcode, location}; }

  Body& body;
  Block block;
  Location location;
};

/// Gives the op being built one more region, empty, in the body where its row says that it belongs.
RegionRef addRegion(OpState& state, Body& outer);

/// An empty builtin.module with its one block.
Module createModule(Context& context, Location location = {});

} // namespace skerry
