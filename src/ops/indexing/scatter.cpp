// Ops that combine rows into the places that indices name.

#include <algorithm>

#include "kernels/elementwise/arithmetic.h"
#include "kernels/movement/rearrange.h"
#include "kernels/reduce/row_combiner.h"
#include "ops/families.h"
#include "ops/indexing/tuples.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

using enum Combination;

/// Inputs: the tensor, the updates, indices.
Shape scatterShape(const Call& call) {
  const Shape slices = slicesShape(call[0].shape, call[2]);
  if (!slices.isCompatibleWith(call[1].shape)) {
    fail(ErrorCode::InvalidShape, "the updates have shape {}, but indices of shape {} into shape {} need {}",
         call[1].shape, call[2].shape, call[0].shape, slices);
  }
  return call[0].shape;
}

template <Combination kCombination>
void scatterKernel(const Call& call, Results& results) {
  const Integers positions = slicePositions(call[0].shape, call[2], call.get(kIgnoresBadIndices));
  const DType compute = kCombination == Replace ? call.dtype() : computeType(call.dtype());
  const Tensor wide = workspaceFor(results[0], compute);
  convert(wide.data(), compute, call[0].data(), call.dtype(), wide.size());
  RowCombiner(kCombination, compute).scatter(wide, converted(call[1], compute), positions);
  storeAs(results[0], wide);
}

/// The segments, followed by the axes of the data that the ids do not cover. Inputs: data, ids.
Shape segmentsShape(const Call& call, int64_t segments) {
  requireDType(call[1], "the segment ids", kIntegers);
  Shape shape = call[0].shape;
  const Shape& ids = call[1].shape;
  if (!shape.hasRank() || !ids.hasRank()) return Shape::unknown();
  for (const int32_t size : ids) {
    if (shape.rank() == 0 || !sizesAgree(shape[0], size)) {
      fail(ErrorCode::InvalidShape, "shape {} must start with that of the segment ids, {}", call[0].shape, ids);
    }
    shape.erase(0);
  }
  shape.insert(0, segments);
  return shape;
}

int64_t countOf(const Tensor& count, const char* name) {
  requireScalar(count, name);
  const auto given = integerOf(count, name);
  if (given && *given < 0) fail(ErrorCode::InvalidArgument, "{} is {}, but must be 0 or more", name, *given);
  return given.value_or(kUnknown);
}

/// Gives the combined segments in the dtype that they are computed in. One with no rows holds `start`.
Tensor combineSegments(Combination combination, const Tensor& data, const Integers& ids, const Tensor& result,
                       double start) {
  const Tensor wide = workspaceFor(result, computeType(result.dtype));
  fillWithNumber(wide, start);
  RowCombiner(combination, wide.dtype).scatter(wide, converted(data, wide.dtype), ids);
  return wide;
}

/// A third input gives the number of segments. Rows with a negative id are dropped.
void unsortedSegments(Combination combination, const Call& call, const Tensor& result) {
  const Integers ids = integersOf(call[1]);
  for (const int64_t id : ids) {
    if (id >= result.shape[0]) fail(ErrorCode::InvalidValue, "segment id {} is outside [0, {})", id, result.shape[0]);
  }
  const FloatFormat* format = info(result.dtype).format;
  // An empty float16 segment is infinite in TensorFlow, unlike the other floats.
  const double largest = format == nullptr || result.dtype == DType::Float16 ? __builtin_inf() : format->largest();
  const double starts[] = {0, 1, -largest, largest};
  storeAs(result, combineSegments(combination, call[0], ids, result, starts[static_cast<int>(combination)]));
}

/// The ids rise, and the last tells how many segments there are. An empty segment is 0.
void sortedSegments(Combination combination, bool mean, const Call& call, Tensor& result) {
  const Integers ids = integersOf(call[1]);
  if (!ids.empty() && (ids[0] < 0 || ids.back() >= kMaxElements || !std::ranges::is_sorted(ids))) {
    fail(ErrorCode::InvalidValue, "segment ids must rise from 0 or more; for others, use an unsorted segment function");
  }
  result = Tensor::allocate(result.dtype, segmentsShape(call, ids.empty() ? 0 : ids.back() + 1));
  if (result.size() == 0) return;
  const double starts[] = {0, 1, -__builtin_inf(), __builtin_inf()};
  const Tensor wide = combineSegments(combination, call[0], ids, result, starts[static_cast<int>(combination)]);
  Integers counts(result.shape[0]);
  for (const int64_t id : ids) ++counts[id];
  const size_t rowBytes = wide.buffer.size() / counts.size();
  for (size_t row = 0; row < counts.size(); ++row) {
    if (counts[row] > 0) continue;
    std::memset(wide.data() + row * rowBytes, 0, rowBytes);
    counts[row] = 1;
  }
  if (!mean) return storeAs(result, wide);
  const DType exact = isInteger(wide.dtype) ? DType::Float64 : wide.dtype;
  const Shape rows{counts.size(), wide.size() / counts.size()};
  const Tensor divisors = integerTensor(counts, exact, {counts.size(), 1});
  Pipeline pipeline;
  const Value sums = cast(pipeline, pipeline.input(wide.dtype, wide.data()), exact);
  const Value means = divide(pipeline, sums, pipeline.input(divisors, rows));
  pipeline.run(cast(pipeline, means, result.dtype), result.data(), result.size());
}

template <Combination kCombination>
constexpr OpDef unsortedOp(const char* name, DTypeSet accepts) {
  return {.name = name,
          .operands = 1,
          .accepts = accepts,
          .type = &kSameType,
          .shape = [](const Call& call) { return segmentsShape(call, countOf(call[2], "the number of segments")); },
          .compute = [](const Call& call, Results& results) { unsortedSegments(kCombination, call, results[0]); }};
}

Shape sortedShape(const Call& call) {
  withRank(call[1], "the segment ids", 1);
  return segmentsShape(call, kUnknown);
}

template <Combination kCombination, bool kMean = false>
constexpr OpDef sortedOp(const char* name, DTypeSet accepts) {
  return {.name = name,
          .operands = 1,
          .accepts = accepts,
          .type = &kSameType,
          .shape = sortedShape,
          .compute = [](const Call& call, Results& results) { sortedSegments(kCombination, kMean, call, results[0]); }};
}

/// Gives 1 for a bin that has any value.
constexpr Attribute<bool> kBinary{"binary"};
/// Counts each row of a matrix apart, and not all values together.
constexpr Attribute<bool> kByRow{"byRow"};

/// Inputs: the weights or an empty tensor, the values, the number of bins. Values past the last bin are dropped.
Shape bincountShape(const Call& call) {
  requireDType(call[1], "the values", kIntegers);
  const Shape& values = call[1].shape;
  if (call[0].shape.elements() > 0) mergeShapes(call[0].shape, values);
  const int64_t bins = countOf(call[2], "the number of bins");
  if (!call.get(kByRow) || values.rank() == 0 || values.rank() == 1) return {bins};
  return values.hasRank() ? Shape{withRank(call[1], "the values", 2)[0], bins} : values;
}

void bincountKernel(const Call& call, Results& results) {
  const Tensor& result = results[0];
  const int64_t bins = result.shape[result.shape.rank() - 1];
  Integers ids = integersOf(call[1]);
  for (size_t i = 0; i < ids.size(); ++i) {
    if (ids[i] < 0) fail(ErrorCode::InvalidValue, "only values of 0 or more can be counted, not {}", ids[i]);
    ids[i] = ids[i] >= bins ? -1 : ids[i] + (result.shape.rank() == 2 ? i / call[1].shape[1] * bins : 0);
  }
  Tensor weights = call[0];
  if (weights.size() == 0 || call.get(kBinary))
    fillWithNumber(weights = Tensor::allocate(result.dtype, call[1].shape), 1);
  storeAs(result, combineSegments(call.get(kBinary) ? Replace : Sum, weights, ids, result, 0));
}

constexpr OpDef kOps[] = {
    movingOp("scatterUpdate", 2, scatterShape, scatterKernel<Replace>, kAttributes<kIgnoresBadIndices>),
    {.name = "scatterAdd",
     .operands = 2,
     .accepts = kArithmetic | kBool,
     .attributes = kAttributes<kIgnoresBadIndices>,
     .type = &kSameType,
     .shape = scatterShape,
     .compute = scatterKernel<Sum>},
    unsortedOp<Sum>("unsortedSegmentSum", kArithmetic),
    unsortedOp<Product>("unsortedSegmentProd", kArithmetic),
    unsortedOp<Maximum>("unsortedSegmentMax", kReals),
    unsortedOp<Minimum>("unsortedSegmentMin", kReals),
    sortedOp<Sum>("segmentSum", kArithmetic),
    sortedOp<Sum, true>("segmentMean", kArithmetic),
    sortedOp<Maximum>("segmentMax", kReals),
    sortedOp<Minimum>("segmentMin", kReals),
    {.name = "bincount",
     .operands = 1,
     .accepts = kReals,
     .attributes = kAttributes<kBinary, kByRow>,
     .type = &kSameType,
     .shape = bincountShape,
     .compute = bincountKernel},
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
