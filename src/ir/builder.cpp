#include "ir/builder.h"

namespace skerry {

RegionRef addRegion(OpState& state, Body& outer) {
  if (opDef(state.opcode).has(Isolated) && !state.inner) state.inner = std::make_unique<Body>(outer.context());
  Body& body = state.inner ? *state.inner : outer;
  return {&body, state.regions.emplace_back(body.createRegion())};
}

Module createModule(Context& context, Location location) {
  auto top = std::make_unique<Body>(context);
  OpState state(context, findOp("builtin.module").value_or(pseudo::Erased), location);
  const RegionRef region = addRegion(state, *top);
  region.body->addBlock(region.id);
  const Op root = top->create(state);
  return {std::move(top), root};
}

} // namespace skerry
