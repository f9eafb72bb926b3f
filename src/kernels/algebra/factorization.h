#pragma once

#include <complex>
#include <cstddef>

/// Factorizations of one square matrix, in place and by rows. Number is double or std::complex<double>.
namespace tensorcast {

template <class Number>
struct SquareMatrix {
  Number* entries;
  size_t size;

  Number* row(size_t index) const { return entries + index * size; }

  /// Gaussian elimination with partial pivoting, which leaves the upper triangle of the factor U. The same steps are
  /// applied to `sides`, a matrix of `columns` columns. Gives the sign of the rows' permutation, or 0 if it is
  /// singular.
  int eliminate(Number* sides, size_t columns) const;

  /// Replaces `sides` with the solution of the system that one triangle makes.
  void substitute(bool lower, Number* sides, size_t columns) const;

  /// Replaces the matrix with its lower Cholesky factor, reading only its lower triangle. Says whether it has one.
  bool factorCholesky() const;
};

extern template struct SquareMatrix<double>;
extern template struct SquareMatrix<std::complex<double>>;

}  // namespace tensorcast
