// printf, assert and malloc, as CUDA, HIP and OpenCL call them.
#include "dialects/llvm/instructions.ops.h"
#include "run/cpu/decoder.h"
#include "support/printf.h"

namespace skerry::cpu {
namespace {

constexpr Word heapBytes = 64 << 20;

void print(Warp& warp, const std::string& text) {
  const std::scoped_lock lock(warp.device.mutex);
  warp.device.printed[warp.group.index] += text;
}

/// One thread's call.
struct Call {
  Word argument(size_t i) const {
    if (i >= self.inputCount) warp.fault(self.site, lane, "the call has too few arguments");
    return warp[self.input(i)].bits()[lane];
  }
  std::string stringAt(Word address) const {
    return address == 0 ? "(null)" : readString(warp, lane, self.site, address);
  }

  Warp& warp;
  const Instruction& self;
  unsigned lane;
};

/// CUDA packs the arguments in a buffer, each at its own alignment.
Word cudaPrintf(const Call& call) {
  Word next = call.argument(1), count = 0;
  const auto number = [&](unsigned bytes) {
    MemoryPort port(call.warp, {Space::Generic, bytes}, call.self.site);
    next = llvm::alignTo(next, bytes) + bytes;
    ++count;
    return port.load(port.read(call.lane, next - bytes), 0, bytes).bits;
  };
  print(call.warp, formatMessage(call.stringAt(call.argument(0)), {number, [&] { return call.stringAt(number(8)); }}));
  return count;
}

Word variadicPrintf(const Call& call) {
  size_t next = 1;
  const auto number = [&](unsigned) { return call.argument(next++); };
  print(call.warp, formatMessage(call.stringAt(call.argument(0)), {number, [&] { return call.stringAt(number(8)); }}));
  return 0;
}

/// HIP sends a message in parts, of which the format is the first.
Word finishHipMessage(const Call& call, bool isLast) {
  ArrayRef<MessagePart> parts = call.warp.threads[call.lane].message;
  const auto take = [&] { return parts.empty() ? MessagePart() : parts.consume_front(); };
  if (isLast)
    print(call.warp,
          formatMessage(take().text, {[&](unsigned) { return take().number; }, [&] { return take().text; }}));
  return 0;
}

Word beginHipMessage(const Call& call) {
  call.warp.threads[call.lane].message.clear();
  return 0;
}

Word appendHipString(const Call& call) {
  call.warp.threads[call.lane].message.push_back({0, call.stringAt(call.argument(1))});
  return finishHipMessage(call, call.argument(3) != 0);
}

Word appendHipNumbers(const Call& call) {
  for (size_t i = 0; i < std::min<Word>(call.argument(1), 7); ++i)
    call.warp.threads[call.lane].message.push_back({call.argument(2 + i), {}});
  return finishHipMessage(call, call.argument(9) != 0);
}

Word failAssertion(const Call& call) {
  call.warp.fault(call.self.site, call.lane,
                  format("the assertion `{}` fails at {}:{}", call.stringAt(call.argument(0)),
                         call.stringAt(call.argument(1)), call.argument(2)));
}

/// What is freed is not used again, so that its next owner does not seem to race with its last.
Word allocate(const Call& call) {
  Device& device = call.warp.device;
  const Word size = std::min(call.argument(0), heapBytes + 1);
  const Word offset = device.heapUsed.fetch_add(llvm::alignTo(size, 16));
  if (offset + size > heapBytes)
    call.warp.fault(call.self.site, call.lane,
                    format("the kernel's allocations add up to more than {} bytes", heapBytes));
  return device.heap + offset;
}

constexpr std::pair<std::string_view, Word (*)(const Call&)> functions[] = {
    {"malloc", allocate},
    {"free", [](const Call&) { return Word(0); }},
    {"__ockl_fprintf_stderr_begin", beginHipMessage},
    {"__ockl_fprintf_append_string_n", appendHipString},
    {"__ockl_fprintf_append_args", appendHipNumbers},
    {"vprintf", cudaPrintf},
    {"printf", variadicPrintf},
    {"__ockl_printf_begin", beginHipMessage},
    {"__ockl_printf_append_string_n", appendHipString},
    {"__ockl_printf_append_args", appendHipNumbers},
    {"__assertfail", failAssertion},
    {"__assert_fail", failAssertion},
};

} // namespace

bool isSystemCall(std::string_view name) { return llvm::is_contained(llvm::make_first_range(functions), name); }

bool decodeSystemCall(Decoder& decoder, OpRef op, std::string_view name) {
  const auto* found = llvm::find_if(functions, [&](const auto& each) { return each.first == name; });
  if (found == std::end(functions)) return false;
  if (Device& device = decoder.device; name == "malloc" && device.heap == 0)
    device.heap = device.addBuffer("the heap", heapBytes, false, op.location());
  SmallVector<Reg> inputs;
  for (const Value operand : op.operands()) {
    const Type type = scalarType(op.body().type(operand));
    if (decoder.piecesOf(type).size() != 1) decoder.refuse(format("printing {}", type));
    // OpenCL passes vectors, and without doubles any float, as they are.
    for (const Reg value : decoder.in(operand))
      inputs.push_back(isFloat(type) && type != types::f64 ? decoder.apply(ll::FPExt, type, value, types::f64) : value);
  }
  decoder.step(decoder.out(op), inputs, [function = found->second](Warp& warp, const Instruction& self) {
    for (const unsigned lane : Lanes(warp.active)) {
      const Word result = function({warp, self, lane});
      for (const Reg output : self.outputs()) warp[output].set(lane, {result});
    }
  });
  return true;
}

} // namespace skerry::cpu
