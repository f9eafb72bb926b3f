#include "kernels/integer/panels.h"

#include <cstring>

#include "kernels/integer/code_pair.h"
#include "tensorcast/shape.h"

namespace tensorcast {
namespace {

using namespace simd;

constexpr size_t kColumns = PanelLayout::kPanelColumns;

/// Where a pair is in its matrix, and how much of it is inside.
struct PairPlace {
  size_t offset, depth, columns;
};

/// Calls visit(offset in the panels, place) for every pair.
template <class Visit>
TC_INLINE void forEachPair(const PanelLayout& layout, const CodeMatrix& matrix, Visit visit) {
  size_t packed = 0;
  for (size_t index = 0; index < layout.strips(); ++index) {
    const PanelLayout::Strip strip = layout.strip(index);
    for (size_t top = 0; top < layout.depth; top += layout.blockDepth) {
      const size_t bottom = std::min(layout.depth, top + layout.blockDepth);
      for (size_t left = 0; left < strip.columns; left += kColumns) {
        const size_t corner = (strip.group * layout.columns + strip.left + left) * matrix.columnStride;
        const size_t columns = std::min(kColumns, strip.columns - left);
        for (size_t k = top; k < bottom; k += 2, packed += layout.pairBytes()) {
          visit(packed, PairPlace{corner + k * matrix.depthStride, std::min<size_t>(2, bottom - k), columns});
        }
      }
    }
  }
}

/// Calls visit(lane of the pair, offset in the matrix) for each code that a pair has.
template <class Visit>
TC_INLINE void forEachCode(const CodeMatrix& matrix, const PairPlace& place, Visit visit) {
  for (size_t k = 0; k < place.depth; ++k) {
    for (size_t j = 0; j < place.columns; ++j) {
      visit(2 * j + k, place.offset + k * matrix.depthStride + j * matrix.columnStride);
    }
  }
}

template <class Code>
TC_INLINE CodePair readPair(const CodeMatrix& source, const PairPlace& place, const CodeReader<Code>& read, Code zero) {
  const Code* const codes = reinterpret_cast<const Code*>(source.data);
  const Code* const first = codes + place.offset;
  const bool isWhole = place.depth == 2 && place.columns == kColumns;
  if (isWhole && source.columnStride == 1) {
    const I16 upper = read(first);
    const I16 lower = read(first + source.depthStride);
    return {zip<0>(upper, lower), zip<1>(upper, lower)};
  }
  Code lanes[2 * kColumns];
  if (isWhole && source.depthStride == 1) {
    TC_UNROLL for (size_t j = 0; j < kColumns; ++j) {
      std::memcpy(lanes + 2 * j, first + j * source.columnStride, 2 * sizeof(Code));
    }
  } else {
    std::ranges::fill(lanes, zero);
    forEachCode(source, place, [&](size_t lane, size_t offset) { lanes[lane] = codes[offset]; });
  }
  return {read(lanes), read(lanes + kCodeLanes)};
}

}  // namespace

int64_t PanelLayout::bytes() const {
  return saturatingProduct(int64_t{groups} * (paddedColumns() / kPanelColumns), int64_t{evenDepth()} / 2 * pairBytes());
}

void PanelLayout::pack(std::byte* panels, const CodeMatrix& source) const {
  const Codes codes{source.dtype, signedOffset(source.dtype)};
  withCodeType(codes, [&]<class Code>(Code) {
    const CodeReader<Code> read(codes);
    forEachPair(*this, source, [&](size_t packed, const PairPlace& place) __attribute__((always_inline)) {
      storePair(panels + packed, bits, readPair(source, place, read, static_cast<Code>(codes.zeroPoint)));
    });
  });
}

}  // namespace tensorcast
