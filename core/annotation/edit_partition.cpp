#include "core/annotation/edit_partition.h"

namespace whittle {
namespace {

constexpr int kPartSamplePointCount = 2000;

// Returns the index of the element of `parts` that minimizes `compute_distance`.
std::size_t find_nearest_part(const std::vector<Points>& parts, const auto& compute_distance) {
  return std::ranges::min_element(parts, {}, compute_distance) - parts.begin();
}

std::size_t find_part_near_point(const std::vector<Points>& parts, const Eigen::Vector3d& point) {
  return find_nearest_part(
      parts, [&](const Points& part) { return (part[find_nearest_point_index(part, point)] - point).norm(); });
}

std::size_t find_part_near_stroke(const std::vector<Points>& parts, const View& view, const Stroke& stroke) {
  return find_nearest_part(parts, [&](const Points& part) {
    Points projected = view.project(part);
    for (Eigen::Vector3d& point : projected) point.z() = 0;
    double distance_sum = 0;
    for (const Eigen::Vector2d& point : stroke.points) {
      const Eigen::Vector3d query(point.x(), point.y(), 0);
      distance_sum += (projected[find_nearest_point_index(projected, query)] - query).norm();
    }
    return distance_sum;
  });
}

void partition_scribble(const std::shared_ptr<const EditRecord>& edit, const std::vector<Points>& parts,
                        std::vector<Edits>& partition) {
  const auto& scribble = std::get<Scribble>(edit->change);
  std::vector<std::vector<Stroke>> strokes(parts.size());
  for (const Stroke& stroke : scribble.strokes) {
    if (stroke.mode == StrokeMode::kErase) {
      for (std::vector<Stroke>& part_strokes : strokes) part_strokes.push_back(stroke);
    } else {
      strokes[find_part_near_stroke(parts, scribble.view, stroke)].push_back(stroke);
    }
  }
  for (std::size_t part_index = 0; part_index < parts.size(); ++part_index) {
    if (strokes[part_index].empty()) continue;
    EditRecord part_edit = *edit;
    std::get<Scribble>(part_edit.change).strokes = std::move(strokes[part_index]);
    partition[part_index].push_back(std::make_shared<EditRecord>(std::move(part_edit)));
  }
}

void partition_section(const EditRecord& edit, const Section& section, const std::vector<Points>& parts,
                       std::vector<Edits>& partition) {
  std::vector<Section> part_sections(parts.size(),
                                     {.view = section.view, .strokes = {}, .depth_range_m = section.depth_range_m});
  for (const Stroke& stroke : section.strokes) {
    if (stroke.mode == StrokeMode::kErase) {
      for (Section& part_section : part_sections) part_section.strokes.push_back(stroke);
    } else {
      const Eigen::Vector2d& point = stroke.points[stroke.points.size() / 2];
      const Eigen::Vector3d point_m = section.view.unproject({point.x(), point.y(), 0});
      part_sections[find_part_near_point(parts, point_m)].strokes.push_back(stroke);
    }
  }
  for (std::size_t part_index = 0; part_index < parts.size(); ++part_index) {
    if (part_sections[part_index].strokes.empty()) continue;
    partition[part_index].push_back(std::make_shared<EditRecord>(
        EditRecord{.change = ToolEdit(part_sections[part_index]), .mirror = edit.mirror, .step = edit.step}));
  }
}

void partition_tool(const std::shared_ptr<const EditRecord>& edit, const std::vector<Points>& parts,
                    std::vector<Edits>& partition) {
  const auto& tool = std::get<ToolEdit>(edit->change);
  const auto* primitive = std::get_if<Primitive>(&tool);
  if (const auto* section = std::get_if<Section>(&tool)) {
    partition_section(*edit, *section, parts, partition);
  } else if (std::holds_alternative<PlaneCut>(tool) || (primitive != nullptr && primitive->is_subtracted)) {
    for (Edits& part_edits : partition) part_edits.push_back(edit);
  } else if (primitive != nullptr) {
    partition[find_part_near_point(parts, primitive->center)].push_back(edit);
  } else if (const auto* push_pull = std::get_if<PushPull>(&tool)) {
    partition[find_part_near_point(parts, push_pull->at)].push_back(edit);
  } else if (const auto* brush = std::get_if<SurfaceBrush>(&tool); brush != nullptr && !brush->points.empty()) {
    partition[find_part_near_point(parts, brush->points[brush->points.size() / 2])].push_back(edit);
  } else {
    partition.front().push_back(edit);
  }
}

}  // namespace

std::vector<Edits> partition_edits(const Edits& edits, const std::vector<Points>& parts) {
  std::vector<Points> samples(parts.size());
  std::ranges::transform(parts, samples.begin(),
                         [](const Points& part) { return subsample_points(part, kPartSamplePointCount); });
  std::vector<Edits> partition(parts.size());
  for (const std::shared_ptr<const EditRecord>& edit : edits) {
    if (std::holds_alternative<Scribble>(edit->change)) {
      partition_scribble(edit, samples, partition);
    } else if (std::holds_alternative<ToolEdit>(edit->change)) {
      partition_tool(edit, samples, partition);
    } else if (std::holds_alternative<Predict>(edit->change)) {
      for (Edits& part_edits : partition) part_edits.push_back(edit);
    } else if (const auto* drag = std::get_if<Drag>(&edit->change)) {
      partition[find_part_near_point(samples, drag->from)].push_back(edit);
    } else if (const auto* removal = std::get_if<DropPiece>(&edit->change)) {
      partition[find_part_near_point(samples, removal->at)].push_back(edit);
    } else {
      partition.front().push_back(edit);
    }
  }
  return partition;
}

}  // namespace whittle
