// dilation2d(images, filter), and dilation2d.argMax, which says where each of its maxima came from. With a filter of
// zeros, that is max pooling's argmax.

#include "kernels/morphology/dilation.h"
#include "ops/families.h"
#include "ops/layers/convolution.h"

namespace tensorcast {
namespace {

Window windowOf(const Call& call) {
  const Shape images = withRank(call[0], "the input", 4);
  const Shape filter = withRank(call[1], "the filter", 3);
  if (!sizesAgree(images[3], filter[2]) || filter[0] == 0 || filter[1] == 0) {
    fail(ErrorCode::InvalidShape, "the filter has shape {}, but must have a height, a width and the channels of {}",
         filter, images);
  }
  const auto along = [&](int axis) {
    return placeWindows(call.attributes, axis,
                        {images[1 + axis], filter[axis], stepAlong(call.attributes, kStrides, axis),
                         stepAlong(call.attributes, kDilations, axis)});
  };
  return {static_cast<size_t>(images[0]), along(0), along(1)};
}

Shape dilatedShape(const Call& call) {
  const Window window = windowOf(call);
  return {call[0].shape[0], window.y.output, window.x.output, std::max(call[0].shape[3], call[1].shape[2])};
}

/// float64 holds every sum of two 32-bit integers.
Tensor asFloats(const Tensor& x) { return converted(x, isInteger(x.dtype) ? DType::Float64 : computeType(x.dtype)); }

void dilationKernel(const Call& call, const Tensor& result) {
  const Tensor images = asFloats(call[0]);
  const Tensor wide = workspaceFor(result, images.dtype);
  dilate(call.context, windowOf(call), wide, images, asFloats(call[1]));
  storeAs(result, wide);
}

void locateKernel(const Call& call, Results& results) {
  if (results[0].size() == 0) return;
  locateDilation(call.context, windowOf(call), results[0].data<int64_t>(), results[1].data<int64_t>(),
                 asFloats(call[0]), asFloats(call[1]));
}

constexpr DTypeSet kAccepted = kReals - DTypeSet{DType::Int64, DType::UInt64};

constexpr OpDef kOps[] = {
    {.name = "dilation2d",
     .operands = 2,
     .accepts = kAccepted,
     .attributes = kAttributes<kStrides, kDilations, kPadding>,
     .type = &kSameType,
     .shape = dilatedShape,
     .kernel = dilationKernel},
    {.name = "dilation2d.argMax",
     .operands = 2,
     .accepts = kAccepted,
     .attributes = kAttributes<kStrides, kDilations, kPadding>,
     .type = &kIndexType,
     .outputs = [](const Call& call, Results& types) { types.assign(2, {DType::Int64, dilatedShape(call), {}}); },
     .compute = locateKernel},
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
