#include "core/simulation/stroke_patterns.h"

#include <Eigen/Geometry>

namespace whittle {
namespace {

using PixelPath = std::vector<Eigen::Vector2f>;

float sample_clearance(const Image<float>& distance_transform, const Eigen::Vector2f& point) {
  return sample_bilinear(distance_transform, point.x(), point.y(), 0);
}

Eigen::Vector2f make_unit_direction(double angle) {
  return Eigen::Vector2d(std::cos(angle), std::sin(angle)).cast<float>();
}

Eigen::Vector2f find_max_clearance_pixel(const PixelComponent& component, const Image<float>& distance_transform) {
  return std::ranges::max(component.pixels, {},
                          [&](const Eigen::Vector2i& p) { return distance_transform(p.x(), p.y()); })
      .cast<float>();
}

// Extends `path` from the heading `angle`, maximizing `compute_score` at each step. Stops where the score is negative
// or the path intersects itself.
template <typename Objective>
void extend_path_greedily(PixelPath& path, double angle, const Objective& compute_score) {
  constexpr float kStepLength = 2.5F;
  for (int step = 0; step < 160; ++step) {
    const Eigen::Vector2f position = path.back();
    const auto score_rotation = [&](int rotation_step) {
      const Eigen::Vector2f step_vector = kStepLength * make_unit_direction(angle + (rotation_step * 15 * kDegree));
      return compute_score(position + step_vector) + (0.3F * compute_score(position + 2 * step_vector)) -
             (0.04F * static_cast<float>(std::abs(rotation_step)));
    };
    angle += std::ranges::max({0, -1, 1, -2, 2, -3, 3, -4, 4, -6, 6}, {}, score_rotation) * 15 * kDegree;
    const Eigen::Vector2f next_position = position + kStepLength * make_unit_direction(angle);
    const auto is_near_next_position = [&](const Eigen::Vector2f& point) {
      return (point - next_position).norm() < 0.8F * kStepLength;
    };
    if (compute_score(next_position) < 0 || std::ranges::any_of(path, is_near_next_position)) return;
    path.push_back(next_position);
  }
}

template <typename Objective>
PixelPath trace_bidirectional_path(const Eigen::Vector2f& start, const Objective& compute_score) {
  double angle = 0;
  float best_score = std::numeric_limits<float>::lowest();
  for (int i = 0; i < 24; ++i) {
    const Eigen::Vector2f direction = make_unit_direction(i * kPi / 12);
    const float score = compute_score(start + 2.5F * direction) + compute_score(start + 5 * direction) +
                        compute_score(start + 10 * direction);
    if (score > best_score) {
      best_score = score;
      angle = i * kPi / 12;
    }
  }
  PixelPath path{start};
  extend_path_greedily(path, angle, compute_score);
  std::ranges::reverse(path);
  extend_path_greedily(path, angle + kPi, compute_score);
  return path;
}

}  // namespace

BrushPath make_centerline_path(const PixelComponent& component, const Image<float>& distance_transform,
                               Random& random) {
  const Eigen::Vector2f start = find_max_clearance_pixel(component, distance_transform);
  BrushPath best_path;
  float max_area = 0;
  for (int attempt = 0; attempt < 3; ++attempt) {
    const float min_clearance =
        std::max(1.0F, sample_clearance(distance_transform, start) * static_cast<float>(random.sample_uniform(0.3, 1)));
    PixelPath path = trace_bidirectional_path(start, [&](const Eigen::Vector2f& point) {
      return sample_clearance(distance_transform, point) - min_clearance + 0.5F;
    });
    const float area = ((2.5F * static_cast<float>(path.size())) + min_clearance) * ((2 * min_clearance) - 1);
    if (area <= max_area) continue;
    max_area = area;
    best_path = {.path = std::move(path), .radius = min_clearance - 0.5F};
  }
  best_path.radius *= static_cast<float>(random.sample_bernoulli(0.8) ? random.sample_uniform(0.7, 1)
                                                                      : random.sample_uniform(0.2, 0.7));
  return best_path;
}

BrushPath make_outline_path(const PixelComponent& component, const Image<float>& distance_transform, Random& random) {
  const auto radius = static_cast<float>(random.sample_uniform(0.6, 1.8));
  const auto compute_score = [&](const Eigen::Vector2f& point) {
    return 1.5F - std::abs(sample_clearance(distance_transform, point) - radius - 1);
  };
  const Eigen::Vector2i start = std::ranges::max(
      component.pixels, {}, [&](const Eigen::Vector2i& pixel) { return compute_score(pixel.cast<float>()); });
  return {.path = trace_bidirectional_path(start.cast<float>(), compute_score), .radius = radius};
}

BrushPath make_zigzag_path(const PixelComponent& component, const Image<float>& distance_transform, Random& random) {
  const Eigen::Vector2f start = find_max_clearance_pixel(component, distance_transform);
  const float radius =
      std::max(0.6F, sample_clearance(distance_transform, start) * static_cast<float>(random.sample_uniform(0.1, 0.4)));
  const Eigen::Vector2f direction = make_unit_direction(random.sample_uniform(0, kPi));
  const Eigen::Vector2f row_offset =
      direction.unitOrthogonal() * std::max(2.0F, radius * static_cast<float>(random.sample_uniform(1, 3)));
  const auto advance_to_boundary = [&](Eigen::Vector2f point, const Eigen::Vector2f& step) {
    while (sample_clearance(distance_transform, point + step) > radius + 0.5F) point += step;
    return point;
  };
  PixelPath path;
  Eigen::Vector2f center = advance_to_boundary(start, -row_offset);
  for (int row = 0; row < 40 && sample_clearance(distance_transform, center) > radius; ++row) {
    const std::array endpoints{advance_to_boundary(center, direction), advance_to_boundary(center, -direction)};
    path.push_back(endpoints[row % 2]);
    center = (endpoints[0] + endpoints[1]) / 2 + row_offset;
  }
  return {.path = path.empty() ? PixelPath{start} : path, .radius = radius};
}

BrushPath make_dot_path(const PixelComponent& component, const Image<float>& distance_transform, Random& random) {
  const Eigen::Vector2f center = find_max_clearance_pixel(component, distance_transform);
  return {.path = {center},
          .radius = (sample_clearance(distance_transform, center) - 0.5F) *
                    static_cast<float>(random.sample_uniform(0.4, 1))};
}

}  // namespace whittle
