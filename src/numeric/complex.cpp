#include "numeric/complex.h"

#include <cmath>
#include <numbers>

#include "numeric/elementary.h"

namespace tensorcast::complex {
namespace {

template <class Function>
[[gnu::noinline]] double onReal(double x) {
  return Function::finish(simd::splat(x), Function::reduce(simd::splat(x)))[0];
}

// The C library's exp and log would add kilobytes of tables to the module.
double realExp(double x) { return onReal<simd::Exp>(x); }
double realLog(double x) { return onReal<simd::Log>(x); }

Complex scaled(Complex z, double factor) { return {z.re * factor, z.im * factor}; }

/// An even power of two that moves `z` well clear of overflow and underflow.
double safeScale(Complex z) {
  const double size = std::abs(z.re) + std::abs(z.im);
  if (size > 0x1p500) return 0x1p-600;
  return size < 0x1p-500 ? 0x1p600 : 1;
}

}  // namespace

Complex divide(Complex a, Complex b) {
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

double abs(Complex z) {
  if (std::isinf(z.re) || std::isinf(z.im)) return INFINITY;
  const double scale = safeScale(z);
  z = scaled(z, scale);
  const double size = std::sqrt(z.re * z.re + z.im * z.im);
  return scale == 1 ? size : size / scale;
}

Complex sqrt(Complex z) {
  if (std::isinf(z.im)) return {INFINITY, z.im};
  if (z.re == 0 && z.im == 0) return {0, z.im};
  const double scale = safeScale(z);
  const double larger = std::sqrt((std::abs(z.re * scale) + abs(scaled(z, scale))) / 2) / std::sqrt(scale);
  const double smaller = z.im / (2 * larger);
  return z.re < 0 ? Complex{std::abs(smaller), std::copysign(larger, z.im)} : Complex{larger, smaller};
}

Complex exp(Complex z) {
  if (z.im == 0) return {realExp(z.re), z.im};
  const Complex direction{std::cos(z.im), std::sin(z.im)};
  if (z.re < 700) return scaled(direction, realExp(z.re));
  const double root = realExp(z.re / 2);
  return scaled(scaled(direction, root), root);
}

Complex log(Complex z) {
  const double scale = safeScale(z);
  const double shift = scale == 1 ? 0 : std::copysign(600 * std::numbers::ln2, 1 - scale);
  return {realLog(abs(scaled(z, scale))) + shift, std::atan2(z.im, z.re)};
}

Complex tanh(Complex z) {
  const double hyperbolic = onReal<simd::Tanh>(z.re);
  if (z.im == 0) return {hyperbolic, z.im};
  const double sine = std::sin(z.im);
  const double cosine = std::cos(z.im);
  return divide({hyperbolic * cosine, sine}, {cosine, hyperbolic * sine});
}

Complex sigmoid(Complex z) {
  const Complex small = exp(z.re < 0 ? z : scaled(z, -1));
  return divide(z.re < 0 ? small : Complex{1, 0}, {1 + small.re, small.im});
}

}  // namespace tensorcast::complex
