#pragma once

#include <functional>
#include <utility>

#include "support/number.h"

/// Inputs for the tests. Those that are drawn at random are the same whichever tests ran before.
namespace tensorcast::test {

Tensor tabulate(DType dtype, const Shape& shape, const std::function<Number(size_t)>& element);
Tensor tensorOf(DType dtype, const Shape& shape, const std::vector<double>& values);
Tensor listOf(const std::vector<int64_t>& values, DType dtype = DType::Int64);
Tensor scalarOf(DType dtype, double value);

/// Well mixed bits, which differ for each pair of arguments.
uint64_t noise(uint64_t seed, uint64_t index);

/// Numbers spread evenly over [low, high), in both parts if they are complex.
Tensor uniformSamples(DType dtype, const Shape& shape, double low, double high, uint64_t seed = 0);
/// Integers over their whole range, or floats so small and whole that sums of them are exact in any order.
Tensor exactSamples(DType dtype, const Shape& shape, uint64_t seed = 0);
/// Arbitrary bit patterns mixed with numbers of everyday sizes.
Tensor wildSamples(DType dtype, const Shape& shape, uint64_t seed = 0);
/// The limits of every dtype and their neighbours, zeros, infinities and NaN, and then wild samples.
Tensor hardSamples(DType dtype);
/// Every pairing of the most awkward values, and then wild samples.
std::pair<Tensor, Tensor> hardPairs(DType dtype);
/// Every bit pattern of a dtype of at most 16 bits.
Tensor everyCode(DType dtype);

/// A vector of `length` elements from `start` on, which wraps around at the end of `tensor`.
Tensor window(const Tensor& tensor, size_t start, size_t length);
/// Lengths on both sides of the widths of vectors, unrolled loops and tiles.
const std::vector<int64_t>& awkwardLengths();

}  // namespace tensorcast::test
