#include "support/harness.h"
#include "support/words.h"

namespace tensorcast::test {
namespace {

using Words = std::vector<uint32_t>;
using enum Algorithm;

Words generated(const RandomStream& stream, uint64_t first, size_t count) {
  Words words(count);
  stream.generate(first, words.data(), count);
  return words;
}

Words byRule(const RandomStream& stream, uint64_t first, size_t count) {
  Words words(count);
  for (size_t i = 0; i < count; ++i) words[i] = wordOf(stream, first + i);
  return words;
}

TEST_CASE("the generators give Random123's known answers", "[random]") {
  const std::pair<RandomStream, Words> answers[] = {
      {{Philox, 0, 0, 0}, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
      {{Philox, UINT64_MAX, UINT64_MAX, UINT64_MAX}, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
      {{Philox, 0x299f31d0a4093822, 0x85a308d3243f6a88, 0x0370734413198a2e},
       {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
      {{ThreeFry, 0, 0}, {0x6b200159, 0x99ba4efe}},
      {{ThreeFry, UINT64_MAX, UINT64_MAX}, {0x1cb996fc, 0xbb002be7}},
      {{ThreeFry, 0x0370734413198a2e, 0x85a308d3243f6a88}, {0xc4923a9c, 0x483df7a0}},
  };
  for (const auto& [stream, words] : answers) {
    CHECK(generated(stream, 0, words.size()) == words);
    CHECK(byRule(stream, 0, words.size()) == words);
  }
}

TEST_CASE("any run of words equals the scalar rule, also where the counter carries", "[random]") {
  for (const Algorithm algorithm : {Philox, ThreeFry}) {
    for (const uint64_t counter : {uint64_t{0}, uint64_t{UINT32_MAX} - 21, UINT64_MAX - 21, UINT64_MAX}) {
      const RandomStream stream{algorithm, noise(1, counter), counter, counter % 2 == 0 ? noise(2, 0) : UINT64_MAX};
      for (const uint64_t first : {0ULL, 1ULL, 2ULL, 3ULL, 4ULL, (1ULL << 34) - 70, (1ULL << 53) + 1}) {
        for (const int64_t count : awkwardLengths()) {
          if (generated(stream, first, count) != byRule(stream, first, count)) {
            FAIL("algorithm " << static_cast<int>(algorithm) << ", counter " << counter << ", " << count
                              << " words from " << first);
          }
        }
        SUCCEED();
      }
    }
  }
}

TEST_CASE("a pair of seeds becomes a key and a counter", "[random]") {
  const Words words = byRule({Philox, 0x02461E293EC8F720, 7, static_cast<uint64_t>(-3)}, 0, 4);
  const RandomStream philox{Philox, words[0] + (uint64_t{words[1]} << 32), 0, words[2] + (uint64_t{words[3]} << 32)};
  CHECK(generated(RandomStream::fromSeed(Philox, 7, -3), 0, 8) == byRule(philox, 0, 8));
  CHECK(generated(RandomStream::fromSeed(ThreeFry, 7, -3), 0, 8) == byRule({ThreeFry, 0xfffffffd00000007}, 0, 8));
}

TEST_CASE("uniform draws take the low bits of each word", "[random]") {
  const RandomStream stream = RandomStream::fromSeed(Philox, 11, 12);
  for (const DType dtype : each(op("random.statelessUniform").accepts)) {
    const int64_t low = isInteger(dtype) ? -5 : 0;
    const int64_t high = isInteger(dtype) ? 1000003 : 1;
    const Tensor expected = tabulate(dtype, {std::ranges::max(awkwardLengths())}, [&](size_t i) {
      const uint64_t bits = widthOf(dtype) < 8 ? wordOf(stream, i) : 0;
      const uint64_t first = wordOf(stream, uint64_t{2} * i);
      const uint64_t second = wordOf(stream, uint64_t{2} * i + 1);
      if (isInteger(dtype)) return whole(low + Integer{dtype == Int64 ? first + (second << 32) : bits} % (high - low));
      const uint64_t unit = uint64_t{1} << info(dtype).format->mantissaBits;
      return real(static_cast<double>((dtype == Float64 ? (first << 32) + second : bits) % unit) /
                  static_cast<double>(unit));
    });
    for (const int64_t length : awkwardLengths()) {
      const Tensors inputs{scalarOf(dtype, static_cast<double>(low)), scalarOf(dtype, static_cast<double>(high)),
                           listOf({length}), listOf({11, 12})};
      requireEqual(run("random.statelessUniform", inputs), window(expected, 0, length));
    }
  }
}

TEST_CASE("a normal draw does not depend on how many follow it", "[random]") {
  for (const DType dtype : each(kFloats)) {
    const auto draw = [dtype](int64_t length) {
      return run("random.statelessNormal", {scalarOf(dtype, 0), scalarOf(dtype, 1), listOf({length}), listOf({1, 2})});
    };
    const Tensor longest = draw(std::ranges::max(awkwardLengths()));
    for (const int64_t length : awkwardLengths()) requireEqual(draw(length), window(longest, 0, length));
  }
}

}  // namespace
}  // namespace tensorcast::test
