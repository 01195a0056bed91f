#include "core/evaluation/svg_plot.h"

#include <array>
#include <format>

#include "core/base/escaping.h"

namespace whittle {
namespace {

constexpr double kPlotLeft = 60;
constexpr double kPlotBottom = 260;
constexpr double kPlotWidth = 360;
constexpr double kPlotHeight = 240;
// The Okabe-Ito palette, which is safe for color vision deficiency.
constexpr std::array kSeriesColors{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"};

struct PlotAxis {
  double tick_interval = 1;
  int tick_count = 1;

  // Covers [0, `max_value`] with a tick interval of 1, 2 or 5 times a power of ten, and at least `min_interval`.
  PlotAxis(double max_value, double min_interval) {
    const double raw_interval = std::max(max_value / 6, min_interval);
    const double decade = std::pow(10, std::floor(std::log10(raw_interval)));
    constexpr std::array kTickMultipliers{1, 2, 5, 10, 20};
    tick_interval = decade * *std::ranges::lower_bound(kTickMultipliers, raw_interval / decade);
    tick_count = std::max(static_cast<int>(std::ceil(max_value / tick_interval)), 1);
  }
  [[nodiscard]] double normalize_value(double value) const { return value / (tick_interval * tick_count); }
};

std::string format_svg_text(double x, double y, std::string_view anchor, std::string_view text,
                            std::string_view extra_attributes = "") {
  return std::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" {}>{}</text>)", x, y, anchor, extra_attributes,
                     escape_html(text));
}

std::string format_svg_line(double x1, double y1, double x2, double y2) {
  return std::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="#ddd"/>)", x1, y1, x2, y2);
}

std::string format_plot_axes(const Plot& plot, const PlotAxis& x_axis, const PlotAxis& y_axis) {
  std::string svg;
  for (int tick_index = 0; tick_index <= x_axis.tick_count; ++tick_index) {
    const double x = kPlotLeft + (kPlotWidth * tick_index / x_axis.tick_count);
    svg += format_svg_line(x, kPlotBottom, x, kPlotBottom - kPlotHeight) +
           format_svg_text(x, kPlotBottom + 16, "middle", std::format("{:g}", tick_index * x_axis.tick_interval));
  }
  for (int tick_index = 0; tick_index <= y_axis.tick_count; ++tick_index) {
    const double y = kPlotBottom - (kPlotHeight * tick_index / y_axis.tick_count);
    svg += format_svg_line(kPlotLeft, y, kPlotLeft + kPlotWidth, y) +
           format_svg_text(kPlotLeft - 6, y + 4, "end", std::format("{:g}", tick_index * y_axis.tick_interval));
  }
  if (plot.is_scatter)
    svg += format_svg_line(kPlotLeft, kPlotBottom, kPlotLeft + kPlotWidth, kPlotBottom - kPlotHeight);
  return svg + format_svg_text(kPlotLeft + (kPlotWidth / 2), kPlotBottom + 34, "middle", plot.x_title) +
         format_svg_text((kPlotHeight / 2) - kPlotBottom, 14, "middle", plot.y_title,
                         R"svg(transform="rotate(-90)")svg");
}

}  // namespace

std::string format_svg_plot(const Plot& plot) {
  Eigen::Vector2d max_point = Eigen::Vector2d::Zero();
  for (const Series& series : plot.series) {
    for (const Eigen::Vector2d& point : series.points) max_point = max_point.cwiseMax(point);
  }
  const PlotAxis y_axis(plot.is_scatter ? max_point.maxCoeff() : max_point.y(), 1e-4);
  const PlotAxis x_axis = plot.is_scatter ? y_axis : PlotAxis(max_point.x(), 1);
  std::string svg = R"(<svg width="500" height="300" font-size="12">)" + format_plot_axes(plot, x_axis, y_axis);
  for (std::size_t i = 0; i < plot.series.size(); ++i) {
    const char* color = kSeriesColors[i % kSeriesColors.size()];
    std::string polyline_points;
    svg += std::format(R"(<g fill="{}">)", color);
    for (const Eigen::Vector2d& point : plot.series[i].points) {
      const double x = kPlotLeft + (kPlotWidth * x_axis.normalize_value(point.x()));
      const double y = kPlotBottom - (kPlotHeight * y_axis.normalize_value(point.y()));
      svg += std::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.5"/>)", x, y);
      polyline_points += std::format("{:.1f},{:.1f} ", x, y);
    }
    if (!plot.is_scatter)
      svg += std::format(R"(<polyline points="{}" fill="none" stroke="{}"/>)", polyline_points, color);
    svg +=
        format_svg_text(kPlotLeft + kPlotWidth + 10, 32 + (18 * static_cast<double>(i)), "start", plot.series[i].name) +
        "</g>";
  }
  return svg + "</svg>\n";
}

}  // namespace whittle
