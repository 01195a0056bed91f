#include "models/category_network.h"

#include <ATen/ops/from_blob.h>
#include <c10/core/GradMode.h>

#include <format>
#include <numbers>

#include "core/base/errors.h"
#include "core/base/file_system.h"
#include "core/base/random.h"
#include "models/categories.h"
#include "models/safetensors.h"

namespace whittle {
namespace {

constexpr int kPcaModeCount = PcaShapeModel::kModeCount;
constexpr double kMaxCoefficientNorm = 4.5;
constexpr int kCategoryHiddenWidth = 160;
constexpr std::array kCategoryLayerWidths{CategoryInput::kChannelCount, 32, 48, 64};
constexpr std::int64_t kMaxHalfPrecisionVertexCount =
    2048;  // Half precision represents integers exactly up to this value.

std::shared_ptr<PcaShapeModel> parse_shape_model(const NamedTensors& tensors) {
  const auto get_matrix = [&](const std::string& name, std::int64_t column_count) {
    const auto entry = tensors.find(name);
    if (entry == tensors.end() || entry->second.dim() != 2 || entry->second.size(1) != column_count ||
        !entry->second.isfinite().all().item<bool>())
      throw InputError(std::format("{} must be a finite matrix with {} columns", name, column_count));
    return entry->second;
  };
  const Tensor mean = get_matrix("space.mean", 3);
  const Tensor faces = get_matrix("space.faces", 3);
  const Tensor modes = get_matrix("space.modes", mean.numel());
  if (modes.size(0) != kPcaModeCount || faces.numel() == 0 || faces.min().item<double>() < 0 ||
      faces.max().item<double>() >= static_cast<double>(mean.size(0))) {
    throw InputError(std::format("the shape model is corrupt: expected {} modes and face indices in [0, {})",
                                 kPcaModeCount, mean.size(0)));
  }
  auto shape_model = std::make_shared<PcaShapeModel>();
  shape_model->mean = {.vertices = Points(mean.size(0)), .faces = Faces(faces.size(0))};
  shape_model->modes.resize(mean.numel(), kPcaModeCount);
  at::from_blob(shape_model->mean.vertices.data(), mean.sizes(), at::kDouble).copy_(mean);
  at::from_blob(shape_model->mean.faces.data(), faces.sizes(), at::kInt).copy_(faces);
  at::from_blob(shape_model->modes.data(), modes.sizes(), at::kDouble).copy_(modes);
  return shape_model;
}

class FileCategoryPredictor final : public CategoryPredictor {
 public:
  explicit FileCategoryPredictor(std::filesystem::path directory) : directory_(std::move(directory)) {}

  [[nodiscard]] std::vector<std::string> list_categories() const override {
    std::vector<std::string> names;
    for (const std::filesystem::path& path : list_directory(directory_)) {
      if (get_lowercase_extension(path) == ".safetensors") names.push_back(path.stem().string());
    }
    return names;
  }

  [[nodiscard]] CategoryPrediction predict_shape(const std::string& category,
                                                 const Observation& observation) const override {
    const CategoryNetwork network = CategoryNetwork::read_weights(resolve_category_path(category));
    if (!observation.frame || observation.modality() == Modality::kSilhouette)
      throw InputError("category prediction requires a photo with a 2.5D sketch, or a depth frame");
    return network.predict_category_shape(
        {observation.sketch ? *observation.sketch : *observation.frame, observation.grid.axes});
  }

 private:
  [[nodiscard]] std::filesystem::path resolve_category_path(const std::string& category) const {
    std::string bundled_names;
    for (const std::string& name : list_categories()) {
      if (name == to_lowercase(category)) return directory_ / (name + ".safetensors");
      bundled_names += name + ", ";
    }
    if (std::error_code error; std::filesystem::exists(category, error)) return category;
    throw InputError(
        std::format("category must be {}or a file written by `whittle category`, got \"{}\"", bundled_names, category));
  }

  std::filesystem::path directory_;
};

}  // namespace

CategoryInput::CategoryInput(const DepthFrame& frame, const Eigen::Matrix3d& axes)
    : pixels(static_cast<std::size_t>(kImageSize) * kImageSize * kChannelCount) {
  std::vector<Eigen::Vector2d> pixel_positions;
  Points points;
  Eigen::AlignedBox2d pixel_bounds;
  for (int y = 0; y < frame.labels.height; ++y) {
    for (int x = 0; x < frame.labels.width; ++x) {
      if (frame.labels(x, y) != PixelLabel::kObject || frame.depth_m(x, y) <= 0) continue;
      pixel_bounds.extend(pixel_positions.emplace_back(x, y));
      points.push_back(frame.unproject_pixel(x, y));
    }
  }
  if (points.size() < 10)
    throw InputError(std::format("the object has too few pixels with depth: {} found, 10 required", points.size()));
  const Eigen::Matrix3d camera_facing_axes =
      orient_axes_toward(axes, frame.world_from_camera.translation() - compute_bounds(points).center());
  for (Eigen::Vector3d& point : points) point = camera_facing_axes.transpose() * point;
  const Eigen::AlignedBox3d point_bounds = compute_robust_bounds(subsample_points(points, 2000), 0.01);
  const double diagonal = std::max(point_bounds.diagonal().norm(), 1e-9);
  world_from_observed =
      Eigen::Affine3d(camera_facing_axes) * Eigen::Translation3d(point_bounds.center()) * Eigen::Scaling(diagonal);

  const double cell_size_px = (pixel_bounds.sizes().maxCoeff() + 1) / kImageSize;
  Eigen::Map<Eigen::Matrix4Xf> cell_sums(pixels.data(), kChannelCount,
                                         static_cast<Eigen::Index>(kImageSize) * kImageSize);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Eigen::Array2i cell =
        (((pixel_positions[i] - pixel_bounds.center()).array() / cell_size_px) + (kImageSize / 2.0))
            .cast<int>()
            .min(kImageSize - 1)
            .max(0);
    cell_sums.col((cell.y() * kImageSize) + cell.x()) +=
        (Eigen::Vector4f() << 1, (4 * (points[i] - point_bounds.center()) / diagonal).cast<float>()).finished();
  }
  for (auto cell_sum : cell_sums.colwise()) {
    cell_sum.tail<3>() /= std::max(cell_sum[0], 1.0F);
    cell_sum[0] = std::min(2 * cell_sum[0] / static_cast<float>(cell_size_px * cell_size_px), 1.0F);
  }
}

CategoryNetwork::CategoryNetwork(std::shared_ptr<const PcaShapeModel> shape_model)
    : shape_model_(std::move(shape_model)),
      parameters_(at::TensorOptions(at::kFloat), 0),
      hidden_(parameters_, "hidden", 16 * kCategoryLayerWidths.back(), kCategoryHiddenWidth, std::numbers::sqrt2),
      head_(parameters_, "head", kCategoryHiddenWidth, kPcaModeCount + 8, 0.1) {
  for (std::size_t i = 1; i < kCategoryLayerWidths.size(); ++i) {
    const std::string name = std::format("level{}", i);
    Convolution::Options layer_options{.domain = ConvolutionDomain::kImage,
                                       .in_channels = kCategoryLayerWidths[i - 1],
                                       .out_channels = kCategoryLayerWidths[i],
                                       .should_downsample = true,
                                       .gain = std::numbers::sqrt2};
    layers_.emplace_back(parameters_, name + ".shrink", layer_options);
    layer_options.in_channels = layer_options.out_channels;
    layer_options.should_downsample = false;
    layers_.emplace_back(parameters_, name + ".mix", layer_options);
  }
}

CategoryNetwork CategoryNetwork::read_weights(const std::filesystem::path& path) {
  const NamedTensors tensors = read_safetensors(path);
  try {
    CategoryNetwork network(parse_shape_model(tensors));
    network.parameters_.assign_values(tensors);
    return network;
  } catch (const InputError& error) {
    throw InputError(std::format("{} is not a category file: {}", path.string(), error.what()));
  }
}

void CategoryNetwork::write_weights(const std::filesystem::path& path) const {
  PcaShapeModel shape_model = *shape_model_;
  const auto vertex_count = std::ssize(shape_model.mean.vertices);
  NamedTensors tensors = parameters_.named_tensors();
  tensors["space.mean"] = at::from_blob(shape_model.mean.vertices.data(), {vertex_count, 3}, at::kDouble);
  tensors["space.faces"] =
      at::from_blob(shape_model.mean.faces.data(), {std::ssize(shape_model.mean.faces), 3}, at::kInt);
  tensors["space.modes"] = at::from_blob(shape_model.modes.data(), {kPcaModeCount, 3 * vertex_count}, at::kDouble);
  write_safetensors(tensors, vertex_count <= kMaxHalfPrecisionVertexCount ? at::kHalf : at::kFloat, path);
}

CategoryNetwork::Output CategoryNetwork::forward(const Tensor& images) const {
  Tensor features = images;
  for (const Convolution& layer : layers_) features = layer(features).relu();
  const Tensor output = head_(hidden_(features.flatten(1)).relu());
  return {.coefficients = output.narrow(1, 0, kPcaModeCount),
          .yaw_logits = output.narrow(1, kPcaModeCount, 4),
          .placement = output.narrow(1, kPcaModeCount + 4, 4) / 8};
}

CategoryPrediction CategoryNetwork::predict_category_shape(const CategoryInput& input) const {
  const c10::NoGradGuard no_gradients;
  const Output output = forward(make_tensor_view(
      input.pixels, {1, CategoryInput::kImageSize, CategoryInput::kImageSize, CategoryInput::kChannelCount}));
  CategoryPrediction prediction{.shape_model = shape_model_};
  Eigen::Vector4d placement;
  at::from_blob(prediction.coefficients.data(), {1, kPcaModeCount}, at::kDouble).copy_(output.coefficients);
  at::from_blob(placement.data(), {1, 4}, at::kDouble).copy_(output.placement);
  if (!prediction.coefficients.allFinite() || !placement.allFinite())
    throw InputError("the category weights produced non-finite values; rebuild them with `whittle category`");
  // An out-of-distribution image can yield coefficients outside the range of real shapes.
  prediction.coefficients /= std::max(1.0, prediction.coefficients.norm() / kMaxCoefficientNorm);
  prediction.world_from_shape =
      input.world_from_observed * Eigen::Translation3d(placement.head<3>()) * Eigen::Scaling(std::exp(placement[3])) *
      Eigen::AngleAxisd(output.yaw_logits.argmax().item<double>() * kPi / 2, Eigen::Vector3d::UnitZ());
  return prediction;
}

std::shared_ptr<const CategoryPredictor> load_categories(const std::filesystem::path& directory) {
  return std::make_shared<FileCategoryPredictor>(directory);
}

}  // namespace whittle
