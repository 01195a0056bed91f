// Downloads of pretrained models, from a mock hub on the loopback interface.

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <format>
#include <map>
#include <mutex>
#include <thread>

#include "core/base/file_system.h"
#include "core/input/model_store.h"
#include "tests/support.h"

namespace whittle::test {
namespace {

constexpr HubModel kTestModel{.owner = "owner",
                              .name = "model",
                              .purpose = "testing",
                              .byte_count = 3,
                              .sha256 = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
                              .revision = "0123abc"};
constexpr auto kCompleteResponse = "HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nabc";
constexpr auto kTruncatedResponse = "HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\na";

// Sends each of `responses` on a separate connection. An empty response stalls until the client disconnects.
class MockHub {
 public:
  explicit MockHub(std::vector<std::string> responses) {
    auto* address = reinterpret_cast<sockaddr*>(&address_);
    socklen_t address_size = sizeof address_;
    if (bind(listener_, address, address_size) != 0 || listen(listener_, 1) != 0 ||
        getsockname(listener_, address, &address_size) != 0)
      throw std::system_error(errno, std::generic_category());
    thread_ = std::thread([this, responses = std::move(responses)] {
      for (const std::string& response : responses) serve_connection(response);
    });
  }
  ~MockHub() {
    shutdown(listener_, SHUT_RDWR);
    thread_.join();
    close(listener_);
  }
  MockHub(const MockHub&) = delete;
  MockHub& operator=(const MockHub&) = delete;

  [[nodiscard]] std::string get_url(const std::string& credentials = "") const {
    return std::format("http://{}127.0.0.1:{}", credentials, ntohs(address_.sin_port));
  }
  [[nodiscard]] std::vector<std::string> get_requests() const {
    const std::scoped_lock lock(mutex_);
    return requests_;
  }

 private:
  void serve_connection(const std::string& response) {
    const int connection = accept(listener_, nullptr, nullptr);
    if (connection < 0) return;
    std::string request;
    char byte = 0;
    while ((response.empty() || !request.ends_with("\r\n\r\n")) && recv(connection, &byte, 1, 0) == 1) request += byte;
    {
      const std::scoped_lock lock(mutex_);
      requests_.push_back(request);
    }
    send(connection, response.data(), response.size(), MSG_NOSIGNAL);
    close(connection);
  }

  int listener_ = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address_{.sin_family = AF_INET, .sin_port = 0, .sin_addr = {htonl(INADDR_LOOPBACK)}, .sin_zero = {}};
  mutable std::mutex mutex_;
  std::vector<std::string> requests_;
  std::thread thread_;
};

class ModelDownloads : public testing::Test {
 protected:
  void SetUp() override {
    set_environment_variable("no_proxy", "127.0.0.1");
    set_environment_variable("HF_TOKEN", "test-token");
    set_environment_variable("HF_HUB_DOWNLOAD_TIMEOUT", "1");
  }
  void TearDown() override {
    for (const auto& [name, value] : original_environment_)
      value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
  }

  void set_environment_variable(const char* name, const std::string& value) {
    const char* original_value = std::getenv(name);
    original_environment_.emplace(
        name, original_value != nullptr ? std::optional<std::string>(original_value) : std::nullopt);
    setenv(name, value.c_str(), 1);
  }
  [[nodiscard]] std::string fetch_model(const std::string& hub_url) const {
    return read_file(
        ModelStore(test_directory_ / "models", DownloadPolicy::kOnFirstUse, hub_url).resolve_model_path(kTestModel), 9);
  }

  TestDirectory test_directory_;

 private:
  std::map<std::string, std::optional<std::string>> original_environment_;
};

TEST_F(ModelDownloads, RetriesAndResumesPinnedRevisionWithToken) {
  const MockHub hub({"HTTP/1.1 503 Unavailable\r\n\r\n", kTruncatedResponse,
                     "HTTP/1.1 206 Partial Content\r\nContent-Range: bytes 1-2/3\r\nContent-Length: 2\r\n\r\nbc"});
  EXPECT_EQ(fetch_model(hub.get_url()), "abc");
  const std::string request = hub.get_requests().at(2);
  for (const char* expected : {"/owner/model/resolve/0123abc/", "Range: bytes=1-", "Authorization: Bearer test-token"})
    EXPECT_TRUE(request.contains(expected)) << request;
  EXPECT_EQ(kFeatureModel.revision.size(), 40);
  EXPECT_EQ(kSegmenterModel.revision.size(), 40);
}

TEST_F(ModelDownloads, RestartsIfServerCannotResume) {
  const MockHub hub({kTruncatedResponse, kCompleteResponse, kCompleteResponse});
  EXPECT_EQ(fetch_model(hub.get_url()), "abc");
}

TEST_F(ModelDownloads, RetriesAfterStallTimeout) {
  const MockHub hub({"", kCompleteResponse});
  EXPECT_EQ(fetch_model(hub.get_url()), "abc");
}

TEST_F(ModelDownloads, ErrorContainsHttpStatusButNoPassword) {
  const MockHub hub({"HTTP/1.1 404 Not Found\r\n\r\n"});
  EXPECT_THROW(
      try { (void)fetch_model(hub.get_url("user:secret@")); } catch (const MissingModelError& error) {
        const std::string message = error.what();
        EXPECT_TRUE(message.contains("HTTP status 404") && message.contains(hub.get_url())) << message;
        EXPECT_FALSE(message.contains("secret"));
        throw;
      },
      MissingModelError);
}

TEST_F(ModelDownloads, ReplacesFileWithCorrectSizeButWrongChecksum) {
  std::filesystem::create_directories(test_directory_ / "models/model");
  (void)test_directory_.create_file("models/model/model.safetensors", std::string("a\0\0", 3));
  EXPECT_TRUE(throws_input_error(
      [&] { (void)ModelStore(test_directory_ / "models", DownloadPolicy::kNever).resolve_model_path(kTestModel); },
      "checksum"));
  const MockHub hub({kCompleteResponse});
  EXPECT_EQ(fetch_model(hub.get_url()), "abc");
}

TEST_F(ModelDownloads, UsesHubCacheWithoutDownloading) {
  set_environment_variable("XDG_CACHE_HOME", test_directory_ / "cache");
  set_environment_variable("HF_HUB_CACHE", test_directory_ / "hub");
  const std::string snapshot = "hub/models--owner--model/snapshots/0123abc";
  std::filesystem::create_directories(test_directory_ / snapshot);
  const std::filesystem::path file = test_directory_.create_file(snapshot + "/model.safetensors", "abc");
  EXPECT_EQ(ModelStore(ModelStore::get_default_directory(), DownloadPolicy::kNever).resolve_model_path(kTestModel),
            file);
  EXPECT_FALSE(ModelStore(test_directory_ / "named", DownloadPolicy::kNever).has_model(kTestModel));
}

}  // namespace
}  // namespace whittle::test
