#pragma once

#include "kernels/signal/fft_plan.h"
#include "numeric/simd.h"

namespace tensorcast {

/// A vector's worth of complex numbers.
template <class Float>
struct ComplexLanes {
  using V = simd::Vec<Float>;
  V re, im;

  static TC_INLINE ComplexLanes load(SplitComplex<Float> from) { return {simd::load(from.re), simd::load(from.im)}; }
  static TC_INLINE ComplexLanes splat(SplitComplex<Float> from) {
    return {simd::splat(*from.re), simd::splat(*from.im)};
  }
  TC_INLINE void store(SplitComplex<Float> to) const {
    simd::store(to.re, re);
    simd::store(to.im, im);
  }

  TC_INLINE ComplexLanes operator+(ComplexLanes b) const { return {re + b.re, im + b.im}; }
  TC_INLINE ComplexLanes operator-(ComplexLanes b) const { return {re - b.re, im - b.im}; }
  TC_INLINE ComplexLanes operator*(ComplexLanes b) const { return {re * b.re - im * b.im, re * b.im + im * b.re}; }
  TC_INLINE ComplexLanes operator*(Float factor) const { return {re * factor, im * factor}; }
  TC_INLINE ComplexLanes plusITimes(ComplexLanes b) const { return {re - b.im, im + b.re}; }
  TC_INLINE ComplexLanes minusITimes(ComplexLanes b) const { return {re + b.im, im - b.re}; }
};

}  // namespace tensorcast
