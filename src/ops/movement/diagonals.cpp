// Ops on the diagonals of the matrices in a tensor's last two axes.

#include <algorithm>

#include "kernels/movement/rearrange.h"
#include "ops/families.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

/// Which side the short diagonals keep to, above the main one and then below it.
enum class Align : uint8_t { RightLeft, LeftRight, LeftLeft, RightRight };
constexpr Attribute<Align> kAlign{"align", Align::RightLeft, "RIGHT_LEFT LEFT_RIGHT LEFT_LEFT RIGHT_RIGHT"};

void requireAxes(const Shape& shape, int least) {
  if (shape.hasRank() && shape.rank() < least) {
    fail(ErrorCode::InvalidShape, "shape {} has too few axes; it needs {} or more", shape, least);
  }
}

/// The same for each matrix of a batch: `positions` name elements of one source of `stride` elements.
Tensor pickedFromEach(const Tensor& x, Integers positions, size_t stride, const Shape& shape, const Tensor* fallback) {
  const size_t each = positions.size();
  positions.resize(shape.elements());
  for (size_t i = each; i < positions.size(); ++i)
    positions[i] = positions[i - each] < 0 ? -1 : positions[i - each] + stride;
  return picked(x, positions, shape, 1, fallback);
}

/// Inputs: x, and how many diagonals below and above the main one stay. A negative number keeps all.
Shape bandShape(const Call& call) {
  requireAxes(call[0].shape, 2);
  for (const int side : {1, 2}) {
    requireScalar(call[side], "a number of diagonals");
    const int64_t count = integerOf(call[side], "a number of diagonals").value_or(0);
    const int64_t most = call[0].shape[call[0].shape.rank() - 3 + side];
    if (most != kUnknown && count > most) {
      fail(ErrorCode::InvalidArgument, "{} diagonals are too many for shape {}", count, call[0].shape);
    }
  }
  return call[0].shape;
}

void bandKernel(const Call& call, const Tensor& result) {
  const int64_t rows = result.shape[result.shape.rank() - 2];
  const int64_t columns = result.shape[result.shape.rank() - 1];
  const int64_t below = integersOf(call[1])[0];
  const int64_t above = integersOf(call[2])[0];
  const size_t width = widthOf(result.dtype);
  std::memset(result.data(), 0, result.buffer.size());
  for (size_t line = 0; line < result.size() / columns; ++line) {
    const int64_t row = line % rows;
    const int64_t first = below < 0 ? 0 : std::max<int64_t>(row - below, 0);
    const int64_t end = above < 0 ? columns : std::min(row + above + 1, columns);
    const size_t at = (line * columns + first) * width;
    if (first < end) std::memcpy(result.data() + at, call[0].data() + at, (end - first) * width);
  }
}

/// A range of diagonals, and how they are packed into rows of one length.
struct Band {
  int64_t lower = 0, upper = 0, rows = kUnknown, columns = kUnknown;
  bool known;

  /// The call's inputs: the tensor, the value that fills gaps, and one diagonal or the first and last.
  explicit Band(const Call& call) {
    requireScalar(call[1], "the padding value");
    const IndexList k(call[2], "k");
    known = k.isKnown() && call[0].shape.hasRank();
    if (!known) return;
    if (k.count == 0 || k.count > 2 || k.entries[0] > k.entries[k.count - 1] || k.entries[0] < -kMaxElements ||
        k.entries[k.count - 1] > kMaxElements) {
      fail(ErrorCode::InvalidArgument, "k is {}, but must be one diagonal or a rising pair", k.span());
    }
    lower = k.entries[0];
    upper = k.entries[k.count - 1];
  }

  int64_t count() const { return upper - lower + 1; }
  int64_t lengthOf(int64_t first, int64_t last) const {
    return std::min(rows + std::min<int64_t>(last, 0), columns - std::max<int64_t>(first, 0));
  }
  int64_t longest() const { return rows == kUnknown || columns == kUnknown ? kUnknown : lengthOf(lower, upper); }

  /// Calls visit(position in the matrix, position among the packed diagonals) for each element of the band.
  template <class Visit>
  void forEach(Align align, Visit visit) const {
    for (int64_t k = std::min(upper, columns); k >= std::max(lower, -rows); --k) {
      const bool left = align == Align::LeftLeft || align == (k >= 0 ? Align::LeftRight : Align::RightLeft);
      const int64_t length = lengthOf(k, k);
      const int64_t start = (upper - k) * longest() + (left ? 0 : longest() - length);
      for (int64_t i = 0; i < length; ++i)
        visit((i - std::min<int64_t>(k, 0)) * columns + i + std::max<int64_t>(k, 0), start + i);
    }
  }
};

Band bandOfMatrix(const Call& call) {
  Band band(call);
  const Shape& shape = call[0].shape;
  requireAxes(shape, 2);
  if (!band.known) return band;
  band.rows = shape[shape.rank() - 2];
  band.columns = shape[shape.rank() - 1];
  for (const int64_t k : {band.lower, band.upper}) {
    if (band.rows != kUnknown && band.columns != kUnknown && k != 0 && (k <= -band.rows || k >= band.columns)) {
      fail(ErrorCode::InvalidArgument, "diagonal {} is outside shape {}", k, shape);
    }
  }
  return band;
}

Shape diagPartShape(const Call& call) {
  const Band band = bandOfMatrix(call);
  if (!band.known) return Shape::unknown();
  Shape shape = call[0].shape;
  shape.set(shape.rank() - 2, band.count());
  shape.set(shape.rank() - 1, band.longest());
  if (band.count() == 1) shape.erase(shape.rank() - 2);
  return shape;
}

void diagPartKernel(const Call& call, Results& results) {
  if (results[0].size() == 0) return;
  const Band band = bandOfMatrix(call);
  Integers positions(band.count() * band.longest(), -1);
  band.forEach(call.get(kAlign), [&](int64_t inMatrix, int64_t packed) { positions[packed] = inMatrix; });
  results[0] = pickedFromEach(call[0], positions, band.rows * band.columns, results[0].shape, &call[1]);
}

/// Two more inputs give the rows and the columns, or -1 for as few as hold the diagonals.
Band bandOfDiagonals(const Call& call) {
  Band band(call);
  const Shape& shape = call[0].shape;
  requireAxes(shape, band.count() == 1 ? 1 : 2);
  const auto rows = integerOf(call[3], "the number of rows");
  const auto columns = integerOf(call[4], "the number of columns");
  if (!band.known) return band;
  if (band.count() > 1 && !sizesAgree(shape[shape.rank() - 2], band.count())) {
    fail(ErrorCode::InvalidShape, "k names {} diagonals, but their shape is {}", band.count(), shape);
  }
  const int64_t length = shape[shape.rank() - 1];
  if (!rows || !columns || length == kUnknown) return band;
  const int64_t leastRows = length - std::min<int64_t>(band.upper, 0);
  const int64_t leastColumns = length + std::max<int64_t>(band.lower, 0);
  const bool square = *rows == -1 && *columns == -1;
  band.rows = *rows == -1 ? std::max(leastRows, square ? leastColumns : 0) : *rows;
  band.columns = *columns == -1 ? std::max(leastColumns, square ? leastRows : 0) : *columns;
  if (band.rows < leastRows || band.columns < leastColumns ||
      (band.rows != leastRows && band.columns != leastColumns)) {
    fail(ErrorCode::InvalidShape, "diagonals of shape {} do not fit {} rows and {} columns", shape, band.rows,
         band.columns);
  }
  return band;
}

Shape diagShape(const Call& call) {
  const Band band = bandOfDiagonals(call);
  if (!band.known) return Shape::unknown();
  Shape shape = call[0].shape;
  if (band.count() == 1) shape.append(0);
  shape.set(shape.rank() - 2, band.rows);
  shape.set(shape.rank() - 1, band.columns);
  return shape;
}

void diagKernel(const Call& call, Results& results) {
  if (results[0].size() == 0) return;
  const Band band = bandOfDiagonals(call);
  Integers positions(band.rows * band.columns, -1);
  band.forEach(call.get(kAlign), [&](int64_t inMatrix, int64_t packed) { positions[inMatrix] = packed; });
  results[0] = pickedFromEach(call[0], positions, band.count() * band.longest(), results[0].shape, &call[1]);
}

constexpr OpDef kOps[] = {
    movingOp("bandPart", 1, bandShape, bandKernel),
    movingOp("matrixDiagPart", 2, diagPartShape, diagPartKernel, kAttributes<kAlign>),
    movingOp("matrixDiag", 2, diagShape, diagKernel, kAttributes<kAlign>),
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
