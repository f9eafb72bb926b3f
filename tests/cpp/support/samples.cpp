#include "support/samples.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>

namespace tensorcast::test {
namespace {

double unitNoise(uint64_t seed, uint64_t index) { return static_cast<double>(noise(seed, index) >> 11) * 0x1p-53; }

std::vector<Number> awkwardValues(DType dtype) {
  std::vector<Number> values;
  for (const int sign : {1, -1}) {
    if (isInteger(dtype)) {
      const Integer top = highest(dtype);
      for (const Integer size :
           std::initializer_list<Integer>{0, 1, 2, 3, 7, top / 2, top / 2 + 1, top - 1, top, top + 1}) {
        values.push_back(whole(sign * size));
      }
    } else {
      for (const double size : {0.0, 0.1, 0.5, 1.0, 1.5, 2.5, 3.0, 0x1p-24, 0x1p-133, 0x1p-149, DBL_TRUE_MIN, 0x1p25,
                                largest(dtype), HUGE_VAL, std::nan("")}) {
        values.push_back(real(sign * size, values.size() % 3 == 0 ? 0 : size));
      }
    }
  }
  return values;
}

}  // namespace

Tensor tabulate(DType dtype, const Shape& shape, const std::function<Number(size_t)>& element) {
  Tensor tensor = Tensor::allocate(dtype, shape);
  for (size_t i = 0, size = tensor.size(); i < size; ++i) write(tensor, i, element(i));
  return tensor;
}

Tensor tensorOf(DType dtype, const Shape& shape, const std::vector<double>& values) {
  return tabulate(dtype, shape, [&](size_t i) { return real(values.at(i)); });
}

Tensor listOf(const std::vector<int64_t>& values, DType dtype) {
  return tabulate(dtype, {std::ssize(values)}, [&](size_t i) { return whole(values[i]); });
}

Tensor scalarOf(DType dtype, double value) { return tensorOf(dtype, {}, {value}); }

uint64_t noise(uint64_t seed, uint64_t index) {
  // The finalizer of SplitMix64.
  uint64_t bits = ((seed << 32) + index + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

Tensor uniformSamples(DType dtype, const Shape& shape, double low, double high, uint64_t seed) {
  return tabulate(dtype, shape, [=](size_t i) {
    return real(low + (high - low) * unitNoise(seed, i), low + (high - low) * unitNoise(~seed, i));
  });
}

Tensor exactSamples(DType dtype, const Shape& shape, uint64_t seed) {
  return tabulate(dtype, shape, [=](size_t i) {
    const uint64_t bits = noise(seed, i);
    if (dtype == DType::Bool) return whole(bits % 2);
    if (isInteger(dtype)) return whole(bits);
    return real(static_cast<int>(bits % 31) - 15, static_cast<int>((bits >> 32) % 31) - 15);
  });
}

Tensor wildSamples(DType dtype, const Shape& shape, uint64_t seed) {
  if (info(dtype).format == nullptr) {
    return tabulate(dtype, shape, [=](size_t i) {
      const uint64_t bits = noise(seed, i);
      return whole(dtype == DType::Bool ? Integer{bits % 2}
                                        : Integer{static_cast<int64_t>(bits)} >> (bits % 3 * (bits % 31)));
    });
  }
  Tensor tensor = tabulate(dtype, shape, [=](size_t i) {
    const auto exponent = static_cast<int>(noise(seed + 1, i) % 32) - 13;
    return real(std::ldexp(unitNoise(seed, i) - 0.5, exponent), std::ldexp(unitNoise(~seed, i) - 0.5, exponent));
  });
  const size_t width = widthOf(dtype);
  for (size_t i = 0; i < tensor.size() && info(dtype).bits >= 8; ++i) {
    const uint64_t bits[] = {noise(seed + 2, i), noise(seed + 3, i)};
    if (noise(seed + 4, i) % 3 == 0) std::memcpy(tensor.data() + i * width, bits, width);
  }
  return tensor;
}

Tensor hardSamples(DType dtype) {
  std::vector<Number> values = awkwardValues(dtype);
  for (const int sign : {1, -1}) {
    for (const int exponent : {3, 4, 7, 8, 11, 15, 16, 22, 23, 24, 25, 31, 32, 51, 52, 53, 54, 62, 63, 64}) {
      const Integer power = Integer{1} << exponent;
      // The last is just past a tie of float32, where going through float64 would round twice.
      for (const Integer size : {power - 1, power, power + 1, power + (power >> 24) + 1}) {
        values.push_back(isInteger(dtype) ? whole(sign * size) : real(sign * static_cast<double>(size)));
      }
      const double size = std::ldexp(sign, exponent);
      for (const double near : {size - 0.5, size + 0.5, size * (1 - 0x1p-24), size * (1 - 0x1p-53)}) {
        values.push_back(real(near));
      }
    }
    for (const DType narrow : each(kNarrowFloats)) {
      for (const double factor : {1.0, 1.0002, 1.003, 1.03, 1.07, 1.2})
        values.push_back(real(sign * factor * largest(narrow)));
    }
  }
  Tensor tensor = wildSamples(dtype, {1009});
  for (size_t i = 0; i < values.size(); ++i) write(tensor, i, values[i]);
  return tensor;
}

std::pair<Tensor, Tensor> hardPairs(DType dtype) {
  const std::vector<Number> values = awkwardValues(dtype);
  std::pair pair{wildSamples(dtype, {2003}, 10), wildSamples(dtype, {2003}, 20)};
  for (size_t i = 0; i < values.size() * values.size(); ++i) {
    write(pair.first, i, values[i / values.size()]);
    write(pair.second, i, values[i % values.size()]);
  }
  return pair;
}

Tensor everyCode(DType dtype) {
  Tensor tensor = Tensor::allocate(dtype, {int64_t{1} << info(dtype).bits});
  const size_t width = widthOf(dtype);
  for (size_t code = 0; code < tensor.size(); ++code) std::memcpy(tensor.data() + code * width, &code, width);
  return tensor;
}

Tensor window(const Tensor& tensor, size_t start, size_t length) {
  Tensor result = Tensor::allocate(tensor.dtype, {length});
  const size_t width = widthOf(tensor.dtype);
  for (size_t done = 0; done < length;) {
    const size_t from = (start + done) % tensor.size();
    const size_t count = std::min(length - done, tensor.size() - from);
    std::memcpy(result.data() + done * width, tensor.data() + from * width, count * width);
    done += count;
  }
  return result;
}

const std::vector<int64_t>& awkwardLengths() {
  static const std::vector<int64_t> lengths = [] {
    std::vector<int64_t> all{0, 1, 2, 6, 12, 24, 47, 48, 49, 80, 96, 112, 208, 3001, 12301};
    for (int64_t power = 4; power <= 2048; power *= 2) all.insert(all.end(), {power - 1, power, power + 1});
    return all;
  }();
  return lengths;
}

}  // namespace tensorcast::test
