#pragma once

#include "kernels/integer/codes.h"
#include "kernels/pipeline/pipeline.h"

/// Elementwise arithmetic on codes, as pipeline loops. Each one's terms must outlive the run.
namespace tensorcast {

struct CodeTerms {
  Codes inputs[2];
  CodeRange output;
  /// What turns differences from the inputs' zero points into steps of the output. Each function says how.
  float factors[2];
};

/// a * factors[0] + b * factors[1].
Value addCodes(Pipeline& pipeline, Value a, Value b, const CodeTerms& terms);
/// a * b * factors[0].
Value multiplyCodes(Pipeline& pipeline, Value a, Value b, const CodeTerms& terms);
/// x * factors[0], or x * slope * factors[1] where x is negative.
Value preluCodes(Pipeline& pipeline, Value x, Value slope, const CodeTerms& terms);
/// x * factors[0]. Either side may be float32, which makes it quantize or dequantize.
Value rescaleCodes(Pipeline& pipeline, Value x, const CodeTerms& terms);

/// The entry of a table of 256 bytes at each byte, read as unsigned.
Value lookUpCodes(Pipeline& pipeline, Value x, const Tensor& table);

}  // namespace tensorcast
