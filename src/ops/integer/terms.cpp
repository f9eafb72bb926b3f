#include "ops/integer/terms.h"

namespace tensorcast {

Codes checkedCodes(DType dtype, int64_t zeroPoint) {
  if (dtype == DType::Float32) return {dtype};
  const bool fits = zeroPoint >= integerMin(dtype) && std::cmp_less_equal(zeroPoint, integerMax(dtype));
  if (dtype == DType::Int16 ? zeroPoint != 0 : !fits) {
    fail(ErrorCode::InvalidArgument, "{} cannot have the zero point {}", dtype, zeroPoint);
  }
  return {dtype, static_cast<int32_t>(zeroPoint)};
}

Codes inputCodes(const Call& call, size_t index) {
  const Integers zeroPoints = call.get(kInputZeroPoints);
  return checkedCodes(call[index].dtype, index < zeroPoints.size() ? zeroPoints[index] : 0);
}

CodeRange outputCodes(const Call& call, DType dtype) {
  if (dtype == DType::Float32) return {{dtype}, 0, 0};
  const CodeRange whole = CodeRange::whole(checkedCodes(dtype, call.get(kZeroPoint)));
  const Integers ends = call.get(kClamp);
  if (ends.empty()) return whole;
  if (ends.size() != 2 || ends[0] < whole.low || ends[0] > ends[1] || ends[1] > whole.high) {
    fail(ErrorCode::InvalidArgument, "clamp must be the least and the greatest of some codes of {}", dtype);
  }
  return {{dtype, whole.zeroPoint}, static_cast<int32_t>(ends[0]), static_cast<int32_t>(ends[1])};
}

float factorOf(const Call& call, size_t index) {
  const Numbers factors = call.get(kFactors);
  return index < factors.size() ? static_cast<float>(factors[index]) : 1;
}

const TypeRule kCodeType{
    [](DType input, DType target) { return targetOr(target, input); },
    [](Message& reason, DType input, DType target) { explainTarget(reason, target, input, "which its input has"); },
};

}  // namespace tensorcast
