#include <ATen/ops/zeros.h>

#include "core/synthesis/sample_scene.h"
#include "models/network_predictor.h"
#include "models/safetensors.h"
#include "models/shape_network.h"
#include "tests/support.h"

namespace whittle::test {
namespace {

// Returns the parameters of a 3D U-ResNet with `levels`.
NamedTensors make_body_parameters(const std::vector<UResNet::Level>& levels) {
  ParameterStore parameters(at::TensorOptions(at::kFloat), 0);
  const UResNet body(parameters, "body", ConvolutionDomain::kVolume, levels);
  return parameters.named_tensors();
}

TEST(LevelSizes, AreReadFromTheWeightsFile) {
  const TestDirectory directory;
  // The level sizes of version 0.4.1, and a smaller configuration.
  for (const std::vector<UResNet::Level>& levels :
       {std::vector<UResNet::Level>{{32, 1, 1}, {64, 1, 2}, {96, 1, 1}, {96, 1, 1}}, {{32, 1, 0}, {16, 2, 1}}}) {
    const NamedTensors body = make_body_parameters(levels);
    const ShapeNetwork network(at::TensorOptions(at::kFloat), 0, body);
    for (const auto& [name, tensor] : body)
      EXPECT_EQ(network.parameters().named_tensors().at(name).sizes(), tensor.sizes());
    write_safetensors(network.parameters().named_tensors(), at::kHalf, directory / "weights.safetensors");
    const auto predictor = load_predictor(directory / "weights.safetensors", DeviceChoice::kCpu);
    EXPECT_NO_THROW(
        (void)predictor->predict_volume(make_initial_state(std::make_shared<Observation>(observe_sample_scene()))));
  }
}

TEST(LevelSizes, UnsupportedSizesAreRejectedBeforeAllocation) {
  const auto construct_network = [](const NamedTensors& weights) {
    const ShapeNetwork network(at::TensorOptions(at::kFloat), 0, weights);
  };
  EXPECT_TRUE(
      throws_input_error([&] { construct_network(make_body_parameters({{16, 1, 1}})); }, "begin with 32 channels"));
  EXPECT_TRUE(throws_input_error([&] { construct_network({{"body.0.down0.first.weight", at::zeros({100'000})}}); },
                                 "must have the shape"));
}

}  // namespace
}  // namespace whittle::test
