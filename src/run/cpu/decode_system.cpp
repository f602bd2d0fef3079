// printf and assert, as CUDA, HIP and OpenCL call them.
#include "dialects/llvm/instructions.ops.h"
#include "run/cpu/decoder.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry::cpu {
namespace {

/// Where a printf's arguments come from.
struct PrintArguments {
  function_ref<Word(unsigned bytes)> number;
  function_ref<std::string()> string;
};

template <class T>
std::string formatOne(const std::string& conversion, T value) {
  std::string text(std::max(0, std::snprintf(nullptr, 0, conversion.c_str(), value)), '\0');
  std::snprintf(text.data(), text.size() + 1, conversion.c_str(), value);
  return text;
}

/// A conversion's flags, width and precision, with the numbers that `*` stands for, and none of them huge.
std::string takeOptions(llvm::StringRef& rest, const PrintArguments& arguments) {
  constexpr int widest = 4096;
  std::string options = "%" + rest.take_while([](char c) { return llvm::StringRef("-+ #0").contains(c); }).str();
  rest = rest.drop_front(options.size() - 1);
  for (const char* prefix : {"", "."}) {
    if (!rest.consume_front(prefix)) break;
    int number = 0;
    if (rest.consume_front("*"))
      number = static_cast<int>(arguments.number(4));
    else if (rest.consumeInteger(10, number) && *prefix == '\0')
      continue;
    if (number >= 0 || *prefix == '\0') options += prefix + std::to_string(std::clamp(number, -widest, widest));
  }
  return options;
}

/// The host's printf sees only conversions that are built here, never the kernel's text.
std::string formatMessage(llvm::StringRef rest, const PrintArguments& arguments) {
  std::string text;
  while (rest.contains('%')) {
    const llvm::StringRef start = rest.substr(rest.find('%'));
    text += rest.take_front(rest.find('%'));
    rest = start.drop_front();
    const std::string options = takeOptions(rest, arguments);
    const llvm::StringRef length = rest.take_while([](char c) { return llvm::StringRef("hlzjt").contains(c); });
    const char kind = rest.size() > length.size() ? rest[length.size()] : '\0';
    rest = rest.substr(length.size() + 1);
    const unsigned bits = length.empty() ? 32 : length == "h" ? 16 : length == "hh" ? 8 : 64;
    const auto integer = [&] { return arguments.number(bits == 64 ? 8 : 4) & lowBits(bits); };
    if (kind == '%')
      text += '%';
    else if (kind == 'd' || kind == 'i')
      text += formatOne(options + "lld", static_cast<long long>(ll::toSigned(integer(), bits)));
    else if (llvm::StringRef("uoxX").contains(kind))
      text += formatOne(options + "ll" + kind, static_cast<unsigned long long>(integer()));
    else if (llvm::StringRef("fFeEgGaA").contains(kind))
      text += formatOne(options + kind, std::bit_cast<double>(arguments.number(8)));
    else if (kind == 'c')
      text += formatOne(options + kind, static_cast<int>(integer()));
    else if (kind == 's')
      text += formatOne(options + kind, arguments.string().c_str());
    else if (kind == 'p')
      text += format("{:#x}", arguments.number(8));
    else
      text += start.drop_back(rest.size());
  }
  return text + rest.str();
}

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

constexpr std::pair<std::string_view, Word (*)(const Call&)> functions[] = {
    {"vprintf", cudaPrintf},
    {"printf", variadicPrintf},
    {"__ockl_printf_begin", beginHipMessage},
    {"__ockl_printf_append_string_n", appendHipString},
    {"__ockl_printf_append_args", appendHipNumbers},
    {"__assertfail", failAssertion},
    {"__assert_fail", failAssertion},
};

} // namespace

bool decodeSystemCall(Decoder& decoder, OpRef op, std::string_view name) {
  const auto* found = llvm::find_if(functions, [&](const auto& each) { return each.first == name; });
  if (found == std::end(functions)) return false;
  SmallVector<Reg> inputs;
  for (const Value operand : op.operands()) {
    const Type type = op.body().type(operand);
    if (decoder.in(operand).size() != 1) decoder.refuse(format("printing {}", type));
    const Reg value = decoder.in(operand).front();
    // OpenCL without doubles passes floats as they are.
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
