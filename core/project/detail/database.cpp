#include "core/project/detail/database.h"

#include <SQLiteCpp/Backup.h>
#include <SQLiteCpp/Transaction.h>
#include <sqlite3.h>

#include <array>
#include <format>
#include <optional>

#include "core/base/errors.h"
#include "core/base/file_system.h"
#include "core/project/corrupt_project_error.h"

namespace whittle {
namespace {

namespace fs = std::filesystem;

constexpr int kApplicationId = 0x57484954;  // "WHIT".
constexpr int kBusyTimeoutMs = 10'000;      // The time to wait for a reader in another process.
constexpr int kPagesPerBackupStep = 512;

constexpr auto kSchema = R"(
CREATE TABLE project (current INTEGER NOT NULL, revision INTEGER NOT NULL);
INSERT INTO project VALUES (0, 0);
CREATE TABLE objects (
  id INTEGER PRIMARY KEY AUTOINCREMENT, origin TEXT NOT NULL, label TEXT NOT NULL DEFAULT '',
  note TEXT NOT NULL DEFAULT '', status TEXT NOT NULL DEFAULT 'to do', seconds REAL NOT NULL DEFAULT 0,
  strokes INTEGER NOT NULL DEFAULT 0, drags INTEGER NOT NULL DEFAULT 0, position INTEGER NOT NULL DEFAULT 0,
  thumbnail BLOB);
CREATE TABLE mirrors (
  object INTEGER PRIMARY KEY REFERENCES objects ON DELETE CASCADE, x REAL, y REAL, z REAL, offset REAL);
CREATE TABLE steps (
  object INTEGER NOT NULL REFERENCES objects ON DELETE CASCADE, step INTEGER NOT NULL, kind INTEGER NOT NULL,
  snapshot TEXT NOT NULL, PRIMARY KEY (object, step));
CREATE TABLE parts (
  id INTEGER PRIMARY KEY, object INTEGER NOT NULL REFERENCES objects ON DELETE CASCADE, step INTEGER NOT NULL,
  fields TEXT NOT NULL, arrays BLOB);
CREATE INDEX parts_by_step ON parts (object, step);
)";

struct AddedTable {
  int format_version;  // The first version that has the table.
  const char* name;
  const char* columns;
};

// To add a table, append an entry here and increment `kFormatVersion`. An older file is read as if the table were
// empty, and is migrated by its first write.
constexpr std::array kAddedTables{
    AddedTable{.format_version = 2,
               .name = "places",
               .columns = "object INTEGER PRIMARY KEY REFERENCES objects ON DELETE CASCADE, dataset TEXT NOT NULL, "
                          "item TEXT NOT NULL, fields TEXT NOT NULL, box TEXT NOT NULL DEFAULT '[]'"},
    AddedTable{.format_version = 4,
               .name = "inputs",
               .columns = "object INTEGER NOT NULL REFERENCES objects ON DELETE CASCADE, path TEXT NOT NULL, "
                          "stamp TEXT NOT NULL, PRIMARY KEY (object, path)"},
    AddedTable{.format_version = 4,
               .name = "measures",
               .columns = "object INTEGER NOT NULL, step INTEGER NOT NULL, side INTEGER NOT NULL, PRIMARY KEY (object, "
                          "step), FOREIGN KEY (object, step) REFERENCES steps ON DELETE CASCADE"}};

constexpr auto kNoLockSupportMessage =
    "its file system does not support file locks, so it must be edited on another disk";

// Returns the statements that create, in `schema`, the tables that a file of `format_version` lacks.
std::string make_migration_sql(int format_version, std::string_view schema) {
  std::string sql;
  for (const AddedTable& table : kAddedTables) {
    if (table.format_version <= format_version) continue;
    sql += std::format("DROP TABLE IF EXISTS temp.{1}; CREATE TABLE {0}.{1} ({2});", schema, table.name, table.columns);
  }
  return sql;
}

fs::path append_suffix(fs::path path, const std::string& suffix) { return path += suffix; }

std::string describe_sqlite_error(const SQLite::Exception& error) {
  const int extended_code = error.getExtendedErrorCode();
  if (extended_code == SQLITE_READONLY_DBMOVED) return "it was moved, replaced or deleted; save it again";
  if (extended_code == SQLITE_IOERR_LOCK || extended_code == SQLITE_IOERR_RDLOCK) return kNoLockSupportMessage;
  switch (error.getErrorCode() & 0xff) {
    case SQLITE_FULL:
      return "the disk is full; free some space, or save the project to another disk";
    case SQLITE_IOERR:
      return "the disk is full or failing; free some space, or save the project to another disk";
    case SQLITE_BUSY:
      return "it is open in another Whittle process";
    case SQLITE_READONLY:
    case SQLITE_CANTOPEN:
      return "the file or its directory is read-only, or the directory does not exist";
    case SQLITE_NOTADB:
      return "it is not a Whittle project";
    default:
      return std::format("it is corrupt ({})", error.what());
  }
}

void create_backup(const fs::path& path) {
  int backup_index = 1;
  while (fs::exists(append_suffix(path, std::format(".{}.bak", backup_index)))) ++backup_index;
  write_atomically(append_suffix(path, std::format(".{}.bak", backup_index)),
                   [&](const fs::path& temporary_path) { fs::copy_file(path, temporary_path); });
}

SQLite::Database open_exclusively(const fs::path& path) {
  SQLite::Database connection(path.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
  connection.exec("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
  return connection;
}

// SQLite reports ENOLCK as contention, so this locks a uniquely named file in the directory of `project_path`.
bool supports_locks(const fs::path& project_path) {
  const fs::path probe_path = make_temporary_path(project_path.parent_path());
  bool is_supported = true;
  try {
    (void)open_exclusively(probe_path);
  } catch (const SQLite::Exception& error) {
    is_supported = error.getErrorCode() != SQLITE_BUSY && describe_sqlite_error(error) != kNoLockSupportMessage;
  }
  std::error_code ignored_error;
  fs::remove(probe_path, ignored_error);
  return is_supported;
}

}  // namespace

// The write lock of a project: an exclusive transaction on an empty database in the same directory. The operating
// system releases it when the process exits, so a crash leaves no stale lock.
class ProjectDatabase::Lock {
 public:
  explicit Lock(const fs::path& project_path) : path_(append_suffix(project_path, "-lock")) {
    if (!supports_locks(project_path))
      throw InputError(std::format("cannot write {}: {}", project_path.string(), kNoLockSupportMessage));
    connection_.emplace(open_exclusively(path_));
    file_id_ = get_file_id(path_);
  }
  ~Lock() {
    connection_.reset();
    std::error_code ignored_error;
    if (get_file_id(path_) == file_id_ && fs::is_empty(path_, ignored_error)) fs::remove(path_, ignored_error);
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

  // Returns whether this is the lock of `project_path`, and if so updates `path_`: the directory may have been moved.
  bool try_rebind(const fs::path& project_path) {
    const fs::path lock_path = append_suffix(project_path, "-lock");
    if (get_file_id(lock_path) != file_id_) return false;
    path_ = lock_path;
    return true;
  }

 private:
  fs::path path_;
  std::optional<FileId> file_id_;
  std::optional<SQLite::Database> connection_;
};

std::shared_ptr<ProjectDatabase::Lock> ProjectDatabase::acquire_lock(const fs::path& path) const {
  return lock_ && lock_->try_rebind(path) ? lock_ : std::make_shared<Lock>(path);
}

void ProjectDatabase::run_and_translate_errors(const char* operation_name,
                                               const std::function<void()>& operation) const {
  const auto format_error = [&](const std::string& cause) {
    return std::format("cannot {} {}: {}", operation_name, path_.empty() ? "the temporary project" : path_.string(),
                       cause);
  };
  try {
    operation();
  } catch (const SQLite::Exception& error) {
    if (error.getErrorCode() == SQLITE_CORRUPT) throw CorruptProjectError(format_error(describe_sqlite_error(error)));
    throw InputError(format_error(describe_sqlite_error(error)));
  } catch (const std::system_error& error) {
    throw InputError(format_error(error.code().message()));
  } catch (const CorruptDataError& error) {
    throw CorruptProjectError(format_error(std::format("it is corrupt ({})", error.what())));
  }
}

// A rollback journal, unlike a write-ahead log, keeps each committed edit in a single file, and works on network file
// systems.
void ProjectDatabase::open_connection(int open_flags, bool should_use_locks) {
  if (sqlite3_libversion_number() < 3'035'000)
    throw InputError(std::format("the SQLite library is version {}; install 3.35 or later", sqlite3_libversion()));
  connection_ = std::make_unique<SQLite::Database>(path_.string(), open_flags, kBusyTimeoutMs,
                                                   should_use_locks ? "" : "unix-none");
  file_id_ = get_file_id(path_);
  connection_->exec("PRAGMA trusted_schema = OFF; PRAGMA foreign_keys = ON; PRAGMA secure_delete = FAST");
  connection_->exec(path_.empty() ? "PRAGMA journal_mode = MEMORY"
                                  : "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON");
}

void ProjectDatabase::check_format() {
  if (connection_->execAndGet("PRAGMA application_id").getInt() != kApplicationId) {
    throw InputError(std::format("{} is not a Whittle project", path_.string()));
  }
  format_version_ = connection_->execAndGet("PRAGMA user_version").getInt();
  if (format_version_ > kFormatVersion) {
    throw InputError(
        std::format("{} is in project format {}, but this Whittle reads only up to format {}; install a newer Whittle",
                    path_.string(), format_version_, kFormatVersion));
  }
  // A trigger or view would execute SQL from an untrusted file.
  if (query_row("SELECT count(*) FROM sqlite_schema WHERE type IN ('trigger', 'view')").getColumn(0).getInt() > 0) {
    throw CorruptDataError("it has triggers or views");
  }
  revision_ = query_row("SELECT revision FROM project").getColumn(0).getInt64();
  // The added tables go into the temporary schema: the file is migrated only by its first write.
  connection_->exec(make_migration_sql(format_version_, "temp"));
}

void ProjectDatabase::check_revision() const {
  if (query_row("SELECT revision FROM project").getColumn(0).getInt64() == revision_) return;
  throw InputError(
      std::format("{} has been changed by another Whittle, or overwritten by another program; export the current "
                  "object to keep its mesh, and open the project again",
                  path_.string()));
}

std::unique_ptr<ProjectDatabase> ProjectDatabase::create(const fs::path& path) {
  auto database = std::make_unique<ProjectDatabase>();
  database->path_ = path.empty() ? path : fs::weakly_canonical(fs::absolute(path));
  database->run_and_translate_errors("write", [&] {
    if (!path.empty()) database->lock_ = std::make_shared<Lock>(database->path_);
    database->open_connection(SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
    database->connection_->exec(
        std::format("PRAGMA page_size = 16384; PRAGMA auto_vacuum = FULL; BEGIN; PRAGMA application_id = {}; PRAGMA "
                    "user_version = {}; {} {} COMMIT",
                    kApplicationId, kFormatVersion, kSchema, make_migration_sql(1, "main")));
  });
  return database;
}

std::unique_ptr<ProjectDatabase> ProjectDatabase::open(const fs::path& path, const ProjectDatabase* previous_database) {
  // Avoids `open_file`: closing any descriptor of a file releases all of the process's POSIX locks on it.
  validate_input_file(path);
  auto database = std::make_unique<ProjectDatabase>();
  database->path_ = fs::canonical(path);
  if (!supports_locks(database->path_)) {
    database = open_read_only(path);
    database->read_only_reason_ = kNoLockSupportMessage;
    return database;
  }
  try {
    database->lock_ = (previous_database != nullptr ? *previous_database : *database).acquire_lock(database->path_);
  } catch (const SQLite::Exception& error) {
    database->read_only_reason_ =
        error.getErrorCode() == SQLITE_BUSY ? describe_sqlite_error(error) : "its directory is not writable";
  }
  database->run_and_translate_errors("read", [&] {
    database->open_connection(database->lock_ ? SQLite::OPEN_READWRITE : SQLite::OPEN_READONLY);
    database->check_format();
  });
  if (database->lock_ && sqlite3_db_readonly(database->connection_->getHandle(), "main") == 1)
    database->read_only_reason_ = "the file is not writable";
  return database;
}

std::unique_ptr<ProjectDatabase> ProjectDatabase::open_read_only(const fs::path& path) {
  validate_input_file(path);
  auto database = std::make_unique<ProjectDatabase>();
  database->path_ = fs::canonical(path);
  database->read_only_reason_ = "it was opened in read-only mode";
  database->run_and_translate_errors("read", [&] {
    // Write access lets SQLite roll back an interrupted edit, which is safe only under a lock.
    const bool should_use_locks = supports_locks(database->path_);
    database->open_connection(should_use_locks ? SQLite::OPEN_READWRITE : SQLite::OPEN_READONLY, should_use_locks);
    database->check_format();
  });
  return database;
}

void ProjectDatabase::remove_file(const fs::path& path) {
  ProjectDatabase database;
  database.path_ = path;
  database.run_and_translate_errors("delete", [&] { database.lock_ = std::make_shared<Lock>(path); });
  database.close_and_delete();
}

void ProjectDatabase::close_and_delete() noexcept {
  connection_.reset();
  if (lock_.use_count() != 1) return;
  std::error_code ignored_error;
  fs::remove(path_, ignored_error);
}

void ProjectDatabase::check_enclosing_transaction() const {
  if (nested_write_error_) std::rethrow_exception(nested_write_error_);
  // SQLite may roll back a transaction after an I/O error. Later statements would then be committed individually.
  if (sqlite3_get_autocommit(connection_->getHandle()) != 0)
    throw SQLite::Exception("the transaction was rolled back", SQLITE_IOERR);
}

void ProjectDatabase::run_read_transaction(const std::function<void()>& operation) const {
  run_and_translate_errors("read", [&] {
    if (is_in_write_transaction_) {
      check_enclosing_transaction();
      operation();
      return;
    }
    const SQLite::Transaction transaction(*connection_);
    check_revision();
    operation();
  });
}

void ProjectDatabase::run_nested_write(const std::function<void()>& operation) {
  try {
    run_and_translate_errors("write", [&] {
      check_enclosing_transaction();
      operation();
    });
  } catch (...) {
    nested_write_error_ = std::current_exception();
    throw;
  }
}

void ProjectDatabase::run_write_transaction(const std::function<void()>& operation) {
  if (is_in_write_transaction_) {
    run_nested_write(operation);
    return;
  }
  if (!read_only_reason_.empty()) {
    throw InputError(
        std::format("cannot change {}, because {}; save a copy and edit that", path_.string(), read_only_reason_));
  }
  nested_write_error_ = nullptr;
  is_in_write_transaction_ = true;
  try {
    run_and_translate_errors("write", [&] { commit_write(operation); });
  } catch (...) {
    is_in_write_transaction_ = false;
    throw;
  }
  is_in_write_transaction_ = false;
}

void ProjectDatabase::commit_write(const std::function<void()>& operation) {
  SQLite::Transaction transaction(*connection_, SQLite::TransactionBehavior::IMMEDIATE);
  check_revision();
  prepare_statement("UPDATE project SET revision = revision + 1").exec();
  if (format_version_ < kFormatVersion) {
    connection_->exec(
        std::format("{} PRAGMA user_version = {}", make_migration_sql(format_version_, "main"), kFormatVersion));
  }
  operation();
  check_enclosing_transaction();
  transaction.commit();
  format_version_ = kFormatVersion;
  ++revision_;
}

int ProjectDatabase::insert_row(SQLite::Statement statement) const {
  statement.exec();
  return static_cast<int>(connection_->getLastInsertRowid());
}

void ProjectDatabase::write_copy(const fs::path& path, const Progress& progress) const {
  SQLite::Database destination(path.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
  destination.exec("PRAGMA journal_mode = OFF; PRAGMA synchronous = FULL");
  SQLite::Backup backup(destination, *connection_);
  while (backup.executeStep(kPagesPerBackupStep) != SQLITE_DONE) {
    progress(1 - (backup.getRemainingPageCount() / (backup.getTotalPageCount() + 1.0)));
  }
}

void ProjectDatabase::replace_with_copy(const ProjectDatabase& target, const Progress& progress) const {
  const bool is_overwriting = fs::exists(target.path_) && fs::file_size(target.path_) > 0;
  // Opening `target` validates its format, and rolls back any transaction that a crash interrupted.
  if (is_overwriting) (void)open(target.path_, &target);
  write_atomically(target.path_, [&](const fs::path& temporary_path) {
    write_copy(temporary_path, progress);
    if (is_overwriting) create_backup(target.path_);
    fs::remove(append_suffix(target.path_, "-journal"));
  });
}

void ProjectDatabase::save_as(const fs::path& path, bool should_delete_original, const Progress& progress) {
  if (path.empty()) throw InputError("the project path must not be empty");
  validate_path(path);
  run_read_transaction([] {});
  ProjectDatabase destination;
  destination.path_ = path;
  destination.run_and_translate_errors("write", [&] {
    destination.path_ = fs::weakly_canonical(fs::absolute(resolve_symlinks(path)));
    const bool is_open_file = file_id_ && get_file_id(destination.path_) == file_id_ && read_only_reason_.empty();
    if (is_open_file && destination.path_ == path_) return;
    destination.lock_ = acquire_lock(destination.path_);
    const bool is_already_at_destination = is_open_file && get_file_id(path_) != file_id_;
    if (!is_already_at_destination) replace_with_copy(destination, progress);
    destination.open_connection(SQLite::OPEN_READWRITE);
    destination.check_format();
    destination.run_write_transaction(
        [] {});  // An empty transaction, which also syncs the new directory entry to disk.
    if (should_delete_original) close_and_delete();
    *this = std::move(destination);
  });
}

}  // namespace whittle
