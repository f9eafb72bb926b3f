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

}  // namespace tensorcast::complex
