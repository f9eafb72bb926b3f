// Einstein summation, as sums and batched matrix products. The equation names its result, after an arrow.

#include <algorithm>

#include "kernels/movement/rearrange.h"
#include "kernels/movement/strided_view.h"
#include "ops/families.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

constexpr Attribute<std::string> kEquation{"equation"};

/// A label for each axis. Those of an ellipsis are numbered back from its end, above every character.
using Labels = Shape;
constexpr int kFirstBroadcastLabel = 256;

bool has(const Labels& labels, int32_t label) { return std::ranges::find(labels, label) != labels.end(); }

/// `rank` is that of the tensor, or for the result, the negated number of broadcast axes less one.
Labels parseTerm(std::string_view term, int rank) {
  const size_t ellipsis = term.find("...");
  const int named = term.size() - (ellipsis == std::string_view::npos ? 0 : 3);
  const int broadcast = rank < 0 ? -rank - 1 : rank - named;
  if (broadcast < 0 || (broadcast > 0 && ellipsis == std::string_view::npos)) {
    fail(ErrorCode::InvalidShape, "'{}' does not name every axis once; '...' stands for any number",
         std::string(term).c_str());
  }
  Labels labels;
  for (size_t at = 0; at < term.size(); ++at) {
    if (at != ellipsis) {
      if (term[at] == '.') fail(ErrorCode::InvalidArgument, "a term may have one '...', and no other dot");
      labels.append(static_cast<uint8_t>(term[at]));
      continue;
    }
    for (int left = broadcast; left-- > 0;) labels.append(kFirstBroadcastLabel + left);
    at += 2;
  }
  return labels;
}

struct Equation {
  explicit Equation(const Call& call) {
    std::string text = call.get(kEquation);
    std::erase(text, ' ');
    const size_t arrow = text.find("->");
    if (arrow == std::string::npos ||
        std::cmp_not_equal(std::count(text.begin(), text.begin() + arrow, ',') + 1, call.inputs.size())) {
      fail(ErrorCode::InvalidArgument, "'{}' must have a term for each of {} operands, and then '->'", text.c_str(),
           call.inputs.size());
    }
    const std::string_view last = std::string_view(text).substr(arrow + 2);
    std::ranges::fill(sizes, kAbsent);
    int broadcast = 0;
    size_t start = 0;
    for (const Tensor* input : call.inputs) {
      const std::string_view term =
          std::string_view(text).substr(start, std::min(text.find(',', start), arrow) - start);
      start += term.size() + 1;
      const bool vague = !input->shape.hasRank() && term.find("...") != std::string_view::npos;
      known &= !vague || last.find("...") == std::string_view::npos;
      const Labels& labels = inputs.emplace_back(parseTerm(term, input->shape.hasRank() ? input->shape.rank() : -1));
      for (int axis = 0; axis < labels.rank(); ++axis) {
        note(labels[axis], input->shape[axis]);
        broadcast = std::max(broadcast, labels[axis] - kFirstBroadcastLabel + 1);
      }
    }
    output = parseTerm(last, -broadcast - 1);
    for (const int32_t label : output) {
      if (sizes[label] == kAbsent) {
        fail(ErrorCode::InvalidArgument, "in '{}', each label of the result must be in an operand", text.c_str());
      }
    }
  }

  void note(int32_t label, int32_t size) {
    int32_t& noted = sizes[label];
    if (noted == kAbsent) {
      noted = size;
    } else {
      noted = (label < kFirstBroadcastLabel ? mergeShapes : broadcastShapes)({noted}, {size})[0];
    }
  }

  Shape shape() const {
    Shape result;
    for (const int32_t label : output) result.append(sizes[label]);
    return known ? result : Shape::unknown();
  }

  static constexpr int32_t kAbsent = -2;
  std::vector<Labels> inputs;
  Labels output;
  int32_t sizes[kFirstBroadcastLabel + kMaxRank];
  bool known = true;
};

struct Term {
  Tensor tensor;
  Labels labels;

  /// With its axes in the order of `wanted`, after taking diagonals and summing over the labels that are left out. A
  /// label that it lacks gets an axis of size 1.
  Tensor arranged(const Labels& wanted) const {
    Labels all = wanted;
    Integers summed;
    for (const int32_t label : labels) {
      if (has(all, label)) continue;
      summed.push_back(all.rank());
      all.append(label);
    }
    Shape shape = all;
    StridedView view(tensor.data(), widthOf(tensor.dtype));
    for (int axis = all.rank() - 1; axis >= 0; --axis) {
      size_t stride = 0;
      shape.set(axis, 1);
      for (int own = 0; own < labels.rank(); ++own) {
        if (labels[own] != all[axis]) continue;
        shape.set(axis, tensor.shape[own]);
        stride += tensor.shape.product(own + 1, labels.rank());
      }
      view.addOuterAxis(shape[axis], stride);
    }
    Tensor result = reshaped(tensor, shape);
    if (view.contiguous(0, result.size()) == nullptr || result.size() != tensor.size()) {
      result = Tensor::allocate(tensor.dtype, shape);
      view.readAll(result.data());
    }
    const Tensor axes = integerTensor(summed);
    return summed.empty() ? result : compose("reduceSum", {&result, &axes});
  }
};

Labels joined(Labels first, const Labels& second) {
  for (const int32_t label : second) first.append(label);
  return first;
}

/// Multiplies two terms, and sums over every label that `isNeeded` does not hold for.
template <class IsNeeded>
Term contract(const Context& context, const Term& a, const Term& b, IsNeeded isNeeded) {
  Labels batch, rows, depth, columns;
  const auto place = [&](int32_t label) {
    const bool shared = has(a.labels, label) && has(b.labels, label);
    Labels& own = has(a.labels, label) ? rows : columns;
    Labels& common = isNeeded(label) ? batch : depth;
    Labels& group = shared ? common : own;
    if ((shared || isNeeded(label)) && !has(group, label)) group.append(label);
  };
  for (const int32_t label : a.labels) place(label);
  for (const int32_t label : b.labels) place(label);
  Shape freeSizes;
  const auto asMatrices = [&](const Term& term, const Labels& down, const Labels& across, bool rowsAreFree) {
    Tensor matrices = term.arranged(joined(joined(batch, down), across));
    const Shape full = matrices.shape;
    const int middle = batch.rank() + down.rank();
    matrices.shape = {};
    for (int axis = 0; axis < full.rank(); ++axis) {
      if (axis < batch.rank()) matrices.shape.append(full[axis]);
      if (axis >= batch.rank() && (axis < middle) == rowsAreFree) freeSizes.append(full[axis]);
    }
    matrices.shape = joined(matrices.shape, {full.product(batch.rank(), middle), full.product(middle, full.rank())});
    return matrices;
  };
  const Tensor left = asMatrices(a, rows, depth, true);
  const Tensor right = asMatrices(b, depth, columns, false);
  const Tensor* operands[] = {&left, &right};
  Tensor product =
      execute(*findOp(depth.rank() == 0 ? "multiply" : "matmul"), {.inputs = operands, .context = context});
  product.shape.erase(batch.rank());
  product.shape.erase(batch.rank());
  return {reshaped(product, joined(product.shape, freeSizes)), joined(joined(batch, rows), columns)};
}

/// For a result that repeats labels, which is zero wherever their indices differ.
Tensor onDiagonals(const Tensor& values, const Labels& distinct, const Labels& output, const Shape& shape) {
  Integers sources(checkedByteSize(DType::Bool, shape.elements()), -1);
  for (size_t source = 0; source < values.size(); ++source) {
    const Shape indices = indicesOf(source, values.shape);
    size_t position = 0;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      position = position * shape[axis] + indices[std::ranges::find(distinct, output[axis]) - distinct.begin()];
    }
    sources[position] = source;
  }
  return picked(values, sources, shape);
}

void einsumKernel(const Call& call, Results& results) {
  if (std::ranges::any_of(call.inputs, [](const Tensor* input) { return input->size() == 0; })) {
    return fillWithNumber(results[0], 0);
  }
  const Equation equation(call);
  const Shape shape = std::exchange(results[0], {}).shape;
  const auto termAt = [&](size_t i) { return Term{converted(call[i], computeType(call.dtype())), equation.inputs[i]}; };
  Term term = termAt(0);
  for (size_t next = 1; next < call.inputs.size(); ++next) {
    term = contract(call.context, term, termAt(next), [&](int32_t label) {
      const auto hasLabel = [label](const Labels& labels) { return has(labels, label); };
      return hasLabel(equation.output) || std::ranges::any_of(std::span(equation.inputs).subspan(next + 1), hasLabel);
    });
  }
  Labels distinct;
  for (const int32_t label : equation.output) {
    if (!has(distinct, label)) distinct.append(label);
  }
  const Tensor values = converted(term.arranged(distinct), call.dtype());
  results[0] =
      distinct == equation.output ? reshaped(values, shape) : onDiagonals(values, distinct, equation.output, shape);
}

constexpr OpDef kOps[] = {
    {.name = "einsum",
     .operands = kAllInputs,
     .accepts = kFloats | kComplex | kIndexTypes,
     .attributes = kAttributes<kEquation>,
     .type = &kSameType,
     .shape = [](const Call& call) { return Equation(call).shape(); },
     .compute = einsumKernel},
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
