// PTX's special registers, barriers, exchanges between lanes, and copies.
#include "dialects/llvm/kernels.h"
#include "portable/correspondences.h"
#include "portable/raising.h"
#include "portable/signatures.h"

namespace skerry::portable {
namespace {

using opencl::Primitives;
using Scan = Primitives::Scan;

Term specialRegister(const PtxInstruction& x) {
  const std::string_view name = x.name.base.substr(1);
  for (const LaunchQuery& query : launchQueries)
    if (query.ptxRegister == name) return x.id(query.openCl, std::max(x.name.which({"x", "y", "z"}), 0));
  if (name == "laneid") return x.linearLane();
  if (name == "warpid") return x.linearId() >> 5;
  // The address of a cooperative launch's workspace. Without one, CUDA's own code traps where it waits for the grid.
  if (name == "envreg1" || name == "envreg2") return x.word(0);
  if (!name.starts_with("lanemask_")) x.refuse();
  const Term own = x.laneBit(x.linearLane()), below = own - 1;
  return name.ends_with("eq")   ? own
         : name.ends_with("lt") ? below
         : name.ends_with("le") ? below | own
         : name.ends_with("ge") ? ~below
                                : ~(below | own);
}

/// The lanes that take part: those that the last operand names, and that exist.
Term members(const PtxInstruction& x) {
  return x.name.has("sync") ? x.activeLanes() & x.in(x.sourceCount() - 1, 32) : x.activeLanes();
}

Terms shuffle(const PtxInstruction& x) {
  using enum ll::ICmpPredicate;
  const Term self = x.lane(), given = x.in(1) & 31, segment = x.in(2) >> 8 & 31;
  const Term lowest = self & segment, bound = lowest | (x.in(2) & 31 & ~segment);
  const Term wanted = x.name.has("up")     ? self - given
                      : x.name.has("down") ? self + given
                      : x.name.has("bfly") ? self ^ given
                                           : lowest | (given & ~segment);
  const Term isInRange = wanted.compare(x.name.has("up") ? sge : sle, bound);
  return {x.shuffle(x.in(0), isInRange.select(wanted, self)), isInRange};
}

Term vote(const PtxInstruction& x) {
  const Term voters = members(x), votes = x.ballot(x.in(0, 1)) & voters;
  return x.name.has("ballot") ? votes
         : x.name.has("any")  ? votes.differsFrom(0)
         : x.name.has("all")  ? votes.equals(voters)
                              : votes.equals(voters) | votes.equals(0);
}

/// One ballot for each bit of the value.
Terms match(const PtxInstruction& x) {
  const Term value = x.in(0), all = members(x);
  const Term same =
      legal::repeat(x.builder, legal::Unrolling::Pointless, {all, value.constant(1)}, [&](MutableArrayRef<Term> state) {
        const Term isSet = (value & state[1]).differsFrom(0), votes = x.ballot(isSet);
        state[0] = state[0] & isSet.select(votes, ~votes);
        state[1] = state[1] << 1;
        return state[1].differsFrom(0);
      })[0];
  return {x.name.has("all") ? same.equals(all).select(same, x.word(0)) : same, same.equals(all)};
}

Term reduce(const PtxInstruction& x) {
  const bool isSigned = x.name.type().isSigned();
  const Opcode combinations[] = {ll::Add,
                                 ll::And,
                                 ll::Or,
                                 ll::Xor,
                                 isSigned ? ll::IntrSmin : ll::IntrUmin,
                                 isSigned ? ll::IntrSmax : ll::IntrUmax};
  const int which = x.name.which({"add", "and", "or", "xor", "min", "max"});
  if (which < 0 || x.name.type().isFloat()) x.refuse();
  return x.scanLanes(Scan::Total, combinations[which], x.in(0), members(x));
}

/// Only the barriers that the whole block waits at.
Terms barrier(const PtxInstruction& x) {
  const bool reduces = x.name.has("red");
  if (x.name.has("warp")) {
    x.subGroupBarrier();
    return {};
  }
  if (x.name.which({"arrive", "cluster"}) >= 0 || x.sourceCount() != 1U + reduces) x.refuse();
  if (!reduces) {
    x.barrier();
    return {};
  }
  const Term count = x.scanGroup(Scan::Total, ll::Add, x.in(1, 1).resize(32));
  return {x.name.has("popc") ? count : x.name.has("or") ? count.differsFrom(0) : count.equals(x.groupSize())};
}

void fence(const PtxInstruction& x) {
  if (x.name.which({"proxy", "mbarrier_init", "cluster"}) >= 0) x.refuse();
  const bool isSequential = x.name.base == "membar" || x.name.has("sc");
  opencl::fence(x.builder, isSequential ? ll::AtomicOrdering::seq_cst : ll::AtomicOrdering::acq_rel,
                x.name.has("cta")   ? opencl::groupScope
                : x.name.has("sys") ? ""
                                    : opencl::deviceScope);
}

void exitKernel(const PtxInstruction& x) {
  Body& body = x.builder.body;
  if (ll::kernelPlatformOf(body.owner()) == ll::KernelPlatform::None) x.refuse();
  x.builder.add(ll::Return, {});
  x.builder.block = body.addBlock(body.data(x.builder.block).region);
}

/// cp.async, done at once. What is past the size that it reads becomes zero.
void copyToShared(const PtxInstruction& x) {
  const int64_t size = x.operand(2).knownInteger().value_or(0);
  if (size != 4 && size != 8 && size != 16) x.refuse();
  const Term to = x.pointerAt(x.operand(0), sharedSpace), from = x.pointerAt(x.operand(1), globalSpace);
  const bool isPartial = x.sourceCount() == 4U + x.name.has("L2::cache_hint");
  const Term taken = !isPartial                  ? x.word(size)
                     : x.operand(3).width() == 1 ? x.operand(3).select(x.word(0), x.word(size))
                                                 : x.in(3, 32);
  const Type whole = vectorType(x.op.context(), {size / 4}, types::i32);
  const Term data = legal::when(taken.differsFrom(0), {legal::poison(x.builder, whole).constant(0)},
                                [&](MutableArrayRef<Term> state) { state[0] = opencl::load(whole, from, size); })[0];
  opencl::store(legal::makeVector(x.builder, whole,
                                  [&](unsigned i) {
                                    const Term bytes = taken.apply(ll::IntrUsubSat, {x.word(int64_t(4) * i)});
                                    return bytes.isBelow(4).select(data.lane(i) & ((x.word(1) << (bytes << 3)) - 1),
                                                                   data.lane(i));
                                  }),
                to, size);
}

/// ldmatrix and stmatrix: lane 8t + r has the address of row r of tile t, and lane l holds two elements of row l / 4.
Terms accessTiles(const PtxInstruction& x, bool loads) {
  if (!x.name.has("m8n8") || x.name.type().bits != 16) x.refuse();
  const Term row = x.lane() >> 2, pair = x.lane() & 3, own = x.pointerAt(x.operand(0), x.name.space());
  Terms results;
  x.subGroupBarrier();
  for (size_t tile = 0; tile < (loads ? x.op.resultCount() : x.sourceCount() - 1); ++tile) {
    const auto access = [&](Term inRow, Term offset, unsigned shift, Type type) {
      const Term address = x.shuffle(own, inRow + int64_t(8 * tile)).offset(offset);
      if (loads) return opencl::load(type, address).resize(32) << shift;
      opencl::store((x.in(1 + tile, 32) >> shift).resize(bitWidth(type)), address);
      return x.word(0);
    };
    results.push_back(x.name.has("trans") ? access(pair * 2, row * 2, 0, types::i16)
                                          : access(row, pair * 4, 0, types::i32));
    if (x.name.has("trans")) results.back() = results.back() | access(pair * 2 + 1, row * 2, 16, types::i16);
  }
  x.subGroupBarrier();
  return results;
}

/// `griddepcontrol` waits only in a launch that overlaps the one before it, which no other platform has.
constexpr std::string_view hints[] = {"prefetch", "prefetchu", "applypriority", "setmaxnreg",
                                      "pmevent",  "nanosleep", "griddepcontrol"};

} // namespace

Raised raisePtxThreads(const PtxInstruction& x) {
  const std::string_view base = x.name.base;
  if (base.starts_with('%')) return Terms{specialRegister(x)};
  if (base == "shfl") return shuffle(x);
  if (base == "vote") return Terms{vote(x)};
  if (base == "match") return match(x);
  if (base == "redux") return Terms{reduce(x)};
  if (base == "activemask") return Terms{x.activeLanes()};
  if (base == "bar" || base == "barrier") return barrier(x);
  if (base == "elect") {
    const Term leader = opencl::lowestLane(members(x));
    return Terms{leader, leader.equals(x.lane())};
  }
  if (base == "exit") exitKernel(x);
  return base == "exit" || llvm::is_contained(hints, base) ? Raised(Terms()) : std::nullopt;
}

Raised raisePtxMemory(const PtxInstruction& x) {
  const std::string_view base = x.name.base;
  if (base == "createpolicy") return Terms{x.word(0)};
  if (base == "ldmatrix" || base == "stmatrix") return accessTiles(x, base == "ldmatrix");
  if (base == "fence" || base == "membar")
    fence(x);
  else if (base != "cp" || x.name.which({"bulk", "mbarrier"}) >= 0)
    return std::nullopt;
  else if (x.name.which({"commit_group", "wait_group", "wait_all"}) < 0)
    copyToShared(x);
  return Terms();
}

} // namespace skerry::portable
