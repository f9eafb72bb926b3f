// Fourier transforms along the last axis, and WAV files.

#include "kernels/signal/fourier.h"
#include "kernels/signal/wav.h"
#include "ops/elementwise/complex_rules.h"
#include "ops/families.h"
#include "ops/rules.h"
#include "tensorcast/strings.h"

namespace tensorcast {
namespace {

void checkLength(int64_t length) {
  if (length < 0) fail(ErrorCode::InvalidArgument, "fftLength must be 0 or more, not {}", length);
  if (length > int64_t{kLongestTransform}) {
    fail(ErrorCode::LimitExceeded, "a transform of {} points is past the limit of {}", length, kLongestTransform);
  }
}

Shape signalShape(const Call& call) {
  if (call[0].shape.rank() == 0) fail(ErrorCode::InvalidShape, "a scalar has no axis to transform");
  return call[0].shape;
}

Shape complexTransformShape(const Call& call) {
  const Shape shape = signalShape(call);
  if (shape.hasRank() && shape[shape.rank() - 1] != kUnknown) checkLength(shape[shape.rank() - 1]);
  return shape;
}

template <bool kInverse>
void complexTransform(const Call& call, const Tensor& result) {
  fourierTransform(call.context, result, call[0], result.shape[result.shape.rank() - 1], kInverse);
}

/// Whether an input that is too short is padded with zeros, as Python's functions do, or refused, as the raw ops do.
constexpr Attribute<bool> kPadded{"padded", true};

/// The inputs of a real transform: x, and the length of the signal. What the transform does not need is cut off.
template <bool kInverse>
Shape realTransformShape(const Call& call) {
  Shape shape = signalShape(call);
  int64_t size = kUnknown;
  if (const auto length = integerOf(call[1], "fftLength")) {
    checkLength(*length);
    size = kInverse || *length == 0 ? *length : *length / 2 + 1;
    const int64_t needed = kInverse ? *length / 2 + 1 : *length;
    const int32_t given = shape[shape.rank() - 1];
    if (!call.get(kPadded) && given > 0 && given < needed) {
      fail(ErrorCode::InvalidShape, "a transform of {} points reads {} values, but there are {}", *length, needed,
           given);
    }
  }
  if (shape.hasRank()) shape.set(shape.rank() - 1, size);
  return shape;
}

template <bool kInverse>
void realTransform(const Call& call, const Tensor& result) {
  fourierTransform(call.context, result, call[0], firstElement<int32_t>(call[1], DType::Int32), kInverse);
}

/// Without these, or with -1, the result has as many as the file.
constexpr Attribute<int64_t> kDesiredChannels{"desiredChannels", -1};
constexpr Attribute<int64_t> kDesiredSamples{"desiredSamples", -1};

/// The results: the audio, and its sample rate.
void wavTypes(const Call& call, Results& types) {
  requireScalar(call[0], "contents");
  types[0].shape = Shape::unknown(2);
  int axis = 0;
  for (const auto* attribute : {&kDesiredSamples, &kDesiredChannels}) {
    const int64_t size = call.get(*attribute);
    if (size < -1) fail(ErrorCode::InvalidArgument, "{} must be -1 or more, not {}", attribute->name, size);
    types[0].shape.set(axis++, size);
  }
  types.push_back({DType::Int32, {}, {}});
}

void decodeWav(const Call& call, Results& results) {
  const WavFile file = WavFile::parse(stringAt(call[0], 0));
  Shape shape = results[0].shape;
  if (shape[0] == kUnknown) shape.set(0, file.frames());
  if (shape[1] == kUnknown) shape.set(1, file.channels);
  if (!results[0].hasValue()) results[0] = Tensor::allocate(DType::Float32, shape);
  file.decode(results[0]);
  *results[1].data<int32_t>() = file.sampleRate;
}

constexpr OpDef transform(const char* name, DTypeSet accepts, const TypeRule& type, Shape (*shape)(const Call&),
                          void (*kernel)(const Call&, const Tensor&), AttributeList attributes = {}) {
  return {.name = name,
          .operands = 1,
          .accepts = accepts,
          .attributes = attributes,
          .type = &type,
          .shape = shape,
          .kernel = kernel};
}

constexpr OpDef kOps[] = {
    transform("fft", kComplex, kSameType, complexTransformShape, complexTransform<false>),
    transform("ifft", kComplex, kSameType, complexTransformShape, complexTransform<true>),
    transform("rfft", kComplexParts, kComplexType, realTransformShape<false>, realTransform<false>,
              kAttributes<kPadded>),
    transform("irfft", kComplex, kRealType, realTransformShape<true>, realTransform<true>, kAttributes<kPadded>),
    {.name = "decodeWav",
     .operands = 1,
     .accepts = {DType::String},
     .attributes = kAttributes<kDesiredChannels, kDesiredSamples>,
     .type = &kAlways<DType::Float32>,
     .outputs = wavTypes,
     .compute = decodeWav},
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
