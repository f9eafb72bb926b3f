#include "numeric/generators.h"

#include <algorithm>

namespace tensorcast {

RandomStream RandomStream::fromSeed(Algorithm algorithm, int64_t first, int64_t second) {
  const auto join = [](uint32_t low, uint32_t high) { return low | (uint64_t{high} << 32); };
  if (algorithm == Algorithm::ThreeFry) {
    return {algorithm, join(static_cast<uint32_t>(first), static_cast<uint32_t>(second))};
  }
  constexpr uint64_t kTensorFlowScramblingKey = 0x02461E293EC8F720;
  const auto words =
      philoxBlock({algorithm, kTensorFlowScramblingKey, static_cast<uint64_t>(first), static_cast<uint64_t>(second)});
  return {algorithm, join(words[0], words[1]), 0, join(words[2], words[3])};
}

RandomStream RandomStream::skipped(uint64_t blocks) const {
  const uint64_t low = counterLow + blocks;
  return {algorithm, key, low, counterHigh + (low < blocks ? 1 : 0)};
}

void RandomStream::generate(uint64_t first, uint32_t* out, size_t count) const {
  const bool philox = algorithm == Algorithm::Philox;
  const int blockShift = philox ? 2 : 1;
  while (count > 0) {
    const RandomStream here = skipped(first >> blockShift);
    const auto within = static_cast<size_t>(first) & (wordsPerBlock() - 1);
    size_t written = 0;
    if (within == 0) {
      const size_t blocks = std::min<size_t>(count >> blockShift, UINT32_MAX - static_cast<uint32_t>(here.counterLow));
      written = (philox ? philoxBlocks : threeFryBlocks)(here, out, blocks) << blockShift;
    }
    if (written == 0) {
      written = std::min(count, wordsPerBlock() - within);
      const auto take = [&](const auto& block) {
        for (size_t i = 0; i < written; ++i) out[i] = block[within + i];
      };
      philox ? take(philoxBlock(here)) : take(threeFryBlock(here));
    }
    first += written;
    out += written;
    count -= written;
  }
}

}  // namespace tensorcast
