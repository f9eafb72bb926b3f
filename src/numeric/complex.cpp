#include "numeric/complex.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "numeric/transcendental.h"

namespace tensorcast::complex {
namespace {

namespace real = transcendental;
using real::ofOne;

double realExp(double x) { return ofOne<real::exp>(x); }
double realLog(double x) { return ofOne<real::log>(x); }
double realAtan2(double y, double x) { return real::atan2(simd::splat(y), simd::splat(x))[0]; }

/// Each circular function is its hyperbolic one, a quarter turn away.
Complex turned(Complex (*hyperbolic)(Complex), Complex z) {
  const Complex result = hyperbolic({-z.im, z.re});
  return {result.im, -result.re};
}

/// A product in which an exact zero wins over an overflow.
double times(double size, double direction) {
  return direction == 0 && std::isinf(size) ? direction : size * direction;
}

Complex scaled(Complex z, double factor) { return {z.re * factor, z.im * factor}; }

/// An even power of two that moves `z` well clear of overflow and underflow.
double safeScale(Complex z) {
  const double size = std::abs(z.re) + std::abs(z.im);
  if (size > 0x1p500) return 0x1p-600;
  return size < 0x1p-500 ? 0x1p600 : 1;
}

}  // namespace

[[gnu::noinline]] Complex divide(Complex a, Complex b) {
  if (b.re == 0 && b.im == 0) return {a.re / std::abs(b.re), a.im / std::abs(b.re)};
  if ((std::isinf(b.re) || std::isinf(b.im)) && std::isfinite(a.re) && std::isfinite(a.im)) return {0, 0};
  const double aScale = safeScale(a);
  const double bScale = safeScale(b);
  a = scaled(a, aScale);
  b = scaled(b, bScale);
  const double norm = b.re * b.re + b.im * b.im;
  const Complex quotient{(a.re * b.re + a.im * b.im) / norm, (a.im * b.re - a.re * b.im) / norm};
  return aScale == bScale ? quotient : scaled(scaled(quotient, bScale), 1 / aScale);
}

[[gnu::noinline]] double abs(Complex z) {
  if (std::isinf(z.re) || std::isinf(z.im)) return INFINITY;
  const double scale = safeScale(z);
  z = scaled(z, scale);
  const double size = std::sqrt(z.re * z.re + z.im * z.im);
  return scale == 1 ? size : size / scale;
}

[[gnu::noinline]] Complex sqrt(Complex z) {
  if (std::isinf(z.im)) return {INFINITY, z.im};
  if (z.re == 0 && z.im == 0) return {0, z.im};
  const double scale = safeScale(z);
  const double larger = std::sqrt((std::abs(z.re * scale) + abs(scaled(z, scale))) / 2) / std::sqrt(scale);
  const double smaller = z.im / (2 * larger);
  return z.re < 0 ? Complex{std::abs(smaller), std::copysign(larger, z.im)} : Complex{larger, smaller};
}

[[gnu::noinline]] Complex exp(Complex z) {
  if (z.im == 0) return {realExp(z.re), z.im};
  const Complex direction{std::cos(z.im), std::sin(z.im)};
  if (z.re < 700) return scaled(direction, realExp(z.re));
  const double root = realExp(z.re / 2);
  return scaled(scaled(direction, root), root);
}

[[gnu::noinline]] Complex log(Complex z) {
  const double scale = safeScale(z);
  const double shift = scale == 1 ? 0 : std::copysign(600 * std::numbers::ln2, 1 - scale);
  return {realLog(abs(scaled(z, scale))) + shift, realAtan2(z.im, z.re)};
}

[[gnu::noinline]] Complex tanh(Complex z) {
  const double grown = ofOne<real::expm1>(2 * std::min(std::abs(z.re), 20.0));
  const double hyperbolic = std::copysign(grown / (grown + 2), z.re);
  if (z.im == 0) return {hyperbolic, z.im};
  const double sine = std::sin(z.im);
  const double cosine = std::cos(z.im);
  return divide({hyperbolic * cosine, sine}, {cosine, hyperbolic * sine});
}

Complex sigmoid(Complex z) {
  const Complex small = exp(z.re < 0 ? z : scaled(z, -1));
  return divide(z.re < 0 ? small : Complex{1, 0}, {1 + small.re, small.im});
}

Complex sign(Complex z) {
  const double size = abs(z);
  return size == 0 ? Complex{0, 0} : Complex{z.re / size, z.im / size};
}

Complex expm1(Complex z) {
  const Complex power = exp(z);
  if (std::abs(z.re) > 1) return {power.re - 1, power.im};
  const double halfSine = std::sin(z.im / 2);
  return {ofOne<real::expm1>(z.re) * std::cos(z.im) - 2 * halfSine * halfSine, power.im};
}

Complex log1p(Complex z) {
  const Complex plain = log({z.re + 1, z.im});
  return abs(z) < 0.5 ? Complex{ofOne<real::log1p>(z.re * (z.re + 2) + z.im * z.im) / 2, plain.im} : plain;
}

Complex pow(Complex base, Complex exponent) {
  if (exponent.re == 0 && exponent.im == 0) return {1, 0};
  if (base.re == 0 && base.im == 0 && exponent.re > 0) return {0, 0};
  const Complex l = log(base);
  return exp({exponent.re * l.re - exponent.im * l.im, exponent.re * l.im + exponent.im * l.re});
}

[[gnu::noinline]] Complex sinh(Complex z) {
  return {times(ofOne<real::sinh>(z.re), std::cos(z.im)), times(ofOne<real::cosh>(z.re), std::sin(z.im))};
}

[[gnu::noinline]] Complex cosh(Complex z) {
  return {times(ofOne<real::cosh>(z.re), std::cos(z.im)), times(ofOne<real::sinh>(z.re), std::sin(z.im))};
}

Complex sin(Complex z) { return turned(sinh, z); }
Complex cos(Complex z) { return cosh({-z.im, z.re}); }
Complex tan(Complex z) { return turned(tanh, z); }

// The inverses follow Kahan, "Branch Cuts for Complex Elementary Functions" (1987).

namespace {

/// Past this, 1 is nothing beside z^2, and the products of roots could overflow.
constexpr double kHuge = 0x1p500;

}  // namespace

[[gnu::noinline]] Complex asinh(Complex z) {
  if (abs(z) > kHuge) {
    const Complex far = log({std::abs(z.re), z.im});
    return {std::copysign(far.re + std::numbers::ln2, z.re), far.im};
  }
  const Complex a = sqrt({1 + z.im, -z.re});
  const Complex b = sqrt({1 - z.im, z.re});
  return {ofOne<real::asinh>(a.re * b.im - a.im * b.re), realAtan2(z.im, a.re * b.re - a.im * b.im)};
}

[[gnu::noinline]] Complex acosh(Complex z) {
  if (abs(z) > kHuge) {
    const Complex far = log(z);
    return {far.re + std::numbers::ln2, far.im};
  }
  const Complex a = sqrt({z.re - 1, z.im});
  const Complex b = sqrt({z.re + 1, z.im});
  return {ofOne<real::asinh>(a.re * b.re + a.im * b.im), 2 * realAtan2(a.im, b.re)};
}

[[gnu::noinline]] Complex atanh(Complex z) {
  if (abs(z) > kHuge) return {divide({1, 0}, z).re, std::copysign(std::numbers::pi / 2, z.im)};
  const double x = std::abs(z.re);
  const double growth = ofOne<real::log1p>(4 * x / ((1 - x) * (1 - x) + z.im * z.im));
  return {std::copysign(growth / 4, z.re), realAtan2(2 * z.im, (1 - x) * (1 + x) - z.im * z.im) / 2};
}

Complex asin(Complex z) { return turned(asinh, z); }
Complex atan(Complex z) { return turned(atanh, z); }

Complex acos(Complex z) {
  const Complex hyperbolic = acosh(z);
  return {std::abs(hyperbolic.im), -std::copysign(hyperbolic.re, z.im)};
}

}  // namespace tensorcast::complex
