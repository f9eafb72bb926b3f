#include "kernels/signal/fft_plan.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/signal/complex_lanes.h"

namespace tensorcast {
namespace {

/// A pass costs in proportion to its radix, so past this one a convolution is cheaper.
constexpr size_t kLargestRadix = 43;
/// A cached plan holds a few times its length in tables.
constexpr size_t kLongestCached = size_t{1} << 20;
constexpr size_t kCachedPlans = 8;

struct Root {
  double re, im;
};

/// e^(-2 pi i numerator / denominator), which is exact at every quarter turn.
[[gnu::noinline]] Root rootOfUnity(uint64_t numerator, uint64_t denominator) {
  const uint64_t quarters = 4 * (numerator % denominator);
  const uint64_t nearest = (quarters + denominator / 2) / denominator;
  const auto rest = static_cast<double>(static_cast<int64_t>(quarters - nearest * denominator));
  const double angle = std::numbers::pi / 2 * rest / static_cast<double>(denominator);
  Root root{std::cos(angle), 0 - std::sin(angle)};
  for (uint64_t turn = 0; turn < nearest; ++turn) root = {root.im, 0 - root.re};
  return root;
}

template <class Float>
[[gnu::noinline]] void setRoot(SplitComplex<Float> to, uint64_t numerator, uint64_t denominator) {
  const Root root = rootOfUnity(numerator, denominator);
  *to.re = static_cast<Float>(root.re);
  *to.im = static_cast<Float>(root.im);
}

/// Writes the radices of `length`, and says how many there are. Returns SIZE_MAX if a factor is too large. The first
/// pass makes the runs that later ones take whole vectors of, so a 2 comes last.
size_t factorize(size_t length, size_t* radices) {
  size_t count = 0;
  const auto takeOut = [&](size_t radix) {
    for (; length % radix == 0; length /= radix) radices[count++] = radix;
  };
  takeOut(4);
  takeOut(5);
  for (size_t radix = 3; radix <= kLargestRadix; radix += 2) takeOut(radix);
  takeOut(2);
  return length == 1 ? count : SIZE_MAX;
}

/// One pass splits `run` interleaved transforms of length radix * groups into radix times as many.
template <class Float>
struct Pass {
  SplitComplex<Float> from, to;
  /// The twiddle of output k of group g is at (k - 1) * groups + g.
  SplitComplex<Float> twiddles;
  /// The roots of unity of the radix.
  SplitComplex<Float> roots;
  size_t radix, groups, run;
};

/// A transform of length `radix` across vectors, in place. A kRadix of 0 stands for any odd one.
template <size_t kRadix, class Float>
TC_INLINE void butterfly(ComplexLanes<Float>* x, size_t radix, SplitComplex<Float> roots) {
  using Lanes = ComplexLanes<Float>;
  if constexpr (kRadix == 2) {
    const Lanes difference = x[0] - x[1];
    x[0] = x[0] + x[1];
    x[1] = difference;
  } else if constexpr (kRadix == 4) {
    const Lanes evenSum = x[0] + x[2], evenDifference = x[0] - x[2];
    const Lanes oddSum = x[1] + x[3], oddDifference = x[1] - x[3];
    x[0] = evenSum + oddSum;
    x[1] = evenDifference.minusITimes(oddDifference);
    x[2] = evenSum - oddSum;
    x[3] = evenDifference.plusITimes(oddDifference);
  } else if constexpr (kRadix == 5) {
    const Lanes outerSum = x[1] + x[4], outerDifference = x[1] - x[4];
    const Lanes innerSum = x[2] + x[3], innerDifference = x[2] - x[3];
    const Lanes near = x[0] + outerSum * roots.re[1] + innerSum * roots.re[2];
    const Lanes far = x[0] + outerSum * roots.re[2] + innerSum * roots.re[1];
    const Lanes nearTurn = outerDifference * roots.im[1] + innerDifference * roots.im[2];
    const Lanes farTurn = outerDifference * roots.im[2] - innerDifference * roots.im[1];
    x[0] = x[0] + outerSum + innerSum;
    x[1] = near.plusITimes(nearTurn);
    x[2] = far.plusITimes(farTurn);
    x[3] = far.minusITimes(farTurn);
    x[4] = near.minusITimes(nearTurn);
  } else {
    // Inputs j and radix - j meet conjugate roots, as do the outputs.
    Lanes sums[kLargestRadix / 2 + 1], differences[kLargestRadix / 2 + 1];
    const Lanes first = x[0];
    for (size_t j = 1; 2 * j < radix; ++j) {
      sums[j] = x[j] + x[radix - j];
      differences[j] = x[j] - x[radix - j];
      x[0] = x[0] + sums[j];
    }
    for (size_t k = 1; 2 * k < radix; ++k) {
      Lanes even = first, odd{};
      for (size_t j = 1, turn = k; 2 * j < radix; ++j, turn += turn + k < radix ? k : k - radix) {
        even = even + sums[j] * roots.re[turn];
        odd = odd + differences[j] * roots.im[turn];
      }
      x[k] = even.plusITimes(odd);
      x[radix - k] = even.minusITimes(odd);
    }
  }
}

/// Calls body(k) for k in [first, radix), unrolled if the radix is fixed.
template <size_t kRadix, class Body>
TC_INLINE void forEachLeg(size_t first, size_t radix, Body body) {
  if constexpr (kRadix == 0) {
    for (size_t k = first; k < radix; ++k) body(k);
  } else {
    TC_UNROLL for (size_t k = first; k < kRadix; ++k) body(k);
  }
}

/// Vectors go along the run. The last one overlaps the one before. Of a run that is shorter than a vector, the lanes
/// to spare land where the next store writes.
template <size_t kRadix, class Float>
[[gnu::noinline]] void runPass(const Pass<Float> pass) {
  using Lanes = ComplexLanes<Float>;
  constexpr size_t kStep = simd::kLanes<Float>;
  const size_t radix = kRadix == 0 ? pass.radix : kRadix;
  const size_t last = std::max(pass.run, kStep) - kStep;
  const size_t apart = pass.run * pass.groups;
  for (size_t group = 0; group < pass.groups; ++group) {
    for (size_t next = 0; next < pass.run; next += kStep) {
      const size_t at = std::min(next, last);
      Lanes x[kRadix == 0 ? kLargestRadix : kRadix];
      const SplitComplex<Float> from = pass.from + (at + pass.run * group);
      const SplitComplex<Float> to = pass.to + (at + pass.run * group * radix);
      forEachLeg<kRadix>(0, radix, [&](size_t j) { x[j] = Lanes::load(from + j * apart); });
      butterfly<kRadix>(x, radix, pass.roots);
      if (group > 0) {
        forEachLeg<kRadix>(
            1, radix, [&](size_t k) { x[k] = x[k] * Lanes::splat(pass.twiddles + ((k - 1) * pass.groups + group)); });
      }
      forEachLeg<kRadix>(0, radix, [&](size_t k) { x[k].store(to + k * pass.run); });
    }
  }
}

/// The first pass has runs of one element, so its vectors go across four groups, and are transposed.
void runFirstPass(const Pass<float> pass) {
  using Lanes = ComplexLanes<float>;
  for (size_t next = 0; next < pass.groups; next += 4) {
    const size_t group = std::min(next, pass.groups - 4);
    Lanes x[4];
    forEachLeg<4>(0, 4, [&](size_t j) { x[j] = Lanes::load(pass.from + (group + j * pass.groups)); });
    butterfly<4>(x, 4, pass.roots);
    forEachLeg<4>(1, 4, [&](size_t k) { x[k] = x[k] * Lanes::load(pass.twiddles + ((k - 1) * pass.groups + group)); });
    simd::F32 re[] = {x[0].re, x[1].re, x[2].re, x[3].re};
    simd::F32 im[] = {x[0].im, x[1].im, x[2].im, x[3].im};
    simd::transpose(re);
    simd::transpose(im);
    forEachLeg<4>(0, 4, [&](size_t k) { Lanes{re[k], im[k]}.store(pass.to + 4 * (group + k)); });
  }
}

template <class Float>
void runAnyPass(const Pass<Float>& pass) {
  if constexpr (std::is_same_v<Float, float>) {
    if (pass.radix == 4 && pass.run == 1 && pass.groups >= 4) return runFirstPass(pass);
    if (pass.radix == 5) return runPass<5>(pass);
  }
  if (pass.radix == 4) return runPass<4>(pass);
  return pass.radix == 2 ? runPass<2>(pass) : runPass<0>(pass);
}

/// Multiplies `count` elements in place, and clears the rest of `length`.
template <class Float>
[[gnu::noinline]] void modulate(SplitComplex<Float> data, SplitComplex<Float> factors, size_t count, size_t length) {
  using Lanes = ComplexLanes<Float>;
  for (size_t i = 0; i < count; i += simd::kLanes<Float>) {
    (Lanes::load(data + i) * Lanes::load(factors + i)).store(data + i);
  }
  std::fill(data.re + count, data.re + length, 0);
  std::fill(data.im + count, data.im + length, 0);
}

/// The least of 2^k, 5 * 2^k and 25 * 2^k that is at least `length`.
size_t quickLength(size_t length) {
  const auto multipleOf = [=](size_t odd) { return odd * std::bit_ceil((length + odd - 1) / odd); };
  return std::min({multipleOf(1), multipleOf(5), multipleOf(25)});
}

}  // namespace

template <class Float>
std::shared_ptr<const FftPlan<Float>> FftPlan<Float>::of(size_t length) {
  static std::shared_ptr<const FftPlan> cache[kCachedPlans];
  static size_t oldest = 0;
  for (const auto& plan : cache) {
    if (plan && plan->length() == length) return plan;
  }
  auto plan = std::make_shared<const FftPlan>(length);
  if (length <= kLongestCached) cache[oldest++ % kCachedPlans] = plan;
  return plan;
}

template <class Float>
FftPlan<Float>::FftPlan(size_t length) : length_(length), passes_(factorize(length, radices_)) {
  if (passes_ == SIZE_MAX) convolution_ = of(quickLength(2 * length - 1));
  tableLength_ = length + kSlack;
  const size_t lastTable = convolution_ ? room() : kMostPasses * kLargestRadix;
  tables_ = std::make_unique<Float[]>(2 * (2 * tableLength_ + lastTable));
  for (size_t k = 0; k <= length; ++k) setRoot(halfTurn() + k, k, 2 * uint64_t{length});
  if (convolution_) {
    prepareConvolution();
  } else {
    preparePasses();
  }
}

template <class Float>
SplitComplex<Float> FftPlan<Float>::table(size_t index) const {
  Float* const start = tables_.get() + 2 * index * tableLength_;
  if (index < 2) return {start, start + tableLength_};
  return {start, start + (convolution_ ? room() : kMostPasses * kLargestRadix)};
}

template <class Float>
void FftPlan<Float>::preparePasses() {
  size_t next = 0;
  for (size_t pass = 0, span = length_; pass < passes_; span /= radices_[pass++]) {
    const size_t radix = radices_[pass];
    for (size_t k = 1; k < radix; ++k) {
      setRoot(table(2) + (pass * kLargestRadix + k), k, radix);
      for (size_t group = 0; group < span / radix; ++group) setRoot(table(1) + next++, k * group, span);
    }
  }
}

// With jk = (j^2 + k^2 - (k - j)^2) / 2, the transform is a convolution with a chirp, between products with it.
template <class Float>
void FftPlan<Float>::prepareConvolution() {
  const size_t padded = convolution_->length();
  const SplitComplex<Float> chirp = table(1), spectrum = table(2);
  const auto scratch = std::make_unique<Float[]>(4 * room());
  const SplitComplex<Float> filter{&scratch[0], &scratch[room()]};
  for (size_t k = 0; k < length_; ++k) {
    setRoot(chirp + k, uint64_t{k} * k, 2 * uint64_t{length_});
    filter.re[k] = filter.re[padded - k] = chirp.re[k] / padded;
    filter.im[k] = filter.im[padded - k] = -chirp.im[k] / padded;
  }
  const SplitComplex<Float> result = convolution_->forward(filter, filter + 2 * room());
  std::copy_n(result.re, padded, spectrum.re);
  std::copy_n(result.im, padded, spectrum.im);
}

template <class Float>
SplitComplex<Float> FftPlan<Float>::convolve(SplitComplex<Float> data, SplitComplex<Float> spare) const {
  const size_t padded = convolution_->length();
  modulate(data, table(1), length_, padded);
  const SplitComplex<Float> spectrum = convolution_->forward(data, spare);
  modulate(spectrum, table(2), padded, padded);
  const SplitComplex<Float> other = spectrum.re == data.re ? spare : data;
  const SplitComplex<Float> result = convolution_->forward(spectrum.swapped(), other.swapped()).swapped();
  modulate(result, table(1), length_, length_);
  return result;
}

template <class Float>
[[gnu::noinline]] SplitComplex<Float> FftPlan<Float>::forward(SplitComplex<Float> data,
                                                              SplitComplex<Float> spare) const {
  if (convolution_) return convolve(data, spare);
  Pass<Float> pass{data, spare, table(1), table(2), 0, length_, 1};
  for (size_t i = 0; i < passes_; ++i) {
    pass.radix = radices_[i];
    pass.groups /= pass.radix;
    runAnyPass(pass);
    std::swap(pass.from, pass.to);
    pass.twiddles = pass.twiddles + (pass.radix - 1) * pass.groups;
    pass.roots = pass.roots + kLargestRadix;
    pass.run *= pass.radix;
  }
  return pass.from;
}

template class FftPlan<float>;
template class FftPlan<double>;

}  // namespace tensorcast
