#pragma once

#include <limits>

#include "numeric/simd.h"

/// The associative operations, shared by elementwise loops and reductions.
namespace tensorcast::lane_ops {

struct Sum {
  template <class T>
  static constexpr T kIdentity = 0;

  template <class V>
  TC_INLINE V operator()(V a, V b) const {
    return a + b;
  }
};

/// NaN wins over any number, as in TensorFlow.
struct Maximum {
  template <class T>
  static constexpr T kIdentity =
      std::is_integral_v<T> ? std::numeric_limits<T>::lowest() : static_cast<T>(-std::numeric_limits<T>::infinity());

  template <class V>
  TC_INLINE V operator()(V a, V b) const {
    return simd::withNanFrom(simd::max(a, b), b);
  }
};

struct Minimum {
  template <class T>
  static constexpr T kIdentity =
      std::is_integral_v<T> ? std::numeric_limits<T>::max() : std::numeric_limits<T>::infinity();

  template <class V>
  TC_INLINE V operator()(V a, V b) const {
    return simd::withNanFrom(simd::min(a, b), b);
  }
};

}  // namespace tensorcast::lane_ops
