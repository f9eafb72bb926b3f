#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

/// The counter-based generators of Salmon et al., "Parallel random numbers: as easy as 1, 2, 3" (SC 2011).
namespace tensorcast {

/// Numbered as in TensorFlow.
enum class Algorithm : uint8_t { Philox = 1, ThreeFry = 2 };

/// An endless sequence of 32-bit words, any part of which can be computed directly.
struct RandomStream {
  Algorithm algorithm = Algorithm::Philox;
  uint64_t key = 0;
  uint64_t counterLow = 0;
  /// ThreeFry has no use for it.
  uint64_t counterHigh = 0;

  /// The stream that TensorFlow's stateless ops derive from a pair of seeds.
  static RandomStream fromSeed(Algorithm algorithm, int64_t first, int64_t second);

  /// Moves the start on by whole blocks.
  RandomStream skipped(uint64_t blocks) const;
  size_t wordsPerBlock() const { return algorithm == Algorithm::Philox ? 4 : 2; }
  /// Writes words [first, first + count).
  void generate(uint64_t first, uint32_t* out, size_t count) const;
};

/// Philox4x32-10 of the stream's first counter.
std::array<uint32_t, 4> philoxBlock(const RandomStream& stream);
/// Threefry2x32-20 of the stream's first counter.
std::array<uint32_t, 2> threeFryBlock(const RandomStream& stream);

/// These write as many of the first `blocks` blocks as SIMD can, and return how many that was. The counter's low
/// 32 bits must not wrap among them.
size_t philoxBlocks(const RandomStream& stream, uint32_t* out, size_t blocks);
size_t threeFryBlocks(const RandomStream& stream, uint32_t* out, size_t blocks);

}  // namespace tensorcast
