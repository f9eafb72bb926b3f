// Ops that work along axes.

#include <array>

#include "kernels/movement/copy.h"
#include "kernels/movement/rearrange.h"
#include "kernels/reduce/arg_extreme.h"
#include "kernels/reduce/reduce.h"
#include "kernels/reduce/row_combiner.h"
#include "kernels/reduce/scan.h"
#include "kernels/reduce/softmax.h"
#include "ops/families.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

constexpr Attribute<bool> kKeepDims{"keepDims"};
constexpr Attribute<bool> kExclusive{"exclusive"};
constexpr Attribute<bool> kReverse{"reverse"};

/// The inputs of a reduction: x, and the axes unless all are meant.
uint32_t reducedAxes(const Call& call) {
  return call.hasInput(1) ? axisMask(call[1], call[0].shape.rank()) : UINT32_MAX;
}

Shape reducedShape(const Call& call) {
  Shape shape = call[0].shape;
  const bool keeps = call.get(kKeepDims);
  if (!shape.hasRank()) return !call.hasInput(1) && !keeps ? Shape{} : shape;
  if (call.building && call.hasInput(1)) {
    const IndexList list(call[1], "axis");
    if (!list.isKnown() && keeps) return Shape::unknown(shape.rank());
    if (!list.isKnown()) return Shape::unknown(list.count == kUnknown ? kUnknown : shape.rank() - list.count);
  }
  const uint32_t axes = reducedAxes(call);
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    if (((axes >> axis) & 1U) != 0) keeps ? shape.set(axis, 1) : shape.erase(axis);
  }
  return shape;
}

/// The reduced tensor in `accumulator`, written straight into the result when that has the same dtype.
Tensor accumulate(Reduction reduction, const Call& call, const Tensor& result, DType accumulator) {
  Tensor totals = workspaceFor(result, accumulator);
  reduceAxes(reduction, totals.data(), accumulator, call[0], reducedAxes(call));
  return totals;
}

template <Reduction kReduction>
void reduceKernel(const Call& call, const Tensor& result) {
  if (call[0].size() > 0) return storeAs(result, accumulate(kReduction, call, result, computeType(result.dtype)));
  const double lowest = result.dtype == DType::Bool ? 0 : -__builtin_inf();
  fillWithNumber(result, std::array{0.0, lowest, __builtin_inf()}[static_cast<size_t>(kReduction)]);
}

template <class T>
void divideEach(const Tensor& totals, size_t parts, size_t count) {
  for (T& total : std::span(totals.data<T>(), totals.size() * parts)) total /= static_cast<T>(count);
}

void meanKernel(const Call& call, const Tensor& result) {
  const size_t count = call[0].size() / result.size();
  if (count == 0) return fillWithNumber(result, kComplex.has(result.dtype) ? 0 : __builtin_nan(""));
  DType accumulator = computeType(result.dtype);
  if (isInteger(accumulator)) {
    const bool fitsInt32 = count <= INT32_MAX / (integerMax(accumulator) / 2 + 1) / 2;
    const DType wide = kSigned.has(accumulator) ? DType::Int64 : DType::UInt64;
    accumulator = fitsInt32 ? DType::Int32 : wide;
  }
  const Tensor totals = accumulate(Reduction::Sum, call, result, accumulator);
  auto* divideTotals = realType(accumulator) == DType::Float32 ? divideEach<float> : divideEach<double>;
  if (isInteger(accumulator)) divideTotals = accumulator == DType::Int64 ? divideEach<int64_t> : divideEach<uint64_t>;
  if (accumulator == DType::Int32) divideTotals = divideEach<int32_t>;
  divideTotals(totals, kComplex.has(accumulator) ? 2 : 1, count);
  storeAs(result, totals);
}

/// Puts the reduced axes first, and then multiplies one half of the rows by the other until one is left.
void productKernel(const Call& call, const Tensor& result) {
  if (call[0].size() == 0) return fillWithNumber(result, 1);
  const uint32_t axes = reducedAxes(call);
  Shape order;
  int reduced = 0;
  for (int axis = 0; axis < call[0].shape.rank(); ++axis)
    order.insert(((axes >> axis) & 1U) != 0 ? reduced++ : axis, axis);
  const Tensor rows = Tensor::allocate(computeType(result.dtype), call[0].shape);
  transposeInto(rows.data(), converted(call[0], rows.dtype), order);
  const RowCombiner multiplyRows(Combination::Product, rows.dtype);
  const size_t length = result.size();
  for (size_t count = rows.size() / length; count > 1; count -= count / 2) {
    multiplyRows(rows.data(), rows.data(), rows.data() + (count - count / 2) * length * widthOf(rows.dtype),
                 count / 2 * length);
  }
  convert(result.data(), result.dtype, rows.data(), rows.dtype, length);
}

constexpr OpDef reduction(const char* name, DTypeSet accepts, void (*kernel)(const Call&, const Tensor&)) {
  return {.name = name,
          .operands = 1,
          .accepts = accepts,
          .attributes = kAttributes<kKeepDims>,
          .type = &kSameType,
          .shape = reducedShape,
          .kernel = kernel};
}

/// For the ops whose inputs are x and one axis.
int axisOf(const Call& call) { return axisOf(call[1], call[0].shape.rank()); }

Shape shapeWithAxis(const Call& call) {
  axisOf(call);
  return call[0].shape;
}

Shape argExtremeShape(const Call& call) {
  Shape shape = call[0].shape;
  if (!shape.hasRank()) return shape;
  const int axis = axisOf(call);
  if (axis == kUnknown) return Shape::unknown(shape.rank() - 1);
  if (shape[axis] == 0) fail(ErrorCode::InvalidShape, "axis {} of shape {} is empty, so it has no index", axis, shape);
  shape.erase(axis);
  return shape;
}

template <bool kSmallest>
constexpr OpDef argExtremeOp(const char* name) {
  return {.name = name,
          .operands = 1,
          .accepts = kReals | kBool,
          .targets = {DType::Int16, DType::UInt16, DType::Int32, DType::Int64},
          .type = &kIndexType,
          .shape = argExtremeShape,
          .kernel = [](const Call& call, const Tensor& result) {
            const AxisSpan span = AxisSpan::of(call[0].shape, axisOf(call));
            if (span.length - 1 > integerMax(result.dtype)) {
              fail(ErrorCode::InvalidDType, "{} cannot index an axis of size {}; use int32", result.dtype, span.length);
            }
            const Tensor indices = workspaceFor(result, DType::Int32);
            argExtreme(indices.data<int32_t>(), call[0], span, kSmallest);
            storeAs(result, indices);
          }};
}

void cumsumKernel(const Call& call, const Tensor& result) {
  cumulativeSum(result, call[0], AxisSpan::of(result.shape, axisOf(call)), call.get(kExclusive), call.get(kReverse));
}

/// Puts the axis first, so that each step multiplies whole rows.
void cumprodKernel(const Call& call, const Tensor& result) {
  const auto [outer, length, inner] = AxisSpan::of(result.shape, axisOf(call));
  const Tensor factors =
      transposed(reshaped(converted(call[0], computeType(result.dtype)), {outer, length, inner}), {1, 0, 2});
  const Tensor products = Tensor::allocate(factors.dtype, factors.shape);
  fillWithNumber(products, 1);
  const RowCombiner multiplyRows(Combination::Product, factors.dtype);
  const auto row = [&, reverse = call.get(kReverse)](const Tensor& of, size_t step) {
    return of.data() + (reverse ? length - 1 - step : step) * (of.buffer.size() / length);
  };
  const size_t lag = call.get(kExclusive) ? 1 : 0;
  if (lag == 0) copyBytes(row(products, 0), row(factors, 0), products.buffer.size() / length);
  for (size_t step = 1; step < length; ++step) {
    multiplyRows(row(products, step), row(products, step - 1), row(factors, step - lag), outer * inner);
  }
  transposeInto(result.data(), converted(products, result.dtype), {1, 0, 2});
}

void softmaxKernel(const Call& call, const Tensor& result) { softmax(result, call[0], axisOf(call)); }

constexpr OpDef alongAxis(const char* name, DTypeSet accepts, void (*kernel)(const Call&, const Tensor&),
                          AttributeList attributes = {}) {
  return {.name = name,
          .operands = 1,
          .accepts = accepts,
          .attributes = attributes,
          .type = &kSameType,
          .shape = shapeWithAxis,
          .kernel = kernel};
}

constexpr OpDef kOps[] = {
    reduction("reduceSum", kArithmetic, reduceKernel<Reduction::Sum>),
    reduction("reduceMean", kArithmetic, meanKernel),
    reduction("reduceProd", kArithmetic, productKernel),
    reduction("reduceMax", kReals, reduceKernel<Reduction::Maximum>),
    reduction("reduceMin", kReals, reduceKernel<Reduction::Minimum>),
    reduction("reduceAny", kBool, reduceKernel<Reduction::Maximum>),
    reduction("reduceAll", kBool, reduceKernel<Reduction::Minimum>),
    argExtremeOp<false>("argMax"),
    argExtremeOp<true>("argMin"),
    alongAxis("cumsum", kArithmetic, cumsumKernel, kAttributes<kExclusive, kReverse>),
    alongAxis("cumprod", kArithmetic, cumprodKernel, kAttributes<kExclusive, kReverse>),
    alongAxis("softmax", kFloats, softmaxKernel),
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
