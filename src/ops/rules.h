#pragma once

#include <optional>

#include "kernels/elementwise/cast.h"
#include "tensorcast/ops.h"

/// The type and shape rules that many ops share.
namespace tensorcast {

extern const TypeRule kSameType;
extern const TypeRule kBoolType;
/// The dtype asked for, which must be given.
extern const TypeRule kTargetType;

/// The dtype asked for, or `fallback` if none was.
constexpr DType targetOr(DType target, DType fallback) { return target == DType::Invalid ? fallback : target; }

/// Says that the result has the dtype asked for, or else `fallback`.
void explainTarget(Message& reason, DType target, DType fallback, const char* fallbackIs);

Shape scalarShape(const Call& call);
Shape firstInputShape(const Call& call);
Shape broadcastInputShapes(const Call& call);

using AttributeList = std::span<const AttributeDef* const>;

/// An op that only moves elements, and so takes strings and every numeric dtype. `rule` is its `shape` or its
/// `outputs`, and `kernel` its `kernel`, its `compute`, or null for a view.
template <class Rule, class Kernel>
constexpr OpDef movingOp(const char* name, uint8_t operands, Rule rule, Kernel kernel, AttributeList attributes = {}) {
  OpDef op{.name = name,
           .operands = operands,
           .accepts = kNumericOrString,
           .attributes = attributes,
           .type = &kSameType,
           .elements = Elements::Moved};
  if constexpr (std::is_invocable_v<Rule, const Call&>) {
    op.shape = rule;
  } else {
    op.outputs = rule;
  }
  if constexpr (std::is_invocable_v<Kernel, const Call&, Results&>) {
    op.compute = kernel;
  } else {
    op.kernel = kernel;
  }
  return op;
}

/// Runs another op, for a kernel that is made of them.
Tensor compose(const char* name, std::initializer_list<const Tensor*> inputs);

/// Casting an infinity gives an integer's limit, and leaves a float's.
void fillWithNumber(const Tensor& result, double number);

template <DType kResult>
inline constexpr TypeRule kAlways{
    [](DType, DType) { return kResult; },
    [](Message& reason, DType, DType) { reason.append("works in {} whatever its input's dtype.", {kResult}); },
};

/// The dtype asked for, or else int64.
extern const TypeRule kIndexType;
inline constexpr DTypeSet kIndexTypes{DType::Int32, DType::Int64};

/// The one integer of an input such as an axis, unless it is not known yet.
std::optional<int64_t> integerOf(const Tensor& tensor, const char* name);
/// The axis that a tensor names, counted from the front; unknown if it or the rank is.
int axisOf(const Tensor& axis, int rank);
/// A bit for each axis that a tensor lists. Refuses one that comes twice.
uint32_t axisMask(const Tensor& axes, int rank);
/// The shape that a vector describes, with -1 for an unknown size. A scalar -1 is an unknown rank.
Shape partialShapeOf(const Tensor& sizes);
/// A shape with what is known from either, which must be compatible.
Shape mergeShapes(const Shape& a, const Shape& b);
/// The shape, with `rank` axes if their number was not known. Refuses another rank.
Shape withRank(const Tensor& tensor, const char* name, int rank);

/// Refuses an input, called `name`, that cannot be a scalar.
void requireScalar(const Tensor& tensor, const char* name);
void requireDType(const Tensor& tensor, const char* name, DTypeSet allowed);

/// The first element of a tensor, cast to T, whose dtype is `dtype`.
template <class T>
T firstElement(const Tensor& tensor, DType dtype) {
  T element;
  convert(&element, dtype, tensor.data(), tensor.dtype, 1);
  return element;
}

/// A short vector of integers, such as a shape, read from a tensor whose values or length may be unknown.
struct IndexList {
  int count = kUnknown;
  /// kUnknownEntry where unknown.
  int64_t entries[2 * kMaxRank];

  /// With 2 `columns`, it reads a matrix such as paddings, by rows.
  IndexList(const Tensor& tensor, const char* name, int columns = 1);
  bool isKnown() const;
  bool isKnown(int index) const { return count != kUnknown && entries[index] != kUnknownEntry; }
  std::span<const int64_t> span() const { return {entries, static_cast<size_t>(count)}; }
};

/// The shape that a tensor of sizes describes, for a result of `dtype`.
Shape shapeFromSizes(const Tensor& sizes, DType dtype);

/// The indices, such as [3, 7], of a flat position in `shape`.
Shape indicesOf(size_t position, const Shape& shape);

}  // namespace tensorcast
