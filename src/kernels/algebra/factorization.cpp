#include "kernels/algebra/factorization.h"

#include <algorithm>

#include "numeric/simd.h"

namespace tensorcast {
namespace {

using namespace simd;
using Complex = std::complex<double>;

/// Subtracts a multiple of `source` from `target`.
void subtractMultiple(double* target, const double* source, double factor, size_t count) {
  size_t i = 0;
  for (; i + 2 <= count; i += 2) store(target + i, load(target + i) - load(source + i) * factor);
  if (i < count) target[i] -= source[i] * factor;
}

void subtractMultiple(Complex* target, const Complex* source, Complex factor, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    const F64 z{source[i].real(), source[i].imag()};
    const F64 product = z * factor.real() + F64{-z[1], z[0]} * factor.imag();
    target[i] -= Complex(product[0], product[1]);
  }
}

double conjugate(double x) { return x; }
Complex conjugate(Complex z) { return std::conj(z); }

}  // namespace

template <class Number>
int SquareMatrix<Number>::eliminate(Number* sides, size_t columns) const {
  int sign = 1;
  for (size_t k = 0; k < size; ++k) {
    size_t pivot = k;
    for (size_t i = k + 1; i < size; ++i) pivot = std::abs(row(i)[k]) > std::abs(row(pivot)[k]) ? i : pivot;
    if (row(pivot)[k] == 0.0) return 0;
    if (pivot != k) {
      std::swap_ranges(row(k), row(k + 1), row(pivot));
      std::swap_ranges(sides + k * columns, sides + (k + 1) * columns, sides + pivot * columns);
      sign = -sign;
    }
    for (size_t i = k + 1; i < size; ++i) {
      const Number factor = row(i)[k] / row(k)[k];
      subtractMultiple(row(i) + k, row(k) + k, factor, size - k);
      subtractMultiple(sides + i * columns, sides + k * columns, factor, columns);
    }
  }
  return sign;
}

template <class Number>
void SquareMatrix<Number>::substitute(bool lower, Number* sides, size_t columns) const {
  for (size_t step = 0; step < size; ++step) {
    const size_t i = lower ? step : size - 1 - step;
    Number* const unknowns = sides + i * columns;
    const size_t firstSolved = lower ? 0 : i + 1;
    for (size_t k = firstSolved; k < firstSolved + step; ++k) {
      subtractMultiple(unknowns, sides + k * columns, row(i)[k], columns);
    }
    for (size_t column = 0; column < columns; ++column) unknowns[column] /= row(i)[i];
  }
}

template <class Number>
bool SquareMatrix<Number>::factorCholesky() const {
  for (size_t k = 0; k < size; ++k) {
    const double pivot = std::real(row(k)[k]);
    if (!(pivot > 0)) return false;
    const double root = std::sqrt(pivot);
    row(k)[k] = root;
    // The unused upper triangle holds the column as a row for a moment, so that the updates are contiguous.
    for (size_t i = k + 1; i < size; ++i) {
      row(k)[i] = conjugate(row(i)[k] /= root);
      subtractMultiple(row(i) + k + 1, row(k) + k + 1, row(i)[k], i - k);
    }
    std::fill(row(k) + k + 1, row(k + 1), 0.0);
  }
  return true;
}

template struct SquareMatrix<double>;
template struct SquareMatrix<Complex>;

}  // namespace tensorcast
