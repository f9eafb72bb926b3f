#include <cmath>

#include "support/harness.h"
#include "support/words.h"

namespace tensorcast::test {
namespace {

constexpr RandomStream kPhilox{Algorithm::Philox, 0x0123456789abcdef, UINT32_MAX - 100, 5};
constexpr RandomStream kThreeFry{Algorithm::ThreeFry, 0xfedcba9876543210, UINT64_MAX - 100};

Tensor castStochastically(const Tensor& x, DType to, const RandomStream& stream, int64_t offset = 0,
                          const char* name = "stochasticCast") {
  const Tensor key = listOf({static_cast<int64_t>(stream.key)}, UInt64);
  const Tensor counter =
      listOf({static_cast<int64_t>(stream.counterLow), static_cast<int64_t>(stream.counterHigh)}, UInt64);
  return run(name, {x, key, counter},
             {{"alg", static_cast<double>(stream.algorithm)}, {"offset", static_cast<double>(offset)}}, to);
}

Tensor byRule(const Tensor& x, DType to, const RandomStream& stream, int64_t offset = 0) {
  return tabulate(to, x.shape, [&](size_t i) {
    return real(roundedStochastically(read(x, i).real, to, thresholdOf(stream, offset + i, x.dtype == Float64)));
  });
}

void requireRule(const Tensor& x, DType to, const RandomStream& stream, int64_t offset = 0) {
  requireEqual(castStochastically(x, to, stream, offset), byRule(x, to, stream, offset), {}, {x});
}

TEST_CASE("stochasticCast follows the scalar rule between every pair of dtypes", "[stochastic]") {
  for (const DType from : each(op("stochasticCast").accepts)) {
    const Tensor x = hardSamples(from);
    for (const DType to : each(op("stochasticCast").targets)) {
      requireRule(x, to, kPhilox);
      requireRule(x, to, kThreeFry, (int64_t{1} << 40) + 1);
    }
  }
}

TEST_CASE("every 16-bit code rounds stochastically by the rule", "[stochastic]") {
  for (const DType from : each(kHalves)) {
    for (const DType to : {Int8, Int32, Float16, BFloat16, Float8E4M3FN}) requireRule(everyCode(from), to, kPhilox);
  }
}

TEST_CASE("a piece of any length and offset equals that part of the whole", "[stochastic]") {
  for (const DType from : each(kFloats)) {
    const Tensor x = uniformSamples(from, {13000}, -7, 7);
    for (const DType to : {Int4, Int8, UInt8, Int16, Int32, Int64, Float16, BFloat16, Float8E5M2}) {
      for (const RandomStream& stream : {kPhilox, kThreeFry}) {
        const Tensor expected = byRule(x, to, stream);
        for (const int64_t length : awkwardLengths()) {
          const auto offset = static_cast<int64_t>(noise(0, length) % 600);
          const Tensor piece = window(x, offset, length);
          requireEqual(castStochastically(piece, to, stream, offset), window(expected, offset, length), {}, {piece});
        }
      }
    }
  }
}

TEST_CASE("the comparison with the random number is exact", "[stochastic]") {
  for (const DType from : {Float32, Float64}) {
    for (const DType to : each(kNarrowFloats | kSigned | DTypeSet{UInt8, Float32})) {
      // Each fraction is as near to its own threshold as the dtype allows, or one step to either side.
      const Tensor x = tabulate(from, {3000}, [&](size_t i) {
        const double sizes[] = {0, 0, 1, 2.5, 100};
        const auto [low, high] = neighboursOf(sizes[i % 5], to);
        const double tie = low + (high - low) * thresholdOf(kPhilox, i, from == Float64);
        const double towards = std::array{0.0, tie, HUGE_VAL}[i % 3];
        const double near = from == Float64 ? std::nextafter(tie, towards)
                                            : std::nextafterf(static_cast<float>(tie), static_cast<float>(towards));
        return real(i % 2 == 0 ? near : -near);
      });
      requireRule(x, to, kPhilox);
    }
  }
}

TEST_CASE("the raw op and the seeded form share the rule", "[stochastic]") {
  const Tensor x = hardSamples(Float32);
  for (const DType to : each(op("stochasticCastToInt").targets)) {
    requireEqual(castStochastically(x, to, kPhilox, 0, "stochasticCastToInt"), byRule(x, to, kPhilox));
    requireEqual(run("stochasticCast", {x, listOf({4, 2})}, {{"alg", 3}}, to),
                 byRule(x, to, RandomStream::fromSeed(Algorithm::Philox, 4, 2)));
  }
}

}  // namespace
}  // namespace tensorcast::test
