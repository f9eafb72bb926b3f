// The less common elementwise ops of one input, which tensorcast/core leaves out.

#include "kernels/elementwise/activations.h"
#include "kernels/elementwise/unary.h"
#include "ops/elementwise/unary_op.h"
#include "ops/families.h"

namespace tensorcast {
namespace {

constexpr OpDef kOps[] = {
    unary<expm1>("expm1", kInexact),      unary<log1p>("log1p", kInexact), unary<sin>("sin", kInexact),
    unary<cos>("cos", kInexact),          unary<tan>("tan", kInexact),     unary<asin>("asin", kInexact),
    unary<acos>("acos", kInexact),        unary<atan>("atan", kInexact),   unary<sinh>("sinh", kInexact),
    unary<cosh>("cosh", kInexact),        unary<asinh>("asinh", kInexact), unary<acosh>("acosh", kInexact),
    unary<atanh>("atanh", kInexact),      unary<erf>("erf", kFloats),      unary<erfc>("erfc", kFloats),
    unary<elu>("elu", kFloats),           unary<selu>("selu", kFloats),    unary<softplus>("softplus", kFloats),
    unary<softsign>("softsign", kFloats), unary<relu6>("relu6", kReals),
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
