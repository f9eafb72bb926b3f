#include <cmath>

#include "support/harness.h"
#include "support/indexing.h"

namespace tensorcast::test {
namespace {

using Rule = std::function<Number(const Number&, const Number&, DType)>;

DType resultType(const char* name, const Tensor& x) { return inferred(name, {x, x}).dtype; }

Tensor byRule(const char* name, const Tensor& a, const Tensor& b, const Rule& rule) {
  return tabulate(resultType(name, a), a.shape, [&](size_t i) { return rule(read(a, i), read(b, i), a.dtype); });
}

void requireRule(const char* name, DTypeSet dtypes, const Rule& rule) {
  for (const DType dtype : each(dtypes)) {
    const auto [a, b] = hardPairs(dtype);
    requireAtEveryLength(name, {a, b}, byRule(name, a, b, rule));
    // A scalar on either side may have a loop of its own.
    for (const size_t index : {0, 3, 1500}) {
      const Tensor one = window(b, index, 1);
      const Tensor many = window(one, 0, a.size());
      INFO(name);
      requireEqual(run(name, {a, one}), byRule(name, a, many, rule), {}, {a, many});
      requireEqual(run(name, {one, a}), byRule(name, many, a, rule), {}, {many, a});
    }
  }
}

TEST_CASE("add, subtract and multiply wrap integers and round floats once", "[elementwise]") {
  requireRule("add", kArithmetic, [](const Number& a, const Number& b, DType) {
    return a.isWhole ? whole(a.whole + b.whole) : real(a.real + b.real, a.imaginary + b.imaginary);
  });
  requireRule("subtract", kArithmetic, [](const Number& a, const Number& b, DType) {
    return a.isWhole ? whole(a.whole - b.whole) : real(a.real - b.real, a.imaginary - b.imaginary);
  });
  requireRule("multiply", kArithmetic, [](const Number& a, const Number& b, DType dtype) {
    if (a.isWhole) return whole(static_cast<uint64_t>(a.whole) * static_cast<uint64_t>(b.whole));
    if (!kComplex.has(dtype)) return real(a.real * b.real);
    const auto times = [dtype](double x, double y) { return roundedTo(dtype, real(x * y)).real; };
    return real(times(a.real, b.real) - times(a.imaginary, b.imaginary),
                times(a.real, b.imaginary) + times(a.imaginary, b.real));
  });
}

TEST_CASE("divide is true division", "[elementwise]") {
  for (const DType dtype : each(kArithmetic)) {
    const DType forIntegers = widthOf(dtype) <= 2 ? Float32 : Float64;
    CHECK(resultType("divide", scalarOf(dtype, 1)) == (isInteger(dtype) ? forIntegers : dtype));
  }
  requireRule("divide", kReals, [](const Number& a, const Number& b, DType) { return real(a.real / b.real); });
  requireRule("divideNoNan", kReals,
              [](const Number& a, const Number& b, DType) { return real(b.real == 0 ? 0 : a.real / b.real); });
}

TEST_CASE("complex division does not overflow on the way", "[elementwise]") {
  for (const DType dtype : each(kComplex)) {
    for (const double size : {1.0, largest(dtype) / 4, 1024 / largest(dtype)}) {
      const Tensor a = uniformSamples(dtype, {101}, -size, size, 1);
      const Tensor b = uniformSamples(dtype, {101}, -size, size, 2);
      const Tensor expected = byRule("divide", a, b, [](const Number& x, const Number& y, DType) {
        using Wide = long double;
        const Wide norm = Wide{y.real} * y.real + Wide{y.imaginary} * y.imaginary;
        return real(static_cast<double>((Wide{x.real} * y.real + Wide{x.imaginary} * y.imaginary) / norm),
                    static_cast<double>((Wide{x.imaginary} * y.real - Wide{x.real} * y.imaginary) / norm));
      });
      requireAtEveryLength("divide", {a, b}, expected, 4);
    }
  }
}

TEST_CASE("floorDiv and floorMod round toward minus infinity", "[elementwise]") {
  requireRule("floorDiv", kFloats, [](const Number& a, const Number& b, DType dtype) {
    return real(std::floor(roundedTo(dtype, real(a.real / b.real)).real));
  });
  requireRule("floorMod", kFloats, [](const Number& a, const Number& b, DType) {
    const double rest = std::fmod(a.real, b.real);
    return real(rest != 0 && (rest < 0) != (b.real < 0) ? rest + b.real : rest);
  });
  const auto modulo = [](const Number& a, const Number& b, DType) {
    return whole((a.whole % b.whole + b.whole) % b.whole);
  };
  const auto quotient = [&](const Number& a, const Number& b, DType dtype) {
    return whole((a.whole - modulo(a, b, dtype).whole) / b.whole);
  };
  for (const DType dtype : each(kIntegers)) {
    const auto [a, b] = hardPairs(dtype);
    for (size_t i = 0; i < b.size(); ++i) {
      if (read(b, i).whole == 0) write(b, i, whole(5));
    }
    requireAtEveryLength("floorDiv", {a, b}, byRule("floorDiv", a, b, quotient));
    requireAtEveryLength("floorMod", {a, b}, byRule("floorMod", a, b, modulo));
    for (const size_t position : {0, 15, 16, 36}) {
      const Tensor divisors = window(b, 0, 37);
      write(divisors, position, whole(0));
      requireRefusal(ErrorCode::InvalidValue, "by zero", [&] { run("floorDiv", {window(a, 0, 37), divisors}); });
    }
  }
}

TEST_CASE("truncateDiv and truncateMod round toward zero", "[elementwise]") {
  requireRule("truncateDiv", kFloats, [](const Number& a, const Number& b, DType dtype) {
    return real(std::trunc(roundedTo(dtype, real(a.real / b.real)).real));
  });
  requireRule("truncateMod", kFloats,
              [](const Number& a, const Number& b, DType) { return real(std::fmod(a.real, b.real)); });
  for (const DType dtype : each(kIntegers)) {
    const auto [a, b] = hardPairs(dtype);
    requireRefusal(ErrorCode::InvalidValue, "by zero", [&] { run("truncateMod", {a, b}); });
    for (size_t i = 0; i < b.size(); ++i) {
      if (read(b, i).whole == 0) write(b, i, whole(5));
    }
    const auto quotient = [](const Number& x, const Number& y, DType) { return whole(x.whole / y.whole); };
    const auto remainder = [](const Number& x, const Number& y, DType) { return whole(x.whole % y.whole); };
    requireAtEveryLength("truncateDiv", {a, b}, byRule("truncateDiv", a, b, quotient));
    requireAtEveryLength("truncateMod", {a, b}, byRule("truncateMod", a, b, remainder));
  }
}

TEST_CASE("pow and atan2 are accurate, with the special cases of C", "[elementwise]") {
  const std::pair<const char*, double (*)(double, double)> functions[] = {{"pow", std::pow}, {"atan2", std::atan2}};
  for (const auto& [name, function] : functions) {
    const auto rule = [&](const Number& a, const Number& b, DType) { return real(function(a.real, b.real)); };
    for (const DType dtype : each(kFloats)) {
      const auto [a, b] = hardPairs(dtype);
      requireAtEveryLength(name, {a, b}, byRule(name, a, b, rule), 2);
      const Tensor bases = uniformSamples(dtype, {8000}, 0, 3, 1);
      for (const double reach : {3.0, 900.0}) {
        const Tensor exponents = uniformSamples(dtype, {8000}, -reach, reach, 2);
        requireAtEveryLength(name, {bases, exponents}, byRule(name, bases, exponents, rule), 2);
      }
    }
  }
}

TEST_CASE("a power that its dtype holds is exact", "[elementwise]") {
  const Tensor bases = tabulate(Int64, {300}, [](size_t i) { return whole(static_cast<int>(i % 30) - 15); });
  const Tensor exponents = tabulate(Int64, {300}, [](size_t i) { return whole(i / 30 % 7); });
  const Tensor powers = byRule("pow", bases, exponents,
                               [](const Number& a, const Number& b, DType) { return real(std::pow(a.real, b.real)); });
  for (const DType dtype : {Int8, Int32, Int64, Float32, Float64}) {
    requireEqual(run("pow", {castByRule(bases, dtype), castByRule(exponents, dtype)}), castByRule(powers, dtype));
  }
  requireRefusal(ErrorCode::InvalidValue, "negative power -15", [&] { run("pow", {exponents, bases}); });
}

TEST_CASE("a zero factor wins over NaN in the guarded ops", "[elementwise]") {
  requireRule("multiplyNoNan", kFloats,
              [](const Number& a, const Number& b, DType) { return real(b.real == 0 ? 0 : a.real * b.real); });
  requireRule("xdivy", kFloats,
              [](const Number& a, const Number& b, DType) { return real(a.real == 0 ? 0 : a.real / b.real); });
  for (const DType dtype : each(kFloats | kComplex)) {
    const Tensor x = tensorOf(dtype, {3}, {0, 0, 3});
    requireEqual(run("xlogy", {x, tensorOf(dtype, {3}, {0, NAN, 1})}), tensorOf(dtype, {3}, {0, 0, 0}));
    requireEqual(run("xlog1py", {x, tensorOf(dtype, {3}, {-1, NAN, 0})}), tensorOf(dtype, {3}, {0, 0, 0}));
  }
}

TEST_CASE("leakyRelu scales what is not positive, and complex joins two parts", "[elementwise]") {
  requireRule("leakyRelu", kFloats,
              [](const Number& x, const Number& slope, DType) { return x.real > 0 ? x : real(x.real * slope.real); });
  requireRule("complex", {Float32, Float64},
              [](const Number& a, const Number& b, DType) { return real(a.real, b.real); });
}

TEST_CASE("the bitwise ops work at every width, and shifts clamp their distance", "[elementwise]") {
  requireRule("bitwiseAnd", kIntegers,
              [](const Number& a, const Number& b, DType) { return whole(a.whole & b.whole); });
  requireRule("bitwiseOr", kIntegers, [](const Number& a, const Number& b, DType) { return whole(a.whole | b.whole); });
  requireRule("bitwiseXor", kIntegers,
              [](const Number& a, const Number& b, DType) { return whole(a.whole ^ b.whole); });
  const auto places = [](const Number& b, DType dtype) {
    return std::clamp<Integer>(b.whole, 0, info(dtype).bits - 1);
  };
  requireRule("leftShift", kIntegers,
              [&](const Number& a, const Number& b, DType dtype) { return whole(a.whole << places(b, dtype)); });
  requireRule("rightShift", kIntegers,
              [&](const Number& a, const Number& b, DType dtype) { return whole(a.whole >> places(b, dtype)); });
}

TEST_CASE("maximum and minimum keep NaN", "[elementwise]") {
  const auto less = [](const Number& a, const Number& b) { return a.isWhole ? a.whole < b.whole : a.real < b.real; };
  requireRule("maximum", kReals,
              [&](const Number& a, const Number& b, DType) { return less(a, b) || std::isnan(b.real) ? b : a; });
  requireRule("minimum", kReals,
              [&](const Number& a, const Number& b, DType) { return less(b, a) || std::isnan(b.real) ? b : a; });
}

template <class Predicate>
void requireComparison(const char* name, DTypeSet dtypes) {
  requireRule(name, dtypes, [](const Number& a, const Number& b, DType) {
    return whole(a.isWhole ? Predicate{}(a.whole, b.whole) : Predicate{}(a.real, b.real));
  });
}

TEST_CASE("comparisons are exact, and false for NaN", "[elementwise]") {
  requireComparison<std::equal_to<>>("equal", kReals | kBool);
  requireComparison<std::not_equal_to<>>("notEqual", kReals | kBool);
  requireComparison<std::less<>>("less", kReals);
  requireComparison<std::less_equal<>>("lessEqual", kReals);
  requireComparison<std::greater<>>("greater", kReals);
  requireComparison<std::greater_equal<>>("greaterEqual", kReals);
  requireComparison<std::logical_and<>>("logicalAnd", kBool);
  requireComparison<std::logical_or<>>("logicalOr", kBool);
  requireRule("equal", kComplex, [](const Number& a, const Number& b, DType) {
    return whole(a.real == b.real && a.imaginary == b.imaginary);
  });
  requireRule("notEqual", kComplex, [](const Number& a, const Number& b, DType) {
    return whole(a.real != b.real || a.imaginary != b.imaginary);
  });
}

TEST_CASE("where picks elements of every width", "[elementwise]") {
  for (const DType dtype : each(kNumeric)) {
    const auto [a, b] = hardPairs(dtype);
    const Tensor condition = exactSamples(Bool, a.shape);
    requireAtEveryLength("where", {condition, a, b}, tabulate(dtype, a.shape, [&](size_t i) {
                           return read(read(condition, i).whole == 1 ? a : b, i);
                         }));
  }
}

TEST_CASE("operands broadcast against each other", "[elementwise]") {
  std::vector<std::pair<Shape, Shape>> shapes{{{}, {}},
                                              {{0, 3}, {3}},
                                              {{2, 1, 3, 1}, {4, 1, 5}},
                                              {{3, 1, 40}, {3, 50, 1}},
                                              {{5, 7, 33}, {5, 1, 33}},
                                              {{3, 5000}, {5000}},
                                              {{3, 5000}, {3, 1}}};
  for (const int64_t columns : {2, 3, 4, 5, 15, 16, 17, 64, 100, 1025}) {
    const int64_t rows = 5000 / columns;
    shapes.insert(shapes.end(), {{{rows, columns}, {columns}},
                                 {{rows, columns}, {rows, 1}},
                                 {{rows, 1}, {columns}},
                                 {{3, columns}, {columns}}});
  }
  for (const DType dtype : {Int8, Float16, Int32, Float32, Float64, Complex128}) {
    for (const auto& [left, right] : shapes) {
      INFO(text(left) << " and " << text(right));
      const Tensor a = exactSamples(dtype, left, 1);
      const Tensor b = exactSamples(dtype, right, 2);
      const Shape shape = broadcastShapes(left, right);
      const Tensor wideA = broadcastByRule(a, shape);
      const Tensor wideB = broadcastByRule(b, shape);
      requireEqual(run("subtract", {a, b}), run("subtract", {wideA, wideB}));
      requireEqual(run("divide", {b, a}), run("divide", {wideB, wideA}));
      requireEqual(run("broadcastTo", {b, listOf({shape.begin(), shape.end()})}), wideB);
    }
  }
}

}  // namespace
}  // namespace tensorcast::test
