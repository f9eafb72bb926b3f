// The functions of unary.h that no finite number of roundings gives exactly, and atan2.

#include "numeric/transcendental.h"

#include "kernels/elementwise/arithmetic.h"
#include "kernels/elementwise/precision.h"
#include "kernels/elementwise/unary.h"
#include "numeric/elementary.h"
#include "numeric/error_function.h"
#include "numeric/trigonometry.h"

namespace tensorcast {
namespace {

using complex::Complex;
using simd::F64;
namespace real = transcendental;

template <class Function, class Float>
void stagedLoop(const Tile& tile) {
  simd::mapInStages<Function>(tile.output<Float>(), tile.input<Float>(0), tile.count);
}

template <F64 (*kFunction)(F64)>
void doubleLoop(const Tile& tile) {
  mapPointers<double, double, 1>(tile, [](const double* x, const double*) { return kFunction(simd::load(x)); });
}

template <class Float, void (*kFunction)(Float*, const Float*, size_t)>
void arrayLoop(const Tile& tile) {
  kFunction(tile.output<Float>(), tile.input<Float>(0), tile.count);
}

template <Circular kFunction, class Float>
void circularLoop(const Tile& tile) {
  circularFunction(kFunction, tile.output<Float>(), tile.input<Float>(0), tile.count);
}

void atan2Loop(const Tile& tile) {
  mapPointers<double, double, 1>(
      tile, [](const double* y, const double* x) { return real::atan2(simd::load(y), simd::load(x)); });
}

template <class Function, Complex (*kComplexForm)(Complex)>
Value staged(Pipeline& pipeline, Value x, Loop onDouble = stagedLoop<Function, double>) {
  return byPrecision(pipeline, x, stagedLoop<Function, float>, onDouble, complexLoop<kComplexForm>);
}

template <F64 (*kFunction)(F64), Complex (*kComplexForm)(Complex)>
Value inDoubles(Pipeline& pipeline, Value x) {
  return byPrecision(pipeline, x, nullptr, doubleLoop<kFunction>, complexLoop<kComplexForm>);
}

template <Circular kFunction, Complex (*kComplexForm)(Complex)>
Value circular(Pipeline& pipeline, Value x) {
  return byPrecision(pipeline, x, circularLoop<kFunction, float>, circularLoop<kFunction, double>,
                     complexLoop<kComplexForm>);
}

}  // namespace

Value exp(Pipeline& pipeline, Value x) { return staged<simd::Exp, complex::exp>(pipeline, x); }
Value log(Pipeline& pipeline, Value x) { return staged<simd::Log, complex::log>(pipeline, x); }
Value tanh(Pipeline& pipeline, Value x) { return staged<simd::Tanh, complex::tanh>(pipeline, x); }
Value sigmoid(Pipeline& pipeline, Value x) { return staged<simd::Sigmoid, complex::sigmoid>(pipeline, x); }

Value expm1(Pipeline& pipeline, Value x) {
  return staged<simd::Expm1, complex::expm1>(pipeline, x, doubleLoop<real::expm1>);
}

Value log1p(Pipeline& pipeline, Value x) {
  return staged<simd::Log1p, complex::log1p>(pipeline, x, doubleLoop<real::log1p>);
}

Value sin(Pipeline& pipeline, Value x) { return circular<Circular::Sine, complex::sin>(pipeline, x); }
Value cos(Pipeline& pipeline, Value x) { return circular<Circular::Cosine, complex::cos>(pipeline, x); }
Value tan(Pipeline& pipeline, Value x) { return circular<Circular::Tangent, complex::tan>(pipeline, x); }

Value asin(Pipeline& pipeline, Value x) { return inDoubles<real::asin, complex::asin>(pipeline, x); }
Value acos(Pipeline& pipeline, Value x) { return inDoubles<real::acos, complex::acos>(pipeline, x); }
Value atan(Pipeline& pipeline, Value x) { return inDoubles<real::atan, complex::atan>(pipeline, x); }
Value sinh(Pipeline& pipeline, Value x) { return inDoubles<real::sinh, complex::sinh>(pipeline, x); }
Value cosh(Pipeline& pipeline, Value x) { return inDoubles<real::cosh, complex::cosh>(pipeline, x); }
Value asinh(Pipeline& pipeline, Value x) { return inDoubles<real::asinh, complex::asinh>(pipeline, x); }
Value acosh(Pipeline& pipeline, Value x) { return inDoubles<real::acosh, complex::acosh>(pipeline, x); }
Value atanh(Pipeline& pipeline, Value x) { return inDoubles<real::atanh, complex::atanh>(pipeline, x); }

Value atan2(Pipeline& pipeline, Value y, Value x) { return applyIn(pipeline, DType::Float64, atan2Loop, y, x); }

Value erf(Pipeline& pipeline, Value x) {
  return byPrecision(pipeline, x, arrayLoop<float, errorFunction>, arrayLoop<double, errorFunction>, nullptr);
}

Value erfc(Pipeline& pipeline, Value x) {
  return byPrecision(pipeline, x, arrayLoop<float, complementaryErrorFunction>,
                     arrayLoop<double, complementaryErrorFunction>, nullptr);
}

}  // namespace tensorcast
