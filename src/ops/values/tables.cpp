// Lookup tables, which are built whole and then only read.

#include "core/key_index.h"
#include "kernels/movement/rearrange.h"
#include "ops/families.h"
#include "ops/rules.h"
#include "tensorcast/strings.h"

namespace tensorcast {
namespace {

std::string_view bytesAt(const Tensor& tensor, size_t index) {
  if (tensor.dtype == DType::String) return stringAt(tensor, index);
  return {tensor.data<char>() + index * widthOf(tensor.dtype), widthOf(tensor.dtype)};
}

struct Table : Object {
  Table(Tensor allKeys, Tensor allValues)
      : Object(Kind::Table), keys(std::move(allKeys)), values(std::move(allValues)) {
    for (size_t row = 0; row < keys.size(); ++row) {
      const size_t number = index.add(bytesAt(keys, row));
      if (number == rows.size()) rows.push_back(row);
      if (bytesAt(values, rows[number]) != bytesAt(values, row)) {
        fail(ErrorCode::InvalidValue, "entries {} and {} of the table have one key and different values", rows[number],
             row);
      }
    }
  }

  static const Table& in(const Tensor& variant) {
    const Object* object = variant.buffer.object();
    if (object == nullptr || object->kind != Kind::Table) fail(ErrorCode::InvalidDType, "the input is not a table");
    return static_cast<const Table&>(*object);
  }

  bool tableParts(Tensor* parts) const override {
    parts[0] = keys;
    parts[1] = values;
    return true;
  }

  Tensor keys, values;
  KeyIndex index;
  /// The first entry with each distinct key.
  Integers rows;
};

/// Inputs: keys, values.
Shape buildShape(const Call& call) {
  requireDType(call[1], "the values", kNumericOrString);
  mergeShapes(call[0].shape, call[1].shape);
  return {};
}

/// Inputs: the table, keys, and the value for a key that it lacks.
void findTypes(const Call& call, Results& types) {
  requireDType(call[2], "the default value", kNumericOrString);
  mergeShapes({call[2].shape.elements()}, {1});
  types[0] = {call[2].dtype, call[1].shape, {}};
}

void find(const Call& call, Results& results) {
  const Table& table = Table::in(call[0]);
  requireDType(call[1], "the keys", {table.keys.dtype});
  requireDType(call[2], "the default value", {table.values.dtype});
  Integers rows(call[1].size());
  for (size_t i = 0; i < rows.size(); ++i) {
    const size_t number = table.index.find(bytesAt(call[1], i));
    rows[i] = number == KeyIndex::kAbsent ? -1 : table.rows[number];
  }
  results[0] = picked(table.values, rows, call[1].shape, 1, &call[2]);
}

constexpr OpDef kOps[] = {
    {.name = "table.build",
     .operands = 1,
     .accepts = kIntegers | DTypeSet{DType::String},
     .type = &kAlways<DType::Variant>,
     .shape = buildShape,
     .compute = [](const Call& call,
                   Results& results) { results[0].buffer = Buffer(std::make_unique<Table>(call[0], call[1])); }},
    {.name = "table.find",
     .operands = 1,
     .accepts = {DType::Variant},
     .type = &kSameType,
     .outputs = findTypes,
     .compute = find},
    {.name = "table.size",
     .operands = 1,
     .accepts = {DType::Variant},
     .type = &kIndexType,
     .shape = scalarShape,
     .compute = [](const Call& call,
                   Results& results) { *results[0].data<int64_t>() = Table::in(call[0]).rows.size(); }},
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
