#pragma once

#include <algorithm>
#include <array>
#include <format>

#include "core/base/errors.h"
#include "core/base/file_system.h"

namespace whittle {

struct LengthUnit {
  std::string_view name;
  double length_m;
};

inline constexpr std::array kLengthUnits{LengthUnit{"m", 1}, LengthUnit{"cm", 0.01}, LengthUnit{"mm", 0.001},
                                         LengthUnit{"in", 0.0254}, LengthUnit{"ft", 0.3048}};

/// Returns the length in meters of the unit `name`. Throws `InputError` if `name` is not in `kLengthUnits`.
[[nodiscard]] inline double parse_unit_length_m(const std::string& name) {
  const auto* const unit = std::ranges::find(kLengthUnits, to_lowercase(name), &LengthUnit::name);
  if (unit == kLengthUnits.end()) throw InputError(std::format("units must be m, cm, mm, in or ft, got \"{}\"", name));
  return unit->length_m;
}

}  // namespace whittle
