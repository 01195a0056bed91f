#pragma once

#include <Eigen/Core>
#include <string>
#include <vector>

namespace whittle {

struct Series {
  std::string name;
  std::vector<Eigen::Vector2d> points;  ///< Coordinates must be non-negative.
};

struct Plot {
  std::string x_title;
  std::string y_title;
  std::vector<Series> series = {};
  bool is_scatter = false;  ///< If true, points are not connected, both axes share a scale, and the diagonal is drawn.
};

/// Returns `plot` as an SVG element whose axes start at zero.
[[nodiscard]] std::string format_svg_plot(const Plot& plot);

}  // namespace whittle
