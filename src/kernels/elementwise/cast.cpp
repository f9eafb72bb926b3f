#include "kernels/elementwise/cast.h"

#include "kernels/elementwise/cast_loops.h"
#include "kernels/elementwise/comparison.h"
#include "kernels/movement/copy.h"

namespace tensorcast {
namespace {

using namespace cast_loops;
using enum DType;

/// One loop, and the dtype that it gives. Without a loop the bits are only relabelled.
struct Hop {
  Loop loop;
  DType result;
};

struct Codec {
  DType dtype;
  Loop encode, decode;
};

template <const FloatFormat& kFormat>
constexpr Codec codec(DType dtype) {
  return {dtype, encodeFloat<kFormat>, decodeFloat<kFormat>};
}

constexpr Codec kCodecs[] = {
    codec<kFloat16Format>(Float16),         codec<kBFloat16Format>(BFloat16),
    codec<kE5M2Format>(Float8E5M2),         codec<kE4M3FNFormat>(Float8E4M3FN),
    codec<kE4M3FNUZFormat>(Float8E4M3FNUZ), codec<kE4M3B11FNUZFormat>(Float8E4M3B11FNUZ),
    codec<kE5M2FNUZFormat>(Float8E5M2FNUZ), codec<kE2M1FNFormat>(Float4E2M1FN),
};

const Codec& codecOf(DType dtype) { return *std::ranges::find(kCodecs, dtype, &Codec::dtype); }

template <class In, class Prepare>
Hop saturateToSmallInteger(DType to) {
  if (to == Int16) return {narrow<int16_t, In, Prepare>, to};
  if (to == UInt16) return {narrow<uint16_t, In, Prepare>, to};
  if (to == UInt8) return {narrow<uint8_t, In, Prepare>, to};
  return {narrow<int8_t, In, Prepare>, Int8};
}

/// Towards `to` from a plain integer of 8 bits or more. `saturate` is set when the integer came from a float.
template <class In>
Hop fromInteger(DType to, bool saturate) {
  constexpr bool kSigned = std::is_signed_v<In>;
  if (isInteger(to) && widthOf(to) == sizeof(In)) {
    if (!kNibbles.has(to)) return {nullptr, to};
    if (!saturate) return {unaryLoop<uint8_t, WrapToNibble>, to};
    return {to == Int4 ? unaryLoop<int8_t, SaturateToNibble<-8>> : unaryLoop<int8_t, SaturateToNibble<0>>, to};
  }
  const bool toSingle = computeType(to) == Float32;
  if constexpr (sizeof(In) < 4) {
    return toSingle ? Hop{toFloat<float, In>, Float32} : Hop{extendToInt32<In>, Int32};
  } else {
    if (to == Float64) return {toFloat<double, In>, to};
    if constexpr (sizeof(In) == 8) {
      return toSingle ? Hop{scalar<float, In>, Float32} : Hop{keepHalf<uint32_t, 0>, Int32};
    } else {
      if (toSingle) return {toFloat<float, In>, Float32};
      if (widthOf(to) == 8) return {kSigned ? extendInt32ToInt64 : appendZero<uint32_t>, to};
      if (saturate) return saturateToSmallInteger<int32_t, Unchanged>(to);
      if (widthOf(to) == 2) return {narrow<uint16_t, int32_t, LowBits<uint16_t>>, to};
      return {narrow<uint8_t, int32_t, LowBits<uint8_t>>, UInt8};
    }
  }
}

Hop fromSingle(DType to) {
  if (widthOf(to) == 8) return {toFloat<double, float>, Float64};
  if (!isInteger(to)) return {codecOf(to).encode, to};
  if (to == Int32) return {unaryLoop<float, TruncateToInt32>, to};
  if (to == UInt32) return {unaryLoop<float, TruncateToUInt32>, to};
  return saturateToSmallInteger<float, TruncateToInt32>(to);
}

Hop fromDouble(DType to) {
  if (!isInteger(to)) return {fromFloat64<float>, Float32};
  if (to == Int64) return {scalar<int64_t, double>, to};
  if (to == UInt64) return {scalar<uint64_t, double>, to};
  return to == UInt32 ? Hop{fromFloat64<uint32_t>, to} : Hop{fromFloat64<int32_t>, Int32};
}

/// The next step from one real dtype towards another.
Hop nextHop(DType from, DType to, bool saturate) {
  if (from == Bool || from == UInt4) return {nullptr, UInt8};
  if (from == Int4) return {unaryLoop<uint8_t, ExtendNibble>, Int8};
  if (computeType(from) != from) return {codecOf(from).decode, Float32};
  return withElementType(from, [&]<class In>(In) {
    if constexpr (std::is_integral_v<In>) {
      return fromInteger<In>(to, saturate);
    } else {
      return sizeof(In) == 4 ? fromSingle(to) : fromDouble(to);
    }
  });
}

template <class Out, class In>
void widenEach(void* out, const void* in, size_t count) {
  for (size_t i = 0; i < count; ++i) static_cast<Out*>(out)[i] = static_cast<const In*>(in)[i];
}

template <class Part>
void interleaveParts(const Tile& tile) {
  auto* out = tile.output<Part>();
  for (size_t i = 0; i < tile.count; i += simd::kLanes<Part>) {
    const auto real = simd::load(tile.input<Part>(0) + i);
    const auto imaginary = simd::load(tile.input<Part>(1) + i);
    simd::store(out + 2 * i, simd::zip<0>(real, imaginary));
    simd::store(out + 2 * i + simd::kLanes<Part>, simd::zip<1>(real, imaginary));
  }
}

}  // namespace

Value complexFrom(Pipeline& pipeline, Value real, Value imaginary) {
  if (real.dtype == Float32) return pipeline.apply(interleaveParts<float>, Complex64, {real, imaginary});
  return pipeline.apply(interleaveParts<double>, Complex128, {real, imaginary});
}

Value number(Pipeline& pipeline, double value, DType dtype) {
  if (dtype == Float32) return pipeline.constant(dtype, static_cast<float>(value));
  std::byte element[16];
  convert(element, dtype, &value, Float64, 1);
  return pipeline.repeated(dtype, element);
}

Value realPart(Pipeline& pipeline, Value z) {
  if (!kComplex.has(z.dtype)) return z;
  return pipeline.apply(z.dtype == Complex64 ? keepHalf<uint32_t, 0> : keepHalf<uint64_t, 0>, realType(z.dtype), {z});
}

Value imaginaryPart(Pipeline& pipeline, Value z) {
  if (!kComplex.has(z.dtype)) return pipeline.zero(z.dtype);
  return pipeline.apply(z.dtype == Complex64 ? keepHalf<uint32_t, 1> : keepHalf<uint64_t, 1>, realType(z.dtype), {z});
}

Value cast(Pipeline& pipeline, Value x, DType to) {
  if (x.dtype == to) return x;
  if (kComplex.has(to)) {
    const bool single = to == Complex64;
    if (kComplex.has(x.dtype)) {
      return pipeline.apply(single ? onBothParts<fromFloat64<float>> : onBothParts<toFloat<double, float>>, to, {x});
    }
    return pipeline.apply(single ? appendZero<uint32_t> : appendZero<uint64_t>, to, {cast(pipeline, x, realType(to))});
  }
  x = realPart(pipeline, x.as(plainType(x.dtype)));
  if (to == Bool) {
    x = cast(pipeline, x, computeType(x.dtype));
    return compare(pipeline, Comparison::NotEqual, x, pipeline.zero(x.dtype));
  }
  const bool saturate = info(x.dtype).kind == Kind::Float;
  for (const DType plain = plainType(to); x.dtype != plain;) {
    const Hop hop = nextHop(x.dtype, plain, saturate);
    x = hop.loop == nullptr ? x.as(hop.result) : pipeline.apply(hop.loop, hop.result, {x});
  }
  return x.as(to);
}

void convert(void* out, DType to, const void* in, DType from, size_t count) {
  if (to == from) return copyBytes(out, in, count * widthOf(to));
  // Shapes, seeds and bounds are read in these ways on most calls, where a pipeline would be much of the cost.
  if (count < kGroup && from == Int32 && to == Int64) return widenEach<int64_t, int32_t>(out, in, count);
  if (count < kGroup && from == Float32 && to == Float64) return widenEach<double, float>(out, in, count);
  Pipeline pipeline;
  pipeline.run(cast(pipeline, pipeline.input(from, in), to), out, count);
}

Tensor converted(const Tensor& tensor, DType to) {
  if (tensor.dtype == to) return tensor;
  Tensor result = Tensor::allocate(to, tensor.shape);
  convert(result.data(), to, tensor.data(), tensor.dtype, tensor.size());
  return result;
}

Tensor workspaceFor(const Tensor& result, DType dtype) {
  return dtype == result.dtype ? result : Tensor::allocate(dtype, result.shape);
}

void storeAs(const Tensor& result, const Tensor& workspace) {
  if (workspace.dtype == result.dtype) return;
  convert(result.data(), result.dtype, workspace.data(), workspace.dtype, result.size());
}

}  // namespace tensorcast
