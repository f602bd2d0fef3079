// A wavefront's start, and its control flow.
#include "run/r600/wave.h"

#include <cstring>

namespace skerry::r600::sim {
namespace {

using namespace isa;

constexpr unsigned instructionsInTurn = 1024, hardwareWaves = 512;
/// More than the largest configuration allows.
constexpr size_t deepestStack = 1024;

Dimensions coordinates(uint64_t index, Dimensions size) {
  return {uint32_t(index % size[0]), uint32_t(index / size[0] % size[1]), uint32_t(index / size[0] / size[1])};
}

} // namespace

Wave::Wave(Device& device, const Options& options)
    : device(device), program(device.program), options(options), registers(4 * gprCount) {}

void Wave::start(uint64_t first, unsigned count, uint64_t serial) {
  firstItem = first;
  hardwareId = serial % hardwareWaves;
  status = Status::Running;
  next = 0;
  present = active = llvm::maskTrailingOnes<LaneMask>(count);
  broken = continued = killed = hasReturned = awaitsReturn = 0;
  stack.clear();
  for (Lanes& row : MutableArrayRef(registers).take_front(4 * program.entry.gprs)) row.fill(junk);
  if (program.entry.stage == Stage::Kernel)
    loadKernelIds();
  else
    loadShaderInputs();
}

void Wave::loadKernelIds() {
  const Dimensions block = device.launch.block, group = coordinates(firstItem / volume(block), device.launch.grid);
  Dimensions item = coordinates(firstItem % volume(block), block);
  for (unsigned axis = 0; axis < 3; ++axis) gpr(1, axis).fill(group[axis]);
  forEachLane(present, [&](unsigned lane) {
    for (unsigned axis = 0; axis < 3; ++axis) gpr(0, axis)[lane] = item[axis];
    for (unsigned axis = 0; axis < 3 && ++item[axis] == block[axis]; ++axis) item[axis] = 0;
  });
}

void Wave::loadShaderInputs() {
  for (unsigned number = 0; number < device.inputs.size(); ++number)
    for (unsigned channel = 0; channel < device.inputs[number].words; ++channel)
      forEachLane(present, [&](unsigned lane) {
        std::memcpy(&gpr(number, channel)[lane], device.inputs[number].at(firstItem + lane, channel), 4);
      });
}

void Wave::run() {
  for (unsigned i = 0; i < instructionsInTurn && status == Status::Running; ++i) {
    const CfInstruction& instruction = program.instructions[next];
    next = runControl(instruction);
    if (instruction.endsProgram) status = Status::Finished;
  }
}

uint32_t Wave::runControl(const CfInstruction& instruction) {
  const uint32_t following = instruction.address + 1;
  switch (info(instruction.op).format) {
  case CfFormat::Plain: break;
  case CfFormat::Alu:
    if (instruction.op == CfOp::ALU_PUSH_BEFORE && nextBundle == 0) push(instruction, {active});
    if (active != 0) runAluClause(instruction);
    if (status == Status::AtBarrier) return instruction.address;
    pop(instruction);
    return following;
  case CfFormat::Fetch:
    for (const Fetch& fetch : instruction.fetches) runFetch(fetch);
    return following;
  case CfFormat::Rat: runRat(instruction); return following;
  default: runExport(instruction); return following;
  }
  switch (instruction.op) {
  case CfOp::PUSH:
    // Compilers point it at the next instruction, and then count on the push whether or not a lane is active.
    if (active == 0 && instruction.target != following) break;
    push(instruction, {active});
    return following;
  case CfOp::ELSE: active = top(instruction, false).active & ~(active | broken | continued); [[fallthrough]];
  case CfOp::JUMP:
    if (active != 0) return following;
    break;
  case CfOp::POP: break;
  case CfOp::LOOP_START_DX10:
    if (active == 0) return instruction.target;
    push(instruction, {active, true, std::exchange(broken, 0), std::exchange(continued, 0)});
    return following;
  case CfOp::LOOP_BREAK:
  case CfOp::LOOP_CONTINUE: return leaveIteration(instruction);
  case CfOp::LOOP_END: return endIteration(instruction);
  case CfOp::WAIT_ACK: hasReturned |= std::exchange(awaitsReturn, 0); return following;
  default: return following;
  }
  pop(instruction);
  return instruction.target;
}

uint32_t Wave::leaveIteration(const CfInstruction& instruction) {
  (instruction.op == CfOp::LOOP_BREAK ? broken : continued) |= std::exchange(active, 0);
  const auto loop = llvm::find_if(llvm::reverse(stack), [](const Frame& frame) { return frame.isLoop; });
  if (loop == stack.rend()) program.refuse(instruction.address, "it is in no loop");
  if ((loop->active & ~(broken | continued)) != 0) return instruction.address + 1;
  stack.erase(loop.base(), stack.end());
  return instruction.target;
}

uint32_t Wave::endIteration(const CfInstruction& instruction) {
  const Frame loop = top(instruction, true);
  active |= std::exchange(continued, 0);
  if (active != 0) return instruction.target;
  stack.pop_back();
  active = loop.active;
  broken = loop.broken;
  continued = loop.continued;
  return instruction.address + 1;
}

void Wave::push(const CfInstruction& instruction, Frame frame) {
  if (stack.size() == deepestStack) program.refuse(instruction.address, "the stack overflows");
  stack.push_back(frame);
}

void Wave::pop(const CfInstruction& instruction) {
  for (unsigned i = 0; i < instruction.popCount; ++i) {
    active = top(instruction, false).active & ~(broken | continued);
    stack.pop_back();
  }
}

const Wave::Frame& Wave::top(const CfInstruction& instruction, bool isLoop) const {
  if (stack.empty() || stack.back().isLoop != isLoop)
    program.refuse(instruction.address, format("the top of the stack is not a {}", isLoop ? "loop" : "push"));
  return stack.back();
}

uint32_t Wave::place() const { return program.instructions[next].bundles[nextBundle - 1].instructions[0].address; }

std::string Wave::nameOf(unsigned lane) const {
  const uint64_t item = firstItem + lane, groupItems = volume(device.launch.block);
  if (program.entry.stage != Stage::Kernel)
    return format("{} {}", program.entry.stage == Stage::Pixel ? "pixel" : "vertex", item);
  const Dimensions local = coordinates(item % groupItems, device.launch.block),
                   group = coordinates(item / groupItems, device.launch.grid);
  return format("item ({}, {}, {}) of group ({}, {}, {})", local[0], local[1], local[2], group[0], group[1], group[2]);
}

void Wave::fault(uint32_t address, unsigned lane, std::string_view why) const {
  program.refuse(address, format("{}; in {}", why, nameOf(lane)));
}

void Wave::stop(std::string_view why) const { fault(next, active == 0 ? 0 : std::countr_zero(active), why); }

} // namespace skerry::r600::sim
