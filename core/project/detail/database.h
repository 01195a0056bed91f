#pragma once

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/VariadicBind.h>

#include <exception>
#include <filesystem>

#include "core/base/file_primitives.h"
#include "core/base/progress.h"

namespace whittle {

/// Thrown if a stored record is malformed. `ProjectDatabase` converts it to a `CorruptProjectError`.
class CorruptDataError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A project's SQLite database: its schema, its lock and its transactions. An error inside a transaction is rethrown
/// as an `InputError` that names the file.
class ProjectDatabase {
 public:
  static constexpr int kFormatVersion = 4;

  /// Creates a database at `path`, or a temporary one if `path` is empty.
  [[nodiscard]] static std::unique_ptr<ProjectDatabase> create(const std::filesystem::path& path);
  /// Opens `path`, and shares the lock of `previous_database`, which may be null, if both are the same file.
  [[nodiscard]] static std::unique_ptr<ProjectDatabase> open(const std::filesystem::path& path,
                                                             const ProjectDatabase* previous_database);
  /// Opens `path` without acquiring the project lock and without modifying the file.
  [[nodiscard]] static std::unique_ptr<ProjectDatabase> open_read_only(const std::filesystem::path& path);
  /// Deletes the database at `path`. Throws `InputError` if it is open.
  static void remove_file(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const std::string& read_only_reason() const { return read_only_reason_; }

  void run_read_transaction(const std::function<void()>& operation) const;
  /// Runs `operation` atomically: all of its changes are committed to disk, or none. A transaction that `operation`
  /// starts becomes part of this one, which fails if a nested write fails, even if `operation` catches the error.
  void run_write_transaction(const std::function<void()>& operation);

  /// Copies the database to `path` and switches the connection to the copy.
  void save_as(const std::filesystem::path& path, bool should_delete_original, const Progress& progress);
  /// Closes the connection, and deletes the file unless it is read-only or its lock is shared.
  void close_and_delete() noexcept;

  [[nodiscard]] SQLite::Statement prepare_statement(const std::string& sql, const auto&... values) const {
    SQLite::Statement statement(*connection_, sql);
    SQLite::bind(statement, values...);
    return statement;
  }
  /// Returns the statement positioned at its first row. Throws `CorruptDataError` if the result is empty.
  [[nodiscard]] SQLite::Statement query_row(const std::string& sql, const auto&... values) const {
    SQLite::Statement statement = prepare_statement(sql, values...);
    if (!statement.executeStep()) throw CorruptDataError("a required row is missing");
    return statement;
  }
  /// Returns the new row's id.
  [[nodiscard]] int insert_row(const std::string& sql, const auto&... values) const {
    return insert_row(prepare_statement(sql, values...));
  }
  [[nodiscard]] int insert_row(SQLite::Statement statement) const;

 private:
  class Lock;

  void open_connection(int open_flags, bool should_use_locks = true);
  void check_format();
  void check_revision() const;
  void check_enclosing_transaction() const;
  void commit_write(const std::function<void()>& operation);
  void run_nested_write(const std::function<void()>& operation);
  void replace_with_copy(const ProjectDatabase& target, const Progress& progress) const;
  void run_and_translate_errors(const char* operation_name, const std::function<void()>& operation) const;
  void write_copy(const std::filesystem::path& path, const Progress& progress) const;
  [[nodiscard]] std::shared_ptr<Lock> acquire_lock(const std::filesystem::path& path) const;

  std::filesystem::path path_;
  std::optional<FileId> file_id_;  // Of the open database, which `path_` no longer names after a move or replacement.
  std::shared_ptr<Lock> lock_;
  std::unique_ptr<SQLite::Database> connection_;
  std::string read_only_reason_;
  int format_version_ = kFormatVersion;
  std::int64_t revision_ = 0;  // Incremented by each write, to detect writes by other processes.
  bool is_in_write_transaction_ = false;
  std::exception_ptr nested_write_error_;
};

}  // namespace whittle
