#include "ops/random/seeds.h"

#include "ops/rules.h"

namespace tensorcast {

Algorithm algorithmNumbered(int64_t number) {
  if (number < 1 || number > 3) {
    fail(ErrorCode::InvalidArgument, "alg {} is unknown; use 1 ('philox'), 2 ('threefry') or 3 ('auto')", number);
  }
  return number == 2 ? Algorithm::ThreeFry : Algorithm::Philox;
}

void checkKeyAndCounter(const Tensor& key, const Tensor& counter, Algorithm algorithm) {
  requireDType(key, "the key", {DType::UInt64});
  requireDType(counter, "the counter", {DType::UInt64});
  if (key.shape.rank() > 1 || !sizesAgree(key.shape.elements(), 1)) {
    fail(ErrorCode::InvalidShape, "the key has shape {}; it must be one uint64, of shape [1]", key.shape);
  }
  const bool philox = algorithm == Algorithm::Philox;
  const int needed = philox ? 2 : 1;
  if (counter.shape.rank() > 1 || (counter.shape.isKnown() && counter.shape.elements() < needed)) {
    fail(ErrorCode::InvalidShape, "the counter has shape {}; {} needs uint64 of shape [{}]", counter.shape,
         philox ? "Philox" : "ThreeFry", needed);
  }
}

RandomStream streamFromKey(Algorithm algorithm, const Tensor& key, const Tensor& counter) {
  const auto* words = counter.data<uint64_t>();
  return {algorithm, *key.data<uint64_t>(), words[0], algorithm == Algorithm::Philox ? words[1] : 0};
}

void checkSeed(const Tensor& seed) {
  requireDType(seed, "the seed", kIntegers);
  if (seed.shape.rank() != 0 && !seed.shape.isCompatibleWith({2})) {
    fail(ErrorCode::InvalidShape, "the seed has shape {}; it must be a pair of integers, or one integer", seed.shape);
  }
}

RandomStream streamFromSeed(Algorithm algorithm, const Tensor& seed) {
  int64_t pair[2] = {};
  convert(pair, DType::Int64, seed.data(), seed.dtype, seed.size());
  return RandomStream::fromSeed(algorithm, pair[0], pair[1]);
}

}  // namespace tensorcast
