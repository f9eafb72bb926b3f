#pragma once

#include <cstddef>
#include <memory>

namespace tensorcast {

/// Complex numbers with their parts in separate arrays, so that a vector holds parts of one kind.
template <class Float>
struct SplitComplex {
  Float* re;
  Float* im;

  /// Swapping the parts before and after a transform reverses its direction.
  SplitComplex swapped() const { return {im, re}; }
  SplitComplex operator+(size_t offset) const { return {re + offset, im + offset}; }
};

/// The tables for discrete Fourier transforms of one length, which may be any. A length with only small prime factors
/// takes Stockham's passes, which need no reordering. Any other becomes a longer convolution, by Bluestein's method.
template <class Float>
class FftPlan {
 public:
  /// Vectors may reach this far past the end of an array.
  static constexpr size_t kSlack = 8;

  /// The most recent plans are kept.
  static std::shared_ptr<const FftPlan> of(size_t length);
  explicit FftPlan(size_t length);

  size_t length() const { return length_; }
  /// The elements that each of the arrays given to `forward` must have room for.
  size_t room() const { return (convolution_ ? convolution_->length() : length_) + kSlack; }

  /// Transforms `data`, unscaled, and says which of the two arguments holds the result. The other is overwritten.
  SplitComplex<Float> forward(SplitComplex<Float> data, SplitComplex<Float> spare) const;

  /// e^(-i pi k / length) for k up to length, which joins the halves of a real transform of twice the length.
  SplitComplex<Float> halfTurn() const { return table(0); }

 private:
  static constexpr size_t kMostPasses = 32;

  SplitComplex<Float> table(size_t index) const;
  void preparePasses();
  void prepareConvolution();
  SplitComplex<Float> convolve(SplitComplex<Float> data, SplitComplex<Float> spare) const;

  size_t length_;
  size_t passes_ = 0;
  size_t radices_[kMostPasses];
  std::shared_ptr<const FftPlan> convolution_;
  /// After `halfTurn` come either the passes' twiddles and their radices' roots, or the chirp and its spectrum.
  std::unique_ptr<Float[]> tables_;
  size_t tableLength_;
};

extern template class FftPlan<float>;
extern template class FftPlan<double>;

}  // namespace tensorcast
