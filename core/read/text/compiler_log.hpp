#pragma once

// Reads what ptxas and the linkers print, and decides which function each line of figures belongs to. Only
// some of the lines name their function, and a parallel build mixes them. report.hpp makes kernels of the
// result.

#include <map>
#include <string>
#include <vector>

#include "core/read/room.hpp"
#include "core/read/text/names.hpp"
#include "core/read/text/report.hpp"
#include "core/read/text/statement.hpp"

namespace warpfit::read {

// The report that a line of figures was given to.
struct Recipient {
  FunctionReport* report = nullptr;
  FunctionReport* rival = nullptr;  // took such a line while `report` was waiting, so the two may be swapped
};

// The reports that still lack one kind of line.
class WaitingReports {
 public:
  void add(FunctionReport& report);
  const std::vector<Recipient>& oldest_first() const { return m_waiting; }

  // The latest report that `fits` gets the line. That is right where the earlier ones were cut off. If one of
  // those gets a line after all, the two were interleaved, and which line was whose is not known.
  template <typename Fits>
  std::optional<Recipient> take_latest(Fits fits);

 private:
  std::vector<Recipient> m_waiting;
};

class CompilerLog {
 public:
  explicit CompilerLog(Room& room)
      : m_room(room),
        m_other_room(room.for_other("kernels or functions")),
        m_linker_room(room.for_other("kernels")) {}

  void read(const Statement& statement, const Place& place);
  // A line without a phrase may be the rest of one that was wrapped.
  void read_other(std::string_view body, const Place& place);

  FunctionReports& finish();

 private:
  // The lines of one job of a parallel build.
  struct Job {
    WaitingReports lack_used;
    WaitingReports lack_frame;
    FunctionReport* latest = nullptr;
    bool relocatable = false;
    std::optional<model::Target> link_target;
  };

  // The last statement, which the next line may continue.
  struct OpenStatement {
    Phrase phrase = Phrase::entry;
    Job* job = nullptr;  // null where nothing can be continued
    FunctionReport* report = nullptr;
    std::string text;
    int figures = 0;         // in `text`, where that is a list of them
    int rereads = 0;         // of `text`, where that is an entry's name
    bool is_unread = false;  // a "Function properties" line, which is read once its name is whole
    Int line = 0;
  };

  Job& job_at(const Place& place);
  Job& job_of_figures(const Place& place);
  FunctionReport& add_report(Job& job, Int line);

  void set_name(FunctionReport& report, std::string_view name);
  void set_entry(FunctionReport& report, std::string_view text);
  void read_entry(std::string_view text, Job& job, const Place& place);
  void read_open_properties();
  static FunctionReport* entry_without_properties(const Job& job, std::string_view name);
  FunctionReport& start_from_properties(const NamedFunction& function, Job& job);
  void read_frame(std::string_view text, Job& job);
  void read_used(const Statement& statement, Job& job, const Place& place);
  Recipient recipient_of_used(const Usage& usage, bool from_linker, Job& job, Int line);

  void keep_open(Phrase phrase, Job& job, FunctionReport* report, std::string_view text);
  void close_statement();
  void continue_figures(std::string_view body);
  void continue_name(std::string_view body);

  Room& m_room;
  Room m_other_room;   // for device functions and warnings, and for the text of all names
  Room m_linker_room;  // a linker mostly reports kernels that ptxas has reported
  FunctionReports m_reports;
  std::map<std::string, Job, std::less<>> m_jobs;
  Job* m_last_job = nullptr;
  OpenStatement m_open;
};

}  // namespace warpfit::read
