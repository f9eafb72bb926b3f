// Ops that find where elements are, or would be in order.

#include <algorithm>

#include "core/key_index.h"
#include "kernels/elementwise/comparison.h"
#include "kernels/movement/rearrange.h"
#include "kernels/reduce/ordering.h"
#include "ops/families.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

/// Takes the least, in rising order.
constexpr Attribute<bool> kAscending{"ascending"};
/// Gives the place after equal elements, and not the one before.
constexpr Attribute<bool> kRight{"right"};

/// Inputs: x, k. Results: the k greatest along the last axis, and their indices, which are int32 by default.
void topKTypes(const Call& call, Results& types) {
  Shape shape = call[0].shape;
  requireScalar(call[1], "k");
  const auto k = integerOf(call[1], "k");
  const DType index = targetOr(call.target, DType::Int32);
  if (shape.hasRank()) {
    const int axis = normalizeAxis(-1, shape.rank());
    if (k && (*k < 0 || (shape[axis] != kUnknown && *k > shape[axis]))) {
      fail(ErrorCode::InvalidArgument, "k is {}, but must be from 0 to the last size of shape {}", *k, shape);
    }
    if (std::cmp_greater(shape[axis] - 1, integerMax(index))) {
      fail(ErrorCode::InvalidDType, "{} cannot index an axis of size {}; use int32", index, shape[axis]);
    }
    shape.set(axis, k.value_or(kUnknown));
  }
  types = {{call.dtype(), shape, {}}, {index, shape, {}}};
}

void topKKernel(const Call& call, Results& results) {
  const Shape& shape = results[1].shape;
  if (results[0].size() == 0) return;
  const size_t k = shape[shape.rank() - 1];
  const size_t length = call[0].shape[shape.rank() - 1];
  const Tensor keys = orderKeys(call[0]);
  Integers positions(results[0].size());
  Ranker ranker;
  for (size_t row = 0; row < positions.size() / k; ++row) {
    ranker.rank(&positions[row * k], k, {keys.data<uint64_t>() + row * length, length},
                call.get(kAscending) ? UINT64_MAX : 0);
  }
  convert(results[1].data(), results[1].dtype, positions.data(), DType::Int64, positions.size());
  for (size_t i = 0; i < positions.size(); ++i) positions[i] += i / k * length;
  results[0] = picked(call[0], positions, shape);
}

/// Inputs: sorted rows, and for each a row of values. One sorted vector serves values of any shape.
Shape searchShape(const Call& call) {
  Shape rows = call[0].shape;
  const Shape& values = call[1].shape;
  if (!rows.hasRank() || rows.rank() == 1) return values;
  rows.set(normalizeAxis(-1, rows.rank()), kUnknown);
  if (!rows.isCompatibleWith(values)) {
    fail(ErrorCode::InvalidShape, "shapes {} and {} must be alike but for the last axis", call[0].shape, values);
  }
  return mergeShapes(rows, values);
}

void searchKernel(const Call& call, const Tensor& result) {
  const int last = call[0].shape.rank() - 1;
  const size_t length = call[0].shape[last];
  const Tensor sorted = orderKeys(call[0]);
  const Tensor values = orderKeys(call[1]);
  const bool right = call.get(kRight);
  // No number is less than NaN, nor greater.
  const bool hasNans = kFloats.has(call.dtype());
  Integers places(result.size());
  const size_t perRow = places.size() / call[0].shape.product(0, last);
  for (size_t i = 0; i < places.size(); ++i) {
    const uint64_t* row = sorted.data<uint64_t>() + i / perRow * length;
    const uint64_t value = values.data<uint64_t>()[i];
    const auto isBefore = [=](uint64_t key) {
      return right ? key <= value : key < value && !(hasNans && value == kNanKey);
    };
    places[i] = std::partition_point(row, row + length, isBefore) - row;
  }
  convert(result.data(), result.dtype, places.data(), DType::Int64, places.size());
}

/// Results: the distinct elements in the order that they first come, and where each element is among them.
void uniqueTypes(const Call& call, Results& types) {
  types = {{call.dtype(), Shape::unknown(1), {}}, {targetOr(call.target, DType::Int32), withRank(call[0], "x", 1), {}}};
}

void uniqueKernel(const Call& call, Results& results) {
  const Tensor keys = orderKeys(call[0]);
  KeyIndex index;
  Integers firsts;
  Integers numbers(keys.size());
  for (size_t i = 0; i < numbers.size(); ++i) {
    uint64_t& key = keys.data<uint64_t>()[i];
    // Each NaN is distinct, and the keys just below theirs belong to no number.
    if (key == kNanKey && kFloats.has(call.dtype())) key -= i;
    const size_t number = numbers[i] = index.add({reinterpret_cast<const char*>(&key), sizeof key});
    if (number == firsts.size()) firsts.push_back(i);
  }
  results = {taken(call[0], 0, firsts), integerTensor(numbers, results[1].dtype)};
}

/// A row of indices for each element that is not zero.
void nonZeroKernel(const Call& call, Results& results) {
  const Tensor& x = call[0];
  const Tensor flags = Tensor::allocate(DType::Bool, x.shape);
  Pipeline pipeline;
  const Value value = pipeline.input(x.dtype, x.data());
  pipeline.run(compare(pipeline, Comparison::NotEqual, value, pipeline.zero(x.dtype)), flags.data(), x.size());
  const std::span each(flags.data<bool>(), x.size());
  results[0] = Tensor::allocate(DType::Int64, {std::ranges::count(each, true), x.shape.rank()});
  auto* out = results[0].data<int64_t>();
  for (size_t i = 0; i < each.size(); ++i) {
    if (each[i]) out = std::ranges::copy(indicesOf(i, x.shape), out).out;
  }
}

void invertKernel(const Call& call, Results& results) {
  const Integers permutation = integersOf(call[0]);
  Integers inverse(permutation.size(), -1);
  for (size_t i = 0; i < permutation.size(); ++i) {
    const int64_t entry = permutation[i];
    if (entry < 0 || std::cmp_greater_equal(entry, inverse.size()) || inverse[entry] >= 0) {
      fail(ErrorCode::InvalidValue, "{} is repeated or outside [0, {}), so this is no permutation", entry,
           inverse.size());
    }
    inverse[entry] = i;
  }
  results[0] = integerTensor(inverse, call.dtype());
}

constexpr TypeRule kPlaceType{
    [](DType, DType target) { return targetOr(target, DType::Int32); },
    [](Message& reason, DType, DType target) {
      explainTarget(reason, target, DType::Int32, "the dtype of its indices");
    },
};

constexpr OpDef kOps[] = {
    {.name = "topK",
     .operands = 1,
     .accepts = kReals,
     .targets = kIndexTypes | DTypeSet{DType::Int16},
     .attributes = kAttributes<kAscending>,
     .type = &kPlaceType,
     .outputs = topKTypes,
     .compute = topKKernel},
    {.name = "searchSorted",
     .operands = 2,
     .accepts = kReals,
     .targets = kIndexTypes,
     .attributes = kAttributes<kRight>,
     .type = &kPlaceType,
     .shape = searchShape,
     .kernel = searchKernel},
    {.name = "unique",
     .operands = 1,
     .accepts = kReals | DTypeSet{DType::Bool, DType::String},
     .targets = kIndexTypes,
     .type = &kPlaceType,
     .outputs = uniqueTypes,
     .compute = uniqueKernel,
     .elements = Elements::Compared},
    {.name = "nonZero",
     .operands = 1,
     .accepts = kArithmetic | kBool,
     .type = &kIndexType,
     .shape = [](const Call& call) { return Shape{kUnknown, call[0].shape.rank()}; },
     .compute = nonZeroKernel},
    {.name = "invertPermutation",
     .operands = 1,
     .accepts = kIndexTypes,
     .type = &kSameType,
     .shape = [](const Call& call) { return withRank(call[0], "the permutation", 1); },
     .compute = invertKernel},
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
