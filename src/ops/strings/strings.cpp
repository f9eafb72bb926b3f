// Ops on the bytes of strings.

#include "tensorcast/strings.h"

#include <algorithm>

#include "kernels/movement/rearrange.h"
#include "numeric/fingerprint.h"
#include "numeric/string_hashes.h"
#include "ops/families.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

constexpr Attribute<std::string> kSeparator{"separator"};
constexpr Attribute<int64_t> kBuckets{"buckets"};
/// Each byte of the separator is a separator of its own, and with none, each byte is a token.
constexpr Attribute<bool> kByBytes{"byBytes"};
constexpr Attribute<bool> kSkipEmpty{"skipEmpty"};
constexpr Attribute<int64_t> kMaxSplit{"maxSplit", -1};
constexpr Attribute<Integers> kWidths{"widths"};
constexpr Attribute<std::string> kLeftPad{"leftPad"};
constexpr Attribute<std::string> kRightPad{"rightPad"};
/// Negative for as much as each width can use.
constexpr Attribute<int64_t> kPadWidth{"padWidth"};
/// A row too short for any width still gives one n-gram.
constexpr Attribute<bool> kKeepsShort{"keepsShort"};

constexpr size_t kNone = std::string_view::npos;

void lowerAsciiKernel(const Call& call, Results& results) {
  StringBuilder strings;
  std::string changed;
  for (size_t i = 0; i < call[0].size(); ++i) {
    changed = stringAt(call[0], i);
    for (char& byte : changed) byte += byte >= 'A' && byte <= 'Z' ? 'a' - 'A' : 0;
    strings.finish(changed);
  }
  results[0] = strings.tensor(call[0].shape);
}

/// The inputs have one shape, or are scalars.
Shape joinShape(const Call& call) {
  Shape shape = Shape::unknown();
  bool allScalars = true;
  for (const Tensor* input : call.inputs) {
    if (input->shape.rank() == 0) continue;
    shape = mergeShapes(shape, input->shape);
    allScalars = false;
  }
  return allScalars ? Shape{} : shape;
}

void joinKernel(const Call& call, Results& results) {
  const std::string separator = call.get(kSeparator);
  StringBuilder strings;
  for (size_t i = 0; i < results[0].size(); ++i) {
    for (size_t part = 0; part < call.inputs.size(); ++part) {
      if (part > 0) strings.append(separator);
      strings.append(stringAt(call[part], call[part].shape.rank() == 0 ? 0 : i));
    }
    strings.finish();
  }
  results[0] = strings.tensor(results[0].shape);
}

void hashKernel(const Call& call, const Tensor& result) {
  const int64_t buckets = call.get(kBuckets);
  if (buckets < 1) fail(ErrorCode::InvalidArgument, "the number of buckets is {}, but must be 1 or more", buckets);
  for (size_t i = 0; i < result.size(); ++i) result.data<uint64_t>()[i] = fingerprint(stringAt(call[0], i)) % buckets;
}

enum class Hash : uint8_t { Fingerprint, Murmur, Sip };
constexpr Attribute<Hash> kAlgorithm{"algorithm", Hash::Fingerprint, "fingerprint murmur sip"};

/// Inputs: the strings, and for SipHash its key.
Shape hashShape(const Call& call) {
  if (call.get(kAlgorithm) == Hash::Sip) {
    if (!call.hasInput(1)) fail(ErrorCode::InvalidArgument, "SipHash needs a key");
    requireDType(call[1], "the key", {DType::Int64, DType::UInt64});
    mergeShapes(call[1].shape, {2});
  }
  return call[0].shape;
}

void wholeHashKernel(const Call& call, const Tensor& result) {
  const Hash algorithm = call.get(kAlgorithm);
  const auto hash = [&](std::string_view bytes) {
    if (algorithm == Hash::Sip) return sipHash(bytes, call[1].data<uint64_t>());
    return algorithm == Hash::Murmur ? murmurHash(bytes) : fingerprint(bytes);
  };
  for (size_t i = 0; i < result.size(); ++i) result.data<uint64_t>()[i] = hash(stringAt(call[0], i));
}

/// Inputs: a vector of strings, the separator. Results: the indices, values and dense shape of a sparse matrix.
void splitTypes(const Call& call, Results& types) {
  withRank(call[0], "the strings", 1);
  requireScalar(call[1], "the separator");
  types = {{DType::Int64, {kUnknown, 2}, {}}, {DType::String, {kUnknown}, {}}, {DType::Int64, {2}, {}}};
}

void splitOne(const Call& call, std::string_view text, StringBuilder& tokens) {
  std::string_view separator = stringAt(call[1], 0);
  const bool byBytes = call.get(kByBytes);
  if (byBytes && separator.empty()) {
    for (const char& byte : text) tokens.finish({&byte, 1});
    return;
  }
  if (byBytes && text.empty()) return;
  // As in Python, no separator means runs of white space.
  const bool bySpaces = separator.empty();
  if (bySpaces) separator = " \t\n\v\f\r";
  const bool byAnyByte = byBytes || bySpaces;
  const int64_t most = call.get(kMaxSplit);
  for (int64_t splits = 0;; ++splits) {
    if (bySpaces || call.get(kSkipEmpty)) {
      text.remove_prefix(std::min(text.find_first_not_of(separator), text.size()));
      if (text.empty()) return;
    }
    const size_t found = byAnyByte ? text.find_first_of(separator) : text.find(separator);
    if (found == kNone || (most > 0 && splits == most)) return tokens.finish(text);
    tokens.finish(text.substr(0, found));
    text.remove_prefix(found + (byAnyByte ? 1 : separator.size()));
  }
}

void splitKernel(const Call& call, Results& results) {
  StringBuilder tokens;
  Integers indices;
  Integers shape{call[0].size(), 0};
  for (size_t row = 0; row < call[0].size(); ++row) {
    const size_t before = tokens.size();
    splitOne(call, stringAt(call[0], row), tokens);
    for (size_t column = 0; column < tokens.size() - before; ++column) {
      indices.push_back(row);
      indices.push_back(column);
    }
    shape[1] = std::max<int64_t>(shape[1], tokens.size() - before);
  }
  results = {integerTensor(indices, DType::Int64, {tokens.size(), 2}), tokens.tensor({tokens.size()}),
             integerTensor(shape)};
}

/// Inputs and results: the values and row splits of a ragged matrix.
void nGramsTypes(const Call& call, Results& types) {
  constexpr int64_t kWidest = 4096;
  withRank(call[0], "the tokens", 1);
  requireDType(call[1], "the row splits", kIndexTypes);
  const auto isWrong = [](int64_t width) { return width < 1 || width > kWidest; };
  if (std::ranges::any_of(call.get(kWidths), isWrong) || call.get(kPadWidth) > kWidest) {
    fail(ErrorCode::InvalidArgument, "the width of an n-gram must be from 1 to {}", kWidest);
  }
  types = {{DType::String, {kUnknown}, {}}, {call[1].dtype, withRank(call[1], "the row splits", 1), {}}};
}

void nGramsKernel(const Call& call, Results& results) {
  const Integers splits = integersOf(call[1]);
  if (call[0].size() > 0 && !splits.empty() &&
      (splits[0] != 0 || !std::ranges::is_sorted(splits) || std::cmp_not_equal(splits.back(), call[0].size()))) {
    fail(ErrorCode::InvalidValue, "the row splits must rise from 0 to {}, the number of tokens", call[0].size());
  }
  const std::string separator = call.get(kSeparator);
  const std::string pads[] = {call.get(kLeftPad), call.get(kRightPad)};
  const int64_t padWidth = call.get(kPadWidth);
  StringBuilder grams;
  Integers ends(splits.size());
  for (size_t row = 1; row < splits.size() && call[0].size() > 0; ++row) {
    const int64_t first = splits[row - 1];
    const int64_t end = splits[row];
    const auto addGrams = [&](int64_t width) {
      const int64_t padding = padWidth < 0 ? width - 1 : std::min(padWidth, width - 1);
      for (int64_t start = first - padding; start + width <= end + padding; ++start) {
        for (int64_t at = start; at < start + width; ++at) {
          if (at > start) grams.append(separator);
          grams.append(at < first || at >= end ? pads[at < first ? 0 : 1] : stringAt(call[0], at));
        }
        grams.finish();
      }
    };
    for (const int64_t width : call.get(kWidths)) addGrams(width);
    if (call.get(kKeepsShort) && std::cmp_equal(grams.size(), ends[row - 1]) && end > first) {
      addGrams(end - first + 2 * std::max<int64_t>(padWidth, 0));
    }
    ends[row] = grams.size();
  }
  results = {grams.tensor({grams.size()}), integerTensor(ends, call[1].dtype)};
}

constexpr DTypeSet kString{DType::String};

constexpr OpDef kOps[] = {
    {.name = "strings.lowerAscii",
     .operands = 1,
     .accepts = kString,
     .type = &kSameType,
     .shape = firstInputShape,
     .compute = lowerAsciiKernel},
    {.name = "strings.join",
     .operands = kAllInputs,
     .accepts = kString,
     .attributes = kAttributes<kSeparator>,
     .type = &kSameType,
     .shape = joinShape,
     .compute = joinKernel},
    {.name = "strings.toHashBucketFast",
     .operands = 1,
     .accepts = kString,
     .attributes = kAttributes<kBuckets>,
     .type = &kIndexType,
     .shape = firstInputShape,
     .kernel = hashKernel},
    {.name = "strings.hash",
     .operands = 1,
     .accepts = kString,
     .attributes = kAttributes<kAlgorithm>,
     .type = &kAlways<DType::UInt64>,
     .shape = hashShape,
     .kernel = wholeHashKernel},
    {.name = "strings.split",
     .operands = 2,
     .accepts = kString,
     .attributes = kAttributes<kByBytes, kSkipEmpty, kMaxSplit>,
     .type = &kSameType,
     .outputs = splitTypes,
     .compute = splitKernel},
    {.name = "strings.nGrams",
     .operands = 1,
     .accepts = kString,
     .attributes = kAttributes<kSeparator, kWidths, kLeftPad, kRightPad, kPadWidth, kKeepsShort>,
     .type = &kSameType,
     .outputs = nGramsTypes,
     .compute = nGramsKernel},
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
