#include "core/observation/axis_refinement.h"

#include "core/base/random.h"
#include "core/geometry/volume.h"

namespace whittle {
namespace {

constexpr int kTensorWindowRadiusPx = 6;    // Gradients within this radius determine an edge's direction.
constexpr float kMinGradientMagnitude = 2;  // In 8-bit intensity levels per pixel.
constexpr double kMinEdgeCoherence = 0.65;
constexpr double kEdgeAngleTolerance = 2.5 * kDegree;  // Between an edge and its axis.
constexpr double kRotationPenalty = 1.3;               // Score penalty per squared radian of rotation.
constexpr int kEdgeSampleStride = 4;

struct ImageEdges {
  Eigen::Matrix3Xf rays;
  Eigen::Matrix3Xf plane_normals;  // Unit normals of the planes through the camera and each edge.
  Eigen::ArrayXf weights;          // Normalized to sum to one.
};

// Returns the gradient products xx, xy and yy, summed over the color and mask channels. They are divided by the
// gradient magnitude, which limits the influence of strong edges.
Image<Eigen::Array3f> compute_structure_tensors(const Image<MaskedCrop::Pixel>& image) {
  Image<Eigen::Array4f> values(image.width, image.height);
  std::ranges::transform(image.pixels, values.pixels.begin(), [](const MaskedCrop::Pixel& pixel) {
    return Eigen::Array4f(pixel.color[0], pixel.color[1], pixel.color[2], pixel.mask_coverage);
  });
  Image<Eigen::Array3f> tensors(image.width, image.height, Eigen::Array3f::Zero());
  for (int y = 2; y + 2 < image.height; ++y) {
    for (int x = 2; x + 2 < image.width; ++x) {
      if (image(x - 2, y - 2).photo_coverage == 0 || image(x + 2, y + 2).photo_coverage == 0) continue;
      Eigen::Array4f gradient_x = Eigen::Array4f::Zero();
      Eigen::Array4f gradient_y = Eigen::Array4f::Zero();
      // Farid and Simoncelli's rotation-invariant 5-tap derivative filter.
      for (int i = -2; const float smoothing_weight : {0.0377F, 0.2492F, 0.4264F, 0.2492F, 0.0377F}) {
        gradient_x += smoothing_weight * ((0.1096F * (values(x + 2, y + i) - values(x - 2, y + i))) +
                                          (0.2767F * (values(x + 1, y + i) - values(x - 1, y + i))));
        gradient_y += smoothing_weight * ((0.1096F * (values(x + i, y + 2) - values(x + i, y - 2))) +
                                          (0.2767F * (values(x + i, y + 1) - values(x + i, y - 1))));
        ++i;
      }
      const Eigen::Array3f tensor(gradient_x.square().sum(), (gradient_x * gradient_y).sum(),
                                  gradient_y.square().sum());
      tensors(x, y) = tensor / std::sqrt(tensor[0] + tensor[2] + (kMinGradientMagnitude * kMinGradientMagnitude));
    }
  }
  return tensors;
}

ImageEdges find_edges(const MaskedCrop& masked_crop, const Intrinsics& camera) {
  const Image<Eigen::Array3f> tensors = compute_structure_tensors(masked_crop.image);
  std::vector<Eigen::Vector<float, 7>> edge_records;
  for (int y = kTensorWindowRadiusPx; y + kTensorWindowRadiusPx < kMaskedCropSize; y += kEdgeSampleStride) {
    for (int x = kTensorWindowRadiusPx; x + kTensorWindowRadiusPx < kMaskedCropSize; x += kEdgeSampleStride) {
      Eigen::Array3f sum = Eigen::Array3f::Zero();
      for_each_voxel({Eigen::Vector3i(-kTensorWindowRadiusPx, -kTensorWindowRadiusPx, 0),
                      Eigen::Vector3i(kTensorWindowRadiusPx, kTensorWindowRadiusPx, 0)},
                     [&](const Eigen::Vector3i& offset) {
                       const float window_weight =
                           1 - (static_cast<float>(offset.squaredNorm()) /
                                static_cast<float>((kTensorWindowRadiusPx + 1) * (kTensorWindowRadiusPx + 1)));
                       sum += std::max(window_weight, 0.0F) * tensors(x + offset.x(), y + offset.y());
                     });
      const float strength = (sum[0] + sum[2]) / static_cast<float>(kTensorWindowRadiusPx * kTensorWindowRadiusPx);
      if (strength < kMinGradientMagnitude ||
          std::hypot(sum[0] - sum[2], 2 * sum[1]) < kMinEdgeCoherence * (sum[0] + sum[2]))
        continue;
      const double angle = std::atan2(2 * sum[1], sum[0] - sum[2]) / 2;
      const Eigen::Vector3d ray = camera.unproject(x, y, 1);
      edge_records.emplace_back() << ray.normalized().cast<float>(),
          ray.cross(camera.unproject(x - std::sin(angle), y + std::cos(angle), 1)).normalized().cast<float>(),
          std::min(strength / (5 * kMinGradientMagnitude), 1.0F);
    }
  }
  if (edge_records.empty()) return {};
  const Eigen::Map<const Eigen::Matrix<float, 7, Eigen::Dynamic>> edge_matrix(edge_records.front().data(), 7,
                                                                              std::ssize(edge_records));
  return {.rays = edge_matrix.topRows<3>(),
          .plane_normals = edge_matrix.middleRows<3>(3),
          .weights = edge_matrix.row(6).transpose() / edge_matrix.row(6).sum()};
}

// Returns the weighted fraction of `edges` that are parallel to one of `axes`, within `tolerance`.
double compute_edge_alignment(const ImageEdges& edges, const Eigen::Matrix3f& axes, double tolerance) {
  const Eigen::ArrayX3f normal_cosines = edges.plane_normals.transpose() * axes;
  const Eigen::ArrayX3f ray_cosines = edges.rays.transpose() * axes;
  const Eigen::ArrayX3f squared_errors = normal_cosines.square() / (1.001F - ray_cosines.square());
  return (edges.weights / (1 + (squared_errors.col(0).min(squared_errors.col(1)).min(squared_errors.col(2)) /
                                static_cast<float>(tolerance * tolerance))))
      .sum();
}

}  // namespace

Eigen::Matrix3d align_axes_to_edges(const Eigen::Matrix3d& axes, const MaskedCrop& masked_crop,
                                    const Intrinsics& camera) {
  const ImageEdges edges = find_edges(masked_crop, masked_crop.crop.compute_intrinsics(camera, kMaskedCropSize));
  const auto rotate_axes = [&](const Eigen::Vector3d& rotation_vector) -> Eigen::Matrix3d {
    return axes * Eigen::AngleAxisd(rotation_vector.norm(), rotation_vector.normalized());
  };
  Eigen::Vector3d best_rotation = Eigen::Vector3d::Zero();
  for (int level = 0; level < 3; ++level) {
    const double angle_step = 3 * kDegree / std::pow(3, level);
    const int step_count = level == 0 ? 4 : 2;
    const Eigen::Vector3d search_center = best_rotation;
    double best_score = -1;
    // The network's yaw is less accurate than its up direction, so yaw has a wider range and a lower penalty.
    for_each_voxel({Eigen::Vector3i(-step_count, -step_count, -2 * step_count),
                    Eigen::Vector3i(step_count, step_count, 2 * step_count)},
                   [&](const Eigen::Vector3i& step_indices) {
                     const Eigen::Vector3d rotation_vector = search_center + step_indices.cast<double>() * angle_step;
                     const double score = compute_edge_alignment(edges, rotate_axes(rotation_vector).cast<float>(),
                                                                 std::max(kEdgeAngleTolerance, 0.7 * angle_step)) -
                                          (kRotationPenalty * (rotation_vector.head<2>().squaredNorm() +
                                                               (0.3 * rotation_vector.z() * rotation_vector.z())));
                     if (score <= best_score) return;
                     best_score = score;
                     best_rotation = rotation_vector;
                   });
  }
  return rotate_axes(best_rotation);
}

}  // namespace whittle
