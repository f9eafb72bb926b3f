#include "kernels/movement/copy.h"

#include <algorithm>
#include <cstring>

#include "kernels/movement/interleave.h"
#include "numeric/simd.h"

namespace tensorcast {
namespace {

using namespace simd;

/// Below this many bytes, a loop beats the call out of wasm that memory.copy and memory.fill make.
constexpr size_t kBulkBytes = 1024;
constexpr size_t kShortRowBytes = 64;

/// An element of any width, with no demand on its alignment.
template <size_t kWidth>
struct Element {
  std::byte bytes[kWidth];
};

template <class Visit>
TC_INLINE void withElementOfWidth(size_t width, Visit visit) {
  switch (width) {
    case 1:
      return visit(Element<1>{});
    case 2:
      return visit(Element<2>{});
    case 4:
      return visit(Element<4>{});
    case 8:
      return visit(Element<8>{});
    default:
      return visit(Element<16>{});
  }
}

template <class T>
TC_INLINE v128_t loadRepeated(const T* element) {
  if constexpr (sizeof(T) == 1) return wasm_v128_load8_splat(element);
  if constexpr (sizeof(T) == 2) return wasm_v128_load16_splat(element);
  if constexpr (sizeof(T) == 4) return wasm_v128_load32_splat(element);
  if constexpr (sizeof(T) == 8) return wasm_v128_load64_splat(element);
  return wasm_v128_load(element);
}

/// These two take at least 16 bytes, and end with a vector that overlaps the one before.
TC_INLINE void fillBytes(std::byte* out, v128_t pattern, size_t bytes) {
  std::byte* const last = out + bytes - 16;
  for (; bytes >= 128; bytes -= 128, out += 128) {
    TC_UNROLL for (size_t i = 0; i < 128; i += 16) wasm_v128_store(out + i, pattern);
  }
  for (; out < last; out += 16) wasm_v128_store(out, pattern);
  wasm_v128_store(last, pattern);
}

TC_INLINE void copyVectors(std::byte* out, const std::byte* in, size_t bytes) {
  if (bytes >= kBulkBytes) {
    std::memcpy(out, in, bytes);
    return;
  }
  for (size_t i = 0; i + 16 < bytes; i += 16) wasm_v128_store(out + i, wasm_v128_load(in + i));
  wasm_v128_store(out + bytes - 16, wasm_v128_load(in + bytes - 16));
}

template <class T>
[[gnu::noinline]] void copyElementwise(T* out, const T* in, MatrixCopy m) {
  // The longer side goes innermost, in bands that stay in the cache.
  constexpr size_t kBand = 256;
  const bool down = m.rows > m.columns;
  const size_t along = down ? m.rows : m.columns;
  const size_t across = down ? m.columns : m.rows;
  const size_t inStep = down ? m.rowStride : m.columnStride;
  const size_t outStep = down ? m.outRowStride : 1;
  for (size_t start = 0; start < along; start += kBand) {
    for (size_t line = 0; line < across; ++line) {
      const T* from = in + start * inStep + line * (down ? m.columnStride : m.rowStride);
      T* to = out + start * outStep + line * (down ? 1 : m.outRowStride);
      for (size_t left = std::min(kBand, along - start); left > 0; --left, from += inStep, to += outStep) *to = *from;
    }
  }
}

template <class T>
void repeatAlongRows(T* out, const T* in, MatrixCopy m) {
  const size_t rowBytes = m.columns * sizeof(T);
  if (rowBytes >= 16) {
    for (; m.rows > 0; --m.rows, in += m.rowStride, out += m.outRowStride) {
      fillBytes(out->bytes, loadRepeated(in), rowBytes);
    }
    return;
  }
  if (m.outRowStride == m.columns) {
    // A whole vector spills into the next rows, which are written afterwards.
    for (const size_t unsafeRows = 15 / rowBytes; m.rows > unsafeRows; --m.rows, in += m.rowStride, out += m.columns) {
      wasm_v128_store(out, loadRepeated(in));
    }
  }
  copyElementwise(out, in, m);
}

/// Copies what is written so far, so that short rows too are moved in whole vectors.
void repeatRow(std::byte* out, const void* row, size_t rowBytes, size_t rows) {
  const size_t total = rows * rowBytes;
  copyBytes(out, row, rowBytes);
  for (size_t done = rowBytes, piece = rowBytes; done < total; done += piece) {
    if (piece < kBulkBytes / 2) piece = done;
    copyBytes(out + done, out, std::min(piece, total - done));
  }
}

/// Too few for the square transposes, which need a plane for each lane.
bool areFewPlanes(size_t planes, size_t lanes) { return planes > 1 && planes < lanes && planes <= kMostInterleaved; }

/// For a source whose columns are contiguous.
template <class T>
void transposeMatrix(T* out, const T* in, MatrixCopy m) {
  constexpr size_t kSide = 16 / sizeof(T);
  if (areFewPlanes(m.rows, kSide) && m.columnStride == m.rows) {
    const size_t done = m.columns / kSide * kSide;
    deinterleave(out, m.outRowStride * sizeof(T), in, m.rows, sizeof(T), done / kSide);
    return copyElementwise(out + done, in + done * m.rows, {m.rows, m.columns - done, 1, m.rows, m.outRowStride});
  }
  if (areFewPlanes(m.columns, kSide) && m.outRowStride == m.columns) {
    const size_t done = m.rows / kSide * kSide;
    interleave(out, in, m.columnStride * sizeof(T), m.columns, sizeof(T), done / kSide);
    return copyElementwise(out + done * m.columns, in + done, {m.rows - done, m.columns, 1, m.columnStride, m.columns});
  }
  // A cache line across and a page or so down, so that power-of-two strides do not evict lines in use.
  constexpr size_t kTileRows = 4 * kSide;
  constexpr size_t kTileColumns = 256;
  const size_t rows = m.rows / kSide * kSide;
  const size_t columns = m.columns / kSide * kSide;
  for (size_t left = 0; left < columns; left += kTileColumns) {
    for (size_t top = 0; top < rows; top += kTileRows) {
      for (size_t row = top; row < std::min(rows, top + kTileRows); row += kSide) {
        for (size_t column = left; column < std::min(columns, left + kTileColumns); column += kSide) {
          Vec<Bits<T>> square[kSide];
          const T* from = in + column * m.columnStride + row;
          TC_UNROLL for (size_t i = 0; i < kSide; ++i) square[i] = wasm_v128_load(from + i * m.columnStride);
          transpose(square);
          T* to = out + row * m.outRowStride + column;
          TC_UNROLL for (size_t i = 0; i < kSide; ++i) store(to + i * m.outRowStride, square[i]);
        }
      }
    }
  }
  copyElementwise(out + columns, in + columns * m.columnStride,
                  {rows, m.columns - columns, 1, m.columnStride, m.outRowStride});
  copyElementwise(out + rows * m.outRowStride, in + rows,
                  {m.rows - rows, m.columns, 1, m.columnStride, m.outRowStride});
}

}  // namespace

void copyBytes(void* out, const void* in, size_t bytes) {
  auto* to = static_cast<std::byte*>(out);
  const auto* from = static_cast<const std::byte*>(in);
  if (bytes >= 16) return copyVectors(to, from, bytes);
  TC_UNROLL for (size_t piece = 8; piece > 0; piece /= 2) {
    if ((bytes & piece) != 0) std::memcpy(std::exchange(to, to + piece), std::exchange(from, from + piece), piece);
  }
}

void fillElements(void* out, const void* element, size_t width, size_t count) {
  if (count * width < 16) return copyMatrix(out, element, width, {1, count, 0, 0, count});
  v128_t pattern;
  withElementOfWidth(width, [&]<class T>(T) { pattern = loadRepeated(static_cast<const T*>(element)); });
  fillBytes(static_cast<std::byte*>(out), pattern, count * width);
}

void copyMatrix(void* out, const void* in, size_t width, const MatrixCopy& layout) {
  const MatrixCopy m = layout;
  if (m.rows == 0 || m.columns == 0) return;
  if (m.columnStride == 1 && m.rowStride == 0 && m.outRowStride == m.columns && m.columns * width < kShortRowBytes) {
    return repeatRow(static_cast<std::byte*>(out), in, m.columns * width, m.rows);
  }
  if (m.columnStride == 1 && m.columns * width >= 16) {
    for (size_t row = 0; row < m.rows; ++row) {
      copyVectors(static_cast<std::byte*>(out) + row * m.outRowStride * width,
                  static_cast<const std::byte*>(in) + row * m.rowStride * width, m.columns * width);
    }
    return;
  }
  withElementOfWidth(width, [&]<class T>(T) {
    T* to = static_cast<T*>(out);
    const T* from = static_cast<const T*>(in);
    if (m.columnStride == 0) return repeatAlongRows(to, from, m);
    if (m.rowStride == 1 && m.columnStride > 1) return transposeMatrix(to, from, m);
    copyElementwise(to, from, m);
  });
}

void gatherRows(std::byte* out, const std::byte* in, size_t rowBytes, const int64_t* indices, size_t count) {
  if (rowBytes >= 16) {
    for (size_t i = 0; i < count; ++i) {
      copyVectors(out + i * rowBytes, in + static_cast<size_t>(indices[i]) * rowBytes, rowBytes);
    }
    return;
  }
  // A short row is moved as two overlapping elements.
  withElementOfWidth(std::bit_floor(rowBytes), [=]<class T>(T) {
    const size_t rest = rowBytes - sizeof(T);
    for (size_t i = 0; i < count; ++i) {
      const std::byte* from = in + static_cast<size_t>(indices[i]) * rowBytes;
      std::memcpy(out + i * rowBytes, from, sizeof(T));
      if (rest > 0) std::memcpy(out + i * rowBytes + rest, from + rest, sizeof(T));
    }
  });
}

}  // namespace tensorcast
