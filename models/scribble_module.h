#pragma once

#include "models/u_res_net.h"

namespace whittle {

/// A batch of `ViewInput`.
struct ViewBatch {
  Tensor image;
  Tensor grid_cell_indices;
  Tensor view_cell_indices;
  Tensor half_cell_pixel_indices;
};

/// The 2D half of the scribble interaction module (Shen et al. 2020, section 3.2). It pools volume features into the
/// user's view and two orthogonal side views, encodes the strokes, propagates them to the side views by attention, and
/// extrudes all three views into features for the 3D U-ResNet.
class ScribbleModule {
 public:
  struct Output {
    Tensor extruded_features;  ///< On the lattice, with the channel count of the input `features`.
    Tensor silhouette;         ///< Logits of the corrected silhouette, [batch, y, x].
    Tensor side_silhouettes;   ///< Logits on the view's lattice, [batch, 2, depth, y or x].
  };

  ScribbleModule(ParameterStore& parameters, int channel_count);
  [[nodiscard]] Output operator()(const Tensor& features, const ViewBatch& view) const;

 private:
  Linear channel_reduction_;
  Convolution image_stem_;
  Linear pooled_stem_;
  UResNet encoder_;
  Linear silhouette_head_;
  Convolution front_head_;
  Linear side_stem_;
  UResNet side_network_;
  Linear side_head_;
  Linear extrusion_;
};

}  // namespace whittle
