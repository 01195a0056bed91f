#include "core/formats/detail/geometry_json.h"

namespace whittle {

Intrinsics parse_intrinsics(const JsonField& field) {
  const Eigen::Vector4d values = field.get_vector<4>();
  field.check_constraint(values.head<2>().minCoeff() > 0, "[fx, fy, cx, cy], with positive focal lengths");
  return {.fx = values[0], .fy = values[1], .cx = values[2], .cy = values[3]};
}

Eigen::Matrix4d parse_matrix(const JsonField& field) {
  const std::vector<JsonField> rows = field.get_elements();
  field.check_constraint(rows.size() == 4, "four rows of four numbers");
  Eigen::Matrix4d matrix;
  for (int i = 0; i < 4; ++i) matrix.row(i) = rows[i].get_vector<4>();
  return matrix;
}

View parse_view(const JsonField& field, const std::optional<View>& photo_view) {
  if (field.is_string()) {
    field.check_constraint(field.get_string() == "photo", R"(an object or "photo")");
    if (!photo_view)
      throw InputError(R"(the view "photo" is unavailable: the object was not created from a photo or a depth frame)");
    return *photo_view;
  }
  if (field.has_key("pose")) {
    return {.world_from_camera = to_rigid_pose(parse_matrix(field["pose"])),
            .intrinsics = parse_intrinsics(field["intrinsics"])};
  }
  const Eigen::Vector3d right = field["right"].get_vector<3>();
  const Eigen::Vector3d up = field["up"].get_vector<3>();
  field.check_constraint(
      std::abs(right.norm() - 1) < 0.01 && std::abs(up.norm() - 1) < 0.01 && std::abs(right.dot(up)) < 0.01,
      R"(given by unit vectors "right" and "up" at right angles)");
  return {.world_from_camera = to_rigid_pose(
              camera_pose(field["center"].get_vector<3>(), right.normalized(), up.normalized()).matrix())};
}

Json to_json(const Eigen::Matrix4d& matrix) {
  return {to_json_array(matrix.row(0)), to_json_array(matrix.row(1)), to_json_array(matrix.row(2)),
          to_json_array(matrix.row(3))};
}

Json to_json(const View& view) {
  const Eigen::Matrix4d pose = view.world_from_camera.matrix();
  if (const std::optional<Intrinsics>& intrinsics = view.intrinsics) {
    return {{"pose", to_json(pose)}, {"intrinsics", {intrinsics->fx, intrinsics->fy, intrinsics->cx, intrinsics->cy}}};
  }
  const auto serialize_column = [&](int index, double sign) {
    return to_json_array(Eigen::Vector3d(sign * pose.col(index).head<3>()));
  };
  return {{"center", serialize_column(3, 1)}, {"right", serialize_column(0, 1)}, {"up", serialize_column(1, -1)}};
}

}  // namespace whittle
