// Ops that move spatial blocks into the channels or the batch, and back.

#include "kernels/movement/rearrange.h"
#include "ops/families.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

constexpr Attribute<int64_t> kBlockSize{"blockSize"};

int64_t timesIfKnown(int64_t size, int64_t factor) {
  return size == kUnknown ? kUnknown : saturatingProduct(size, factor);
}

int64_t exactQuotient(int64_t size, int64_t divisor) {
  if (size == kUnknown) return kUnknown;
  if (size % divisor != 0)
    fail(ErrorCode::InvalidShape, "a size of {} does not divide into blocks of {}", size, divisor);
  return size / divisor;
}

int64_t checkedBlock(int64_t size, int64_t least) {
  if (size >= least && size <= kMaxElements) return size;
  fail(ErrorCode::InvalidArgument, "a block's size is {}, but must be {} or more", size, least);
}

/// The input is [batch, height, width, channels].
template <bool kToDepth>
Shape depthShape(const Call& call) {
  const Shape x = withRank(call[0], "the input", 4);
  const int64_t block = checkedBlock(call.get(kBlockSize), 2);
  const auto spatial = kToDepth ? exactQuotient : timesIfKnown;
  const auto depth = kToDepth ? timesIfKnown : exactQuotient;
  return {x[0], spatial(x[1], block), spatial(x[2], block), depth(x[3], block * block)};
}

template <bool kToDepth>
void depthKernel(const Call& call, const Tensor& result) {
  const Shape& deep = kToDepth ? result.shape : call[0].shape;
  const int64_t block = call.get(kBlockSize);
  const Shape parts{int64_t{deep[0]} * deep[1], kToDepth ? block : deep[2], kToDepth ? deep[2] : block,
                    deep[3] / block};
  transposeInto(result.data(), reshaped(call[0], parts), {0, 2, 1, 3});
}

/// Inputs: x, the block's shape, and the paddings or the crops.
class BatchBlocks {
 public:
  explicit BatchBlocks(const Call& call) : block(call[1], "the block's shape"), margins(call[2], "paddings", 2) {
    const Shape& x = call[0].shape;
    known = x.hasRank() && block.isKnown() && margins.count != kUnknown;
    if (!known) return;
    if (call[1].shape.rank() != 1 || block.count >= x.rank() || margins.count != 2 * block.count) {
      fail(ErrorCode::InvalidShape, "a block of {} and paddings of shape {} do not fit shape {}", block.span(),
           call[2].shape, x);
    }
    for (const int64_t size : block.span()) product = saturatingProduct(product, checkedBlock(size, 1));
    for (int i = 0; i < margins.count; ++i) {
      if ((call.building && !margins.isKnown(i)) || (margins.entries[i] >= 0 && margins.entries[i] <= kMaxElements))
        continue;
      fail(ErrorCode::InvalidArgument, "the paddings or crops {} must not be negative", margins.span());
    }
  }

  /// What is added to or cut from a spatial axis in all, or unknown.
  int64_t margin(int axis) const {
    const bool both = margins.isKnown(2 * axis) && margins.isKnown(2 * axis + 1);
    return both ? margins.entries[2 * axis] + margins.entries[2 * axis + 1] : kUnknown;
  }

  /// Moves between [batch, rows, block, ..., rest] and [block..., batch, rows..., rest]. `batched` is the second as
  /// the op has it.
  void shuffle(std::byte* out, const Tensor& from, const Shape& batched, bool toBatch) const {
    Shape spatial{batched[0] / product};
    Shape order;
    for (int axis = 0; axis < block.count; ++axis) {
      spatial.append(batched[axis + 1]);
      spatial.append(block.entries[axis]);
      order.append(2 * axis + 2);
    }
    spatial.append(batched.product(block.count + 1, batched.rank()));
    order.append(0);
    for (int axis = 0; axis <= block.count; ++axis) order.append(2 * axis + 1);
    if (toBatch) return transposeInto(out, reshaped(from, spatial), order);
    Shape split = spatial;
    Shape inverse = order;
    for (int axis = 0; axis < order.rank(); ++axis) {
      split.set(axis, spatial[order[axis]]);
      inverse.set(order[axis], axis);
    }
    transposeInto(out, reshaped(from, split), inverse);
  }

  /// The shape that is neither batched nor cropped.
  Shape padded(Shape batched) const {
    batched.set(0, exactQuotient(batched[0], product));
    for (int axis = 0; axis < block.count; ++axis) {
      batched.set(axis + 1, timesIfKnown(batched[axis + 1], block.entries[axis]));
    }
    return batched;
  }

  IndexList block, margins;
  bool known;
  int64_t product = 1;
};

Shape spaceToBatchShape(const Call& call) {
  const BatchBlocks blocks(call);
  Shape shape = call[0].shape;
  if (!blocks.known) return Shape::unknown(shape.rank());
  shape.set(0, timesIfKnown(shape[0], blocks.product));
  for (int axis = 0; axis < blocks.block.count; ++axis) {
    const bool known = shape[axis + 1] != kUnknown && blocks.margin(axis) != kUnknown;
    shape.set(axis + 1,
              exactQuotient(known ? shape[axis + 1] + blocks.margin(axis) : kUnknown, blocks.block.entries[axis]));
  }
  return shape;
}

void spaceToBatchKernel(const Call& call, const Tensor& result) {
  const BatchBlocks blocks(call);
  int64_t paddings[2 * kMaxRank] = {};
  std::ranges::copy(blocks.margins.span(), paddings + 2);
  const Tensor padded = Tensor::allocate(result.dtype, blocks.padded(result.shape));
  padInto(padded, call[0], paddings, nullptr);
  blocks.shuffle(result.data(), padded, result.shape, true);
}

Shape batchToSpaceShape(const Call& call) {
  const BatchBlocks blocks(call);
  if (!blocks.known) return Shape::unknown(call[0].shape.rank());
  Shape shape = blocks.padded(call[0].shape);
  for (int axis = 0; axis < blocks.block.count; ++axis) {
    const int64_t size = shape[axis + 1];
    const int64_t crop = blocks.margin(axis);
    if (size != kUnknown && crop > size) fail(ErrorCode::InvalidShape, "cannot crop {} from a size of {}", crop, size);
    shape.set(axis + 1, size == kUnknown || crop == kUnknown ? kUnknown : size - crop);
  }
  return shape;
}

void batchToSpaceKernel(const Call& call, const Tensor& result) {
  const BatchBlocks blocks(call);
  const Tensor padded = Tensor::allocate(result.dtype, blocks.padded(call[0].shape));
  blocks.shuffle(padded.data(), call[0], call[0].shape, false);
  int64_t begin[kMaxRank] = {};
  for (int axis = 0; axis < blocks.block.count; ++axis) begin[axis + 1] = blocks.margins.entries[2 * axis];
  sliceInto(result.data(), padded, result.shape, begin);
}

constexpr OpDef kOps[] = {
    movingOp("spaceToDepth", 1, depthShape<true>, depthKernel<true>, kAttributes<kBlockSize>),
    movingOp("depthToSpace", 1, depthShape<false>, depthKernel<false>, kAttributes<kBlockSize>),
    movingOp("spaceToBatch", 1, spaceToBatchShape, spaceToBatchKernel),
    movingOp("batchToSpace", 1, batchToSpaceShape, batchToSpaceKernel),
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
