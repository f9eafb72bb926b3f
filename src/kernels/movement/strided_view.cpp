#include "kernels/movement/strided_view.h"

#include <algorithm>

#include "kernels/movement/copy.h"

namespace tensorcast {

StridedView StridedView::broadcast(const Tensor& tensor, const Shape& to) {
  StridedView view(tensor.data(), widthOf(tensor.dtype));
  size_t stride = 1;
  for (int axis = to.rank() - 1, own = tensor.shape.rank() - 1; axis >= 0; --axis, --own) {
    const size_t size = own >= 0 ? tensor.shape[own] : 1;
    view.addOuterAxis(to[axis], size == 1 ? 0 : stride);
    stride *= size;
  }
  return view;
}

void StridedView::addOuterAxis(size_t size, size_t stride) {
  if (size == 1) return;
  if (rank_ > 0 && axes_[rank_ - 1].size * axes_[rank_ - 1].stride == stride) {
    axes_[rank_ - 1].size *= size;
  } else {
    axes_[rank_++] = {size, stride};
  }
}

size_t StridedView::period() const {
  const int varying = rank_ > 0 && axes_[rank_ - 1].stride == 0 ? rank_ - 1 : rank_;
  size_t count = 1;
  for (int index = 0; index < varying; ++index) count *= axes_[index].size;
  return count;
}

const std::byte* StridedView::addressOf(size_t position) const {
  size_t offset = 0;
  for (int index = 0; position > 0; ++index) {
    offset += position % axes_[index].size * axes_[index].stride;
    position /= axes_[index].size;
  }
  return data_ + offset * width_;
}

const std::byte* StridedView::contiguous(size_t start, size_t count) const {
  const Axis inner = axis(0);
  return inner.stride == 1 && start % inner.size + count <= inner.size ? addressOf(start) : nullptr;
}

void StridedView::read(std::byte* out, size_t start, size_t count) const {
  const Axis inner = axis(0);
  const Axis outer = axis(1);
  while (count > 0) {
    const size_t columns = std::min(inner.size - start % inner.size, count);
    const size_t rows = columns < inner.size ? 1 : std::min(outer.size - start / columns % outer.size, count / columns);
    copyMatrix(out, addressOf(start), width_, {rows, columns, outer.stride, inner.stride, columns});
    out += rows * columns * width_;
    start += rows * columns;
    count -= rows * columns;
  }
}

void StridedView::readAll(std::byte* out) const {
  // Each matrix pairs the destination's contiguous axis with the source's, or else with the longest other axis.
  const Axis inner = axis(0);
  int paired = 1;
  for (int index = 2; index < rank_; ++index) {
    const Axis candidate = axes_[index];
    const bool better =
        inner.stride > 1 ? candidate.stride == 1 : axes_[paired].size < 16 && candidate.size > axes_[paired].size;
    if (better) paired = index;
  }
  size_t outStrides[kMaxRank + 1] = {1, inner.size};
  for (int index = 1; index < rank_; ++index) outStrides[index + 1] = outStrides[index] * axes_[index].size;
  const MatrixCopy matrix{axis(paired).size, inner.size, axis(paired).stride, inner.stride, outStrides[paired]};

  size_t indices[kMaxRank] = {};
  size_t from = 0;
  size_t to = 0;
  while (true) {
    copyMatrix(out + to * width_, data_ + from * width_, width_, matrix);
    int index = 1;
    for (; index < rank_; ++index) {
      if (index == paired) continue;
      from += axes_[index].stride;
      to += outStrides[index];
      if (++indices[index] < axes_[index].size) break;
      from -= indices[index] * axes_[index].stride;
      to -= indices[index] * outStrides[index];
      indices[index] = 0;
    }
    if (index >= rank_) return;
  }
}

}  // namespace tensorcast
