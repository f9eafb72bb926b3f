#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace tensorcast {

using Integers = std::vector<int64_t>;
using Numbers = std::span<const double>;

enum class AttributeType : uint8_t { Flag, Integer, Number, Choice, Integers, Numbers, Text };

/// TypeScript reads these from the op table, and packs and checks each call's attributes by them.
struct AttributeDef {
  const char* name;
  AttributeType type;
  double fallback;
  /// For an enum, the name of each value in order, with spaces between.
  const char* choices;
};

/// A named setting of an op, as in `constexpr Attribute<bool> kReverse{"reverse"}`. Its address is its identity.
/// T is bool, int64_t, double, an enum, Integers, Numbers or std::string. The last three are empty by default.
template <class T>
struct Attribute : AttributeDef {
  static constexpr bool kIsScalar = std::is_scalar_v<T>;

  constexpr explicit Attribute(const char* name, std::conditional_t<kIsScalar, T, int> fallback = {},
                               const char* choices = "")
      : AttributeDef{name, typeOf(), static_cast<double>(fallback), choices} {}

 private:
  static constexpr AttributeType typeOf() {
    if (std::same_as<T, bool>) return AttributeType::Flag;
    if (std::same_as<T, int64_t>) return AttributeType::Integer;
    if (std::same_as<T, double>) return AttributeType::Number;
    if (std::is_enum_v<T>) return AttributeType::Choice;
    if (std::same_as<T, Integers>) return AttributeType::Integers;
    return std::same_as<T, Numbers> ? AttributeType::Numbers : AttributeType::Text;
  }
};

/// The attributes of an op's row, as in `.attributes = kAttributes<kExclusive, kReverse>`.
template <const auto&... kEach>
inline constexpr const AttributeDef* kAttributes[] = {&kEach...};

/// The attributes given to one call: for each, the address of its definition, a count, and that many numbers.
class Attributes {
 public:
  Attributes() = default;
  Attributes(Numbers words) : words_(words) {}
  Attributes(const std::vector<double>& words) : words_(words) {}

  bool has(const AttributeDef& attribute) const { return find(attribute).data() != nullptr; }

  template <class T>
  T get(const Attribute<T>& attribute) const {
    if constexpr (std::is_enum_v<T>) {
      return static_cast<T>(static_cast<int>(scalar(attribute)));
    } else if constexpr (std::is_scalar_v<T>) {
      return static_cast<T>(scalar(attribute));
    } else if constexpr (std::same_as<T, Integers>) {
      return integers(attribute);
    } else if constexpr (std::same_as<T, Numbers>) {
      return find(attribute);
    } else {
      return text(attribute);
    }
  }

  /// Gives an attribute a value in `words`, in place of any earlier one.
  static void set(std::vector<double>& words, const AttributeDef& attribute, Numbers values);
  static void set(std::vector<double>& words, const AttributeDef& attribute, double value) {
    set(words, attribute, {&value, 1});
  }

 private:
  Numbers find(const AttributeDef& attribute) const;
  double scalar(const AttributeDef& attribute) const;
  Integers integers(const AttributeDef& attribute) const;
  std::string text(const AttributeDef& attribute) const;

  Numbers words_;
};

}  // namespace tensorcast
