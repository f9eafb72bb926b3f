#include <cmath>
#include <complex>

#include "support/harness.h"

namespace tensorcast::test {
namespace {

using Rule = std::function<Number(const Number&)>;

void requireRule(const char* name, const Tensor& x, const Rule& rule, Tolerance tolerance = {}) {
  const Tensor expected = tabulate(inferred(name, {x}).dtype, x.shape, [&](size_t i) { return rule(read(x, i)); });
  requireAtEveryLength(name, {x}, expected, tolerance);
}

void requireRule(const char* name, DTypeSet dtypes, const Rule& rule) {
  for (const DType dtype : each(dtypes)) requireRule(name, hardSamples(dtype), rule);
}

TEST_CASE("the exact unary ops follow their scalar rules", "[elementwise]") {
  const auto negated = [](const Number& x) { return x.isWhole ? whole(-x.whole) : real(-x.real, -x.imaginary); };
  requireRule("negative", op("negative").accepts, negated);
  requireRule("abs", kSigned | kFloats, [&](const Number& x) { return std::signbit(x.real) ? negated(x) : x; });
  requireRule("square", kReals, [](const Number& x) {
    return x.isWhole ? whole(static_cast<uint64_t>(x.whole) * static_cast<uint64_t>(x.whole)) : real(x.real * x.real);
  });
  requireRule("sqrt", kFloats, [](const Number& x) { return real(std::sqrt(x.real)); });
  requireRule("floor", kFloats, [](const Number& x) { return real(std::floor(x.real)); });
  requireRule("ceil", kFloats, [](const Number& x) { return real(std::ceil(x.real)); });
  requireRule("round", kReals, [](const Number& x) { return x.isWhole ? x : real(std::nearbyint(x.real)); });
  requireRule("relu", kReals, [](const Number& x) { return x.real <= 0 ? whole(0) : x; });
  requireRule("isNan", kFloats, [](const Number& x) { return whole(std::isnan(x.real)); });
  requireRule("isFinite", kFloats, [](const Number& x) { return whole(std::isfinite(x.real)); });
  requireRule("logicalNot", kBool, [](const Number& x) { return whole(1 - x.whole); });
  requireRule("real", kArithmetic, [](const Number& x) { return x; });
  requireRule("imag", kArithmetic, [](const Number& x) { return real(x.imaginary); });
}

TEST_CASE("exp, log, tanh and sigmoid are accurate over their whole range", "[elementwise]") {
  struct Function {
    const char* name;
    double (*rule)(double);
    double lastPlaces;
  };
  const Function functions[] = {
      {"exp", [](double x) { return std::exp(x); }, 2},
      {"log", [](double x) { return std::log(x); }, 2},
      {"tanh", [](double x) { return std::tanh(x); }, 4},
      {"sigmoid", [](double x) { return std::exp(std::min(x, 0.0)) / (1 + std::exp(-std::abs(x))); }, 4},
  };
  for (const Function& function : functions) {
    const auto rule = [&](const Number& x) { return real(function.rule(x.real)); };
    for (const DType dtype : each(kHalves)) requireRule(function.name, everyCode(dtype), rule, 1);
    for (const DType dtype : {Float32, Float64}) {
      requireRule(function.name, hardSamples(dtype), rule, function.lastPlaces);
      requireRule(function.name, wildSamples(dtype, {20000}, 1), rule, function.lastPlaces);
      for (const double reach : {2.0, 22.0, dtype == Float32 ? 110.0 : 760.0}) {
        requireRule(function.name, uniformSamples(dtype, {20000}, -reach, reach), rule, function.lastPlaces);
      }
    }
  }
}

TEST_CASE("the complex functions agree with the standard library", "[elementwise]") {
  using Complex = std::complex<double>;
  const std::pair<const char*, Complex (*)(Complex)> functions[] = {
      {"abs", [](Complex z) { return Complex(std::abs(z)); }},
      {"sqrt", [](Complex z) { return std::sqrt(z); }},
      {"exp", [](Complex z) { return std::exp(z); }},
      {"log", [](Complex z) { return std::log(z); }},
      {"tanh", [](Complex z) { return std::tanh(z); }},
      {"sigmoid", [](Complex z) { return 1.0 / (1.0 + std::exp(-z)); }},
  };
  for (const auto& [name, function] : functions) {
    const auto rule = [&](const Number& x) {
      const Complex z = function({x.real, x.imaginary});
      return real(z.real(), z.imag());
    };
    for (const DType dtype : each(kComplex))
      requireRule(name, uniformSamples(dtype, {101}, -9, 9), rule, dtype == Complex64 ? 2 : 16);
  }
}

}  // namespace
}  // namespace tensorcast::test
