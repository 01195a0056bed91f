// Each repetition uses the next seed after `--gtest_random_seed`, so `--gtest_repeat=200` runs 5,400 distinct edits.

#include <format>

#include "core/base/errors.h"
#include "core/base/random.h"
#include "core/io/session.h"
#include "tests/models/bundled_weights.h"
#include "tests/models/edit_guarantees.h"

namespace whittle::test {
namespace {

constexpr double kUnlimitedReachM = 1e3;

// Returns the signed distance from `point` to the first stroke of `scribble`, which must be a line segment.
double compute_stroke_distance(const Scribble& scribble, const Eigen::Vector3d& point) {
  const Stroke& stroke = scribble.strokes.front();
  const Eigen::Vector2d segment = stroke.points.back() - stroke.points.front();
  const Eigen::Vector2d offset = scribble.view.project({point}).front().head<2>() - stroke.points.front();
  return (offset - segment * std::clamp(offset.dot(segment) / segment.squaredNorm(), 0.0, 1.0)).norm() -
         (stroke.width / 2);
}

// Whether an edit may add material, and whether it may remove some.
enum class Effect : std::uint8_t { kAdds, kRemoves, kReshapes };

class EditInvariantsTest : public testing::Test {
 protected:
  // The expected state at one history index.
  struct ExpectedState {
    Mesh mesh;
    std::vector<Scribble> erase_scribbles;  // Those whose space must still be empty.
  };

  void SetUp() override {
    session_.perform(Source(SampleSource{}));
    expected_states_.push_back({.mesh = mesh(), .erase_scribbles = {}});
    center_ = compute_bounds(mesh().vertices).center();
  }

  [[nodiscard]] const Snapshot& snapshot() const { return session_.annotation()->current(); }
  [[nodiscard]] const Mesh& mesh() const { return *snapshot().mesh; }
  [[nodiscard]] double get_voxel_size_m() const { return snapshot().state.grid.voxel_m; }
  [[nodiscard]] Eigen::Vector3d sample_vertex() {
    return mesh().vertices[random_.sample_integer(0, static_cast<int>(mesh().vertices.size()) - 1)];
  }
  [[nodiscard]] View sample_view(const Eigen::Vector3d& center) {
    const double azimuth = random_.sample_uniform(0, 2 * kPi);
    return {.world_from_camera = make_orbit_pose(center, azimuth, random_.sample_uniform(-1.5, 1.5))};
  }
  [[nodiscard]] Scribble sample_scribble(StrokeMode mode, const Eigen::Vector3d& start_m, const View& view) {
    const Eigen::Vector2d start = view.project({start_m}).front().head<2>();
    const double width = random_.sample_uniform(0.02, 0.06);
    return make_scribble(view, mode, width, {start, start + random_.sample_normal_vector(0.07).head<2>()});
  }

  // Applies `action` and checks the guarantees that all edits share. The edit may fill erased space only within
  // `reach_m` of `position_m`.
  void apply_and_check(const Action& action, Effect effect, const Eigen::Vector3d& position_m, double reach_m) {
    const Snapshot before = snapshot();
    session_.perform(action);
    std::vector<Scribble> erase_scribbles = expected_states_[history_index_].erase_scribbles;
    std::erase_if(erase_scribbles, [&](const Scribble& scribble) {
      return effect != Effect::kRemoves &&
             compute_stroke_distance(scribble, position_m) < reach_m + (3 * get_voxel_size_m());
    });
    expected_states_.resize(++history_index_);
    expected_states_.push_back({.mesh = mesh(), .erase_scribbles = erase_scribbles});

    EXPECT_TRUE(is_clean_solid(snapshot()));
    if (effect != Effect::kReshapes) {
      EXPECT_TRUE(effect == Effect::kAdds ? contains_solid(snapshot(), before) : contains_solid(before, snapshot()));
    }
    if (!std::holds_alternative<Drag>(action) && before.state.grid == snapshot().state.grid) {
      EXPECT_TRUE(retains_distant_vertices(before, snapshot()));
    }
    for (const Scribble& scribble : erase_scribbles) expect_compliance(scribble);
  }

  void expect_compliance(const Scribble& scribble) const {
    EXPECT_GT(compute_stroke_compliance(mesh(), scribble, get_voxel_size_m(), get_voxel_size_m()), 0.9);
  }

  void apply_random_scribble(StrokeMode mode) {
    const Eigen::Vector3d start_m = sample_vertex();
    const Scribble scribble = sample_scribble(mode, start_m, sample_view(center_));
    // An add stroke can land at any depth.
    apply_and_check(scribble, mode == StrokeMode::kAdd ? Effect::kAdds : Effect::kRemoves, start_m, kUnlimitedReachM);
    if (mode != StrokeMode::kEraseFront) expect_compliance(scribble);
    if (mode == StrokeMode::kErase) expected_states_.back().erase_scribbles.push_back(scribble);
  }

  void apply_random_drag() {
    const Eigen::Vector3d start_m = sample_vertex();
    const Drag drag{.from = start_m,
                    .to = start_m + random_.sample_normal_vector(0.015),
                    .reach_m = random_.sample_uniform(0.05, 0.5)};
    const Snapshot before = snapshot();
    apply_and_check(drag, Effect::kReshapes, start_m, (drag.to - start_m).norm());
    if (snapshot().base_mesh != before.base_mesh) return;  // Colliding parts were fused.
    EXPECT_TRUE(std::ranges::contains(mesh().vertices, drag.to));
    EXPECT_TRUE(has_no_flipped_face(*before.mesh, mesh()));
  }

  void apply_random_primitive() {
    const Primitive primitive{.kind = random_.sample_bernoulli(0.5) ? PrimitiveKind::kBox : PrimitiveKind::kCylinder,
                              .is_subtracted = random_.sample_bernoulli(0.5),
                              .center = sample_vertex(),
                              .size_m = random_.sample_normal_vector(0.05).cwiseAbs().array() + 0.04};
    apply_and_check(ToolEdit(primitive), primitive.is_subtracted ? Effect::kRemoves : Effect::kAdds, primitive.center,
                    primitive.size_m.norm() / 2);
    const Eigen::Vector3f center = (snapshot().state.grid.voxel_from_world() * primitive.center).cast<float>();
    EXPECT_EQ(sample_sdf(*bake_drags(snapshot()).shape, center) > 0, primitive.is_subtracted);
  }

  void apply_random_cut() {
    PlaneCut cut{.normal = random_.sample_normal_vector().normalized()};
    const auto compute_height = [&](const Eigen::Vector3d& vertex) { return vertex.dot(cut.normal); };
    cut.point = std::ranges::max(mesh().vertices, {}, compute_height) - (0.05 * cut.normal);
    apply_and_check(ToolEdit(cut), Effect::kRemoves, cut.point, 0);
    EXPECT_LT(compute_height(std::ranges::max(mesh().vertices, {}, compute_height)),
              compute_height(cut.point) + get_voxel_size_m());
  }

  void apply_random_section() {
    const bool is_add = random_.sample_bernoulli(0.5);
    const Eigen::Vector3d start_m = sample_vertex();
    const Scribble scribble =
        sample_scribble(is_add ? StrokeMode::kAdd : StrokeMode::kErase, start_m, sample_view(start_m));
    apply_and_check(ToolEdit(Section{.view = scribble.view, .strokes = scribble.strokes}),
                    is_add ? Effect::kAdds : Effect::kRemoves, start_m, kUnlimitedReachM);
    const Eigen::Vector3f start = (snapshot().state.grid.voxel_from_world() * start_m).cast<float>();
    EXPECT_EQ(sample_sdf(*bake_drags(snapshot()).shape, start) < 0, is_add);
  }

  void apply_edit_of_kind(int kind_index) {
    const Eigen::Vector3d position_m = sample_vertex();
    const double distance_m = random_.sample_bernoulli(0.5) ? 0.02 : -0.01;
    if (kind_index < 3) {
      apply_random_scribble(static_cast<StrokeMode>(kind_index));
    } else if (kind_index < 6) {
      const SurfaceBrush brush{
          .mode = static_cast<BrushMode>(kind_index - 3), .points = {position_m}, .radius_m = 0.06};
      apply_and_check(ToolEdit(brush), Effect::kReshapes, position_m, brush.radius_m);
    } else if (kind_index == 6) {
      apply_random_drag();
    } else if (kind_index == 7) {
      apply_random_primitive();
    } else if (kind_index == 8) {
      apply_random_cut();
    } else if (kind_index == 9) {
      apply_random_section();
    } else if (kind_index == 10) {
      apply_and_check(ToolEdit(PushPull{.at = position_m, .distance_m = distance_m}),
                      distance_m > 0 ? Effect::kAdds : Effect::kRemoves, position_m, kUnlimitedReachM);
    } else if (kind_index == 11) {
      apply_and_check(ToolEdit(Symmetrize{}), Effect::kReshapes, position_m, kUnlimitedReachM);
    } else {
      apply_and_check(SetFront{.direction = {position_m.x(), position_m.y(), 0}}, Effect::kRemoves, position_m, 0);
    }
  }

  // A tool rejects a position that it does not apply to, such as push/pull on a curved face. It is then retried.
  void apply_edit_with_retries(int kind_index) {
    constexpr int kMaxAttemptCount = 30;
    const bool may_reject = kind_index >= 3 && kind_index != 6;
    for (int attempt = 1;; ++attempt) {
      try {
        apply_edit_of_kind(kind_index);
        return;
      } catch (const InputError&) {
        if (!may_reject || attempt == kMaxAttemptCount) throw;
        ASSERT_TRUE(mesh() == expected_states_[history_index_].mesh);
      }
    }
  }

  void step_history(int step_offset) {
    if (history_index_ + step_offset < 0 || history_index_ + step_offset >= std::ssize(expected_states_)) return;
    session_.perform(step_offset < 0 ? Action(Undo{}) : Action(Redo{}));
    history_index_ += step_offset;
  }

  void save_and_reload() {
    session_.perform(Save{directory_ / "work.whittle"});
    session_.perform(NewProject{});
    session_.perform(Load{directory_ / "work.whittle"});
  }

  static inline int repeat_count = 0;
  std::uint64_t seed_ = GTEST_FLAG_GET(random_seed) + ++repeat_count;
  Random random_{seed_};
  TestDirectory directory_;
  Session session_{load_bundled_predictor()};
  Eigen::Vector3d center_;
  std::vector<ExpectedState> expected_states_;
  int history_index_ = 0;
};

TEST_F(EditInvariantsTest, HoldAfterEveryKindOfEditUndoRedoAndReload) {
  // Each kind of edit occurs once, and add, erase and drag more often.
  std::vector kind_indices{0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 4, 5, 6, 6, 6, 6, 6, 6, 7, 7, 8, 9, 9, 10, 11, 12};
  for (int edit_index = 0; !kind_indices.empty() && !HasFailure(); ++edit_index) {
    const auto kind = kind_indices.begin() + random_.sample_integer(0, static_cast<int>(kind_indices.size()) - 1);
    SCOPED_TRACE(std::format("seed {}, edit {}, kind {}", seed_, edit_index, *kind));
    const double random_value = random_.sample_uniform();
    if (random_value < 0.7) {
      apply_edit_with_retries(*kind);
      kind_indices.erase(kind);
    } else if (random_value < 0.94) {
      step_history(random_value < 0.82 ? -1 : 1);
    } else {
      save_and_reload();
    }
    ASSERT_TRUE(mesh() == expected_states_[history_index_].mesh);
  }
}

}  // namespace
}  // namespace whittle::test
