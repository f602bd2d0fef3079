#include "targets/ptx/coalesce.h"

namespace skerry::ptx {
namespace {

constexpr uint32_t none = Occurrence::none;
/// A register that is live in more stretches than this keeps its copies, so that the work stays linear.
constexpr size_t mostSegments = 256;

/// A stretch of a block in which a register is live. Two that hold the same value may overlap in one register.
struct Segment {
  uint32_t begin, end;
  /// The register that defines it; none if it is no other's.
  uint32_t value;
};

using Range = SmallVector<Segment, 2>;

bool startsEarlier(const Segment& a, const Segment& b) { return a.begin < b.begin; }

bool interfere(ArrayRef<Segment> first, ArrayRef<Segment> second) {
  while (!first.empty() && !second.empty()) {
    const Segment &a = first.front(), &b = second.front();
    if (a.begin < b.end && b.begin < a.end && (a.value != b.value || a.value == none)) return true;
    (a.end <= b.end ? first : second).consume_front();
  }
  return false;
}

class Coalescer {
public:
  Coalescer(uint32_t count, const Cfg& cfg, ArrayRef<uint32_t> blockStarts)
      : cfg(cfg), blockStarts(blockStarts), indices(count, none), marks(cfg.order().size()) {}

  void readOccurrences(ArrayRef<Occurrence> occurrences);
  void extendAcrossBlocks();
  bool isFrequent(const Occurrence& copy) const {
    const uint32_t home = webs[indices[copy.reg]].home;
    return !copy.isOnEdge || (home != none && blockStarts[home] <= copy.position);
  }
  void join(uint32_t to, uint32_t from);
  SmallVector<uint32_t, 0> leaders();

private:
  /// A register, and later all those that have been joined to it.
  struct Web {
    uint32_t reg, leader;
    Range range = {};
    /// Its latest segment that is not on an edge, and the block of that and of its definition.
    uint32_t current = none, currentBlock = none, home = none;
    bool isTooLong = false;
  };
  /// The last web that was found live in the block, and its segment there.
  struct Marks {
    uint32_t owner = none, segment = 0;
  };

  uint32_t blockAt(uint32_t position) const {
    return llvm::upper_bound(blockStarts, position) - blockStarts.begin() - 1;
  }
  void extend(uint32_t index);
  uint32_t find(uint32_t index);

  const Cfg& cfg;
  ArrayRef<uint32_t> blockStarts;
  /// By register.
  SmallVector<uint32_t, 0> indices;
  SmallVector<Web, 0> webs;
  SmallVector<Marks, 16> marks;
};

void Coalescer::readOccurrences(ArrayRef<Occurrence> occurrences) {
  webs.reserve(occurrences.size() / 2);
  uint32_t block = 0;
  for (const Occurrence& each : occurrences) {
    while (each.position >= blockStarts[block + 1]) ++block;
    uint32_t& index = indices[each.reg];
    if (index == none) {
      index = webs.size();
      webs.push_back({each.reg, index});
    }
    Web& web = webs[index];
    if (each.isOnEdge) {
      web.range.push_back({each.position, blockStarts[block + 1], each.isConditional ? none : each.source});
    } else if (web.currentBlock == block) {
      web.range[web.current].end = each.position;
    } else {
      if (web.home == none) web.home = block;
      web.current = web.range.size();
      web.currentBlock = block;
      web.range.push_back({web.home == block ? each.position : blockStarts[block], each.position, each.reg});
    }
  }
}

/// Walks back from each block that reads the register to the one that defines it.
void Coalescer::extend(uint32_t index) {
  Web& web = webs[index];
  SmallVector<uint32_t, 16> pending;
  for (const auto [i, segment] : llvm::enumerate(web.range)) {
    if (segment.value != web.reg) continue;
    const uint32_t block = blockAt(segment.begin);
    marks[block].owner = index;
    marks[block].segment = i;
    if (block != web.home) pending.push_back(block);
  }
  while (!pending.empty()) {
    const ArrayRef<Edge> edges = cfg.predecessors(cfg.order()[pending.pop_back_val()]);
    if (web.range.size() + edges.size() > mostSegments) {
      const Range freed = std::move(web.range);
      web.isTooLong = true;
      return;
    }
    for (const Edge edge : edges) {
      if (!cfg.isReachable(edge.from)) continue;
      const uint32_t block = cfg.position(edge.from);
      Marks& mark = marks[block];
      if (std::exchange(mark.owner, index) != index) {
        mark.segment = web.range.size();
        web.range.push_back({blockStarts[block], 0, web.reg});
        pending.push_back(block);
      }
      web.range[mark.segment].end = blockStarts[block + 1];
    }
  }
  llvm::sort(web.range, startsEarlier);
}

void Coalescer::extendAcrossBlocks() {
  for (uint32_t i = 0; i < webs.size(); ++i)
    if (webs[i].currentBlock != webs[i].home) extend(i);
}

uint32_t Coalescer::find(uint32_t index) {
  while (webs[index].leader != index) index = webs[index].leader = webs[webs[index].leader].leader;
  return index;
}

void Coalescer::join(uint32_t to, uint32_t from) {
  Web *kept = &webs[find(indices[from])], *joined = &webs[find(indices[to])];
  if (kept == joined || kept->isTooLong || joined->isTooLong ||
      kept->range.size() + joined->range.size() > mostSegments)
    return;
  if (joined->range.front().begin < kept->range.front().begin) std::swap(kept, joined);
  if (interfere(kept->range, joined->range)) return;
  for (const Segment& segment : joined->range) {
    kept->range.push_back(segment);
    for (Segment* at = &kept->range.back(); startsEarlier(at[0], at[-1]); --at) std::swap(at[0], at[-1]);
  }
  joined->leader = kept->leader;
}

SmallVector<uint32_t, 0> Coalescer::leaders() {
  for (uint32_t reg = 0; reg < indices.size(); ++reg)
    indices[reg] = indices[reg] == none ? reg : webs[find(indices[reg])].reg;
  return std::move(indices);
}

} // namespace

SmallVector<uint32_t, 0> coalesce(uint32_t count, ArrayRef<Occurrence> occurrences, const Cfg& cfg,
                                  ArrayRef<uint32_t> blockStarts) {
  Coalescer coalescer(count, cfg, blockStarts);
  coalescer.readOccurrences(occurrences);
  coalescer.extendAcrossBlocks();
  // The copies that would run most often go first: those inside blocks and on back edges.
  for (const bool isFrequent : {true, false})
    for (const Occurrence& each : occurrences)
      if (each.isCopy && coalescer.isFrequent(each) == isFrequent) coalescer.join(each.reg, each.source);
  return coalescer.leaders();
}

} // namespace skerry::ptx
