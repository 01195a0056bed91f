#include "ui/view/section_cap.h"

#include <QPainterPath>
#include <map>

#include "ui/theme.h"

namespace whittle::ui {
namespace {

constexpr double kMinSectionViewCosine = 0.2;

}  // namespace

std::optional<Plane> orient_section_plane(const std::optional<Plane>& section_plane, const View& view) {
  if (!section_plane || view.intrinsics) return std::nullopt;
  const double cosine = section_plane->normal().dot(view.world_from_camera.linear().col(2));
  if (std::abs(cosine) < kMinSectionViewCosine) return std::nullopt;
  return cosine < 0 ? *section_plane : Plane(-section_plane->normal(), -section_plane->offset());
}

std::vector<Points> slice_mesh(const Mesh& mesh, const Plane& plane) {
  std::vector<double> distances(mesh.vertices.size());
  std::ranges::transform(mesh.vertices, distances.begin(),
                         [&](const Eigen::Vector3d& vertex) { return plane.signedDistance(vertex); });
  // An edge that crosses the plane is identified by its vertex behind the plane, and then its other vertex.
  using CrossingEdge = std::pair<int, int>;
  std::map<CrossingEdge, CrossingEdge> next_edges;
  for (const Eigen::Vector3i& face : mesh.faces) {
    std::optional<CrossingEdge> rising_edge;
    std::optional<CrossingEdge> falling_edge;
    for (int corner = 0; corner < 3; ++corner) {
      const int start = face[corner];
      const int end = face[(corner + 1) % 3];
      if (distances[start] < 0 && distances[end] >= 0) rising_edge = {start, end};
      if (distances[start] >= 0 && distances[end] < 0) falling_edge = {end, start};
    }
    if (rising_edge && falling_edge) next_edges[*rising_edge] = *falling_edge;
  }
  std::vector<Points> contours;
  while (!next_edges.empty()) {
    Points& contour = contours.emplace_back();
    for (auto node = next_edges.extract(next_edges.begin()); node; node = next_edges.extract(node.mapped())) {
      const auto [start, end] = node.key();
      const double fraction = distances[start] / (distances[start] - distances[end]);
      contour.emplace_back(mesh.vertices[start] + fraction * (mesh.vertices[end] - mesh.vertices[start]));
    }
  }
  return contours;
}

void paint_section_cap(QPainter& painter, const Mesh& mesh, const Plane& plane, const Projection& projection) {
  QPainterPath path;
  for (const Points& contour : slice_mesh(mesh, plane)) {
    path.addPolygon(projection.project_to_widget(contour));
    path.closeSubpath();
  }
  painter.setRenderHint(QPainter::Antialiasing);
  painter.fillPath(path, kSectionColor);
  painter.setPen(QPen(kSectionColor.darker(220), 1));
  painter.setBrush(QBrush(kSectionColor.darker(125), Qt::BDiagPattern));
  painter.drawPath(path);
}

}  // namespace whittle::ui
