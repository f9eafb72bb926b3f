#pragma once

#include <optional>

#include "kernels/integer/convolution.h"
#include "kernels/integer/patch_rows.h"

namespace tensorcast {

/// A convolution's rows as bytes, for an engine whose dot product of bytes is exact. A byte has no room for a code less
/// its zero point, so what the zero point adds to each column is found once, and each sum starts without it.
///
/// The rows need the room that they would as int16, of which they fill half.
class ByteRows {
 public:
  /// For a layer whose sums fit an int32, or may wrap.
  static std::optional<ByteRows> ifFaster(const IntegerConvolution& layer);

  void gather(std::byte* rows, const PatchRows& patches, const PatchRows::Piece& piece, const std::byte* in) const;
  /// The sums of a strip, with their bias. They need room for whole tiles of rows.
  void multiply(int32_t* sums, const std::byte* rows, size_t rowCount, const PanelLayout::Strip& strip) const;
  /// Of one row's codes, each less its zero point.
  int32_t sumOfRow(const std::byte* rows, size_t index) const;

 private:
  ByteRows(const IntegerConvolution& layer, DType dtype);

  int32_t* startsOf(const PanelLayout::Strip& strip) const;

  const IntegerConvolution& layer_;
  /// The rows' dtype, and their zero point in it.
  Codes codes_;
  /// An int32 for each column of the panels.
  Buffer starts_;
};

}  // namespace tensorcast
