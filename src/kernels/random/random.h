#pragma once

#include "kernels/pipeline/pipeline.h"
#include "numeric/generators.h"

namespace tensorcast {

/// A random stream, with the position of a tensor's first element in it. It must outlive the pipelines that use it.
struct RandomSource {
  RandomStream stream;
  uint64_t offset = 0;
};

/// One word per element as uint32, or two as uint64, to match the width that `dtype` is computed in.
Value randomBits(Pipeline& pipeline, const RandomSource& source, DType dtype);

/// These follow TensorFlow's CPU kernels draw for draw.
Value unitUniform(Pipeline& pipeline, const RandomSource& source, DType dtype);
Value unitNormal(Pipeline& pipeline, const RandomSource& source, DType dtype);
/// Integers in [low, high), for int32 or int64.
Value uniformIntegers(Pipeline& pipeline, const RandomSource& source, Value low, Value high);
/// Unit normals within two deviations of 0.
Value unitTruncatedNormal(Pipeline& pipeline, const RandomSource& source, DType dtype);

}  // namespace tensorcast
