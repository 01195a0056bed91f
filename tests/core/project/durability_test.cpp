#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "core/project/drafts.h"
#include "tests/fixtures/project_support.h"

namespace whittle::test {
namespace {

namespace fs = std::filesystem;

// The record that the child process sends after each completed request.
struct Acknowledgment {
  int save_count = 0;  // The name of the current project file; zero for a draft.
  int step_index = 0;
  std::size_t mesh_hash = 0;
};

std::size_t compute_mesh_hash(const Mesh& mesh) {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(mesh.vertices.data()), mesh.vertices.size() * sizeof(Eigen::Vector3d)});
}

[[noreturn]] void edit_until_killed(const fs::path& directory, const std::shared_ptr<const ShapePredictor>& predictor,
                                    int seed, int pipe_descriptor) {
  Random random(seed);
  Session session(predictor, directory / "drafts");
  create_edited_object(session);
  for (Acknowledgment acknowledgment;;) {
    acknowledgment.step_index = session.annotation()->timeline().position;
    acknowledgment.mesh_hash = compute_mesh_hash(session.annotation()->mesh());
    if (write(pipe_descriptor, &acknowledgment, sizeof acknowledgment) < 0) _exit(1);
    if (random.sample_bernoulli(0.2)) {
      session.perform(Save{directory / std::to_string(++acknowledgment.save_count)});
    } else {
      session.perform(make_random_edit(random));
    }
  }
}

std::vector<Acknowledgment> collect_acknowledgments(const fs::path& directory,
                                                    const std::shared_ptr<const ShapePredictor>& predictor,
                                                    Random& random) {
  std::array<int, 2> pipe_descriptors{};
  EXPECT_EQ(pipe(pipe_descriptors.data()), 0);
  const int seed = random.sample_integer(0, 1 << 30);
  const pid_t child_pid = fork();
  if (child_pid == 0) edit_until_killed(directory, predictor, seed, pipe_descriptors[1]);
  close(pipe_descriptors[1]);
  std::vector<Acknowledgment> acknowledgments;
  const std::size_t kill_after_count = random.sample_integer(1, 6);
  for (Acknowledgment acknowledgment;
       read(pipe_descriptors[0], &acknowledgment, sizeof acknowledgment) == sizeof acknowledgment;) {
    acknowledgments.push_back(acknowledgment);
    if (acknowledgments.size() != kill_after_count) continue;
    std::this_thread::sleep_for(std::chrono::microseconds(random.sample_integer(0, 30'000)));
    kill(child_pid, SIGKILL);
  }
  close(pipe_descriptors[0]);
  int exit_status = 0;
  waitpid(child_pid, &exit_status, 0);
  EXPECT_TRUE(WIFSIGNALED(exit_status) && WTERMSIG(exit_status) == SIGKILL);
  return acknowledgments;
}

TEST(Durability, RepeatedSigkillLosesNoAcknowledgedEdit) {
  Random random(1);
  const auto predictor = make_small_sphere_predictor();
  (void)predictor->predict_volume(make_sphere_annotation().state());
  for (int trial_index = 0; trial_index < 100; ++trial_index) {
    const TestDirectory test_directory;
    const std::vector<Acknowledgment> acknowledgments = collect_acknowledgments(test_directory / "", predictor, random);
    ASSERT_FALSE(acknowledgments.empty());
    // An unacknowledged save may or may not have completed. Every existing file must be intact.
    std::vector<fs::path> files;
    for (const Draft& draft : find_drafts(test_directory / "drafts")) files.push_back(draft.path);
    for (const int save_count : {acknowledgments.back().save_count, acknowledgments.back().save_count + 1}) {
      if (fs::exists(test_directory / std::to_string(save_count)))
        files.push_back(test_directory / std::to_string(save_count));
    }
    ASSERT_FALSE(files.empty()) << "trial " << trial_index;
    for (const fs::path& file : files) {
      Session session(predictor);
      session.perform(Load{file});
      ASSERT_GE(session.annotation()->timeline().position, acknowledgments.back().step_index)
          << "trial " << trial_index;
      for (const Acknowledgment& acknowledgment : acknowledgments) {
        session.perform(Action(GoTo{acknowledgment.step_index}));
        ASSERT_EQ(compute_mesh_hash(session.annotation()->mesh()), acknowledgment.mesh_hash) << "trial " << trial_index;
      }
    }
  }
}

// Simulates a full disk: while an instance exists, no file can exceed `max_bytes`.
class ScopedFileSizeLimit {
 public:
  explicit ScopedFileSizeLimit(std::uintmax_t max_bytes) {
    std::signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &original_limit_);
    const rlimit limit{.rlim_cur = max_bytes, .rlim_max = original_limit_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~ScopedFileSizeLimit() { setrlimit(RLIMIT_FSIZE, &original_limit_); }
  ScopedFileSizeLimit(const ScopedFileSizeLimit&) = delete;
  ScopedFileSizeLimit& operator=(const ScopedFileSizeLimit&) = delete;

 private:
  rlimit original_limit_{};
};

TEST(Durability, FullDiskRejectsEditAndPreservesProject) {
  const TestDirectory test_directory;
  Session session(make_sphere_predictor());
  create_edited_object(session);
  session.perform(Save{test_directory / "work"});
  const Mesh original_mesh = session.annotation()->mesh();
  const Action erase_action = make_scribble(make_orbit_view(0), StrokeMode::kErase, 0.1, {{0.1, 0.1}});
  const auto is_rejected_under_size_limit = [&](std::uintmax_t max_bytes, const Request& request) {
    const ScopedFileSizeLimit size_limit(max_bytes);
    return throws_input_error([&] { session.perform(request); }, "the disk is full");
  };
  EXPECT_TRUE(is_rejected_under_size_limit(fs::file_size(test_directory / "work"), erase_action));
  EXPECT_TRUE(is_rejected_under_size_limit(1000, erase_action));
  EXPECT_TRUE(is_rejected_under_size_limit(50'000, Save{test_directory / "other"}));
  EXPECT_FALSE(fs::exists(test_directory / "other"));
  EXPECT_TRUE(session.annotation()->mesh() == original_mesh);
  session.perform(erase_action);
  const Mesh edited_mesh = session.annotation()->mesh();
  session.perform(Load{test_directory / "work"});
  EXPECT_TRUE(session.annotation()->mesh() == edited_mesh);
  session.perform(Action(Undo{}));
  EXPECT_TRUE(session.annotation()->mesh() == original_mesh);
}

TEST(Durability, ReadOnlyDirectoryAllowsLoadAndIsNotModified) {
  const TestDirectory test_directory;
  const fs::path directory = test_directory / "shelf";
  fs::create_directory(directory);
  Session session(make_small_sphere_predictor());
  create_edited_object(session);
  session.perform(Save{directory / "work"});
  const Mesh mesh = session.annotation()->mesh();
  session.perform(NewProject{});
  const std::string original_bytes = read_file_bytes(directory / "work");

  constexpr fs::perms kWritePermissions = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
  fs::permissions(directory, kWritePermissions, fs::perm_options::remove);
  const bool is_root = geteuid() == 0;  // Root ignores file permissions, so the test drops privileges.
  ASSERT_TRUE(!is_root || seteuid(65534) == 0);
  EXPECT_NO_THROW(session.perform(Load{directory / "work"}));
  EXPECT_TRUE(throws_input_error([&] { session.perform(Action(Undo{})); }, "its directory is not writable"));
  EXPECT_TRUE(throws_input_error([&] { session.perform(Save{directory / "other"}); }, "read-only"));
  ASSERT_TRUE(!is_root || seteuid(0) == 0);
  fs::permissions(directory, fs::perms::owner_write, fs::perm_options::add);
  EXPECT_TRUE(session.annotation()->mesh() == mesh);
  EXPECT_TRUE(read_file_bytes(directory / "work") == original_bytes);
}

}  // namespace
}  // namespace whittle::test
