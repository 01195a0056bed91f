#pragma once

#include <Eigen/Core>
#include <format>
#include <nlohmann/json.hpp>
#include <set>

#include "core/base/errors.h"

namespace whittle {

using Json = nlohmann::json;

/// A JSON value with the name that error messages use for it. Accessors throw `InputError` on a type mismatch.
class JsonField {
 public:
  JsonField(const Json& value, std::string name) : value_(value), name_(std::move(name)) {}

  [[nodiscard]] bool has_key(const char* key) const { return value_.contains(key) && !value_.at(key).is_null(); }
  [[nodiscard]] bool is_string() const { return value_.is_string(); }

  JsonField operator[](const char* key) const {
    check_constraint(value_.is_object(), "an object");
    if (!has_key(key)) throw InputError(std::format("{} has no \"{}\"", name_, key));
    return {value_.at(key), std::format("\"{}\"", key)};
  }

  // Rejects any key not in `keys`, because a misspelled optional field would otherwise be silently ignored.
  void check_allowed_keys(const std::set<std::string>& keys) const {
    check_constraint(value_.is_object(), "an object");
    for (const auto& item : value_.items()) {
      if (!keys.contains(item.key()))
        throw InputError(std::format("{} has an unknown field \"{}\"", name_, item.key()));
    }
  }

  [[nodiscard]] std::string get_string() const {
    check_constraint(value_.is_string(), "a string");
    return value_.get<std::string>();
  }

  [[nodiscard]] double get_number() const {
    check_constraint(value_.is_number(), "a number");
    return value_.get<double>();
  }

  [[nodiscard]] int get_index() const {
    const double value = get_number();
    check_constraint(value >= 0 && value < 1e9 && value == std::floor(value),
                     std::format("an integer in [0, 1e9), got {}", value));
    return static_cast<int>(value);
  }

  [[nodiscard]] bool get_flag(const char* key, bool default_value = false) const {
    return has_key(key) ? (*this)[key].get_bool() : default_value;
  }

  [[nodiscard]] bool get_bool() const {
    check_constraint(value_.is_boolean(), "true or false");
    return value_.get<bool>();
  }

  [[nodiscard]] std::size_t get_count() const {
    const double value = get_number();
    check_constraint(value >= 1 && value == std::floor(value), std::format("a positive integer, got {}", value));
    return static_cast<std::size_t>(std::min(value, 1e15));
  }

  template <int Size>
  [[nodiscard]] Eigen::Vector<double, Size> get_vector() const {
    if (!value_.is_array() || value_.size() != Size || !std::ranges::all_of(value_, &Json::is_number)) {
      check_constraint(false, std::format("a list of {} numbers", Size));
    }
    return Eigen::Vector<double, Size>(value_.get<std::array<double, Size>>().data());
  }

  [[nodiscard]] std::vector<JsonField> get_elements() const {
    check_constraint(value_.is_array(), "a list");
    std::vector<JsonField> elements;
    for (const Json& element : value_) elements.emplace_back(element, "each of " + name_);
    return elements;
  }

  void check_constraint(bool is_satisfied, std::string_view constraint) const {
    if (!is_satisfied) throw InputError(std::format("{} must be {}", name_, constraint));
  }

 private:
  const Json& value_;
  std::string name_;
};

/// Returns the coefficients of `vector` as a JSON array.
[[nodiscard]] Json to_json_array(const auto& vector) { return std::vector<double>(vector.begin(), vector.end()); }

}  // namespace whittle
