// Elementwise ops on codes, which broadcast. kernels/integer/elementwise.h says what each does with its factors.

#include "kernels/integer/elementwise.h"

#include "ops/families.h"
#include "ops/integer/terms.h"

namespace tensorcast {
namespace {

CodeTerms termsOf(const Call& call, DType result) {
  return {{inputCodes(call, 0), inputCodes(call, call.inputs.size() - 1)},
          outputCodes(call, result),
          {factorOf(call, 0), factorOf(call, 1)}};
}

template <auto kLower>
constexpr OpDef binary(const char* name) {
  return {.name = name,
          .operands = 2,
          .accepts = kCodeTypes,
          .attributes = kAttributes<kInputZeroPoints, kFactors, kZeroPoint, kClamp>,
          .type = &kSameType,
          .shape = broadcastInputShapes,
          .kernel = [](const Call& call, const Tensor& result) {
            const CodeTerms terms = termsOf(call, result.dtype);
            Pipeline pipeline;
            const Value a = pipeline.input(call[0], result.shape);
            pipeline.run(kLower(pipeline, a, pipeline.input(call[1], result.shape), terms), result.data(),
                         result.size());
          }};
}

Shape rescaledShape(const Call& call) {
  if (call.dtype() == DType::Float32 && call.target == DType::Float32) {
    fail(ErrorCode::InvalidDType, "either the input or the result must be codes");
  }
  return call[0].shape;
}

void rescaleKernel(const Call& call, const Tensor& result) {
  const CodeTerms terms = termsOf(call, result.dtype);
  Pipeline pipeline;
  pipeline.run(rescaleCodes(pipeline, pipeline.input(call[0], result.shape), terms), result.data(), result.size());
}

Shape lookedUpShape(const Call& call) {
  if (call[1].shape != Shape{UINT8_MAX + 1}) {
    fail(ErrorCode::InvalidShape, "the table has shape {}, and not an entry for each byte", call[1].shape);
  }
  return call[0].shape;
}

void lookUpKernel(const Call& call, const Tensor& result) {
  Pipeline pipeline;
  pipeline.run(lookUpCodes(pipeline, pipeline.input(call[0], result.shape), call[1]), result.data(), result.size());
}

constexpr DTypeSet kCodesOrFloats = kCodeTypes | DTypeSet{DType::Float32};

constexpr OpDef kOps[] = {
    binary<addCodes>("quantized.add"),
    binary<multiplyCodes>("quantized.multiply"),
    binary<preluCodes>("quantized.prelu"),
    {.name = "quantized.rescale",
     .operands = 1,
     .accepts = kCodesOrFloats,
     .targets = kCodesOrFloats,
     .attributes = kAttributes<kInputZeroPoints, kFactors, kZeroPoint, kClamp>,
     .type = &kTargetType,
     .shape = rescaledShape,
     .kernel = rescaleKernel},
    {.name = "quantized.lookUp",
     .operands = 2,
     .accepts = {DType::Int8, DType::UInt8},
     .type = &kSameType,
     .shape = lookedUpShape,
     .kernel = lookUpKernel},
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
