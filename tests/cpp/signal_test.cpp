#include <cmath>
#include <complex>
#include <numbers>

#include "support/harness.h"
#include "tensorcast/strings.h"

namespace tensorcast::test {
namespace {

using Complex = std::complex<double>;

Complex at(const Tensor& tensor, size_t index) { return {read(tensor, index).real, read(tensor, index).imaginary}; }

/// The first `terms` terms of the transform of `length` points of each row, by its definition.
std::vector<Complex> byDefinition(const Tensor& x, size_t length, size_t terms) {
  const size_t rows = x.shape[0], given = x.shape[1];
  std::vector<Complex> roots(length), points(std::min(given, length)), result;
  for (size_t k = 0; k < length; ++k) roots[k] = std::polar(1.0, -2 * std::numbers::pi * k / length);
  for (size_t row = 0; row < rows; ++row) {
    for (size_t j = 0; j < points.size(); ++j) points[j] = at(x, row * given + j);
    for (size_t k = 0; k < terms; ++k) {
      Complex sum = 0;
      for (size_t j = 0; j < points.size(); ++j) sum += points[j] * roots[j * k % length];
      result.push_back(sum);
    }
  }
  return result;
}

void requireClose(const Tensor& actual, const std::function<Complex(size_t)>& expected, double typical) {
  double worst = 0;
  for (size_t i = 0; i < actual.size(); ++i) {
    const double error = std::abs(at(actual, i) - expected(i));
    if (!(error <= worst)) worst = error;
  }
  REQUIRE(worst <= typical * (realType(actual.dtype) == Float32 ? 2e-6 : 1e-14));
}

/// Every radix, runs shorter than a vector, and primes that need a convolution.
std::vector<int64_t> transformLengths() {
  std::vector<int64_t> lengths{86, 94, 97, 100, 128, 210, 243, 257, 400};
  for (int64_t length = 1; length <= 50; ++length) lengths.push_back(length);
  return lengths;
}

TEST_CASE("fft follows its definition at any length, and ifft undoes it", "[signal]") {
  for (const DType dtype : each(kComplex)) {
    for (const int64_t length : transformLengths()) {
      INFO(text(dtype) << " of length " << length);
      const Tensor x = uniformSamples(dtype, {2, length}, -1, 1);
      const Tensor spectrum = run("fft", {x});
      const auto expected = byDefinition(x, length, length);
      requireClose(spectrum, [&](size_t i) { return expected[i]; }, std::sqrt(length));
      requireClose(run("ifft", {spectrum}), [&](size_t i) { return at(x, i); }, 1);
    }
  }
}

TEST_CASE("rfft cuts or pads a real signal, and irfft undoes it", "[signal]") {
  for (const DType dtype : {Float32, Float64}) {
    for (const int64_t length : transformLengths()) {
      for (const int64_t given : {length, length + 3, length / 2}) {
        INFO(text(dtype) << " of length " << length << " from " << given);
        const Tensor x = uniformSamples(dtype, {2, given}, -1, 1);
        const Tensor spectrum = run("rfft", {x, integer(length)});
        REQUIRE(spectrum.shape == Shape{2, length / 2 + 1});
        const auto expected = byDefinition(x, length, length / 2 + 1);
        requireClose(spectrum, [&](size_t i) { return expected[i]; }, std::sqrt(length));
        const auto signal = [&](int64_t i) { return i % length < given ? at(x, i / length * given + i % length) : 0; };
        requireClose(run("irfft", {spectrum, integer(length)}), signal, 1);
      }
    }
  }
}

TEST_CASE("a long transform of prime length finds a tone", "[signal]") {
  constexpr int64_t kLength = 65537;
  const Tensor tone = tabulate(Complex64, {kLength}, [](size_t i) {
    const Complex z = std::polar(1.0, 2 * std::numbers::pi * static_cast<double>(i * 99 % kLength) / kLength);
    return real(z.real(), z.imag());
  });
  requireClose(run("fft", {tone}), [](size_t i) { return i == 99 ? kLength : 0; }, kLength);
}

TEST_CASE("a row's NaN stays in its row", "[signal]") {
  const Tensor rows = tensorOf(Float32, {2, 6}, {NAN, 1, 2, 3, 4, 5, 1, 1, 1, 1, 1, 1});
  CHECK(at(run("rfft", {rows, integer(6)}), 4) == Complex(6, 0));
}

TEST_CASE("transforms refuse scalars and impossible lengths", "[signal]") {
  const Tensor x = tensorOf(Float32, {2}, {1, 2});
  requireRefusal(ErrorCode::InvalidShape, "scalar", [] { run("fft", {scalarOf(Complex64, 1)}); });
  requireRefusal(ErrorCode::InvalidArgument, "0 or more", [&] { run("rfft", {x, integer(-1)}); });
  requireRefusal(ErrorCode::LimitExceeded, "limit", [&] { run("rfft", {x, integer(INT32_MAX)}); });
  requireRefusal(ErrorCode::InvalidShape, "reads 4", [&] { run("rfft", {x, integer(4)}, {{"padded", 0}}); });
}

using namespace std::string_literals;

/// Three frames of stereo at 8 kHz, after a chunk of odd size.
std::string stereoWav() {
  return "RIFF\0\0\0\0WAVEJUNK\1\0\0\0x\0fmt \20\0\0\0\1\0\2\0\100\37\0\0\0\175\0\0\4\0\20\0"
         "data\14\0\0\0\0\100\0\200\0\0\0\40\0\300\0\20"s;
}

Tensors decoded(std::string_view bytes, const Settings& settings = {}) {
  return runAll("decodeWav", {stringTensor({}, {&bytes, 1})}, settings);
}

TEST_CASE("decodeWav scales samples, pads with silence and repeats the last channel", "[signal]") {
  const Tensors whole = decoded(stereoWav());
  requireEqual(whole[0], tensorOf(Float32, {3, 2}, {0.5, -1, 0, 0.25, -0.5, 0.125}));
  requireEqual(whole[1], integer(8000));
  requireEqual(decoded(stereoWav(), {{"desiredChannels", 1}, {"desiredSamples", 4}})[0],
               tensorOf(Float32, {4, 1}, {0.5, 0, -0.5, 0}));
  requireEqual(decoded(stereoWav(), {{"desiredChannels", 3}, {"desiredSamples", 1}})[0],
               tensorOf(Float32, {1, 3}, {0.5, -1, -1}));
}

TEST_CASE("decodeWav refuses a file that is cut anywhere, or of another kind", "[signal]") {
  std::string file = stereoWav();
  for (size_t length = 0; length < file.size(); ++length) {
    requireRefusal(ErrorCode::InvalidValue, "WAV", [&] { decoded(file.substr(0, length)); });
  }
  file[file.find("data") - 2] = 24;
  requireRefusal(ErrorCode::InvalidValue, "24-bit", [&] { decoded(file); });
}

}  // namespace
}  // namespace tensorcast::test
