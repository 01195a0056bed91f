#pragma once

#include <optional>

#include "core/annotation/constraints/pipeline.h"
#include "models/decoder.h"
#include "models/point_module.h"
#include "models/scribble_module.h"
#include "models/spherical_network.h"
#include "models/vox2mesh.h"

namespace whittle {

/// All shape networks. One 3D U-ResNet computes both the initial prediction, conditioned on the spherical network, and
/// the scribble corrections, conditioned on the scribble module. Two graph networks operate on the mesh.
class ShapeNetwork {
 public:
  struct Input {
    Tensor volume;
    Tensor sphere;    ///< Defined only for an initial prediction.
    ViewBatch views;  ///< Defined only for a scribble round.
  };
  struct Output {
    Tensor features;  ///< The batched input of the decoder.
    Tensor sphere;    ///< The inpainted spherical map; defined only for an initial prediction.
    std::optional<ScribbleModule::Output> views;
  };

  /// Creates an untrained network; `parameters().assign_values` loads weights. The 3D U-ResNet has the level sizes
  /// found in `reference_weights`, or the default sizes if there are none. Throws `InputError` if the sizes are
  /// unsupported.
  explicit ShapeNetwork(const at::TensorOptions& options, std::uint64_t seed = 0,
                        const NamedTensors& reference_weights = {});

  /// Precondition: either all of `states` have scribbles, or none has.
  [[nodiscard]] Input make_input(const std::vector<ShapeState>& states) const;
  [[nodiscard]] Output forward(const Input& input) const;

  /// Returns the prediction for `state`, which is element `batch_index` of the batch that produced `output`.
  [[nodiscard]] ShapePrediction decode_prediction(const Output& output, int batch_index, const ShapeState& state) const;

  [[nodiscard]] const ParameterStore& parameters() const { return parameters_; }
  [[nodiscard]] const SdfDecoder& decoder() const { return decoder_; }
  [[nodiscard]] const Vox2Mesh& vox2mesh() const { return vox2mesh_; }
  [[nodiscard]] const PointModule& point_module() const { return point_module_; }

 private:
  ParameterStore parameters_;
  Linear stem_;
  SphericalNetwork spherical_network_;
  Linear sphere_projection_;
  ScribbleModule scribble_module_;
  UResNet body_;
  Linear head_;
  SdfDecoder decoder_;
  Vox2Mesh vox2mesh_;
  PointModule point_module_;
};

}  // namespace whittle
