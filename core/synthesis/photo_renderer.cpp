#include "core/synthesis/photo_renderer.h"

#include "core/geometry/connected_components.h"
#include "core/geometry/rasterizer.h"
#include "core/synthesis/materials.h"
#include "core/synthesis/noise.h"

namespace whittle {
namespace {

constexpr int kLightShadowMapSize = 128;

// The shading inputs at the surface point of one pixel.
struct ShadingPoint {
  Eigen::Vector3f point;
  Eigen::Vector3f normal;
  Eigen::Vector3f bumped_normal;
  Eigen::Vector3f view_direction;
};

class SceneLight {
 public:
  SceneLight(const GroundTruthScene& ground_truth, const Eigen::Vector3d& light_direction, double intensity,
             bool casts_shadows, Random& random)
      : color_((intensity * random.sample_normal_vector(casts_shadows ? 0.1 : 0).array().exp()).cast<float>()),
        penumbra_px_(static_cast<float>(random.sample_uniform(0.5, 4))),
        diffuse_wrap_(static_cast<float>(
            random.sample_bernoulli(casts_shadows ? 0.3 : 0.7) ? random.sample_uniform(0.2, 1.6) : 0)) {
    const double distance_m = random.sample_uniform(1.8, 6);
    const Eigen::Isometry3d world_from_light =
        make_orbit_pose(ground_truth.grid.center, std::atan2(light_direction.y(), light_direction.x()),
                        std::asin(light_direction.normalized().z()), distance_m);
    position_ = world_from_light.translation().cast<float>();
    distance_m_ = static_cast<float>(distance_m);
    if (!casts_shadows) return;
    const double focal_px = kLightShadowMapSize * distance_m / 1.9;
    light_from_world_ = world_from_light.inverse().cast<float>();
    focal_px_ = static_cast<float>(focal_px);
    shadow_map_ =
        rasterize_mesh(
            ground_truth.mesh, world_from_light,
            {.fx = focal_px, .fy = focal_px, .cx = kLightShadowMapSize / 2.0, .cy = kLightShadowMapSize / 2.0},
            {kLightShadowMapSize, kLightShadowMapSize})
            .depth;
  }

  [[nodiscard]] Eigen::Array3f compute_radiance(const ShadingPoint& shading_point, const Material& material,
                                                const Eigen::Array3f& albedo, const Eigen::Array2f& jitter) const {
    const Eigen::Vector3f offset = shadow_map_.empty() ? position_ : Eigen::Vector3f(position_ - shading_point.point);
    const Eigen::Vector3f light_direction = offset.normalized();
    const float diffuse = (shading_point.bumped_normal.dot(light_direction) + diffuse_wrap_) / (1 + diffuse_wrap_);
    if (diffuse <= 0) return Eigen::Array3f::Zero();
    float specular = 0;
    if (material.specular_strength > 0) {
      const float half_vector_deviation =
          1 - shading_point.bumped_normal.dot((light_direction + shading_point.view_direction).normalized());
      specular = material.specular_strength * std::exp(-material.shininess * half_vector_deviation);
    }
    const float attenuation = shadow_map_.empty() ? 1
                                                  : compute_visibility(shading_point, jitter) * distance_m_ *
                                                        distance_m_ / offset.squaredNorm();
    return attenuation * color_ * ((diffuse * albedo) + specular);
  }

 private:
  [[nodiscard]] float compute_visibility(const ShadingPoint& shading_point, Eigen::Array2f jitter) const {
    const Eigen::Vector3f point_in_light =
        light_from_world_ * (shading_point.point + (0.012F + (0.007F * penumbra_px_)) * shading_point.normal);
    const Eigen::Array2f center_px =
        (focal_px_ * point_in_light.head<2>().array() / point_in_light.z()) + ((kLightShadowMapSize + 1) / 2.0F);
    constexpr int kTapCount = 6;
    float lit_count = 0;
    for (int tap_index = 1; tap_index <= kTapCount; ++tap_index) {
      const Eigen::Array2i pixel =
          (center_px + (penumbra_px_ * static_cast<float>(tap_index) / kTapCount * jitter)).cast<int>();
      lit_count +=
          shadow_map_.get_pixel_or(pixel.x(), pixel.y(), point_in_light.z()) > point_in_light.z() - 0.02F ? 1 : 0;
      jitter =
          Eigen::Array2f((-0.737F * jitter.x()) - (0.676F * jitter.y()), (0.676F * jitter.x()) - (0.737F * jitter.y()));
    }
    return lit_count / kTapCount;
  }

  Eigen::Array3f color_;
  float penumbra_px_;   // The filter radius in the shadow map.
  float diffuse_wrap_;  // Wrap lighting past the terminator, which approximates an area light.
  Eigen::Vector3f position_;
  float distance_m_ = 1;
  Eigen::Isometry3f light_from_world_ = Eigen::Isometry3f::Identity();
  float focal_px_ = 1;
  Image<float> shadow_map_;
};

std::vector<SceneLight> make_scene_lights(const GroundTruthScene& ground_truth, const Eigen::Vector3d& camera_position,
                                          bool is_cad_style, Random& random) {
  std::vector<SceneLight> lights;
  const int light_count = is_cad_style ? 1 : random.sample_integer(1, 4);
  for (int i = 0; i < light_count; ++i) {
    Eigen::Vector3d light_direction = random.sample_normal_vector().normalized();
    light_direction.z() = std::abs(light_direction.z()) + random.sample_uniform(0, 0.5);
    if (random.sample_bernoulli(is_cad_style ? 0.3 : 0.6))
      light_direction += random.sample_uniform(0.3, 2) * (camera_position - ground_truth.grid.center).normalized();
    lights.emplace_back(ground_truth, light_direction, random.sample_uniform(0.3, 1.6) / light_count, !is_cad_style,
                        random);
  }
  return lights;
}

std::vector<Material> make_scene_materials(bool is_cad_style, Random& random) {
  std::vector<Material> materials(is_cad_style && random.sample_bernoulli(0.8) ? 1 : random.sample_integer(1, 4));
  for (Material& material : materials)
    material = is_cad_style ? make_solid_material(random) : make_random_material(random);
  return materials;
}

// Connected components of similar height and size, such as legs, tend to get the same material index.
std::vector<int> assign_vertex_materials(const Mesh& mesh, int material_count, Random& random) {
  std::vector<int> labels = label_mesh_components(mesh);
  std::vector<Eigen::AlignedBox3d> component_bounds(std::ranges::max(labels) + 1);
  for (std::size_t i = 0; i < labels.size(); ++i) component_bounds[labels[i]].extend(mesh.vertices[i]);
  const Eigen::Vector3d phase = random.sample_normal_vector(50);
  for (int& label : labels) {
    const Eigen::Vector3d features(5 * component_bounds[label].center().z(), 6 * component_bounds[label].sizes().z(),
                                   2 * component_bounds[label].diagonal().norm());
    label = static_cast<int>(4 * evaluate_value_noise((features + phase).cast<float>()) *
                             static_cast<float>(material_count)) %
            material_count;
  }
  return labels;
}

// A region of the object with another material, such as a blanket or a label, whose boundary is not a geometric edge.
struct MaterialPatch {
  Material material;
  Eigen::Vector3f center;
  float radius;

  MaterialPatch(const GroundTruthScene& ground_truth, bool is_enabled, Random& random)
      : material(make_random_material(random)),
        center((ground_truth.grid.center + random.sample_normal_vector(0.2)).cast<float>()),
        radius(static_cast<float>(is_enabled ? random.sample_uniform(0.15, 0.5) : 0)) {
    material.bump_strength = static_cast<float>(random.sample_uniform(0.3, 2.2));
  }

  [[nodiscard]] bool contains_point(const Eigen::Vector3f& point) const {
    const float center_distance = (point - center).norm();
    return center_distance < 1.3F * radius &&
           center_distance < radius * (0.7F + (0.6F * evaluate_value_noise(5 * point)));
  }
};

Image<Eigen::Array3f> make_cluttered_background(const Eigen::Vector2i& image_size, Random& random) {
  Image<Eigen::Array3f> background(image_size.x(), image_size.y(), make_solid_material(random).base_color);
  for (int remaining_count = random.sample_integer(0, 12); remaining_count > 0; --remaining_count) {
    const Eigen::Array3f color = make_solid_material(random).base_color;
    const auto [left, right] =
        std::minmax({random.sample_integer(0, image_size.x()), random.sample_integer(0, image_size.x())});
    const auto [top, bottom] =
        std::minmax({random.sample_integer(0, image_size.y()), random.sample_integer(0, image_size.y())});
    for (int y = top; y < bottom; ++y) std::fill(&background(0, y) + left, &background(0, y) + right, color);
  }
  return background;
}

// Applies exposure, blur, tone mapping and sensor noise to `radiance`. The exposure is metered within `mask`.
Image<Rgb> simulate_camera_response(const Image<Eigen::Array3f>& radiance, const Mask& mask, bool is_cad_style,
                                    Random& random) {
  double radiance_sum = 1e-6;
  double mask_pixel_count = 1e-6;
  for (std::size_t i = 0; i < mask.pixels.size(); ++i) {
    radiance_sum += mask.pixels[i] * static_cast<double>(radiance.pixels[i].maxCoeff());
    mask_pixel_count += mask.pixels[i];
  }
  const auto gain =
      static_cast<float>(std::pow(0.35 * mask_pixel_count / radiance_sum, random.sample_uniform(0.1, 0.8)) *
                         std::exp(random.sample_normal(0.2)));
  const auto blur_weight =
      static_cast<float>(is_cad_style && random.sample_bernoulli(0.6) ? 0 : random.sample_uniform(0.05, 0.2));
  const auto noise_amplitude = static_cast<float>(is_cad_style ? 0 : random.sample_uniform(0, 14));
  const bool is_linear = is_cad_style && random.sample_bernoulli(0.6);
  std::minstd_rand noise_engine(random.engine()());
  Image<Rgb> photo(radiance.width, radiance.height);
  for (int y = 0; y < radiance.height; ++y) {
    for (int x = 0; x < radiance.width; ++x) {
      const Eigen::Array3f& center_radiance = radiance(x, y);
      const Eigen::Array3f neighbor_sum =
          radiance.get_pixel_or(x - 1, y, center_radiance) + radiance.get_pixel_or(x + 1, y, center_radiance) +
          radiance.get_pixel_or(x, y - 1, center_radiance) + radiance.get_pixel_or(x, y + 1, center_radiance);
      const Eigen::Array3f exposed =
          (gain * (center_radiance + (blur_weight * (neighbor_sum - (4 * center_radiance))))).max(0.0F);
      const Eigen::Array3f tone_mapped = is_linear ? Eigen::Array3f(1.4F * exposed / (1 + (0.4F * exposed)))
                                                   : Eigen::Array3f((1.3F * exposed / (1 + (0.4F * exposed))).sqrt());
      photo(x, y) =
          to_rgb((255 * tone_mapped) + (noise_amplitude * ((static_cast<float>(noise_engine() % 256) / 255) - 0.5F)));
    }
  }
  return photo;
}

}  // namespace

SmoothNormals::SmoothNormals(const Mesh& mesh) : mesh_(mesh), incident_faces_(mesh.vertices.size()) {
  for (const Eigen::Vector3i& corners : mesh.faces) {
    for (const int vertex_index : corners)
      incident_faces_[vertex_index].push_back(static_cast<int>(area_normals_.size()));
    area_normals_.push_back(compute_area_normal(mesh, corners));
  }
}

Eigen::Vector3d SmoothNormals::compute_corner_normal(int vertex_index, const Eigen::Vector3d& face_normal) const {
  constexpr double kMinSmoothCosine = 0.8;
  Eigen::Vector3d normal_sum = Eigen::Vector3d::Zero();
  for (const int face_index : incident_faces_[vertex_index]) {
    const Eigen::Vector3d& normal = area_normals_[face_index];
    if (normal.dot(face_normal) > kMinSmoothCosine * normal.norm()) normal_sum += normal;
  }
  return normal_sum.normalized();
}

Eigen::Vector3d SmoothNormals::interpolate_normal(int face_index, const Eigen::Vector3d& point,
                                                  const Eigen::Vector3d& camera_position) const {
  const Eigen::Vector3i& corners = mesh_.faces[face_index];
  const Eigen::Vector3d face_normal = area_normals_[face_index].normalized();
  Eigen::Vector3d normal_sum = 1e-12 * face_normal;
  for (int i = 0; i < 3; ++i) {
    const Eigen::Vector3d opposite_area_normal =
        (mesh_.vertices[corners[(i + 1) % 3]] - point).cross(mesh_.vertices[corners[(i + 2) % 3]] - point);
    normal_sum += std::abs(opposite_area_normal.dot(face_normal)) * compute_corner_normal(corners[i], face_normal);
  }
  return (face_normal.dot(camera_position - point) < 0 ? -1 : 1) * normal_sum.normalized();
}

Image<Rgb> render_photo(const GroundTruthScene& ground_truth, const View& view, const Eigen::Vector2i& image_size,
                        Mask& mask, Random& random) {
  const Mesh& mesh = ground_truth.mesh;
  const Intrinsics& intrinsics = view.intrinsics.value();
  const Eigen::Vector3d camera_position = view.world_from_camera.translation();
  const bool is_cad_style = random.sample_bernoulli(0.22);
  const bool is_flat_shaded = is_cad_style && random.sample_bernoulli(0.7);
  const std::vector<Material> materials = make_scene_materials(is_cad_style, random);
  const std::vector<int> material_indices = assign_vertex_materials(mesh, static_cast<int>(materials.size()), random);
  const MaterialPatch patch(ground_truth, !is_cad_style && random.sample_bernoulli(0.3), random);
  const std::vector<SceneLight> lights = make_scene_lights(ground_truth, camera_position, is_cad_style, random);
  const auto ambient = static_cast<float>((is_cad_style ? 0.1 : 0.015) + (0.35 * std::pow(random.sample_uniform(), 2)));
  const auto hemisphere_weight =
      static_cast<float>(is_cad_style && random.sample_bernoulli(0.6) ? 0 : random.sample_uniform(0, 0.7));
  const SmoothNormals normals(mesh);
  const Eigen::Matrix3f object_from_world = ground_truth.grid.axes.transpose().cast<float>();

  const RasterBuffers raster = rasterize_mesh(mesh, view.world_from_camera, intrinsics, image_size);
  Image<Eigen::Array3f> radiance = make_cluttered_background(image_size, random);
  mask = Mask(image_size.x(), image_size.y());
  Eigen::Vector2f jitter = Eigen::Vector2f::UnitX();
  const Eigen::Matrix2f jitter_rotation = Eigen::Rotation2Df(1).matrix();
  for (int y = 0; y < image_size.y(); ++y) {
    for (int x = 0; x < image_size.x(); ++x) {
      const int face_index = raster.face_index(x, y);
      if (face_index < 0) continue;
      const Eigen::Vector3d point = view.world_from_camera * intrinsics.unproject(x, y, raster.depth(x, y));
      Eigen::Vector3d normal = is_flat_shaded ? compute_area_normal(mesh, mesh.faces[face_index]).normalized()
                                              : normals.interpolate_normal(face_index, point, camera_position);
      if (is_flat_shaded && normal.dot(camera_position - point) < 0) normal = -normal;
      const Material& material = patch.contains_point(point.cast<float>())
                                     ? patch.material
                                     : materials[material_indices[mesh.faces[face_index][0]]];
      const Eigen::Vector3f point_in_object = object_from_world * point.cast<float>();
      const ShadingPoint shading_point{.point = point.cast<float>(),
                                       .normal = normal.cast<float>(),
                                       .bumped_normal = material.perturb_normal(normal.cast<float>(), point_in_object),
                                       .view_direction = (camera_position - point).normalized().cast<float>()};
      const Eigen::Array3f albedo = material.compute_albedo(point_in_object);
      Eigen::Array3f pixel_radiance = ambient * (1 + (hemisphere_weight * shading_point.bumped_normal.z())) * albedo;
      jitter = jitter_rotation * jitter;
      for (const SceneLight& light : lights)
        pixel_radiance += light.compute_radiance(shading_point, material, albedo, jitter);
      radiance(x, y) = pixel_radiance;
      mask(x, y) = 1;
    }
  }
  return simulate_camera_response(radiance, mask, is_cad_style, random);
}

}  // namespace whittle
