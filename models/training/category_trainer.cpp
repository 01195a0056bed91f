#include <ATen/ops/cross_entropy_loss.h>
#include <ATen/ops/smooth_l1_loss.h>

#include <format>
#include <iomanip>
#include <sstream>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/synthesis/noise.h"
#include "core/synthesis/virtual_sensor.h"
#include "models/categories.h"
#include "models/category_network.h"
#include "models/training/optimizer.h"
#include "models/training/training_task.h"

namespace whittle {
namespace {

constexpr int kCategoryBatchSize = 32;
constexpr int kCategoryRenderSize = 96;
constexpr double kCategoryLearningRate = 0.012;

struct CategorySample {
  std::vector<float> pixels;
  PcaShapeModel::Coefficients coefficients;
  Eigen::Vector4d placement;
  std::int64_t yaw_class = 0;
};

// Blurs `depth` across depth discontinuities, but not outside the silhouette.
void box_blur_depth(Image<float>& depth, int radius_px) {
  const Image<float> original_depth = depth;
  for (int y = 0; y < depth.height; ++y) {
    for (int x = 0; x < depth.width; ++x) {
      if (original_depth(x, y) <= 0) continue;
      Eigen::Array2f sum_and_count = Eigen::Array2f::Zero();
      for (int i = 0; i < 9; ++i) {
        const float neighbor_depth =
            original_depth.get_pixel_or(x + (radius_px * ((i % 3) - 1)), y + (radius_px * ((i / 3) - 1)), 0);
        if (neighbor_depth > 0) sum_and_count += Eigen::Array2f(neighbor_depth, 1);
      }
      depth(x, y) = sum_and_count[0] / sum_and_count[1];
    }
  }
}

// Renders a depth frame with the typical artifacts of a predicted 2.5D sketch.
DepthFrame render_noisy_depth_frame(const GroundTruthScene& ground_truth, Random& random) {
  const double range_m = std::exp(random.sample_uniform(0.3, 1.5));
  DepthFrame frame = render_depth_frame(
      ground_truth, {.world_from_camera = make_orbit_pose(ground_truth.grid.center, random.sample_uniform(0, 2 * kPi),
                                                          random.sample_uniform(0, 48) * kDegree, range_m),
                     .image_size = {kCategoryRenderSize, kCategoryRenderSize},
                     .focal_px = kCategoryRenderSize * (range_m - 0.3) / 1.35,
                     .has_floor = false});
  if (random.sample_bernoulli(0.6)) box_blur_depth(frame.depth_m, random.sample_integer(1, 4));
  const auto depth_scale_error = static_cast<float>(random.sample_normal(0.12));
  const auto warp_amplitude = static_cast<float>(random.sample_uniform(0, 0.18));
  const Eigen::Vector3f noise_offset = random.sample_normal_vector(100).cast<float>();
  for (int y = 0; y < kCategoryRenderSize; ++y) {
    for (int x = 0; x < kCategoryRenderSize; ++x) {
      float& depth = frame.depth_m(x, y);
      if (depth <= 0) continue;
      depth +=
          (depth_scale_error * (depth - static_cast<float>(range_m))) +
          (warp_amplitude * (evaluate_value_noise(noise_offset + Eigen::Vector3i(x, y, 0).cast<float>() / 20) - 0.5F));
    }
  }
  return frame;
}

CategorySample make_category_sample(const PcaTrainingResult& pca_result, Random& random) {
  const RegisteredShape& registered_shape =
      pca_result.registered_shapes[random.sample_integer(0, static_cast<int>(pca_result.registered_shapes.size()) - 1)];
  Eigen::Vector3d axis_scales = random.sample_normal_vector(0.11).array().exp();
  axis_scales /= compute_bounds(registered_shape.mesh.vertices).sizes().cwiseProduct(axis_scales).norm();
  const Mesh mesh = transform_mesh(registered_shape.mesh, Eigen::Affine3d(axis_scales.asDiagonal()));
  Points fitted_vertices = registered_shape.registered_vertices;
  for (Eigen::Vector3d& vertex : fitted_vertices) vertex.array() *= axis_scales.array();

  const GroundTruthScene ground_truth = make_ground_truth_scene(mesh, 0);
  const Eigen::Vector3d rotation_noise =
      random.sample_normal_vector(3 * kDegree).cwiseProduct(Eigen::Vector3d(1, 1, 2));
  const CategoryInput input(render_noisy_depth_frame(ground_truth, random),
                            Eigen::AngleAxisd(rotation_noise.norm(), rotation_noise.normalized()).matrix());
  const Eigen::Affine3d observed_from_world = input.world_from_observed.inverse();
  const Eigen::Vector3d scaled_x_axis =
      observed_from_world.linear().col(0) / compute_bounds(mesh.vertices).sizes().maxCoeff();
  CategorySample sample{.pixels = input.pixels,
                        .coefficients = pca_result.shape_model.project_vertices(fitted_vertices),
                        .placement = {}};
  sample.placement << observed_from_world * ground_truth.grid.center, std::log(scaled_x_axis.norm());
  sample.yaw_class = (std::lround(std::atan2(scaled_x_axis.y(), scaled_x_axis.x()) / (kPi / 2)) + 4) % 4;
  return sample;
}

std::vector<CategorySample> make_category_batch(const PcaTrainingResult& pca_result, std::uint64_t seed) {
  std::vector<CategorySample> samples(kCategoryBatchSize);
  parallel_for(kCategoryBatchSize, 1, [&](std::size_t i, std::size_t /*end*/) {
    Random random((seed * kCategoryBatchSize) + i);
    try {
      samples[i] = make_category_sample(pca_result, random);
    } catch (const InputError&) {
      samples[i].pixels.clear();  // The shape was viewed edge-on.
    }
  });
  std::erase_if(samples, [](const CategorySample& sample) { return sample.pixels.empty(); });
  if (samples.empty()) {
    throw InputError(
        std::format("the meshes are too thin: none of {} rendered views has enough pixels", kCategoryBatchSize));
  }
  return samples;
}

NamedTensors compute_category_losses(const CategoryNetwork& network, const PcaShapeModel& shape_model,
                                     const std::vector<CategorySample>& samples) {
  std::vector<float> pixels;
  std::vector<float> coefficients;
  std::vector<float> placements;
  std::vector<std::int64_t> yaw_classes;
  for (const CategorySample& sample : samples) {
    pixels.insert(pixels.end(), sample.pixels.begin(), sample.pixels.end());
    coefficients.insert(coefficients.end(), sample.coefficients.begin(), sample.coefficients.end());
    placements.insert(placements.end(), sample.placement.begin(), sample.placement.end());
    yaw_classes.push_back(sample.yaw_class);
  }
  const CategoryNetwork::Output output = network.forward(make_tensor_view(
      pixels, {-1, CategoryInput::kImageSize, CategoryInput::kImageSize, CategoryInput::kChannelCount}));
  // With these weights, the coefficient error is proportional to the vertex error.
  const Eigen::RowVectorXf mode_weights =
      (shape_model.modes.colwise().norm() / std::max(shape_model.modes.norm(), 1e-9)).cast<float>();
  const Tensor coefficient_errors =
      (output.coefficients - make_tensor_view(coefficients, {-1, PcaShapeModel::kModeCount})) *
      copy_to_tensor(std::vector(mode_weights.begin(), mode_weights.end()), {-1}, at::kCPU);
  return {{"coefficients", (coefficient_errors.square().sum(1) + 1e-4).sqrt().mean()},
          {"place", 10 * at::smooth_l1_loss(output.placement, copy_to_tensor(placements, {-1, 4}, at::kCPU),
                                            at::Reduction::Mean, 0.01)},
          {"turns", 0.2 * at::cross_entropy_loss(output.yaw_logits, copy_to_tensor(yaw_classes, {-1}, at::kCPU))}};
}

}  // namespace

void train_category(const std::vector<Mesh>& meshes, const CategoryOptions& options,
                    const std::function<void(const std::string&)>& report_progress) {
  const auto format_percent = [](double fraction) { return std::format("{}%", std::lround(100 * fraction)); };
  const PcaTrainingResult pca_result = train_pca_shape_model(
      meshes, [&](double fraction) { report_progress("fitting the base mesh: " + format_percent(fraction)); });
  report_progress(std::format("the modes explain {} of the variance of {} shapes",
                              format_percent(pca_result.explained_variance_ratio),
                              pca_result.registered_shapes.size()));
  const CategoryNetwork network(std::make_shared<PcaShapeModel>(pca_result.shape_model));
  Optimizer optimizer(network.parameters());
  constexpr int kReportIntervalSteps = 250;
  LossValues mean_losses;
  for (int step = 1; step <= options.step_count; ++step) {
    const std::vector<CategorySample> samples = make_category_batch(pca_result, (options.seed << 32U) + step);
    for (const auto& [name, loss] : backpropagate(compute_category_losses(network, pca_result.shape_model, samples)))
      mean_losses[name] += loss / kReportIntervalSteps;
    optimizer.step(kCategoryLearningRate *
                   std::min({1.0, step / 30.0, 1.3 * (options.step_count - step + 1) / options.step_count}));
    if (step % kReportIntervalSteps != 0) continue;
    std::ostringstream line;
    line << "step " << step << '/' << options.step_count << std::fixed << std::setprecision(4);
    for (const auto& [name, mean] : std::exchange(mean_losses, {})) line << "  " << name << ' ' << mean;
    report_progress(line.str());
  }
  network.write_weights(options.output_path);
}

}  // namespace whittle
