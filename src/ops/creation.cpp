// Ops that make a tensor from a shape, or describe one.

#include <array>
#include <cmath>

#include "kernels/elementwise/range.h"
#include "kernels/movement/copy.h"
#include "ops/families.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

constexpr TypeRule kFloatByDefault{
    [](DType, DType target) { return targetOr(target, DType::Float32); },
    [](Message& reason, DType, DType target) { explainTarget(reason, target, DType::Float32, "TensorFlow's default"); },
};

constexpr TypeRule kLikeType{
    [](DType operands, DType target) { return targetOr(target, operands); },
    [](Message& reason, DType operands, DType target) { explainTarget(reason, target, operands, "its input's dtype"); },
};

constexpr TypeRule kCountType{
    [](DType, DType target) { return targetOr(target, DType::Int32); },
    [](Message& reason, DType, DType target) {
      reason.append("counts, so it gives {} whatever its input's dtype.", {targetOr(target, DType::Int32)});
    },
};

template <uint8_t kNumber>
void fillWith(const Call& /*call*/, const Tensor& result) {
  if (result.dtype == DType::String) return;
  // Zero is all zero bits in every dtype. One is encoded at its first use.
  static std::array<uint64_t, 2> elements[kDTypeCount];
  uint64_t* element = elements[static_cast<int>(result.dtype)].data();
  const uint8_t number = kNumber;
  if (number != 0 && *element == 0) convert(element, result.dtype, &number, DType::UInt8, 1);
  fillElements(result.data(), element, widthOf(result.dtype), result.size());
}

/// Inputs: shape.
template <uint8_t kNumber>
constexpr OpDef filled(const char* name) {
  return {.name = name,
          .operands = 0,
          .accepts = {},
          .targets = kNumber == 0 ? kNumericOrString : kNumeric,
          .type = &kFloatByDefault,
          .shape = [](const Call& call) { return shapeFromSizes(call[0], targetOr(call.target, DType::Float32)); },
          .kernel = fillWith<kNumber>};
}

template <uint8_t kNumber>
constexpr OpDef filledLike(const char* name) {
  return {.name = name,
          .operands = 1,
          .accepts = kNumericOrString,
          .targets = kNumber == 0 ? kNumericOrString : kNumeric,
          .type = &kLikeType,
          .shape = firstInputShape,
          .kernel = fillWith<kNumber>};
}

/// Inputs: value, shape.
Shape fillShape(const Call& call) {
  requireScalar(call[0], "the value");
  return shapeFromSizes(call[1], call.dtype());
}

void fillKernel(const Call& call, const Tensor& result) {
  fillElements(result.data(), call[0].data(), widthOf(result.dtype), result.size());
}

int64_t entryOf(int64_t size) { return size == kUnknown ? kUnknownEntry : size; }

template <int64_t (*kDescribe)(const Tensor&, int)>
constexpr OpDef inspection(const char* name, Shape (*shape)(const Call&)) {
  return {.name = name,
          .operands = 1,
          .accepts = kNumericOrString | DTypeSet{DType::Variant},
          .targets = kIndexTypes,
          .type = &kCountType,
          .shape = shape,
          .kernel =
              [](const Call& call, const Tensor& result) {
                for (size_t i = 0; i < result.size(); ++i) {
                  const int64_t entry = kDescribe(call[0], i);
                  std::memcpy(result.data() + i * widthOf(result.dtype), &entry, widthOf(result.dtype));
                }
              },
          .describe = kDescribe};
}

int64_t sizeOf(const Tensor& x, int /*index*/) { return entryOf(x.shape.elements()); }
int64_t rankOf(const Tensor& x, int /*index*/) { return entryOf(x.shape.rank()); }
int64_t axisSizeOf(const Tensor& x, int axis) { return entryOf(x.shape[axis]); }

template <class T>
void checkDirection(T start, T limit, T delta) {
  if (delta == 0) fail(ErrorCode::InvalidValue, "delta must not be zero");
  if (delta > 0 ? start > limit : start < limit) {
    fail(ErrorCode::InvalidValue, "start is {} limit, so delta must be {}", start > limit ? "above" : "below",
         start > limit ? "negative" : "positive");
  }
}

int64_t integerRangeSize(const Call& call) {
  const auto start = firstElement<int64_t>(call[0], DType::Int64);
  const auto limit = firstElement<int64_t>(call[1], DType::Int64);
  const auto delta = firstElement<int64_t>(call[2], DType::Int64);
  checkDirection(start, limit, delta);
  const auto distance = [](int64_t a, int64_t b) {
    return static_cast<uint64_t>(std::max(a, b)) - static_cast<uint64_t>(std::min(a, b));
  };
  if (start == limit) return 0;
  return static_cast<int64_t>(std::min<uint64_t>((distance(start, limit) - 1) / distance(delta, 0) + 1, INT64_MAX));
}

/// Counted in the range's own dtype, as TensorFlow does.
int64_t floatRangeSize(const Call& call) {
  const auto start = firstElement<double>(call[0], DType::Float64);
  const auto limit = firstElement<double>(call[1], DType::Float64);
  const auto delta = firstElement<double>(call[2], DType::Float64);
  checkDirection(start, limit, delta);
  const auto rounded = [&](double x) {
    std::byte narrow[8];
    convert(narrow, call.dtype(), &x, DType::Float64, 1);
    convert(&x, DType::Float64, narrow, call.dtype(), 1);
    return x;
  };
  const double size = std::ceil(rounded(rounded(limit - start) / delta));
  if (!std::isfinite(size) || !std::isfinite(delta)) {
    fail(ErrorCode::InvalidValue, "start, limit, delta and the number of steps must be finite in {}", call.dtype());
  }
  return size < 0x1p63 ? static_cast<int64_t>(size) : INT64_MAX;
}

/// Inputs: start, limit, delta.
Shape rangeShape(const Call& call) {
  requireScalar(call[0], "start");
  requireScalar(call[1], "limit");
  requireScalar(call[2], "delta");
  if (!call[0].hasValue() || !call[1].hasValue() || !call[2].hasValue()) return Shape::unknown(1);
  const int64_t size = isInteger(call.dtype()) ? integerRangeSize(call) : floatRangeSize(call);
  checkedByteSize(call.dtype(), size);
  return {size};
}

/// Inputs: the first and last values, and how many there are.
Shape linSpaceShape(const Call& call) {
  requireScalar(call[0], "start");
  requireScalar(call[1], "stop");
  const auto count = integerOf(call[2], "num");
  if (count && *count < 1) fail(ErrorCode::InvalidArgument, "num is {}, but must be 1 or more", *count);
  return {count.value_or(kUnknown)};
}

void linSpaceKernel(const Call& call, const Tensor& result) {
  const size_t last = result.size() - 1;
  const Tensor steps = Tensor::allocate(result.dtype, {});
  fillWithNumber(steps, std::max<size_t>(last, 1));
  const Tensor width = compose("subtract", {&call[1], &call[0]});
  fillRange(result, call[0], compose("divide", {&width, &steps}));
  copyBytes(result.data() + last * widthOf(result.dtype), call[last == 0 ? 0 : 1].data(), widthOf(result.dtype));
}

constexpr OpDef kOps[] = {
    filled<0>("zeros"),
    filled<1>("ones"),
    filledLike<0>("zerosLike"),
    filledLike<1>("onesLike"),
    movingOp("fill", 1, fillShape, fillKernel),
    {.name = "range",
     .operands = 3,
     .accepts = kFloats | kIndexTypes,
     .type = &kSameType,
     .shape = rangeShape,
     .kernel = [](const Call& call, const Tensor& result) { fillRange(result, call[0], call[2]); }},
    {.name = "linSpace",
     .operands = 2,
     .accepts = kFloats,
     .type = &kSameType,
     .shape = linSpaceShape,
     .kernel = linSpaceKernel},
    inspection<sizeOf>("size", scalarShape),
    inspection<rankOf>("rank", scalarShape),
    inspection<axisSizeOf>("shape", [](const Call& call) { return Shape{call[0].shape.rank()}; }),
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
