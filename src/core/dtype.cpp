#include "tensorcast/dtype.h"

namespace tensorcast {

const DTypeInfo kDTypeTable[kDTypeCount] = {
    {"invalid", Kind::Other, 0},
    {"float32", Kind::Float, 32, &kFloat32Format},
    {"float64", Kind::Float, 64, &kFloat64Format},
    {"int32", Kind::Int, 32},
    {"uint8", Kind::UInt, 8},
    {"int16", Kind::Int, 16},
    {"int8", Kind::Int, 8},
    {"string", Kind::Other, 0},
    {"complex64", Kind::Complex, 64, &kFloat32Format},
    {"int64", Kind::Int, 64},
    {"bool", Kind::Bool, 8},
    {"qint8", Kind::Int, 8},
    {"quint8", Kind::UInt, 8},
    {"qint32", Kind::Int, 32},
    {"bfloat16", Kind::Float, 16, &kBFloat16Format},
    {"qint16", Kind::Int, 16},
    {"quint16", Kind::UInt, 16},
    {"uint16", Kind::UInt, 16},
    {"complex128", Kind::Complex, 128, &kFloat64Format},
    {"float16", Kind::Float, 16, &kFloat16Format},
    {"resource", Kind::Other, 0},
    {"variant", Kind::Other, 0},
    {"uint32", Kind::UInt, 32},
    {"uint64", Kind::UInt, 64},
    {"float8_e5m2", Kind::Float, 8, &kE5M2Format},
    {"float8_e4m3fn", Kind::Float, 8, &kE4M3FNFormat},
    {"float8_e4m3fnuz", Kind::Float, 8, &kE4M3FNUZFormat},
    {"float8_e4m3b11fnuz", Kind::Float, 8, &kE4M3B11FNUZFormat},
    {"float8_e5m2fnuz", Kind::Float, 8, &kE5M2FNUZFormat},
    {"int4", Kind::Int, 4},
    {"uint4", Kind::UInt, 4},
    {"float4_e2m1fn", Kind::Float, 4, &kE2M1FNFormat},
};

DType realType(DType dtype) {
  if (dtype == DType::Complex64) return DType::Float32;
  return dtype == DType::Complex128 ? DType::Float64 : dtype;
}

DType plainType(DType dtype) {
  switch (dtype) {
    case DType::QInt8:
      return DType::Int8;
    case DType::QUInt8:
      return DType::UInt8;
    case DType::QInt16:
      return DType::Int16;
    case DType::QUInt16:
      return DType::UInt16;
    case DType::QInt32:
      return DType::Int32;
    default:
      return dtype;
  }
}

int64_t integerMin(DType dtype) {
  return info(dtype).kind == Kind::Int ? -static_cast<int64_t>(integerMax(dtype)) - 1 : 0;
}

uint64_t integerMax(DType dtype) {
  const DTypeInfo& type = info(dtype);
  if (type.kind == Kind::Bool) return 1;
  return UINT64_MAX >> (64 - type.bits + (type.kind == Kind::Int ? 1 : 0));
}

}  // namespace tensorcast
