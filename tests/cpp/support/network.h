#pragma once

#include "support/harness.h"
#include "tensorcast/session.h"

namespace tensorcast::test {

/// A node, and the value that eager calls give it.
struct Both {
  NodeId node;
  Tensor value;
};

/// What a session made of a graph.
struct Outcome {
  Tensor value;
  /// The steps that ran.
  size_t steps;
  /// The most that a run with a ready plan added to the heap.
  size_t peakBytes;
};

/// Builds a graph while it runs the same ops one at a time.
struct Network {
  Graph graph;
  std::vector<NodeId> fed;
  Tensors feeds;
  uint64_t seed = 0;

  Both constant(const Tensor& value) { return {graph.add({NodeKind::Constant, "constant", value}), value}; }
  Both number(double value) { return constant(scalarOf(Float32, value)); }
  Both integers(const std::vector<int64_t>& values) { return constant(listOf(values, Int32)); }
  Both weights(const Shape& shape) { return constant(uniformSamples(Float32, shape, -1, 1, ++seed)); }

  /// Its batch is not declared.
  Both feed(const Tensor& value);
  Both input(const Shape& shape) { return feed(uniformSamples(Float32, shape, -1, 1, ++seed)); }

  Both apply(const char* name, const std::vector<Both>& inputs, const Settings& settings = {});
  Both einsum(const std::string& equation, const Both& a, const Both& b);
  /// With no columns, it is depthwise.
  Both convolve(const Both& x, int taps, int columns, double stride = 1);
  Both perChannel(const char* name, const Both& x);

  /// Runs a copy of the graph as a loaded model is run.
  Outcome runAsModel(NodeId fetch) const;
  /// Requires the bits of eager calls from a plain session, and from a model's, results near the largest of them in
  /// exactly this many steps.
  Outcome check(const Both& result, size_t steps);
  /// Likewise, but each result must be near its own value, and an infinity or a NaN where that is.
  void checkEach(const Both& result, size_t steps, double units) const;
};

}  // namespace tensorcast::test
