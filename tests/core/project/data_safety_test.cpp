// Tests that no request loses edits or overwrites a protected file.

#include <SQLiteCpp/Database.h>
#include <sqlite3.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <format>
#include <nlohmann/json.hpp>

#include "core/formats/mesh_writers.h"
#include "core/project/merge.h"
#include "core/synthesis/primitives.h"
#include "tests/fixtures/dataset_files.h"
#include "tests/fixtures/project_support.h"
#include "tests/fixtures/synthetic_photo.h"

namespace {
thread_local std::function<void(int descriptor)> fsync_observer;
}  // namespace

// Interposes libc's fsync in this executable, so that a test can observe the calls.
int observe_fsync(int descriptor) __asm__("fsync");
int observe_fsync(int descriptor) {
  if (fsync_observer) fsync_observer(descriptor);
  return static_cast<int>(syscall(SYS_fsync, descriptor));
}

namespace whittle::test {
namespace {

namespace fs = std::filesystem;

class DataSafety : public testing::Test {
 protected:
  [[nodiscard]] testing::AssertionResult is_rejected(const Request& request, const std::string& expected_message) {
    return throws_input_error([&] { session_.perform(request); }, expected_message);
  }

  void create_project() {
    fs::create_directory(project_path_.parent_path());
    create_edited_object(session_);
    session_.perform(Save{project_path_});
  }

  void add_pending_erase_stroke() {
    Scribble erase_scribble = make_scribble(make_orbit_view(0), StrokeMode::kErase, 0.04, {{0.05, 0}});
    erase_scribble.waits = true;
    session_.perform(Action(erase_scribble));
  }

  [[nodiscard]] static bool has_hole(const fs::path& mesh_path) {
    return !covers_point(read_mesh(mesh_path), make_orbit_view(0), {0.05, 0});
  }

  const Action drag_ = Drag{.from = {0, 0, 0.1}, .to = {0, 0, 0.11}, .reach_m = 0.1};
  TestDirectory directory_;
  fs::path project_path_ = directory_ / "directory/p.whittle";
  Session session_{make_small_sphere_predictor()};
};

TEST_F(DataSafety, SaveRestoresProjectReplacedByOlderCopy) {
  create_project();
  fs::copy_file(project_path_, directory_ / "older");
  session_.perform(drag_);
  fs::rename(directory_ / "older", project_path_);
  session_.perform(Save{project_path_});
  EXPECT_EQ(Project::open_read_only(project_path_)->load_timeline(1).position, 2);
  EXPECT_EQ(Project::open_read_only(project_path_.string() + ".1.bak")->load_timeline(1).position, 1);
  session_.perform(drag_);
}

TEST_F(DataSafety, SaveRejectsProjectOverwrittenInPlace) {
  create_project();
  const std::string older_bytes = read_file_bytes(project_path_);
  session_.perform(drag_);
  (void)directory_.create_file("directory/p.whittle", older_bytes);
  EXPECT_TRUE(is_rejected(Save{project_path_}, "overwritten"));
  session_.perform(Export{.path = directory_ / "rescued.ply"});
  EXPECT_NEAR(compute_bounds(read_mesh(directory_ / "rescued.ply").vertices).max().z(), 0.11, 0.002);
}

TEST_F(DataSafety, ExportsAndRejectedRequestsLeaveTheProjectUnchanged) {
  create_project();
  add_pending_erase_stroke();
  session_.perform(Action(Predict{}));
  session_.perform(drag_);
  session_.perform(Action(GoTo{2}));
  const std::string original_bytes = read_file_bytes(project_path_);
  EXPECT_TRUE(is_rejected(Export{.path = directory_ / "missing/a.ply"}, "cannot write"));
  EXPECT_TRUE(is_rejected(Describe{.label = std::string(2000, 'a'), .status = Status::kDone}, "at most"));
  EXPECT_TRUE(is_rejected(CopyShape{std::vector{9}}, "no object 9"));
  session_.perform(Export{.path = directory_ / "a.ply"});
  EXPECT_TRUE(has_hole(directory_ / "a.ply"));
  EXPECT_TRUE(read_file_bytes(project_path_) == original_bytes);
  session_.perform(Describe{.status = Status::kDone});
  EXPECT_EQ(session_.annotation()->timeline().position, 3);
  EXPECT_EQ(session_.annotation()->timeline().steps.size(), 5);
}

TEST_F(DataSafety, ReadOnlyProjectExportAppliesPendingStrokes) {
  create_project();
  add_pending_erase_stroke();
  Session read_only_session(make_small_sphere_predictor());
  read_only_session.perform(Load{project_path_});
  ASSERT_FALSE(read_only_session.project()->read_only_reason().empty());
  read_only_session.perform(Export{.path = directory_ / "a.ply"});
  EXPECT_TRUE(has_hole(directory_ / "a.ply"));
}

TEST_F(DataSafety, InitialMeshFileIsProtectedAfterMergeAndMove) {
  create_project();
  const fs::path mesh_path = directory_ / "directory/start.ply";
  write_mesh(make_box_mesh({0, 0, 0}, {0.1, 0.1, 0.1}), mesh_path);
  session_.perform(StartFrom{.source = {.mesh = mesh_path}, .fits = false});
  EXPECT_TRUE(is_rejected(Export{.path = mesh_path}, "is an input"));
  merge_projects({project_path_}, directory_ / "merged");
  session_.perform(Load{directory_ / "merged"});
  fs::create_symlink(mesh_path, directory_ / "link.ply");
  EXPECT_TRUE(is_rejected(Export{.path = directory_ / "link.ply"}, "is an input"));
  fs::rename(directory_ / "directory", directory_ / "moved");
  EXPECT_TRUE(is_rejected(Export{.path = directory_ / "moved/start.ply"}, "is an input"));
}

TEST_F(DataSafety, MasksPhotosAndCameraFilesAreProtectedAfterReopening) {
  const SyntheticPhoto synthetic_photo;
  Session session = synthetic_photo.make_session();
  const InputRecorder recorder;
  const auto send_request = [&](const nlohmann::json& request) { session.perform(parse_request(request.dump())); };
  const fs::path photo_path = synthetic_photo.write_images(directory_).image;
  const fs::path camera_path = directory_.create_file("camera.txt", "300 300 159.5 119.5");
  fs::copy_file(photo_path, directory_ / "room.png");
  fs::create_symlink(camera_path, directory_ / "camera.png");
  send_request({{"op", "open"},
                {"image", photo_path},
                {"mask", directory_ / "mask.png"},
                {"intrinsics", camera_path},
                {"height", 1}});
  session.perform(Save{directory_ / "p.whittle"});
  session.perform(NewProject{});
  session.perform(Load{directory_ / "p.whittle"});
  for (const char* name : {"photo.png", "mask.png", "camera.png"}) {
    for (nlohmann::json request : {nlohmann::json{{"op", "place"}}, {{"op", "segment"}, {"box", {9, 9, 99, 99}}}}) {
      request.update({{"image", directory_ / "room.png"}, {"path", directory_ / name}});
      EXPECT_TRUE(throws_input_error([&] { send_request(request); }, "is an input")) << request;
    }
  }
}

TEST_F(DataSafety, DatasetFilesAreProtectedButExportsInDatasetDirectoryAreNot) {
  write_pix3d(directory_ / "set", 2, 2);
  session_.perform(OpenItem{.source = DatasetSource{.path = directory_ / "set"}, .item = "img/chair/0.png"});
  session_.perform(Save{directory_ / "p.whittle"});
  session_.perform(NewProject{});
  session_.perform(Load{directory_ / "p.whittle"});
  EXPECT_TRUE(is_rejected(
      Segment{.image = directory_ / "set/img/chair/0.png", .prompt = {}, .path = directory_ / "set/img/sofa/1.png"},
      "belongs to a dataset"));
  for (int i = 0; i < 2; ++i) EXPECT_NO_THROW(session_.perform(Report{directory_ / "set/times.csv"}));
}

TEST_F(DataSafety, OnlyExactExportHeadersMayBeOverwrittenInDatasetDirectory) {
  write_pix3d(directory_ / "set", 1, 1);
  session_.perform(DatasetSource{.path = directory_ / "set"});
  create_edited_object(session_);
  for (const auto& [name, bytes] :
       std::vector<std::pair<std::string, std::string>>{{"a.obj", "# Scanned by J. Whittle\nv 0 0 0\n"},
                                                        {"b.obj", "v 0 0 0\n# Whittle\n# frame world\n"},
                                                        {"a.ply", "ply\nformat ascii 1.0\ncomment scan (frame 12)\n"},
                                                        {"a.stl", "solid chair (frame 12)\n"},
                                                        {"a.glb", "glTF Whittle"},
                                                        {"a.usdz", "Whittle"},
                                                        {"a.csv", "name\nWhittle\nobject,status,seconds,\n"}}) {
    const fs::path path = directory_.create_file("set/" + name, bytes);
    const Request request = name.ends_with(".csv") ? Request(Report{path}) : Request(Export{.path = path});
    EXPECT_TRUE(is_rejected(request, "belongs to a dataset")) << name;
    EXPECT_EQ(read_file_bytes(path), bytes);
    fs::remove(path);
    for (int i = 0; i < 2; ++i) EXPECT_NO_THROW(session_.perform(request)) << name;
  }
  // A scene of several objects is written as ASCII STL.
  create_edited_object(session_);
  for (int i = 0; i < 2; ++i)
    EXPECT_NO_THROW(session_.perform(Export{.path = directory_ / "set/a.stl", .is_scene = true}));
}

TEST_F(DataSafety, DifferentScalesOfSamePhotoAreMergeConflict) {
  const SyntheticPhoto synthetic_photo;
  Session session = synthetic_photo.make_session();
  session.perform(synthetic_photo.write_images(directory_));
  for (const auto& [name, height_m] : {std::pair{"a", 0.8}, {"b", 1.2}, {"c", 0.8}}) {
    session.perform(Save{directory_ / name});
    session.perform(Action(GoTo{0}));
    session.perform(Action(Measure{.length_m = height_m}));
  }
  EXPECT_EQ(merge_projects({directory_ / "a", directory_ / "b"}, directory_ / "ab").conflicts.size(), 1);
  EXPECT_EQ(merge_projects({directory_ / "a", directory_ / "c"}, directory_ / "ac").object_count, 1);
}

TEST_F(DataSafety, PathWithNulCharacterIsRejected) {
  create_edited_object(session_);
  const fs::path notes_path = directory_.create_file("notes.txt", "mine");
  const std::string prefix = notes_path.string() + '\0';
  for (const Request& request : {Request(Export{.path = prefix + ".ply"}), Request(Report{prefix + ".csv"}),
                                 Request(Save{prefix}), Request(Load{prefix})})
    EXPECT_TRUE(is_rejected(request, "NUL"));
  EXPECT_EQ(read_file_bytes(notes_path), "mine");
}

TEST_F(DataSafety, CorruptObjectDoesNotBlockOtherObjects) {
  create_project();
  create_edited_object(session_);
  session_.perform(NewProject{});
  SQLite::Database(project_path_.string(), SQLite::OPEN_READWRITE)
      .exec("UPDATE parts SET arrays = substr(arrays, 1, 40) WHERE object = 2");
  const Answer response = session_.perform(Load{project_path_});
  EXPECT_EQ(session_.project()->current_object()->id, 1);
  EXPECT_TRUE(response.notices.at(0).contains("object 2"));
  EXPECT_EQ(session_.perform(Export{.path = directory_ / "a.ply", .is_scene = true}).notices.size(), 1);
  const MergeResult merge_result = merge_projects({project_path_}, directory_ / "merged");
  EXPECT_EQ(merge_result.object_count, 1);
  EXPECT_EQ(merge_result.corrupt_object_messages.size(), 1);
  Session read_only_session(make_small_sphere_predictor());
  EXPECT_TRUE(throws_input_error([&] { read_only_session.load_read_only(project_path_, std::nullopt); }, "is corrupt"));
  EXPECT_NO_THROW(read_only_session.load_read_only(project_path_, 1));
}

TEST_F(DataSafety, SaveSucceedsAfterDirectoryRename) {
  create_project();
  fs::rename(directory_ / "directory", directory_ / "moved");
  session_.perform(Save{directory_ / "moved/p.whittle"});
  session_.perform(drag_);
  session_.perform(NewProject{});
  EXPECT_EQ(Project::open_read_only(directory_ / "moved/p.whittle")->load_timeline(1).position, 2);
  EXPECT_EQ(list_directory(directory_ / "moved").size(), 1);
}

template <int ErrorNumber>
// NOLINTNEXTLINE(modernize-avoid-variadic-functions): SQLite calls it with the signature of fcntl.
int fail_file_lock(int /*descriptor*/, int /*command*/, ...) {
  errno = ErrorNumber;
  return -1;
}

TEST_F(DataSafety, FileSystemWithoutLocksAllowsReadsAndRejectsWrites) {
  create_project();
  sqlite3_vfs* vfs = sqlite3_vfs_find(nullptr);
  for (const auto mock : {&fail_file_lock<ENOLCK>, &fail_file_lock<ENOSYS>}) {
    session_.perform(NewProject{});
    vfs->xSetSystemCall(vfs, "fcntl", reinterpret_cast<sqlite3_syscall_ptr>(mock));
    EXPECT_NO_THROW(session_.perform(Load{project_path_}));
    EXPECT_NO_THROW(session_.perform(Export{.path = directory_ / "a.ply"}));
    EXPECT_TRUE(is_rejected(drag_, "does not support file locks"));
    EXPECT_TRUE(is_rejected(Save{directory_ / "other"}, "does not support file locks"));
    vfs->xSetSystemCall(vfs, "fcntl", nullptr);
  }
}

TEST_F(DataSafety, FullDiskLeavesNoTruncatedBackup) {
  create_project();
  session_.perform(NewProject{});
  SQLite::Database(project_path_.string(), SQLite::OPEN_READWRITE)
      .exec("CREATE TABLE padding AS SELECT zeroblob(2000000)");
  const std::string original_bytes = read_file_bytes(project_path_);
  std::signal(SIGXFSZ, SIG_IGN);
  rlimit original_limit{};
  getrlimit(RLIMIT_FSIZE, &original_limit);
  const rlimit limit{.rlim_cur = 1'000'000, .rlim_max = original_limit.rlim_max};
  setrlimit(RLIMIT_FSIZE, &limit);
  EXPECT_TRUE(is_rejected(Save{project_path_}, "cannot write"));
  setrlimit(RLIMIT_FSIZE, &original_limit);
  EXPECT_EQ(std::ranges::distance(fs::directory_iterator(project_path_.parent_path())), 1);
  EXPECT_TRUE(read_file_bytes(project_path_) == original_bytes);
}

TEST_F(DataSafety, SavePreservesFileWithSimilarName) {
  const fs::path other_path = directory_.create_file("p.whittle-saving", "mine");
  session_.perform(Save{directory_ / "p.whittle"});
  EXPECT_EQ(read_file_bytes(other_path), "mine");
}

TEST_F(DataSafety, InterruptedDirectoryExportCanBeRetried) {
  fs::create_directories(directory_ / "set/.whittle-123/chair");
  const auto write_manifest = [](const fs::path& directory) { write_file(directory / "manifest.json", "{}"); };
  write_directory(directory_ / "set", write_manifest);
  EXPECT_EQ(read_file_bytes(directory_ / "set/manifest.json"), "{}");
  EXPECT_FALSE(fs::exists(directory_ / "set/.whittle-123"));
  fs::create_directories(directory_ / "repository/.git");
  EXPECT_TRUE(throws_input_error([&] { write_directory(directory_ / "repository", write_manifest); }, "not empty"));
}

TEST_F(DataSafety, ExportPreservesPermissionsAndSymbolicLinks) {
  create_edited_object(session_);
  constexpr fs::perms kOwnerOnlyPermissions = fs::perms::owner_read | fs::perms::owner_write;
  for (const std::string extension : {".ply", ".usdz"}) {
    const fs::path target = directory_.create_file("target" + extension, "old");
    const fs::path link = directory_ / ("link" + extension);
    fs::permissions(target, kOwnerOnlyPermissions);
    fs::create_symlink(target.filename(), link);
    session_.perform(Export{.path = link});
    EXPECT_TRUE(fs::is_symlink(link));
    EXPECT_GT(fs::file_size(target), 1000);
    EXPECT_EQ(fs::status(target).permissions(), kOwnerOnlyPermissions);
  }
}

TEST_F(DataSafety, OlderFormatsAreMigratedOnlyOnFirstWrite) {
  for (int version = 1; version <= 3; ++version) {
    const fs::path path = directory_ / std::format("format-{}.whittle", version);
    fs::copy_file(fs::path(WHITTLE_SOURCE) / "tests/core" / path.filename(), path);
    const std::string original_bytes = read_file_bytes(path);
    session_.perform(Load{path});
    session_.perform(Export{.path = directory_.create_file("a.ply", "old"), .has_colours = false});
    EXPECT_TRUE(read_file_bytes(path) == original_bytes);
    const Mesh mesh = *session_.project()->load_mesh(1);
    session_.perform(Describe{.note = "changed"});
    session_.perform(NewProject{});
    EXPECT_EQ(SQLite::Database(path).execAndGet("SELECT count(*) FROM inputs, measures, places").getInt(), 0);
    EXPECT_TRUE(*Project::open_read_only(path)->load_mesh(1) == mesh);
  }
}

TEST_F(DataSafety, Format4LoadsWithInputPaths) {
  const auto project = Project::open_read_only(fs::path(WHITTLE_SOURCE) / "tests/core/format-4.whittle");
  EXPECT_EQ(project->list_inputs().at(0).path, "/data/start.ply");
  EXPECT_EQ(project->load_timeline(1).steps, (std::vector{StepKind::kInitialPrediction, StepKind::kAdopt}));
  EXPECT_TRUE(is_closed_and_outward_facing(*project->load_mesh(1)));
}

TEST_F(DataSafety, WriteFileSyncsAroundTheRenameAndKeepsPermissions) {
  constexpr fs::perms kOwnerOnly = fs::perms::owner_read | fs::perms::owner_write;
  const fs::path path = directory_.create_file("a.txt", "old");
  fs::permissions(path, kOwnerOnly);
  std::vector<std::string> sync_calls;
  fsync_observer = [&](int descriptor) {
    const bool is_directory = fs::is_directory(std::format("/proc/self/fd/{}", descriptor));
    sync_calls.push_back(std::format("{}, target is {}", is_directory ? "directory" : "file", read_file(path, 3)));
  };
  EXPECT_NO_THROW(write_file(path, "new"));
  fsync_observer = nullptr;
  EXPECT_EQ(sync_calls, (std::vector<std::string>{"file, target is old", "directory, target is new"}));
  EXPECT_EQ(fs::status(path).permissions(), kOwnerOnly);
}

}  // namespace
}  // namespace whittle::test
