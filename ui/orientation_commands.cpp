#include "ui/orientation_commands.h"

#include "ui/dialogs/lens_dialog.h"
#include "ui/view/viewport.h"

namespace whittle::ui {

void add_orientation_commands(Controller& controller, ActionRegistry& actions, QMenu& menu, Viewport& main_view) {
  const auto submit_front = [&controller, &main_view] {
    // Unlike the viewing direction, the right direction defines an azimuth even in the top view.
    const Eigen::Vector3d right = main_view.projection().view.world_from_camera.linear().col(0);
    const Eigen::Vector3d up = controller.scene()->observation().grid.axes.col(2);
    controller.submit_request(Action(SetFront{.direction = right.cross(up), .should_snap = true}));
  };
  const auto submit_correction = [&controller, &main_view] {
    const std::shared_ptr<const RenderScene> scene = controller.scene();
    if (const std::optional<CorrectCamera> correction = prompt_camera_correction(*main_view.window(), *scene))
      controller.submit_request(Action(*correction));
  };
  actions.add_action(menu, "front", QObject::tr("Set front to this &view"), "", submit_front,
                     QObject::tr("Make the side that faces you the front, for the standard views and for exports"));
  actions.add_action(menu, "lens", QObject::tr("Correct lens and &tilt…"), "", submit_correction,
                     QObject::tr("Correct the photo's camera if the shape is sheared or leans; the edits are kept"));
}

void update_orientation_commands(const Controller& controller, const ActionRegistry& actions, bool is_editable) {
  actions["front"]->setEnabled(is_editable);
  actions["lens"]->setEnabled(is_editable && controller.scene()->observation().sketch &&
                              controller.scene()->observation().units != Units::kPix3d);
}

}  // namespace whittle::ui
