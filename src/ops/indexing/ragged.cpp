// Pads a ragged tensor into a dense one. Inputs: values, the default value, the shape, and the row partitions.

#include <algorithm>

#include "kernels/movement/rearrange.h"
#include "ops/families.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

enum Partition : uint8_t { kFirstSize, kRowIds, kRowSplits };
/// The kind of each partition. Row ids at the outermost level come after the number of rows.
constexpr Attribute<Integers> kPartitions{"partitions"};
constexpr size_t kFirstPartition = 3;

/// For each item of a ragged axis, the row that it is in. It also settles how many rows there are.
Integers rowsOfItems(const Tensor& partition, int64_t kind, int64_t& rows) {
  Integers entries = integersOf(partition);
  if (!std::ranges::is_sorted(entries) ||
      (!entries.empty() && (entries[0] < 0 || (kind == kRowSplits && entries[0] != 0)))) {
    fail(ErrorCode::InvalidValue, "row splits must rise from 0, and row ids from 0 or more");
  }
  if (kind != kRowSplits) return entries;
  if (rows == kUnknown) rows = std::max<size_t>(entries.size(), 1) - 1;
  Integers owners(checkedByteSize(DType::Bool, entries.empty() ? 0 : entries.back()));
  for (size_t row = 0; row + 1 < entries.size(); ++row)
    std::fill(owners.begin() + entries[row], owners.begin() + entries[row + 1], row);
  return owners;
}

/// The shape that was asked for, with a size for each ragged axis and each further axis of the values.
Shape raggedShape(const Call& call) {
  const Integers kinds = call.get(kPartitions);
  const size_t skipped = !kinds.empty() && kinds[0] == kFirstSize ? 1 : 0;
  if (kinds.size() + kFirstPartition != call.inputs.size() || kinds.size() == skipped || kinds[0] == kRowIds ||
      std::count(kinds.begin() + 1, kinds.end(), kFirstSize) > 0 || call[0].shape.rank() == 0) {
    fail(ErrorCode::InvalidArgument, "the row partitions do not describe a ragged tensor");
  }
  for (const Tensor* partition : call.inputs.subspan(kFirstPartition))
    requireDType(*partition, "a row partition", kIndexTypes);
  Shape shape = call[0].shape;
  if (!shape.hasRank()) return partialShapeOf(call[2]);
  shape.set(0, kUnknown);
  for (size_t level = skipped; level < kinds.size(); ++level) shape.insert(0, kUnknown);
  return mergeShapes(shape, partialShapeOf(call[2]));
}

void raggedKernel(const Call& call, Results& results) {
  const Integers kinds = call.get(kPartitions);
  Shape shape = results[0].shape;
  const bool hasFirstSize = kinds[0] == kFirstSize;
  int64_t rows = hasFirstSize ? std::max<int64_t>(integerOf(call[kFirstPartition], "the number of rows").value_or(0), 0)
                              : kUnknown;
  // Where each item of the latest axis goes, or -1 if it is cut off.
  Integers places;
  int axis = 0;
  for (size_t level = hasFirstSize ? 1 : 0; level < kinds.size(); ++level) {
    Integers items = rowsOfItems(call[kFirstPartition + level], kinds[level], rows);
    if (axis++ == 0) {
      if (shape[0] == kUnknown) shape.set(0, rows);
      places.resize(checkedByteSize(DType::Bool, rows));
      for (int64_t row = 0; row < rows; ++row) places[row] = row < shape[0] ? row : -1;
    }
    Integers columns(items.size());
    int64_t longest = 0;
    for (size_t i = 0; i < items.size(); ++i) {
      if (std::cmp_greater_equal(items[i], places.size()))
        fail(ErrorCode::InvalidValue, "there is no row {}", items[i]);
      columns[i] = i > 0 && items[i] == items[i - 1] ? columns[i - 1] + 1 : 0;
      longest = std::max(longest, columns[i] + 1);
    }
    if (shape[axis] == kUnknown) shape.set(axis, longest);
    for (size_t i = 0; i < items.size(); ++i) {
      const int64_t row = places[items[i]];
      items[i] = row < 0 || row > kMaxElements || columns[i] >= shape[axis] ? -1 : row * shape[axis] + columns[i];
    }
    places = std::move(items);
  }
  if (std::cmp_greater(places.size(), call[0].shape[0]))
    fail(ErrorCode::InvalidValue, "the rows hold more values than there are");
  results[0] = Tensor::allocate(call.dtype(), shape);
  if (results[0].size() == 0) return;
  const Tensor sizes = integerTensor(Integers(shape.begin(), shape.end()));
  results[0] = compose("broadcastTo", {&call[1], &sizes});
  const size_t rowBytes = shape.product(axis + 1, shape.rank()) * widthOf(call.dtype());
  for (size_t i = 0; i < places.size(); ++i) {
    if (places[i] >= 0) std::memcpy(results[0].data() + places[i] * rowBytes, call[0].data() + i * rowBytes, rowBytes);
  }
}

constexpr OpDef kOps[] = {movingOp("ragged.toDense", 2, raggedShape, raggedKernel, kAttributes<kPartitions>)};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
