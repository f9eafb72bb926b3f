#include "support/harness.h"

namespace tensorcast::test {
namespace {

using enum ErrorCode;

Tensor typed(const Shape& shape, DType dtype = Float32) { return {dtype, shape, {}}; }

std::string shapeOf(const char* name, const Tensors& inputs, const Settings& settings = {}) {
  return text(inferred(name, inputs, settings).shape);
}

TEST_CASE("shapes broadcast as far as they are known", "[shape]") {
  CHECK(text(broadcastShapes({2, 1, 3}, {4, 1})) == "[2, 4, 3]");
  CHECK(text(broadcastShapes({}, {0})) == "[0]");
  CHECK(text(broadcastShapes({kUnknown, kUnknown, 1}, {5, 1, kUnknown})) == "[5, null, null]");
  CHECK_FALSE(broadcastShapes(Shape::unknown(), {2}).hasRank());
  requireRefusal(InvalidShape, "[2, 3] and [2]", [] { broadcastShapes({2, 3}, {2}); });
  requireRefusal(InvalidShape, "a scalar's shape is []", [] { broadcastShapes({0}, {2}); });
}

TEST_CASE("sizes past the limits are refused before anything is allocated", "[shape]") {
  CHECK(Shape{INT32_MAX, INT32_MAX, INT32_MAX}.elements() == INT64_MAX);
  CHECK(Shape{INT32_MAX, INT32_MAX, INT32_MAX, 0}.elements() == 0);
  requireRefusal(LimitExceeded, "32 axes", [] { Shape::unknown(kMaxRank + 1); });
  requireRefusal(LimitExceeded, "17179869184 bytes", [] { run("zeros", {listOf({65536, 65536})}); });
  requireRefusal(LimitExceeded, "4 GiB", [] { run("zeros", {listOf({1 << 30})}); });
  requireRefusal(InvalidShape, "negative", [] { run("zeros", {listOf({-2})}); });
}

TEST_CASE("a buffer is aligned, and counted until its last owner goes", "[memory]") {
  const size_t before = memoryUse().liveBytes;
  Buffer copy;
  {
    const Buffer buffer(100);
    CHECK(reinterpret_cast<uintptr_t>(buffer.data()) % 16 == 0);
    copy = buffer;
  }
  CHECK(memoryUse().liveBytes == before + 100);
  copy = {};
  CHECK(memoryUse().liveBytes == before);
}

TEST_CASE("ops infer partial shapes", "[inference]") {
  const Tensor batch = typed({kUnknown, 3});
  const Tensor anything = typed(Shape::unknown());
  CHECK(shapeOf("add", {batch, typed({2, 1, 1})}) == "[2, null, 3]");
  CHECK(shapeOf("matmul", {batch, typed({5, 3})}, {{"transposeB", 1}}) == "[null, 5]");
  CHECK(shapeOf("reduceSum", {batch, integer(0)}) == "[3]");
  CHECK(shapeOf("reduceSum", {anything}) == "[]");
  CHECK(shapeOf("argMax", {batch, integer(-1)}) == "[null]");
  CHECK(shapeOf("transpose", {batch}) == "[3, null]");
  CHECK(shapeOf("transpose", {anything, listOf({1, 0})}) == "[null, null]");
  CHECK(shapeOf("reshape", {batch, listOf({-1, 6})}) == "[null, 6]");
  CHECK(shapeOf("concat", {batch, typed({4, kUnknown}), integer(0)}) == "[null, 3]");
  CHECK(shapeOf("stack", {batch, typed({4, kUnknown})}) == "[2, 4, 3]");
  CHECK(shapeOf("gather", {batch, typed({7, 2}, Int32), integer(0)}) == "[7, 2, 3]");
  CHECK(shapeOf("slice", {batch, listOf({1, 1}), listOf({-1, -1})}) == "[null, 2]");
  CHECK(shapeOf("zeros", {typed({2}, Int32)}) == "[null, null]");
  requireRefusal(InvalidShape, "3 columns", [&] { inferred("matmul", {batch, typed({4, 2})}); });
  requireRefusal(InvalidArgument, "axis 2", [&] { inferred("reduceSum", {batch, integer(2)}); });
}

TEST_CASE("a refused dtype is named, with what may be used", "[inference]") {
  const auto onesLike = [](DType target) { inferred("onesLike", {typed({})}, {}, target); };
  requireRefusal(InvalidDType, "dtype 7 is string, which is not numeric; use any numeric dtype, such as",
                 [&] { onesLike(String); });
  requireRefusal(InvalidDType, "any numeric dtype except bool",
                 [] { inferred("saturateCast", {typed({}, Bool)}, {}, Int8); });
  requireRefusal(InvalidDType, "int8, int16 or int32", [] { inferred("stochasticCastToInt", {typed({})}, {}, Int64); });
  requireRefusal(InvalidDType, "int32 and float32", [] { inferred("add", {typed({}, Int32), typed({})}); });
  requireRefusal(InvalidDType, "storage type", [] { inferred("add", {typed({}, Int4), typed({}, Int4)}); });
}

TEST_CASE("every op is found by its own name and explains itself", "[inference]") {
  for (size_t index = 0; opAt(index) != nullptr; ++index) {
    const OpDef& entry = *opAt(index);
    INFO(entry.name);
    CHECK(findOp(entry.name) == &entry);
    const Tensor operand = typed({}, entry.operands == 0 ? Invalid : each(entry.accepts).front());
    const Tensor* operands[] = {&operand, &operand, &operand};
    Message reason;
    explain(reason, entry, {operands, entry.targets.mask() == 0 ? Invalid : each(entry.targets).front()}, false);
    CHECK_THAT(reason.text(), Catch::StartsWith(entry.name) && Catch::EndsWith(".") && !Catch::Contains("{}"));
  }
  CHECK(findOp("nothing") == nullptr);
}

TEST_CASE("a message that is too long is cut off", "[inference]") {
  const std::string words(2 * Message::kCapacity, 'x');
  CHECK(std::string(Message().append("{}", {words.c_str()}).text()).size() == Message::kCapacity - 1);
  CHECK(std::string(Message().append("{}", {INT64_MIN}).text()) == "-9223372036854775808");
}

}  // namespace
}  // namespace tensorcast::test
