#pragma once

#include <algorithm>

namespace tensorcast {

/// Decides when work is not worth sharing. With more threads than free cores, one that holds a piece may be kept off
/// the processor for milliseconds while the rest wait. Sharing then stops for long enough that the loss is a small part
/// of the time. All times are in milliseconds.
class Patience {
 public:
  bool allowsSharing(double now) const { return now >= aloneUntil_; }

  /// Notes a shared job: the pieces that the calling thread ran, and when it began, ran out of them, and could go on.
  void note(size_t ownPieces, double began, double ranOut, double ended) {
    const double waited = ended - ranOut;
    // A caller that got no piece was itself displaced by the worker that it woke.
    const bool displaced = ownPieces == 0;
    if (!displaced && waited < kLeastStall + 2 * (ranOut - began) / static_cast<double>(ownPieces)) {
      credit_ = std::min(credit_ + kAssumedGain * (ended - began), kMostCredit);
      if (credit_ == kMostCredit) lost_ = 0;
      return;
    }
    const double loss = displaced ? ended - began : waited;
    credit_ -= loss;
    lost_ += loss;
    if (credit_ >= 0) return;
    aloneUntil_ = ended + std::min(kRestPerLoss * lost_, kLongestRest);
    credit_ = lost_ = 0;
  }

 private:
  /// A worker that was asleep may start its piece this late.
  static constexpr double kLeastStall = 0.2;
  /// The least that a job without a stall is taken to have saved, as a share of its time.
  static constexpr double kAssumedGain = 0.25;
  static constexpr double kMostCredit = 10;
  static constexpr double kRestPerLoss = 50;
  static constexpr double kLongestRest = 500;

  double credit_ = 2, lost_ = 0, aloneUntil_ = 0;
};

}  // namespace tensorcast
