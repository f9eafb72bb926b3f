// Ops on lists of tensors. The dtype asked for is that of the items, and an element shape has -1 for what is unknown.

#include <utility>

#include "kernels/movement/rearrange.h"
#include "ops/families.h"
#include "ops/rules.h"
#include "ops/values/list.h"

namespace tensorcast {
namespace {

/// Setting an item past the end makes the list longer.
constexpr Attribute<bool> kResizes{"resizes"};
/// The length that the list must have.
constexpr Attribute<int64_t> kLength{"length", kUnknown};

constexpr DTypeSet kItems = kNumericOrString | DTypeSet{DType::Variant};

const List& typedList(const Call& call) {
  const List& list = List::in(call[0]);
  if (list.dtype != call.target) fail(ErrorCode::InvalidDType, "the list holds {}, not {}", list.dtype, call.target);
  return list;
}

size_t checkedIndex(const List& list, int64_t index) {
  if (index >= 0 && std::cmp_less(index, list.size())) return index;
  fail(ErrorCode::InvalidValue, "index {} is outside a list of {} items", index, list.size());
}

int64_t scalarOf(const Tensor& tensor, const char* name) { return integerOf(tensor, name).value_or(0); }

void put(List& list, int64_t index, const Tensor& item, bool resizes) {
  if (resizes && std::cmp_greater_equal(index, list.size())) list.resize(std::min(index, kMaxElements) + 1);
  list.set(checkedIndex(list, index), item);
}

/// Zeros, for an item that was never set.
Tensor blank(DType dtype, const Shape& shape) {
  if (!shape.isKnown() || dtype == DType::Variant) {
    fail(ErrorCode::InvalidShape, "no item is set that would complete the list's element shape, {}", shape);
  }
  Tensor zeros = Tensor::allocate(dtype, shape);
  std::memset(zeros.data(), 0, zeros.buffer.size());
  return zeros;
}

Tensor itemAt(const List& list, size_t index, const Tensor& elementShape) {
  Shape shape = partialShapeOf(elementShape);
  if (const Tensor* item = list.at(index)) return reshaped(*item, mergeShapes(item->shape, shape));
  shape = mergeShapes(shape, list.elementShape);
  for (size_t i = 0; i < list.size() && !shape.isKnown(); ++i) {
    if (list.at(i) != nullptr) shape = mergeShapes(shape, list.at(i)->shape);
  }
  return blank(list.dtype, shape);
}

/// The items at `indices`, or all of them, along a new first axis.
Tensor stacked(const List& list, const Integers* indices, const Tensor& elementShape) {
  Shape shape = mergeShapes(partialShapeOf(elementShape), list.elementShape);
  std::vector<const Tensor*> items(indices == nullptr ? list.size() : indices->size());
  bool complete = !items.empty();
  for (size_t i = 0; i < items.size(); ++i) {
    items[i] = list.at(indices == nullptr ? i : checkedIndex(list, (*indices)[i]));
    complete &= items[i] != nullptr;
    if (items[i] != nullptr) shape = mergeShapes(shape, items[i]->shape);
  }
  const Tensor zeros = complete ? Tensor{} : blank(list.dtype, shape);
  shape.insert(0, 0);
  if (items.empty()) return Tensor::allocate(list.dtype, shape);
  std::ranges::replace(items, static_cast<const Tensor*>(nullptr), &zeros);
  return execute(*findOp("stack"), {items});
}

Shape withFirstAxis(Shape shape, int64_t size) {
  if (shape.hasRank()) shape.insert(0, size);
  return shape;
}

Shape rowShape(const Tensor& tensor) {
  Shape shape = tensor.shape;
  shape.erase(normalizeAxis(0, shape.rank()));
  return shape;
}

/// Sets the items at `indices`, or from the first on, to the rows of a tensor.
void putRows(List& list, const Tensor& rows, const Integers* indices, bool resizes) {
  const Shape shape = rowShape(rows);
  if (indices != nullptr) mergeShapes({rows.shape[0]}, {indices->size()});
  for (int64_t row = 0; row < rows.shape[0]; ++row) {
    put(list, indices == nullptr ? row : (*indices)[row], picked(rows, {&row, 1}, shape, shape.elements()), resizes);
  }
}

/// Inputs: the element shape, the length, and perhaps the most items that it may ever hold, or -1.
void reserve(const Call& call, Results& results) {
  List list(call.target, partialShapeOf(call[0]));
  if (call.hasInput(2) && scalarOf(call[2], "the capacity") != -1)
    list.capacity = std::min(scalarOf(call[2], "the capacity"), kMaxElements);
  list.resize(scalarOf(call[1], "the length"));
  results[0] = list.boxed();
}

/// Inputs: the tensor, the element shape.
void fromTensor(const Call& call, Results& results) {
  List list(call.dtype(), partialShapeOf(call[1]));
  mergeShapes(list.elementShape, rowShape(call[0]));
  putRows(list, call[0], nullptr, true);
  results[0] = list.boxed();
}

/// Inputs: the list, the index, the item.
void set(const Call& call, Results& results) {
  List list = List::in(call[0]);
  put(list, scalarOf(call[1], "the index"), call[2], call.get(kResizes));
  results[0] = list.boxed();
}

/// Inputs: the list, the item.
void push(const Call& call, Results& results) {
  List list = List::in(call[0]);
  put(list, list.size(), call[1], true);
  results[0] = list.boxed();
}

/// Inputs: the list, a tensor, the indices for its rows.
void scatter(const Call& call, Results& results) {
  List list = List::in(call[0]);
  requireDType(call[1], "the rows", kNumericOrString);
  requireDType(call[2], "the indices", kIndexTypes);
  const Integers indices = integersOf(call[2]);
  putRows(list, call[1], &indices, call.get(kResizes));
  results[0] = list.boxed();
}

/// Inputs: the list, the element shape. Results: the shorter list, and its last item.
void pop(const Call& call, Results& results) {
  List list = typedList(call);
  const size_t last = checkedIndex(list, int64_t{list.size()} - 1);
  results[1] = itemAt(list, last, call[1]);
  list.set(last, {});
  list.resize(last);
  results[0] = list.boxed();
}

/// Inputs: the list, the index, the element shape.
void get(const Call& call, Results& results) {
  const List& list = typedList(call);
  results[0] = itemAt(list, checkedIndex(list, scalarOf(call[1], "the index")), call[2]);
}

/// Inputs: the list, the element shape.
void stack(const Call& call, Results& results) {
  const List& list = typedList(call);
  if (!sizesAgree(call.get(kLength), list.size())) {
    fail(ErrorCode::InvalidShape, "the list has {} items, not {}", list.size(), call.get(kLength));
  }
  results[0] = stacked(list, nullptr, call[1]);
}

/// Inputs: the list, the indices, the element shape.
/// A size for each axis, with -1 where it is not known; or a scalar -1 if the rank is not.
void elementShape(const Call& call, Results& results) {
  const Shape& shape = List::in(call[0]).elementShape;
  results[0] = shape.hasRank() ? integerTensor(Integers(shape.begin(), shape.end()), DType::Int32)
                               : integerTensor(Integers{kUnknown}, DType::Int32, {});
}

Shape gatherShape(const Call& call) {
  requireDType(call[1], "the indices", kIndexTypes);
  return withFirstAxis(partialShapeOf(call[2]), call[1].shape.elements());
}

void gather(const Call& call, Results& results) {
  const Integers indices = integersOf(call[1]);
  results[0] = stacked(typedList(call), &indices, call[2]);
}

/// Inputs: the list, the element shape without its first axis. Results: the items joined, and the length of each.
void concat(const Call& call, Results& results) {
  const List& list = typedList(call);
  std::vector<const Tensor*> items(list.size());
  Integers lengths(list.size());
  for (size_t i = 0; i < items.size(); ++i) {
    items[i] = list.at(i);
    if (items[i] == nullptr) fail(ErrorCode::InvalidValue, "item {} of the list was never set", i);
    mergeShapes(rowShape(*items[i]), partialShapeOf(call[1]));
    lengths[i] = items[i]->shape[0];
  }
  const Tensor axis = blank(DType::Int32, {});
  items.push_back(&axis);
  results[0] = lengths.empty() ? blank(list.dtype, withFirstAxis(partialShapeOf(call[1]), 0))
                               : execute(*findOp("concat"), {items});
  results[1] = integerTensor(lengths);
}

Tensor zerosLike(const Tensor& x) {
  if (x.dtype != DType::Variant) return blank(x.dtype, x.shape);
  List list = List::in(x);
  for (size_t i = 0; i < list.size(); ++i) {
    if (list.at(i) != nullptr) list.set(i, zerosLike(*list.at(i)));
  }
  return list.boxed();
}

/// An item that was never set counts as zeros.
Tensor sum(const Tensor& a, const Tensor& b) {
  if (a.dtype != DType::Variant) return reshaped(compose("add", {&a, &b}), mergeShapes(a.shape, b.shape));
  List list = List::in(a);
  const List& other = List::in(b);
  mergeShapes({list.size()}, {other.size()});
  for (size_t i = 0; i < list.size(); ++i) {
    if (other.at(i) != nullptr) list.set(i, list.at(i) == nullptr ? *other.at(i) : sum(*list.at(i), *other.at(i)));
  }
  return list.boxed();
}

using Compute = decltype(OpDef::compute);

/// An op whose first input is a list.
constexpr OpDef onList(const char* name, const TypeRule& type, Shape (*shape)(const Call&), Compute compute) {
  return {.name = name,
          .operands = 1,
          .accepts = {DType::Variant},
          .targets = &type == &kTargetType ? kItems : DTypeSet{},
          .attributes = kAttributes<kResizes, kLength>,
          .type = &type,
          .shape = shape,
          .compute = compute};
}

constexpr OpDef withOutputs(OpDef op, decltype(OpDef::outputs) outputs) {
  op.outputs = outputs;
  return op;
}

constexpr OpDef kOps[] = {
    {.name = "list.reserve",
     .operands = 0,
     .accepts = {},
     .targets = kItems,
     .type = &kAlways<DType::Variant>,
     .shape = scalarShape,
     .compute = reserve},
    {.name = "list.fromTensor",
     .operands = 1,
     .accepts = kNumericOrString,
     .type = &kAlways<DType::Variant>,
     .shape = scalarShape,
     .compute = fromTensor},
    onList("list.set", kSameType, scalarShape, set),
    onList("list.push", kSameType, scalarShape, push),
    onList("list.scatter", kSameType, scalarShape, scatter),
    onList("list.zerosLike", kSameType, scalarShape,
           [](const Call& call, Results& results) { results[0] = zerosLike(call[0]); }),
    onList("list.add", kSameType, scalarShape,
           [](const Call& call, Results& results) { results[0] = sum(call[0], call[1]); }),
    onList("list.length", kAlways<DType::Int32>, scalarShape,
           [](const Call& call, Results& results) { *results[0].data<uint32_t>() = List::in(call[0]).size(); }),
    onList(
        "list.elementShape", kAlways<DType::Int32>, [](const Call&) { return Shape::unknown(); }, elementShape),
    onList(
        "list.get", kTargetType, [](const Call& call) { return partialShapeOf(call[2]); }, get),
    onList("list.gather", kTargetType, gatherShape, gather),
    onList(
        "list.stack", kTargetType,
        [](const Call& call) {
          return withFirstAxis(partialShapeOf(call[1]), std::max<int64_t>(call.get(kLength), kUnknown));
        },
        stack),
    withOutputs(onList("list.pop", kTargetType, nullptr, pop),
                [](const Call& call, Results& types) {
                  types = {{DType::Variant, {}, {}}, {call.target, partialShapeOf(call[1]), {}}};
                }),
    withOutputs(onList("list.concat", kTargetType, nullptr, concat),
                [](const Call& call, Results& types) {
                  types = {{call.target, withFirstAxis(partialShapeOf(call[1]), kUnknown), {}},
                           {DType::Int64, {kUnknown}, {}}};
                }),
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
