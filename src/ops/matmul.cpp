// The axes before the last two are a batch, and broadcast. quantized.matmul(a, b) multiplies codes exactly. It gives
// int32 sums, which wrap, or with a factor the codes of the dtype asked for.

#include "kernels/matrix/matmul.h"

#include "kernels/integer/convolution.h"
#include "kernels/movement/copy.h"
#include "ops/families.h"
#include "ops/integer/terms.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

constexpr Attribute<bool> kTransposeA{"transposeA"};
constexpr Attribute<bool> kTransposeB{"transposeB"};

/// One operand, as it is after any transposing.
struct Operand {
  Shape batch;
  int64_t rows = kUnknown, columns = kUnknown;
  bool transposed;

  Operand(const Call& call, size_t index)
      : batch(call[index].shape), transposed(call.get(index == 0 ? kTransposeA : kTransposeB)) {
    if (!batch.hasRank()) return;
    if (batch.rank() < 2) {
      fail(ErrorCode::InvalidShape, "shape {} is not a matrix; add an axis with expandDims", batch);
    }
    for (int64_t* size : {&columns, &rows}) {
      *size = batch[batch.rank() - 1];
      batch.erase(batch.rank() - 1);
    }
    if (transposed) std::swap(rows, columns);
  }

  /// The matrix that goes with entry `index` of the result's batch.
  MatrixView at(const Tensor& tensor, size_t index, const Shape& resultBatch) const {
    size_t offset = 0;
    auto stride = static_cast<size_t>(rows * columns) * widthOf(tensor.dtype);
    for (int own = batch.rank() - 1, axis = resultBatch.rank() - 1; own >= 0; --own, --axis) {
      if (batch[own] != 1) offset += index % resultBatch[axis] * stride;
      index /= resultBatch[axis];
      stride *= batch[own];
    }
    // A stride along an axis of size 1 is never used. Calling it 1 lets vectors take the contiguous paths.
    const auto rowStride = static_cast<size_t>(transposed || rows == 1 ? 1 : columns);
    const auto columnStride = static_cast<size_t>(!transposed || columns == 1 ? 1 : rows);
    return {tensor.data() + offset, rowStride, columnStride};
  }
};

Shape matmulShape(const Call& call) {
  const Operand a(call, 0);
  const Operand b(call, 1);
  if (!sizesAgree(a.columns, b.rows)) {
    fail(ErrorCode::InvalidShape, "shapes {}{} and {}{} do not fit: the first has {} columns and the second {} rows",
         call[0].shape, a.transposed ? " transposed" : "", call[1].shape, b.transposed ? " transposed" : "", a.columns,
         b.rows);
  }
  Shape shape = broadcastShapes(a.batch, b.batch);
  if (!shape.hasRank()) return shape;
  shape.append(a.rows);
  shape.append(b.columns);
  return shape;
}

/// The pairs of matrices that two tensors broadcast to.
class BroadcastBatch final : public MatrixBatch {
 public:
  BroadcastBatch(const Operand& a, const Tensor& left, const Operand& b, const Tensor& right)
      : a_(a), b_(b), left_(left), right_(right), batch_(broadcastShapes(a.batch, b.batch)) {}

  MatrixPair at(size_t index) const override { return {a_.at(left_, index, batch_), b_.at(right_, index, batch_)}; }

 private:
  const Operand &a_, &b_;
  const Tensor &left_, &right_;
  Shape batch_;
};

void multiplyReal(const Context& context, const Tensor& result, const Operand& a, const Tensor& left, const Operand& b,
                  const Tensor& right) {
  const size_t matrices = result.shape.product(0, result.shape.rank() - 2);
  // A batch of matrices against a single one is one tall product.
  const bool stacked = b.batch.elements() == 1 && !a.transposed;
  Operand tall = a;
  if (stacked) tall.rows *= matrices;
  BroadcastBatch(tall, left, b, right)
      .multiply(context, result.dtype, result.data(), stacked ? 1 : matrices,
                {static_cast<size_t>(tall.rows), static_cast<size_t>(a.columns), static_cast<size_t>(b.columns)});
}

/// (p + qi)(r + si) is four real products.
template <class Float>
void multiplyComplex(const Tensor& result, const Call& call, const Operand& a, const Operand& b) {
  const DType real = realType(result.dtype);
  const auto part = [real](const Tensor& z, size_t which) {
    Tensor parts = Tensor::allocate(real, z.shape);
    Pipeline pipeline;
    pipeline.run((which == 0 ? realPart : imaginaryPart)(pipeline, pipeline.input(z, z.shape)), parts.data(), z.size());
    return parts;
  };
  const Tensor product = Tensor::allocate(real, result.shape);
  const size_t size = product.size();
  for (size_t i = 0; i < 2; ++i) {
    for (size_t j = 0; j < 2; ++j) {
      multiplyReal(call.context, product, a, part(call[0], i), b, part(call[1], j));
      Float* out = result.data<Float>() + (i ^ j);
      const Float sign = i + j == 2 ? -1 : 1;
      for (size_t k = 0; k < size; ++k) out[2 * k] += sign * product.data<Float>()[k];
    }
  }
}

/// Writes int32 sums unless there is a requantizer.
void multiplyCodes(const Call& call, const Tensor& result, const Requantizer* requantizer) {
  const Operand a(call, 0);
  const Operand b(call, 1);
  const Shape batch = broadcastShapes(a.batch, b.batch);
  const Codes left = inputCodes(call, 0);
  const Codes right = inputCodes(call, 1);
  const auto depth = static_cast<size_t>(a.columns);
  const auto columns = static_cast<size_t>(b.columns);
  const size_t width = widthOf(left.dtype);
  const bool stacked = b.batch.elements() == 1 && !a.transposed;
  const size_t rows = stacked ? result.size() / columns : static_cast<size_t>(a.rows);
  const PanelLayout layout{info(right.dtype).bits, depth, columns};
  const Buffer panels(layout.bytes());
  const Buffer byRows = a.transposed ? Buffer(int64_t{rows} * depth * width) : Buffer();
  const IntegerConvolution product{{rows},     left, layout, panels.data(), right.zeroPoint - right.signedOffset(),
                                   requantizer};
  const std::byte* packed = nullptr;
  for (size_t index = 0; index < result.size() / (rows * columns); ++index) {
    const MatrixView first = a.at(call[0], index, batch);
    const MatrixView second = b.at(call[1], index, batch);
    if (std::exchange(packed, second.data) != second.data) {
      layout.pack(panels.data(), {second.data, right.dtype, second.rowStride, second.columnStride});
    }
    if (a.transposed)
      copyMatrix(byRows.data(), first.data, width, {rows, depth, first.rowStride, first.columnStride, depth});
    product.run(call.context, result.data() + index * rows * columns * widthOf(result.dtype),
                a.transposed ? byRows.data() : first.data);
  }
}

void quantizedKernel(const Call& call, const Tensor& result) {
  const bool givesSums = result.dtype == DType::Int32;
  if (call[0].size() == 0) return fillWithNumber(result, givesSums ? 0 : outputCodes(call, result.dtype).zeroPoint);
  if (givesSums) return multiplyCodes(call, result, nullptr);
  const Tensor multiplier = Tensor::allocate(DType::Float32, {});
  const Tensor bias = Tensor::allocate(DType::Int32, {});
  *multiplier.data<float>() = factorOf(call, 0);
  *bias.data<int32_t>() = 0;
  const Requantizer requantizer(outputCodes(call, result.dtype), multiplier, bias,
                                result.shape[result.shape.rank() - 1]);
  multiplyCodes(call, result, &requantizer);
}

void matmulKernel(const Call& call, const Tensor& result) {
  const Operand a(call, 0);
  const Operand b(call, 1);
  if (a.columns == 0 || kComplex.has(result.dtype)) std::memset(result.data(), 0, result.buffer.size());
  if (a.columns == 0) return;
  if (result.dtype == DType::Complex64) return multiplyComplex<float>(result, call, a, b);
  if (result.dtype == DType::Complex128) return multiplyComplex<double>(result, call, a, b);
  const bool isNarrow = kCodeTypes.has(result.dtype);
  const DType compute = isNarrow ? DType::Int32 : computeType(result.dtype);
  const Tensor wide = workspaceFor(result, compute);
  if (isNarrow) {
    multiplyCodes(call, wide, nullptr);
  } else {
    multiplyReal(call.context, wide, a, converted(call[0], compute), b, converted(call[1], compute));
  }
  storeAs(result, wide);
}

constexpr OpDef kOps[] = {
    {.name = "matmul",
     .operands = 2,
     .accepts = kFloats | kComplex | kSigned,
     .attributes = kAttributes<kTransposeA, kTransposeB>,
     .type = &kSameType,
     .shape = matmulShape,
     .kernel = matmulKernel},
    {.name = "quantized.matmul",
     .operands = 2,
     .accepts = kCodeTypes,
     .targets = kCodeTypes | DTypeSet{DType::Int32},
     .attributes = kAttributes<kTransposeA, kTransposeB, kInputZeroPoints, kFactors, kZeroPoint, kClamp>,
     .type = &kTargetType,
     .shape = matmulShape,
     .kernel = quantizedKernel},
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
