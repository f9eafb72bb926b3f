// A loaded model's narrow weights. weights.pack(codes, scales, zero points) runs once, and weights.widen(packed) gives
// the float32 values in its graph. Both take the same attributes. The terms have one entry, or one for each column of
// each block, and are laid out as `dequantize` has them.

#include "ops/integer/weights.h"

#include "kernels/narrow/narrow_weights.h"
#include "ops/families.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

constexpr DTypeSet kNarrowTypes = DTypeSet{DType::Int8, DType::UInt8} | kNibbles | kHalves | kTinyFloats;

/// The number of the codes' dtype.
constexpr Attribute<int64_t> kCodes{"codes"};
constexpr Attribute<Integers> kShape{"shape"};
/// The columns are along the first axis, and not the last.
constexpr Attribute<bool> kTransposed{"transposed"};
/// They are along the last two, as in the projections of attention.
constexpr Attribute<bool> kHasHeads{"hasHeads"};
/// How much of the depth shares a scale, if not all of it.
constexpr Attribute<int64_t> kBlockSize{"blockSize"};
constexpr Attribute<bool> kHasZeroPoints{"hasZeroPoints"};
constexpr Attribute<bool> kNarrowsInput{"narrowsInput"};

Shape weightsShape(const Call& call) {
  Shape shape;
  for (const int64_t size : call.get(kShape)) shape.append(std::max<int64_t>(size, 0));
  if (shape.rank() < 2 || shape.elements() == 0)
    fail(ErrorCode::InvalidShape, "{} is not the shape of a matrix", shape);
  checkedByteSize(DType::Int8, shape.elements());
  return shape;
}

NarrowWeights::Form formOf(const Call& call) {
  const Shape shape = weightsShape(call);
  const auto dtype = static_cast<DType>(std::clamp<int64_t>(call.get(kCodes), 0, kDTypeCount - 1));
  if (!kNarrowTypes.has(dtype))
    fail(ErrorCode::InvalidDType, "weights cannot be held as {}; use {}", dtype, kNarrowTypes);
  const int64_t blockSize = call.get(kBlockSize);
  if (blockSize < 0 || blockSize % 2 != 0 || std::cmp_greater(blockSize, PanelLayout::kMostBlockDepth)) {
    fail(ErrorCode::InvalidArgument, "blocks must be even, and at most {} deep", PanelLayout::kMostBlockDepth);
  }
  const bool transposed = call.get(kTransposed);
  const size_t columns =
      transposed ? shape[0] : shape.product(shape.rank() - (call.get(kHasHeads) ? 2 : 1), shape.rank());
  PanelLayout layout{kNibbles.has(dtype) ? 4 : 8 * widthOf(dtype), static_cast<size_t>(shape.elements()) / columns,
                     columns};
  if (blockSize > 0) layout.blockDepth = blockSize;
  // Panels hold unsigned codes less an offset, which acts as a zero point.
  const bool hasZeroPoints = isInteger(dtype) && (call.get(kHasZeroPoints) || info(dtype).kind == Kind::UInt);
  return {dtype, layout, transposed, blockSize > 0, hasZeroPoints, isInteger(dtype) && call.get(kNarrowsInput)};
}

Shape packedShape(const Call& call) {
  const NarrowWeights::Form form = formOf(call);
  if (call.dtype() != form.dtype || call[0].shape != weightsShape(call)) {
    fail(ErrorCode::InvalidShape, "the codes, {} {}, are not as the attributes say", call.dtype(), call[0].shape);
  }
  for (const Tensor* terms : call.inputs.subspan(1)) {
    requireDType(*terms, "a scale or a zero point", kNumeric - kComplex);
    if (terms->size() == 1 || terms->size() == form.scaleRows() * form.layout.columns) continue;
    fail(ErrorCode::InvalidShape, "scales or zero points of shape {} do not fit weights of shape {}", terms->shape,
         call[0].shape);
  }
  return {form.bytes()};
}

void packKernel(const Call& call, const Tensor& result) {
  NarrowWeights(formOf(call), result.buffer)
      .pack(call[0], converted(call[1], DType::Float32), converted(call[2], DType::Float32));
}

Shape widenedShape(const Call& call) {
  if (call[0].shape != Shape{formOf(call).bytes()})
    fail(ErrorCode::InvalidShape, "the weights were packed in another form");
  return weightsShape(call);
}

constexpr OpDef kOps[] = {
    {.name = "weights.widen",
     .operands = 1,
     .accepts = {DType::UInt8},
     .attributes = kAttributes<kCodes, kShape, kTransposed, kHasHeads, kBlockSize, kHasZeroPoints, kNarrowsInput>,
     .type = &kAlways<DType::Float32>,
     .shape = widenedShape,
     .kernel = [](const Call& call,
                  const Tensor& result) { NarrowWeights(formOf(call), call[0].buffer).widen(result.data<float>()); },
     .stored = true},
    {.name = "weights.pack",
     .operands = 1,
     .accepts = kNarrowTypes,
     .attributes = kAttributes<kCodes, kShape, kTransposed, kHasHeads, kBlockSize, kHasZeroPoints, kNarrowsInput>,
     .type = &kAlways<DType::UInt8>,
     .shape = packedShape,
     .kernel = packKernel},
};

const Family kFamily(kOps);

}  // namespace

Results executeOnConstants(const OpDef& op, const Call& call) {
  if (op.stored) {
    return {
        {DType::Float32, widenedShape(call), Buffer(std::make_unique<NarrowWeights>(formOf(call), call[0].buffer))}};
  }
  if (op.kernel == nullptr && op.compute == nullptr && op.lower == nullptr) return executeAll(op, call);
  Results values;
  for (const Tensor* input : call.inputs) values.push_back(NarrowWeights::widened(*input));
  std::vector<const Tensor*> inputs;
  for (const Tensor& value : values) inputs.push_back(&value);
  return executeAll(op, {inputs, call.target, call.attributes});
}

}  // namespace tensorcast
