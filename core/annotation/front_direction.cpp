#include "core/annotation/front_direction.h"

#include <format>

#include "core/base/errors.h"
#include "core/base/random.h"
#include "core/base/strings.h"

namespace whittle {
namespace {

constexpr double kMaxFrontElevationDegrees = 80;

}  // namespace

Snapshot set_front_direction(Snapshot snapshot, const SetFront& request) {
  auto observation = std::make_shared<Observation>(*snapshot.state.observation);
  const Eigen::Matrix3d& axes = observation->grid.axes;
  const Eigen::Vector3d direction = request.direction.stableNormalized();
  const Eigen::Vector3d horizontal_direction = direction - (direction.dot(axes.col(2)) * axes.col(2));
  if (!(horizontal_direction.norm() >= std::cos(kMaxFrontElevationDegrees * kDegree))) {
    throw InputError(std::format("the front direction must be nonzero and within {} degrees of horizontal, got [{}]",
                                 kMaxFrontElevationDegrees, join_values(request.direction, ", ")));
  }
  const Eigen::Vector3d front = horizontal_direction.normalized();
  const Eigen::Vector3d nearest_axis = orient_axes_toward(axes, front).col(0);
  const bool is_snapped =
      request.should_snap && front.dot(nearest_axis) >= std::cos(SetFront::kMaxSnapDegrees * kDegree);
  observation->front = is_snapped ? nearest_axis : front;
  snapshot.state.observation = std::move(observation);
  return snapshot;
}

Observation inherit_front_direction(Observation observation, const Observation& previous) {
  if (!previous.front) return observation;
  const bool is_along_axis = orient_axes_toward(previous.grid.axes, *previous.front).col(0).isApprox(*previous.front);
  observation.front = is_along_axis ? Eigen::Vector3d(orient_axes_toward(observation.grid.axes, *previous.front).col(0))
                                    : *previous.front;
  return observation;
}

}  // namespace whittle
