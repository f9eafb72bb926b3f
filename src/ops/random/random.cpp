// Inputs: the distribution's two parameters, the shape, and for stateless ops the source.

#include "kernels/random/random.h"

#include "kernels/elementwise/arithmetic.h"
#include "ops/families.h"
#include "ops/random/source.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

constexpr size_t kFirstSourceInput = 3;

Shape randomShape(const Call& call) {
  checkSource(call, kFirstSourceInput);
  const Shape drawn = shapeFromSizes(call[2], call.dtype());
  if (!isInteger(call.dtype())) return broadcastShapes(broadcastShapes(drawn, call[0].shape), call[1].shape);
  requireScalar(call[0], "an integer minval");
  requireScalar(call[1], "an integer maxval");
  return drawn;
}

RandomSource takeSource(const Call& call, const Shape& drawn) {
  return takeSource(call, kFirstSourceInput, kBlocksReservedPerElement * static_cast<uint64_t>(drawn.elements()));
}

void drawIntegers(const Call& call, const Tensor& result) {
  const auto low = firstElement<int64_t>(call[0], DType::Int64);
  const auto high = firstElement<int64_t>(call[1], DType::Int64);
  if (low >= high) {
    fail(ErrorCode::InvalidValue, "minval {} must be less than maxval {}, which is never drawn", low, high);
  }
  const RandomSource source = takeSource(call, result.shape);
  Pipeline pipeline;
  const Value lowValue = pipeline.repeated(result.dtype, call[0].data());
  const Value highValue = pipeline.repeated(result.dtype, call[1].data());
  pipeline.run(uniformIntegers(pipeline, source, lowValue, highValue), result.data(), result.size());
}

bool isScalarEqualTo(const Tensor& tensor, double number) {
  return tensor.size() == 1 && firstElement<double>(tensor, DType::Float64) == number;
}

using Distribution = Value (*)(Pipeline&, const RandomSource&, DType);

/// Gives unit * scale + shift, where the shift is the first parameter.
void drawScaled(const Call& call, const Tensor& result, Distribution distribution, const Tensor& scale) {
  const Shape drawn = shapeFromSizes(call[2], result.dtype);
  const RandomSource source = takeSource(call, drawn);
  Tensor units;
  if (drawn.elements() != result.shape.elements()) {
    // The parameters are larger than the shape, so the draws are themselves broadcast.
    units = Tensor::allocate(result.dtype, drawn);
    Pipeline draws;
    draws.run(distribution(draws, source, result.dtype), units.data(), units.size());
  }
  Pipeline pipeline;
  Value value = units.hasValue() ? pipeline.input(units, result.shape) : distribution(pipeline, source, result.dtype);
  if (!isScalarEqualTo(scale, 1)) value = multiply(pipeline, value, pipeline.input(scale, result.shape));
  // Adding 0 only turns -0 into 0, and a unit uniform draw is never -0.
  if (distribution != unitUniform || !isScalarEqualTo(scale, 1) || !isScalarEqualTo(call[0], 0)) {
    value = add(pipeline, value, pipeline.input(call[0], result.shape));
  }
  pipeline.run(value, result.data(), result.size());
}

void drawUniform(const Call& call, const Tensor& result) {
  if (isInteger(result.dtype)) return drawIntegers(call, result);
  const Tensor width = Tensor::allocate(result.dtype, broadcastShapes(call[0].shape, call[1].shape));
  {
    Pipeline pipeline;
    const Value low = pipeline.input(call[0], width.shape);
    pipeline.run(subtract(pipeline, pipeline.input(call[1], width.shape), low), width.data(), width.size());
  }
  drawScaled(call, result, unitUniform, width);
}

template <Distribution kDistribution>
void drawNormal(const Call& call, const Tensor& result) {
  drawScaled(call, result, kDistribution, call[1]);
}

constexpr OpDef randomOp(const char* name, DTypeSet accepts, void (*kernel)(const Call&, const Tensor&),
                         bool stateful = true) {
  return {.name = name,
          .operands = 2,
          .accepts = accepts,
          .attributes = kAttributes<kRandomKey, kRandomStream>,
          .type = &kSameType,
          .shape = randomShape,
          .kernel = kernel,
          .stateful = stateful};
}

constexpr DTypeSet kUniformTypes = kFloats | DTypeSet{DType::Int32, DType::Int64};

constexpr OpDef kOps[] = {
    randomOp("random.uniform", kUniformTypes, drawUniform),
    randomOp("random.normal", kFloats, drawNormal<unitNormal>),
    randomOp("random.truncatedNormal", kFloats, drawNormal<unitTruncatedNormal>),
    randomOp("random.statelessUniform", kUniformTypes, drawUniform, false),
    randomOp("random.statelessNormal", kFloats, drawNormal<unitNormal>, false),
    randomOp("random.statelessTruncatedNormal", kFloats, drawNormal<unitTruncatedNormal>, false),
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
