#include "ops/seeds.h"

#include "ops/rules.h"

namespace tensorcast {

void checkSeed(const Tensor& seed) {
  requireDType(seed, "the seed", kIntegers);
  if (seed.shape.rank() != 0 && !seed.shape.isCompatibleWith({2})) {
    fail(ErrorCode::InvalidShape, "the seed has shape {}; it must be a pair of integers, or one integer", {seed.shape});
  }
}

RandomStream streamFromSeed(Algorithm algorithm, const Tensor& seed) {
  int64_t pair[2] = {};
  convert(pair, DType::Int64, seed.data(), seed.dtype, seed.size());
  return RandomStream::fromSeed(algorithm, pair[0], pair[1]);
}

}  // namespace tensorcast
