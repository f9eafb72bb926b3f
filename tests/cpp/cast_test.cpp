#include <cmath>

#include "support/harness.h"

namespace tensorcast::test {
namespace {

TEST_CASE("cast follows the scalar rule between every pair of dtypes", "[cast]") {
  for (const DType from : each(kNumeric)) {
    const Tensor x = hardSamples(from);
    for (const DType to : each(kNumeric)) requireAtEveryLength("cast", {x}, castByRule(x, to));
  }
}

TEST_CASE("every code of the 4, 8 and 16-bit dtypes casts by the rule", "[cast]") {
  for (const DType from : each(kNumeric - kBool - kQuantized)) {
    if (widthOf(from) > 2) continue;
    const Tensor codes = everyCode(from);
    for (const DType to : each(widthOf(from) == 1 ? kNumeric : kFloats | DTypeSet{Int8, Int32, Bool})) {
      requireEqual(run("cast", {codes}, {}, to), castByRule(codes, to), {}, {codes});
    }
    requireEqual(run("cast", {run("cast", {codes}, {}, Float32)}, {}, from), codes);
  }
}

TEST_CASE("float32 rounds to the nearest code on each side of every tie", "[cast]") {
  for (const DType to : each(kNarrowFloats)) {
    const std::vector<double>& values = magnitudesOf(to);
    const Tensor x = tabulate(Float32, {6 * std::ssize(values)}, [&](size_t i) {
      const size_t code = i / 6;
      const double step = code + 1 < values.size() ? values[code + 1] - values[code] : values[code] - values[code - 1];
      const auto tie = static_cast<float>(values[code] + step / 2);
      const float near[] = {std::nextafter(tie, 0.0F), tie, std::nextafter(tie, INFINITY)};
      return real(i % 2 == 0 ? near[i % 3] : -near[i % 3]);
    });
    requireEqual(run("cast", {x}, {}, to), castByRule(x, to), {}, {x});
  }
}

TEST_CASE("a NaN stays one whichever bits it has", "[cast]") {
  const Tensor bits = listOf(
      {0x7f800001, 0x7f800fff, 0x7f808000, 0x7fbfffff, 0x7fc00000, 0x7fffffff, 0xff800001, 0xffff8000, 0xffffffff},
      UInt32);
  const Tensor nans = run("bitcast", {bits}, {}, Float32);
  for (const DType to : each(kNumeric)) requireAtEveryLength("cast", {nans}, castByRule(nans, to));
}

TEST_CASE("the narrow floats have their published limits", "[cast]") {
  const std::tuple<DType, double, double> limits[] = {
      {Float16, 0x1p-24, 65504},        {BFloat16, 0x1p-133, 0x1.fep127}, {Float8E5M2, 0x1p-16, 57344},
      {Float8E4M3FN, 0x1p-9, 448},      {Float8E4M3FNUZ, 0x1p-10, 240},   {Float8E4M3B11FNUZ, 0x1p-13, 30},
      {Float8E5M2FNUZ, 0x1p-17, 57344}, {Float4E2M1FN, 0.5, 6},
  };
  for (const auto& [dtype, least, most] : limits) {
    INFO(text(dtype));
    CHECK(info(dtype).format->smallestSubnormal() == least);
    CHECK(info(dtype).format->largest() == most);
    CHECK(magnitudesOf(dtype)[1] == least);
    CHECK(largest(dtype) == most);
  }
}

TEST_CASE("saturateCast clamps integers to the target's range", "[cast]") {
  for (const DType from : each(kIntegers | kNibbles)) {
    const Tensor x = hardSamples(from);
    for (const DType to : each(kIntegers | kNibbles)) {
      requireAtEveryLength("saturateCast", {x}, tabulate(to, x.shape, [&](size_t i) {
                             return whole(std::clamp(read(x, i).whole, lowest(to), highest(to)));
                           }));
    }
  }
}

TEST_CASE("saturateCast clamps floats to the target's largest value", "[cast]") {
  for (const DType from : {Float32, Float64}) {
    const Tensor x = hardSamples(from);
    for (const DType to : each(kNarrowFloats | DTypeSet{Float32})) {
      requireAtEveryLength("saturateCast", {x}, tabulate(to, x.shape, [&](size_t i) {
                             return real(std::clamp(read(x, i).real, -largest(to), largest(to)));
                           }));
    }
  }
}

TEST_CASE("ones, zeros and fill write every element of every dtype", "[fill]") {
  for (const DType dtype : each(kNumeric)) {
    const Tensor samples = hardSamples(dtype);
    for (const int64_t length : awkwardLengths()) {
      const Tensor shape = listOf({length});
      const Tensor ones = window(scalarOf(dtype, 1), 0, length);
      const Tensor zeros = window(scalarOf(dtype, 0), 0, length);
      requireEqual(run("ones", {shape}, {}, dtype), ones);
      requireEqual(run("zeros", {shape}, {}, dtype), zeros);
      requireEqual(run("onesLike", {zeros}), ones);
      requireEqual(run("zerosLike", {ones}), zeros);
      const Tensor value{dtype, {}, window(samples, noise(0, length) % samples.size(), 1).buffer};
      requireEqual(run("fill", {value, shape}), window(value, 0, length));
    }
  }
}

TEST_CASE("range counts from its start", "[fill]") {
  for (const DType dtype : {Int32, Int64, Float32, Float64}) {
    for (const int64_t length : awkwardLengths()) {
      const auto start = static_cast<double>(length);
      requireEqual(run("range", {scalarOf(dtype, start), scalarOf(dtype, -2 * start), scalarOf(dtype, -3)}),
                   tabulate(dtype, {length}, [=](size_t i) { return real(start - 3.0 * i); }));
    }
  }
}

}  // namespace
}  // namespace tensorcast::test
