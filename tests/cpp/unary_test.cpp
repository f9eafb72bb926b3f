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
  requireRule("relu6", kReals, [](const Number& x) {
    if (x.real <= 0) return whole(0);
    return x.real > 6 ? whole(6) : x;
  });
  requireRule("sign", kSigned | kFloats,
              [](const Number& x) { return std::isnan(x.real) ? x : whole(int{x.real > 0} - int{x.real < 0}); });
  requireRule("reciprocal", kFloats, [](const Number& x) { return real(1 / x.real); });
  requireRule("conj", kArithmetic, [](const Number& x) { return x.isWhole ? x : real(x.real, -x.imaginary); });
  requireRule("invert", kIntegers, [](const Number& x) { return whole(~x.whole); });
  requireRule("isInf", kFloats, [](const Number& x) { return whole(std::isinf(x.real)); });
  requireRule("isNan", kFloats, [](const Number& x) { return whole(std::isnan(x.real)); });
  requireRule("isFinite", kFloats, [](const Number& x) { return whole(std::isfinite(x.real)); });
  requireRule("logicalNot", kBool, [](const Number& x) { return whole(1 - x.whole); });
  requireRule("real", kArithmetic, [](const Number& x) { return x; });
  requireRule("imag", kArithmetic, [](const Number& x) { return real(x.imaginary); });
}

TEST_CASE("the transcendental functions are accurate over their whole range", "[elementwise]") {
  struct Function {
    const char* name;
    double (*rule)(double);
    /// In float64, the rule's own error is part of the distance.
    double floatPlaces = 2, doublePlaces = 2;
  };
  const Function functions[] = {
      {"exp", std::exp},
      {"expm1", std::expm1},
      {"log", std::log},
      {"log1p", std::log1p},
      {"rsqrt", [](double x) { return 1 / std::sqrt(x); }},
      {"sin", std::sin},
      {"cos", std::cos},
      {"tan", std::tan},
      {"asin", std::asin},
      {"acos", std::acos},
      {"atan", std::atan},
      {"sinh", std::sinh},
      {"cosh", std::cosh},
      {"tanh", std::tanh, 2, 4},
      {"asinh", std::asinh},
      {"acosh", [](double x) { return x < 1 ? NAN : std::acosh(x); }},
      {"atanh", std::atanh},
      {"erf", std::erf},
      {"erfc", std::erfc, 2, 5},
      {"sigmoid", [](double x) { return std::exp(std::min(x, 0.0)) / (1 + std::exp(-std::abs(x))); }, 2, 4},
      {"elu", [](double x) { return x < 0 ? std::expm1(x) : x; }},
      {"selu", [](double x) { return x < 0 ? 1.7580993408473768 * std::expm1(x) : 1.0507009873554805 * x; }, 1, 4},
      {"softplus", [](double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }, 2, 3},
      {"softsign", [](double x) { return x / (1 + std::abs(x)); }},
  };
  for (const Function& function : functions) {
    const auto rule = [&](const Number& x) { return real(function.rule(x.real)); };
    for (const DType dtype : each(kHalves)) requireRule(function.name, everyCode(dtype), rule, 1);
    for (const DType dtype : {Float32, Float64}) {
      const double places = dtype == Float32 ? function.floatPlaces : function.doublePlaces;
      requireRule(function.name, hardSamples(dtype), rule, places);
      requireRule(function.name, wildSamples(dtype, {8000}, 1), rule, places);
      for (const double reach : {2.0, 22.0, dtype == Float32 ? 110.0 : 760.0}) {
        requireRule(function.name, uniformSamples(dtype, {8000}, -reach, reach), rule, places);
      }
    }
  }
}

TEST_CASE("the odd functions keep the sign of zero", "[elementwise]") {
  for (const char* name : {"expm1", "log1p", "sin", "tan", "asin", "atan", "sinh", "tanh", "asinh", "atanh", "erf"}) {
    INFO(name);
    for (const DType dtype : each(kFloats)) {
      const Tensor zeros = tensorOf(dtype, {2}, {0.0, -0.0});
      requireEqual(run(name, {zeros}), zeros);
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
      {"sin", [](Complex z) { return std::sin(z); }},
      {"cos", [](Complex z) { return std::cos(z); }},
      {"tan", [](Complex z) { return std::sin(z) / std::cos(z); }},
      {"sinh", [](Complex z) { return std::sinh(z); }},
      {"cosh", [](Complex z) { return std::cosh(z); }},
      {"angle", [](Complex z) { return Complex(std::arg(z)); }},
      {"sign", [](Complex z) { return z / std::abs(z); }},
      {"rsqrt", [](Complex z) { return 1.0 / std::sqrt(z); }},
      {"expm1", [](Complex z) { return std::exp(z) - 1.0; }},
      {"log1p", [](Complex z) { return std::log(z + 1.0); }},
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

TEST_CASE("the inverse complex functions take the principal branch, on its cuts too", "[elementwise]") {
  using Complex = std::complex<double>;
  const std::pair<const char*, Complex (*)(const Complex&)> functions[] = {
      {"asin", std::asin},   {"acos", std::acos},   {"atan", std::atan},
      {"asinh", std::asinh}, {"acosh", std::acosh}, {"atanh", std::atanh},
  };
  const double parts[] = {-3, -0.5, -0.0, 0.0, 0.25, 2};
  const Tensor grid = tabulate(Complex64, {36}, [&](size_t i) { return real(parts[i / 6], parts[i % 6]); });
  for (const auto& [name, function] : functions) {
    const Tensor result = run(name, {grid});
    for (size_t i = 0; i < grid.size(); ++i) {
      const Complex z(read(grid, i).real, read(grid, i).imaginary);
      INFO(name << " of " << z);
      CHECK(std::abs(Complex(read(result, i).real, read(result, i).imaginary) - function(z)) < 1e-6);
    }
  }
}

}  // namespace
}  // namespace tensorcast::test
