// Between a canvas's four bytes for each pixel and an image's own channels.

#include "kernels/movement/swizzle.h"
#include "ops/families.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

/// The channel that each of the result's comes from. One past the image's last stands for 255.
constexpr Attribute<Integers> kSources{"sources"};
constexpr int kMostChannels = 4;

Shape swizzledShape(const Call& call) {
  Shape shape = withRank(call[0], "the image", 3);
  const Integers sources = call.get(kSources);
  if (shape[2] == 0 || shape[2] > kMostChannels || sources.size() > kMostChannels) {
    fail(ErrorCode::InvalidShape, "the image has shape {} but must end in 1 to 4 channels", shape);
  }
  shape.set(2, sources.size());
  return shape;
}

void swizzleKernel(const Call& call, const Tensor& result) {
  swizzleChannels(result.data<uint8_t>(), call[0].data<uint8_t>(), result.shape.product(0, 2), call[0].shape[2],
                  call.get(kSources));
}

constexpr OpDef kOps[] = {
    {.name = "swizzleChannels",
     .operands = 1,
     .accepts = {DType::UInt8},
     .attributes = kAttributes<kSources>,
     .type = &kSameType,
     .shape = swizzledShape,
     .kernel = swizzleKernel},
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
