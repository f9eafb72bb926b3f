#include "kernels/elementwise/saturate.h"
#include "ops/families.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

/// A narrower target adds a last axis, and a wider one consumes it.
Shape bitcastShape(const Call& call) {
  Shape shape = call[0].shape;
  const size_t from = widthOf(call.dtype());
  const size_t to = widthOf(call.target);
  if (from == to || !shape.hasRank()) return shape;
  if (from > to) {
    shape.append(from / to);
  } else if (shape.rank() > 0 && sizesAgree(shape[shape.rank() - 1], to / from)) {
    shape.erase(shape.rank() - 1);
  } else {
    fail(ErrorCode::InvalidShape, "{} to {} needs a last axis of size {}, but the shape is {}", call.dtype(),
         call.target, to / from, shape);
  }
  return shape;
}

/// Not every byte is a valid bool or 4-bit value.
constexpr DTypeSet kWholeBytes = kNumeric - kBool - kNibbles - DTypeSet{DType::Float4E2M1FN};

constexpr OpDef kOps[] = {
    {.name = "cast",
     .operands = 1,
     .accepts = kNumeric,
     .targets = kNumeric,
     .type = &kTargetType,
     .shape = firstInputShape,
     .lower = [](Pipeline& pipeline, const Value* in, DType to) { return cast(pipeline, in[0], to); }},
    {.name = "saturateCast",
     .operands = 1,
     .accepts = kNumeric - kBool,
     .targets = kNumeric - kBool,
     .type = &kTargetType,
     .shape = firstInputShape,
     .lower = [](Pipeline& pipeline, const Value* in, DType to) { return saturateCast(pipeline, in[0], to); }},
    {.name = "bitcast",
     .operands = 1,
     .accepts = kWholeBytes,
     .targets = kWholeBytes,
     .type = &kTargetType,
     .shape = bitcastShape},
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
