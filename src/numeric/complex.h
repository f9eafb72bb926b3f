#pragma once

/// Complex functions in double precision, which avoid overflow in their intermediates.
namespace tensorcast::complex {

struct Complex {
  double re, im;
};

Complex divide(Complex a, Complex b);
double abs(Complex z);
Complex sqrt(Complex z);
Complex exp(Complex z);
Complex log(Complex z);
Complex tanh(Complex z);
Complex sigmoid(Complex z);
Complex sign(Complex z);
Complex expm1(Complex z);
Complex log1p(Complex z);
Complex pow(Complex base, Complex exponent);

Complex sin(Complex z);
Complex cos(Complex z);
Complex tan(Complex z);
Complex sinh(Complex z);
Complex cosh(Complex z);

/// On a branch cut, the sign of a zero part says which side is meant.
Complex asin(Complex z);
Complex acos(Complex z);
Complex atan(Complex z);
Complex asinh(Complex z);
Complex acosh(Complex z);
Complex atanh(Complex z);

}  // namespace tensorcast::complex
