#include "core/read/trace/database.hpp"

#include <fmt/core.h>
#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "core/read/bytes.hpp"
#include "core/util/text.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::read {
namespace {

constexpr int k_steps_between_checks = 1000;

// The size that the header gives. Told of a smaller one, SQLite reads nothing of a file that is cut short.
std::uint64_t claimed_size(const Region& bytes) {
  Buffer buffer;
  const std::string_view header = bytes.read(0, 32, buffer);
  const std::uint64_t page_bytes = __builtin_bswap16(u16(header, 16));
  const std::uint64_t pages = __builtin_bswap32(u32(header, 28));
  return std::max(bytes.size(), page_bytes * pages);
}

void remove_file_system(sqlite3_vfs* file_system) {
  sqlite3_vfs_unregister(file_system);
  delete file_system;
}

}  // namespace

// SQLite opens files by name, and a member of an archive or a pipe has none. So it gets a file system whose
// one file is the Region, and through which it can reach no other.
struct Database::Callbacks {
  struct File {
    sqlite3_file base;
    Database* database;
  };

  static Database& database_of(sqlite3_file* file) { return *reinterpret_cast<File*>(file)->database; }

  template <typename Work>
  static int guarded(Database& self, Work work) {
    try {
      work();
      return SQLITE_OK;
    } catch (...) {
      self.m_error = std::current_exception();
      return SQLITE_IOERR;
    }
  }

  static int read(sqlite3_file* file, void* room, int size, sqlite3_int64 offset) {
    // SQLite keeps the whole schema in memory. Nsight Systems' takes some 100 KB.
    constexpr std::uint64_t k_max_schema_bytes = std::uint64_t{2} << 20U;
    Database& self = database_of(file);
    return guarded(self, [&] {
      const std::string_view bytes = self.m_bytes.read(static_cast<std::uint64_t>(offset),
                                                       static_cast<std::uint64_t>(size), self.m_buffer);
      if (self.m_schema_bytes && (*self.m_schema_bytes += bytes.size()) > k_max_schema_bytes) {
        throw Damage("its schema is larger than " + size_text(k_max_schema_bytes));
      }
      std::memcpy(room, bytes.data(), bytes.size());
    });
  }

  // Reading a table takes less than one step for each byte. Pages that point to each other can take any
  // number.
  static int progress(void* data) {
    constexpr std::uint64_t k_most_steps_per_byte = 16;
    Database& self = *static_cast<Database*>(data);
    return guarded(self, [&] {
      check_budget();
      self.m_steps += k_steps_between_checks;
      if (self.m_steps > k_most_steps_per_byte * self.m_bytes.size()) {
        throw Damage("its tables take more work than their size accounts for");
      }
    });
  }

  static int size(sqlite3_file* file, sqlite3_int64* size) {
    *size = static_cast<sqlite3_int64>(database_of(file).m_claimed_size);
    return SQLITE_OK;
  }

  static int open(sqlite3_vfs* file_system, const char* /*name*/, sqlite3_file* file, int flags,
                  int* /*granted*/) {
    // An immutable file is never locked or written, and has no journal.
    static constexpr sqlite3_io_methods k_methods{
        .iVersion = 1,
        .xClose = [](sqlite3_file*) { return SQLITE_OK; },
        .xRead = read,
        .xFileSize = size,
        .xLock = [](sqlite3_file*, int) { return SQLITE_OK; },
        .xUnlock = [](sqlite3_file*, int) { return SQLITE_OK; },
        .xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; },
        .xSectorSize = [](sqlite3_file*) { return 0; },
        .xDeviceCharacteristics = [](sqlite3_file*) { return SQLITE_IOCAP_IMMUTABLE; }};
    if ((flags & SQLITE_OPEN_MAIN_DB) == 0) {
      file->pMethods = nullptr;
      return SQLITE_CANTOPEN;
    }
    *reinterpret_cast<File*>(file) = {{&k_methods}, static_cast<Database*>(file_system->pAppData)};
    return SQLITE_OK;
  }

  static sqlite3_vfs file_system(Database& self) {
    constexpr int k_longest_path = 64;
    return {.iVersion = 1,
            .szOsFile = sizeof(File),
            .mxPathname = k_longest_path,
            .zName = self.m_file_system_name.c_str(),
            .pAppData = &self,
            .xOpen = open,
            .xDelete = [](sqlite3_vfs*, const char*, int) { return SQLITE_READONLY; },
            .xAccess =
                [](sqlite3_vfs*, const char*, int, int* exists) {
                  *exists = 0;
                  return SQLITE_OK;
                },
            .xFullPathname =
                [](sqlite3_vfs*, const char* name, int size, char* path) {
                  sqlite3_snprintf(size, path, "%s", name);
                  return SQLITE_OK;
                }};
  }
};

Database::Database(Region bytes)
    : m_bytes(bytes),
      m_claimed_size(claimed_size(bytes)),
      m_file_system_name(fmt::format("warpfit-{}", fmt::ptr(this))),
      m_file_system(new sqlite3_vfs(Callbacks::file_system(*this)), remove_file_system),
      m_connection(nullptr, sqlite3_close) {
  sqlite3_vfs_register(m_file_system.get(), /*makeDflt=*/0);
  sqlite3* connection = nullptr;
  const int result = sqlite3_open_v2("trace", &connection, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX,
                                     m_file_system_name.c_str());
  m_connection.reset(connection);
  require(result == SQLITE_OK);
  distrust_schema();
  // This loads the schema. The file's header may ask for a cache of any size.
  require(sqlite3_exec(connection, "PRAGMA cache_size = -2048; PRAGMA cell_size_check = ON", nullptr, nullptr,
                       nullptr) == SQLITE_OK);
  m_schema_bytes.reset();
}

void Database::distrust_schema() {
  constexpr int k_longest_value_bytes = 1 << 20;
  sqlite3* connection = m_connection.get();
  sqlite3_db_config(connection, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
  for (const int feature :
       {SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_ENABLE_TRIGGER}) {
    sqlite3_db_config(connection, feature, 0, nullptr);
  }
  sqlite3_drop_modules(connection, nullptr);
  sqlite3_limit(connection, SQLITE_LIMIT_LENGTH, k_longest_value_bytes);
  sqlite3_progress_handler(connection, k_steps_between_checks, Callbacks::progress, this);
}

void Database::require(bool is_fine) const {
  if (m_error) {
    std::rethrow_exception(m_error);
  }
  if (!is_fine) {
    throw Damage(fmt::format("SQLite cannot read it ({})", in_quotes(sqlite3_errmsg(m_connection.get()))));
  }
}

// Generated columns are not among them, so their expressions never run.
std::set<std::string, std::less<>> Database::columns_of(std::string_view table) {
  // SQLite works out a view's columns from its query, even where views are turned off.
  Rows kinds(*this, fmt::format("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = '{}'", table));
  if (!kinds.next()) {
    return {};
  }
  std::set<std::string, std::less<>> names;
  for (Rows columns(*this, fmt::format("PRAGMA table_info({})", table)); columns.next();) {
    names.emplace(columns.text(1));
  }
  return names;
}

Database::Rows Database::select(std::string_view table, std::span<const std::string_view> columns,
                                std::string_view condition) {
  const auto present = columns_of(table);
  std::vector<std::string> terms;
  for (const std::string_view column : columns) {
    terms.push_back(present.contains(column) ? fmt::format("[{}]", column) : "NULL");
  }
  return {*this, fmt::format("SELECT {} FROM {} NOT INDEXED WHERE {}", joined(terms, ","), table, condition)};
}

Database::Rows::Rows(Database& database, const std::string& query)
    : m_database(database), m_statement(nullptr, sqlite3_finalize) {
  sqlite3_stmt* statement = nullptr;
  const int result = sqlite3_prepare_v2(database.m_connection.get(), query.c_str(), -1, &statement, nullptr);
  m_statement.reset(statement);
  database.require(result == SQLITE_OK);
}

bool Database::Rows::next() {
  const int result = sqlite3_step(m_statement.get());
  m_database.require(result == SQLITE_ROW || result == SQLITE_DONE);
  return result == SQLITE_ROW;
}

void Database::Rows::restart_with(Int value) {
  sqlite3_reset(m_statement.get());
  sqlite3_bind_int64(m_statement.get(), 1, value);
}

std::optional<Int> Database::Rows::number(int column) const {
  if (sqlite3_column_type(m_statement.get(), column) != SQLITE_INTEGER) {
    return std::nullopt;
  }
  return sqlite3_column_int64(m_statement.get(), column);
}

std::string_view Database::Rows::text(int column) const {
  if (sqlite3_column_type(m_statement.get(), column) != SQLITE_TEXT) {
    return {};
  }
  const unsigned char* characters = sqlite3_column_text(m_statement.get(), column);
  return {reinterpret_cast<const char*>(characters),
          static_cast<std::size_t>(sqlite3_column_bytes(m_statement.get(), column))};
}

}  // namespace warpfit::read
