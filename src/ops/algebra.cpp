// Solving and factorizing batches of square matrices. All of it is computed in float64 or complex128, and rounded once.

#include <algorithm>
#include <limits>
#include <numbers>

#include "kernels/algebra/factorization.h"
#include "ops/families.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

/// Which entries of a matrix are read.
enum class Part : uint8_t { Whole, Lower, Upper };
constexpr Attribute<Part> kPart{"part", Part::Whole, "whole lower upper"};

Shape squareShape(const Call& call) {
  const Shape& shape = call[0].shape;
  const int rank = shape.rank();
  if (shape.hasRank() && (rank < 2 || !sizesAgree(shape[rank - 2], shape[rank - 1]))) {
    fail(ErrorCode::InvalidShape, "the matrix has shape {}, but its last two axes must have one size", shape);
  }
  return shape;
}

/// Inputs: matrices [..., n, n], and right-hand sides [..., n, k].
Shape solutionShape(const Call& call) {
  Shape shape = squareShape(call);
  if (!shape.hasRank()) return call[1].shape;
  shape.set(shape.rank() - 1, kUnknown);
  if (!shape.isCompatibleWith(call[1].shape)) {
    fail(ErrorCode::InvalidShape, "the matrix has shape {}, so the right-hand side must have shape {}, not {}",
         call[0].shape, shape, call[1].shape);
  }
  return mergeShapes(shape, call[1].shape);
}

/// The results: the determinant, its sign, and the logarithm of its size.
void determinantTypes(const Call& call, Results& types) {
  Shape shape = squareShape(call);
  for (int i = 0; i < 2 && shape.hasRank(); ++i) shape.erase(shape.rank() - 1);
  types.assign(3, {call.dtype(), shape, {}});
}

DType wideType(DType dtype) { return kComplex.has(dtype) ? DType::Complex128 : DType::Float64; }

/// A copy for a kernel to overwrite. Given a `result`, it is that result's workspace.
Tensor wideCopy(const Tensor& x, const Tensor* result = nullptr) {
  Tensor wide =
      result != nullptr ? workspaceFor(*result, wideType(x.dtype)) : Tensor::allocate(wideType(x.dtype), x.shape);
  convert(wide.data(), wide.dtype, x.data(), x.dtype, x.size());
  return wide;
}

/// Calls use(matrix, its position in the batch) for each matrix of a wide copy.
template <class Use>
void forEachMatrix(const Tensor& wide, const Use& use) {
  const size_t size = wide.shape[wide.shape.rank() - 1];
  const auto each = [&](auto* entries) {
    using Matrix = SquareMatrix<std::remove_pointer_t<decltype(entries)>>;
    for (size_t i = 0; i * size * size < wide.size(); ++i) use(Matrix{entries + i * size * size, size}, i);
  };
  if (wide.dtype == DType::Float64) return each(wide.data<double>());
  each(wide.data<std::complex<double>>());
}

void solveKernel(const Call& call, const Tensor& result) {
  const Part part = call.get(kPart);
  const Tensor solutions = wideCopy(call[1], &result);
  const size_t columns = result.shape[result.shape.rank() - 1];
  forEachMatrix(wideCopy(call[0]), [&]<class Number>(SquareMatrix<Number> matrix, size_t position) {
    Number* const sides = solutions.data<Number>() + position * matrix.size * columns;
    if (part == Part::Whole && matrix.eliminate(sides, columns) == 0) {
      fail(ErrorCode::InvalidValue, "matrix {} of the batch is singular, so it has no inverse", position);
    }
    matrix.substitute(part == Part::Lower, sides, columns);
  });
  storeAs(result, solutions);
}

/// As in TensorFlow, a matrix that is not positive definite gives NaN in its lower triangle.
void choleskyKernel(const Call& call, const Tensor& result) {
  const Tensor factors = wideCopy(call[0], &result);
  forEachMatrix(factors, [](auto matrix, size_t /*position*/) {
    if (matrix.factorCholesky()) return;
    for (size_t i = 0; i < matrix.size; ++i) {
      std::fill(std::fill_n(matrix.row(i), i + 1, std::numeric_limits<double>::quiet_NaN()), matrix.row(i + 1), 0.0);
    }
  });
  storeAs(result, factors);
}

/// The size is kept as a fraction and a power of two, so that its logarithm is right where the determinant overflows.
void determinantKernel(const Call& call, Results& results) {
  const Tensor matrices = wideCopy(call[0]);
  const Tensor determinants = workspaceFor(results[0], matrices.dtype);
  const Tensor signs = workspaceFor(results[1], matrices.dtype);
  const Tensor fractions = Tensor::allocate(DType::Float64, signs.shape);
  std::vector<int> exponents(signs.size());
  // The determinant of a matrix with no rows is 1.
  for (const Tensor* each : {&determinants, &signs, &fractions}) fillWithNumber(*each, 1);
  forEachMatrix(matrices, [&]<class Number>(SquareMatrix<Number> matrix, size_t at) {
    Number product = matrix.eliminate(matrix.entries, 0);
    for (size_t i = 0; i < matrix.size && product != 0.0; ++i) {
      int exponent = 0;
      product *= matrix.row(i)[i];
      fractions.data<double>()[at] = std::frexp(std::abs(product), &exponent);
      product /= std::ldexp(1.0, exponent);
      exponents[at] += exponent;
    }
    if (product == 0.0) fractions.data<double>()[at] = exponents[at] = 0;
    determinants.data<Number>()[at] = product * std::ldexp(1.0, exponents[at] - 1) * 2.0;
    signs.data<Number>()[at] = product == 0.0 ? product : product / std::abs(product);
  });
  const Tensor logs = compose("log", {&fractions});
  for (size_t at = 0; at < logs.size(); ++at) logs.data<double>()[at] += exponents[at] * std::numbers::ln2;
  storeAs(results[0], determinants);
  storeAs(results[1], signs);
  results[2] = converted(logs, call.dtype());
}

constexpr OpDef matrixOp(const char* name, uint8_t operands, Shape (*shape)(const Call&),
                         void (*kernel)(const Call&, const Tensor&), AttributeList attributes = {}) {
  return {.name = name,
          .operands = operands,
          .accepts = kFloats | kComplex,
          .attributes = attributes,
          .type = &kSameType,
          .shape = shape,
          .kernel = kernel};
}

constexpr OpDef kOps[] = {
    matrixOp("matrixSolve", 2, solutionShape, solveKernel, kAttributes<kPart>),
    matrixOp("cholesky", 1, squareShape, choleskyKernel),
    {.name = "matrixDeterminant",
     .operands = 1,
     .accepts = kFloats | kComplex,
     .type = &kSameType,
     .outputs = determinantTypes,
     .compute = determinantKernel},
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
