#pragma once

#include "kernels/integer/codes.h"
#include "tensorcast/tensor.h"

namespace tensorcast {

/// Turns the exact sums of a layer into its output's codes: round((sum + bias) * multiplier) + zeroPoint, clamped.
/// The product is taken in float32.
class Requantizer {
 public:
  /// `multipliers` is float32, and has one entry or one for each channel, as has `bias`, which is int32 or int64.
  Requantizer(const CodeRange& output, const Tensor& multipliers, const Tensor& bias, size_t channels);

  const CodeRange& output() const { return output_; }
  /// Whether the bias needs sums of more than 32 bits.
  bool hasWideBias() const { return hasWideBias_; }
  /// The bias from `channel` on, and then anything for a vector of codes more. Narrow sums start from the first.
  const int32_t* bias(size_t channel) const { return terms<int32_t>(1) + channel; }
  const double* wideBias(size_t channel) const { return terms<double>(2) + channel; }

  /// A matrix of sums, whose rows have room for whole vectors of codes, and where its codes go.
  struct Block {
    size_t rows, columns;
    size_t sumStride, outStride;
    /// Of the first column.
    size_t channel;
    std::byte* out;
  };
  /// For sums that hold their bias already.
  void finish(const int32_t* sums, const Block& block) const;
  /// For sums without it. `spare` has room for as many int32.
  void finish(const double* sums, int32_t* spare, const Block& block) const;

 private:
  template <class T>
  T* terms(size_t index) const {
    return reinterpret_cast<T*>(terms_.data() + index * padded_ * sizeof(float));
  }

  CodeRange output_;
  bool hasWideBias_;
  size_t padded_;
  /// The multipliers, the bias as int32, and the bias as double.
  Buffer terms_;
};

/// Adds `weight` times a matrix of int32 to one of doubles, or sets that if it `isFirst`. Their rows are as far apart.
void accumulate(double* totals, const int32_t* sums, const Requantizer::Block& block, double weight, bool isFirst);

}  // namespace tensorcast
