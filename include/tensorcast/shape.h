#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace tensorcast {

inline constexpr int kMaxRank = 32;
inline constexpr int64_t kMaxElements = INT32_MAX;
/// A size, or a rank, that is not known until a graph runs.
inline constexpr int kUnknown = -1;

/// The sizes of a tensor's axes. While a graph is built, any of them, or their number, may be unknown.
class Shape {
 public:
  /// The shape of a scalar.
  Shape() {}  // NOLINT(modernize-use-equals-default): `Shape{}` must not zero every size.
  Shape(std::initializer_list<int64_t> sizes);
  Shape(const Shape& other) { *this = other; }
  Shape& operator=(const Shape& other);
  ~Shape() = default;

  /// Unknown sizes along `rank` axes, which may itself be unknown.
  static Shape unknown(int rank = kUnknown);

  int rank() const { return rank_; }
  bool hasRank() const { return rank_ != kUnknown; }
  bool isKnown() const;
  /// The size of an axis; unknown if the rank is.
  int32_t operator[](int axis) const { return hasRank() ? sizes_[axis] : kUnknown; }
  const int32_t* begin() const { return sizes_; }
  const int32_t* end() const { return sizes_ + (hasRank() ? rank_ : 0); }

  /// These three refuse a size or a rank past the limits.
  void append(int64_t size) { insert(rank_, size); }
  void insert(int axis, int64_t size);
  void set(int axis, int64_t size);
  void erase(int axis);
  /// Takes a rank, and a size from each call of `next`, which are all within the limits or unknown.
  template <class Next>
  void reset(int rank, Next next) {
    rank_ = rank;
    for (int axis = 0; axis < rank; ++axis) sizes_[axis] = next();
  }

  /// The number of elements, which saturates instead of overflowing, or unknown.
  int64_t elements() const;
  /// The product of the sizes of axes [first, last) of a tensor that exists and is not empty.
  size_t product(int first, int last) const;

  bool operator==(const Shape& other) const;
  /// Whether the two could turn out to be the same shape.
  bool isCompatibleWith(const Shape& other) const;

 private:
  int32_t rank_ = 0;
  int32_t sizes_[kMaxRank];
};

inline bool sizesAgree(int64_t a, int64_t b) { return a == b || a == kUnknown || b == kUnknown; }

/// Saturates at INT64_MAX. Both factors are at least 0.
int64_t saturatingProduct(int64_t a, int64_t b);

/// The shape that NumPy's broadcasting gives; refuses shapes that cannot broadcast.
Shape broadcastShapes(const Shape& a, const Shape& b);

/// An axis counted from the front; refuses one outside [-rank, rank).
int normalizeAxis(int64_t axis, int rank);

}  // namespace tensorcast
