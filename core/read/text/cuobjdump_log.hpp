#pragma once

// Reads `cuobjdump -res-usage`, for LogReader. The listing does not say whether code is linked, which decides
// what its shared sizes mean, so that is inferred from each cubin's neighbours and figures.

#include <string>
#include <vector>

#include "core/read/build.hpp"
#include "core/read/room.hpp"
#include "core/read/text/cursor.hpp"
#include "core/read/text/doubts.hpp"
#include "core/read/text/statement.hpp"

namespace warpfit::read {

class CuobjdumpLog {
 public:
  CuobjdumpLog(Doubts& doubts, Room& room) : m_doubts(doubts), m_room(room) {}

  void read(const Statement& statement, const Place& place);
  // A line without a phrase may be the rest of one that was wrapped.
  void read_other(std::string_view body, const Place& place);
  void finish(Build& build);

 private:
  struct Function {
    Kernel kernel;
    std::optional<Int> parameter_bank_bytes;
    bool whole = false;  // its line reaches the figures after the constant banks
  };

  // What is printed for one cubin or PTX text.
  struct Listing {
    std::optional<model::Target> target;
    bool is_ptx = false;
    bool has_usage = false;
    bool compile_only = false;  // PTX that was built with -rdc, or a cubin beside such PTX
    std::vector<Function> functions;
  };

  void read_arch(Cursor cursor);
  void read_code_version(Cursor cursor);
  void add_function(const Statement& statement, const Place& place);
  bool continues_figures(std::string_view body) const;
  bool continues_name(std::string_view body, const Place& place) const;
  void read_figures();
  static bool shows_unlinked_size(const Listing& listing);
  void end_listing();
  void add_kernels(Listing& listing);
  void take_off_reserved(Function& function);

  Doubts& m_doubts;
  Room& m_room;
  Build m_found;

  Listing m_previous;  // held back, since the next one can show that it is not linked
  Listing m_listing;
  bool m_in_fatbin = false;
  std::string m_name;     // from "Function NAME:", with the colon once it is whole
  std::string m_figures;  // of the last function, while the next line may continue them
  Int m_name_line = 0;
};

}  // namespace warpfit::read
