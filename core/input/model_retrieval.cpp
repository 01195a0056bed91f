#include "core/input/model_retrieval.h"

#include <ranges>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/formats/mesh_directory.h"
#include "core/formats/mesh_files.h"
#include "core/geometry/metrics.h"
#include "core/observation/grid_fitting.h"

namespace whittle {

constexpr int kDescriptorResolution = 16;
constexpr int kDescriptorSampleCount = 256;
constexpr std::size_t kMinCandidateCount = 24;
constexpr double kMaxAnisotropy = 1.2;

// Describes a shape that is scaled to fill the unit cube by surface samples and a coarse unsigned distance field.
struct ShapeDescriptor {
  std::vector<Eigen::Vector3f> samples;
  VoxelGrid<kDescriptorResolution> distances;

  ShapeDescriptor() = default;
  explicit ShapeDescriptor(const Points& normalized_points) {
    for (const Eigen::Vector3d& point : subsample_points(normalized_points, kDescriptorSampleCount))
      samples.emplace_back(point.cast<float>());
    const KdTree tree(normalized_points);
    for_each_voxel(make_index_box(kDescriptorResolution), [&](const Eigen::Vector3i& cell) {
      const Eigen::Vector3d cell_center = ((cell.cast<double>().array() + 0.5) / kDescriptorResolution) - 0.5;
      distances(cell) = static_cast<std::int8_t>(
          kFullScale *
          std::min(2 * (normalized_points[tree.find_nearest_index(cell_center)] - cell_center).norm(), 1.0));
    });
  }

  [[nodiscard]] double compute_mean_distance(const ShapeDescriptor& other, const Eigen::Matrix3f& rotation) const {
    int sum = 0;
    for (const Eigen::Vector3f& sample : other.samples) {
      sum += distances((((rotation * sample).array() + 0.5F) * kDescriptorResolution)
                           .cast<int>()
                           .min(kDescriptorResolution - 1)
                           .max(0)
                           .matrix());
    }
    return sum / (2.0 * kFullScale * static_cast<double>(other.samples.size()));
  }
};

// The oriented bounding box of a point set, and the descriptor of the points normalized to that box.
struct NormalizedShape {
  Eigen::Isometry3d world_from_box;
  Eigen::Vector3d size;
  ShapeDescriptor descriptor;

  NormalizedShape(Points points, const Eigen::Matrix3d& axes) : world_from_box(axes) {
    for (Eigen::Vector3d& point : points) point = axes.transpose() * point;
    const Eigen::AlignedBox3d box = compute_bounds(points);
    world_from_box.translate(box.center());
    size = box.sizes().cwiseMax(0.02 * box.diagonal().norm());
    for (Eigen::Vector3d& point : points) point = (point - box.center()).cwiseQuotient(size);
    descriptor = ShapeDescriptor(points);
  }
};

namespace {

struct CandidateAlignment {
  double distance = 0;
  std::size_t entry_index = 0;
  Eigen::Affine3d world_from_model;
};

CandidateAlignment find_best_alignment(const NormalizedShape& model, const NormalizedShape& object) {
  CandidateAlignment best_alignment{.distance = 1e9, .world_from_model = Eigen::Affine3d::Identity()};
  for (int yaw_index = 0; yaw_index < 4; ++yaw_index) {
    const Eigen::Matrix3d rotation = Eigen::AngleAxisd(yaw_index * kPi / 2, Eigen::Vector3d::UnitZ()).matrix();
    const Eigen::Vector3d size = (rotation * model.size).cwiseAbs();
    const double scale = object.size.norm() / size.norm();
    const Eigen::Array3d axis_scales =
        (object.size.array() / size.array()).min(scale * kMaxAnisotropy).max(scale / kMaxAnisotropy);
    const double extent_error =
        ((axis_scales * size.array()) - object.size.array()).matrix().norm() / object.size.norm();
    const double distance =
        object.descriptor.compute_mean_distance(model.descriptor, rotation.cast<float>()) +
        model.descriptor.compute_mean_distance(object.descriptor, rotation.transpose().cast<float>()) +
        (0.4 * extent_error);
    if (distance >= best_alignment.distance) continue;
    best_alignment.distance = distance;
    best_alignment.world_from_model = object.world_from_box *
                                      Eigen::Affine3d(axis_scales.matrix().asDiagonal() * rotation) *
                                      model.world_from_box.inverse();
  }
  return best_alignment;
}

PointCloud sample_model_surface(const Mesh& mesh, int sample_count) {
  Random random(0);
  return sample_surface(mesh, sample_count, random);
}

}  // namespace

struct ModelLibrary::Entry {
  std::size_t file_index;
  NormalizedShape normalized_shape;
};

ModelLibrary::FileListing ModelLibrary::list_model_files(const std::filesystem::path& directory) {
  FileListing listing;
  std::error_code ignored_error;  // An unreadable file is reported when it is read.
  for (const std::filesystem::path& path : list_mesh_files(directory, kMaxModelCount))
    listing.emplace_back(std::filesystem::absolute(path), std::filesystem::last_write_time(path, ignored_error));
  return listing;
}

ModelLibrary::ModelLibrary(const std::filesystem::path& directory, const std::optional<Eigen::Vector3d>& up,
                           const Progress& progress)
    : up_(up), listing_(list_model_files(directory)) {
  const Points up_candidates = up ? Points{*up} : Points{Eigen::Vector3d::UnitY(), Eigen::Vector3d::UnitZ()};
  const auto paths = listing_ | std::views::keys | std::ranges::to<std::vector>();
  // The subprocess reads the next file while the descriptors of the current one are computed.
  for_each_mesh(paths, [&](std::size_t file_index, const Mesh& mesh) {
    progress(static_cast<double>(file_index) / static_cast<double>(paths.size()));
    const Points points = sample_model_surface(mesh, 1500).points;
    if (points.empty()) return;
    for (const Eigen::Vector3d& axis : up_candidates)
      entries_.push_back({.file_index = file_index, .normalized_shape = {points, fit_grid(points, axis).axes}});
  });
  if (entries_.empty()) throw InputError(directory.string() + " contains no readable OBJ, PLY, STL, OFF or glTF mesh");
}

ModelLibrary::~ModelLibrary() = default;

bool ModelLibrary::is_up_to_date(const std::filesystem::path& directory,
                                 const std::optional<Eigen::Vector3d>& up) const {
  return up == up_ && list_model_files(directory) == listing_;
}

std::vector<Retrieved> ModelLibrary::find_nearest(const Snapshot& snapshot, std::size_t max_count) const {
  if (snapshot.mesh->empty()) throw InputError("cannot retrieve similar models: the current mesh is empty");
  const SurfaceSample shape(sample_model_surface(*snapshot.mesh, 4000));
  const NormalizedShape object(shape.points, snapshot.state.grid.axes);
  std::vector<CandidateAlignment> alignments(entries_.size());
  parallel_for(alignments.size(), 64, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      alignments[i] = find_best_alignment(entries_[i].normalized_shape, object);
      alignments[i].entry_index = i;
    }
  });
  std::ranges::stable_sort(alignments, {}, &CandidateAlignment::distance);

  std::vector<std::filesystem::path> paths;
  std::vector<Eigen::Affine3d> transforms;
  for (const CandidateAlignment& alignment : alignments) {
    const std::filesystem::path& path = listing_[entries_[alignment.entry_index].file_index].first;
    if (paths.size() >= std::max(max_count, kMinCandidateCount)) break;
    if (std::ranges::contains(paths, path)) continue;
    paths.push_back(path);
    transforms.push_back(alignment.world_from_model);
  }

  const Points observed_points = subsample_points(snapshot.state.observation->surface.points, 1000);
  std::vector<Retrieved> matches;
  for_each_mesh(paths, [&](std::size_t index, const Mesh& source_mesh) {
    auto mesh = std::make_shared<const Mesh>(transform_mesh(source_mesh, transforms[index]));
    const SurfaceSample model(sample_model_surface(*mesh, 4000));
    double distance = compute_surface_metrics(model, shape).chamfer_distance;
    for (const Eigen::Vector3d& point : observed_points) {
      distance +=
          (model.find_nearest_point(point) - point).norm() / (2.0 * static_cast<double>(observed_points.size()));
    }
    matches.push_back({.path = paths[index], .mesh = std::move(mesh), .distance = distance / object.size.norm()});
  });
  std::ranges::stable_sort(matches, {}, &Retrieved::distance);
  matches.resize(std::min(max_count, matches.size()));
  return matches;
}

}  // namespace whittle
