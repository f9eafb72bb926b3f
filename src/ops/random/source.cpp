#include "ops/random/source.h"

#include "ops/random/seeds.h"
#include "ops/rules.h"

namespace tensorcast {

void checkSource(const Call& call, size_t first) {
  if (!call.hasInput(first)) return;
  if (!call.hasInput(first + 2)) return checkSeed(call[first]);
  checkKeyAndCounter(call[first], call[first + 1], algorithmNumbered(integerOf(call[first + 2], "alg").value_or(2)));
}

RandomSource takeSource(const Call& call, size_t first, uint64_t blocks) {
  if (call.hasInput(first + 2)) {
    return {
        streamFromKey(algorithmNumbered(integerOf(call[first + 2], "alg").value_or(0)), call[first], call[first + 1])};
  }
  if (call.hasInput(first)) return {streamFromSeed(Algorithm::Philox, call[first])};
  if (call.random == nullptr) fail(ErrorCode::InvalidArgument, "a seed is needed");
  RandomState& state = *call.random;
  return {{Algorithm::Philox, state.key, std::exchange(state.blocksUsed, state.blocksUsed + blocks), state.stream}};
}

}  // namespace tensorcast
