#pragma once

// SQLite, behind the few calls that nsight_systems.cpp needs. The database may be a stranger's: nothing is
// written, nothing in its schema is run, and the work is bounded by its size.

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "core/read/region.hpp"
#include "core/util/numbers.hpp"

struct sqlite3;
struct sqlite3_stmt;
struct sqlite3_vfs;

namespace warpfit::read {

// Everything here throws Damage, and passes on what check_budget() throws.
class Database {
 public:
  // Goes through the rows of one table. It must not outlive its database.
  class Rows {
   public:
    bool next();
    // Starts again, with this value for the condition's parameter.
    void restart_with(Int value);

    // Nullopt, or empty, for a value of another type. A text lasts until the next row.
    std::optional<Int> number(int column) const;
    std::string_view text(int column) const;

   private:
    friend class Database;
    Rows(Database& database, const std::string& query);

    Database& m_database;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> m_statement;
  };

  explicit Database(Region bytes);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  bool has_table(std::string_view table) { return !columns_of(table).empty(); }

  // A column that the table lacks is null in every row. The names and the condition must be literals.
  Rows select(std::string_view table, std::span<const std::string_view> columns,
              std::string_view condition = "1");

 private:
  struct Callbacks;

  std::set<std::string, std::less<>> columns_of(std::string_view table);
  void distrust_schema();
  void require(bool is_fine) const;

  Region m_bytes;
  Buffer m_buffer;
  std::uint64_t m_claimed_size = 0;
  std::optional<std::uint64_t> m_schema_bytes = 0;  // read so far; nullopt once the schema is loaded
  std::uint64_t m_steps = 0;
  std::exception_ptr m_error;  // which must not pass through SQLite's C code
  std::string m_file_system_name;
  std::unique_ptr<sqlite3_vfs, void (*)(sqlite3_vfs*)> m_file_system;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> m_connection;
};

}  // namespace warpfit::read
