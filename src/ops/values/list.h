#pragma once

#include "tensorcast/tensor.h"

namespace tensorcast {

/// A list of tensors that is never changed in place. Its items hang from a shallow tree, so a new version shares all
/// but one path with the old, and a loop that fills it takes linear time.
class List : public Object {
 public:
  List(DType dtype, const Shape& elementShape) : Object(Kind::List), dtype(dtype), elementShape(elementShape) {}

  /// The list in a variant tensor. Refuses anything else.
  static const List& in(const Tensor& variant);
  Tensor boxed() const;

  size_t size() const { return size_; }
  /// Null for an item that was never set.
  const Tensor* at(size_t index) const;

  /// These change this copy alone.
  void resize(int64_t size);
  /// A tensor with no buffer clears the item.
  void set(size_t index, const Tensor& item);

  DType dtype;
  /// What every item's shape is within.
  Shape elementShape;
  int64_t capacity = kMaxElements;

 private:
  size_t size_ = 0;
  /// How many lists deep its items go, which is limited since freeing them recurses.
  int nesting_ = 0;
  /// The tree has room for 2^bits items.
  int bits_ = 0;
  Buffer root_;
};

}  // namespace tensorcast
