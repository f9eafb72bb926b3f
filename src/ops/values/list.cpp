#include "ops/values/list.h"

#include <algorithm>

#include "tensorcast/error.h"

namespace tensorcast {
namespace {

constexpr int kBranchBits = 4;
constexpr size_t kBranches = 1 << kBranchBits;
constexpr int kMostNesting = 32;

struct Branch : Object {
  Branch() : Object(Kind::Part) {}
  Buffer children[kBranches];
};

struct Leaf : Object {
  explicit Leaf(Tensor item) : Object(Kind::Part), item(std::move(item)) {}
  Tensor item;
};

Buffer withItem(const Buffer& tree, int bits, size_t index, const Tensor& item) {
  if (bits == 0) return item.hasValue() ? Buffer(std::make_unique<Leaf>(item)) : Buffer();
  const auto* old = static_cast<const Branch*>(tree.object());
  auto branch = old == nullptr ? std::make_unique<Branch>() : std::make_unique<Branch>(*old);
  Buffer& child = branch->children[(index >> (bits - kBranchBits)) % kBranches];
  child = withItem(child, bits - kBranchBits, index, item);
  return Buffer(std::move(branch));
}

}  // namespace

const List& List::in(const Tensor& variant) {
  const Object* object = variant.buffer.object();
  if (object == nullptr || object->kind != Kind::List) fail(ErrorCode::InvalidDType, "the input is not a list");
  return static_cast<const List&>(*object);
}

Tensor List::boxed() const { return {DType::Variant, {}, Buffer(std::make_unique<List>(*this))}; }

const Tensor* List::at(size_t index) const {
  const Object* part = root_.object();
  for (int bits = bits_; bits > 0 && part != nullptr; bits -= kBranchBits) {
    part = static_cast<const Branch*>(part)->children[(index >> (bits - kBranchBits)) % kBranches].object();
  }
  return part == nullptr ? nullptr : &static_cast<const Leaf*>(part)->item;
}

void List::resize(int64_t size) {
  if (size < 0 || size > capacity)
    fail(ErrorCode::InvalidValue, "the list holds 0 to {} items, not {}", capacity, size);
  for (; (int64_t{1} << bits_) < size; bits_ += kBranchBits) {
    auto branch = std::make_unique<Branch>();
    branch->children[0] = root_;
    root_ = Buffer(std::move(branch));
  }
  size_ = size;
}

void List::set(size_t index, const Tensor& item) {
  if (item.hasValue() && (item.dtype != dtype || !item.shape.isCompatibleWith(elementShape))) {
    fail(item.dtype == dtype ? ErrorCode::InvalidShape : ErrorCode::InvalidDType, "a list of {} {} cannot hold {} {}",
         dtype, elementShape, item.dtype, item.shape);
  }
  if (item.dtype == DType::Variant) nesting_ = std::max(nesting_, in(item).nesting_ + 1);
  if (nesting_ > kMostNesting) fail(ErrorCode::LimitExceeded, "lists nest at most {} deep", kMostNesting);
  root_ = withItem(root_, bits_, index, item);
}

}  // namespace tensorcast
