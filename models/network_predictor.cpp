#include "models/network_predictor.h"

#include <c10/core/GradMode.h>

#include "models/lazy.h"
#include "models/safetensors.h"
#include "models/shape_network.h"
#include "models/sketch_network.h"

namespace whittle {
namespace {

class NetworkPredictor final : public ShapePredictor {
 public:
  NetworkPredictor(std::shared_ptr<const ShapeNetwork> network, std::vector<CompensationStage> disabled_stages)
      : network_(std::move(network)),

        disabled_stages_(std::move(disabled_stages)) {}

  [[nodiscard]] ShapePrediction predict_volume(const ShapeState& state) const override {
    const c10::NoGradGuard no_gradients;
    return network_->decode_prediction(network_->forward(network_->make_input({state})), 0, state);
  }

  [[nodiscard]] Points predict_vertex_displacements(const ShapeState& state,
                                                    const SurfaceMesh& surface) const override {
    const c10::NoGradGuard no_gradients;
    return to_points(network_->vox2mesh()(state, surface), surface.mesh.vertices.size());
  }

  [[nodiscard]] Points predict_cage_displacements(const ShapeState& state, const Cage& cage,
                                                  const Eigen::Vector3d& displacement) const override {
    const c10::NoGradGuard no_gradients;
    return to_points(network_->point_module()(state, cage, displacement), cage.corners.size());
  }

  [[nodiscard]] PipelineOptions get_pipeline_options(const ShapeState& state) const override {
    return make_pipeline_options(state, disabled_stages_);
  }

 private:
  std::shared_ptr<const ShapeNetwork> network_;
  std::vector<CompensationStage> disabled_stages_;
};

class NetworkSketchPredictor final : public SketchPredictor {
 public:
  NetworkSketchPredictor(const std::filesystem::path& weights_path, PathResolver resolve_dinov2_path,
                         DeviceChoice device)
      : network_([weights_path, dinov2 = std::move(resolve_dinov2_path), device] {
          SketchNetwork network(dinov2(), make_tensor_options(device));
          network.parameters().assign_values(read_safetensors(weights_path));
          return network;
        }) {}

  [[nodiscard]] Sketch predict_sketch(const MaskedCrop& crop) const override {
    return (*network_).predict_sketch(crop);
  }

 private:
  Lazy<SketchNetwork> network_;
};

}  // namespace

std::shared_ptr<const ShapePredictor> make_predictor(std::shared_ptr<const ShapeNetwork> network,

                                                     std::vector<CompensationStage> disabled_stages) {
  return std::make_shared<NetworkPredictor>(std::move(network), std::move(disabled_stages));
}

std::shared_ptr<const SketchPredictor> load_sketch_predictor(const std::filesystem::path& weights_path,
                                                             PathResolver resolve_dinov2_path, DeviceChoice device) {
  return std::make_shared<NetworkSketchPredictor>(weights_path, std::move(resolve_dinov2_path), device);
}

std::shared_ptr<const ShapePredictor> load_predictor(const std::filesystem::path& weights_path, DeviceChoice device,

                                                     std::vector<CompensationStage> disabled_stages) {
  const at::TensorOptions options = make_tensor_options(device);
  const NamedTensors tensors = read_safetensors(weights_path);
  auto network = std::make_shared<ShapeNetwork>(options, 0, tensors);
  network->parameters().assign_values(tensors);
  return make_predictor(std::move(network), std::move(disabled_stages));
}

}  // namespace whittle
