#include "api/tune/ptx_edits.hpp"

#include <fmt/core.h>

#include "core/read/ptx/words.hpp"
#include "core/util/text.hpp"

namespace warpfit::api {
namespace {

class PtxEditor {
 public:
  explicit PtxEditor(std::string_view ptx) : m_ptx(ptx), m_words(ptx) {}

  std::string run(const PtxEdits& edits) {
    for (std::string_view word = m_words.next(); !word.empty(); word = m_words.next()) {
      if (const auto edit = word == ".entry" ? edits.find(m_words.next()) : edits.end();
          edit != edits.end()) {
        edit_head(edit->second);
      }
    }
    return m_out.append(m_ptx.substr(m_copied));
  }

 private:
  // Puts `text` in the place of `word`, which lies in the PTX.
  void replace(std::string_view word, std::string_view text) {
    const auto start = static_cast<std::size_t>(word.data() - m_ptx.data());
    m_out.append(m_ptx.substr(m_copied, start - m_copied)).append(text);
    m_copied = start + word.size();
  }

  void edit_head(const check::Choice& choice) {
    const bool sets_registers = choice.bounds || choice.is_maxnreg;
    bool has_required_block = false;
    for (std::string_view word = m_words.next(); !word.empty() && word != ";"; word = m_words.next()) {
      has_required_block = has_required_block || word == ".reqntid";
      if (word == "{") {
        return replace(word, directives_for(choice, has_required_block));
      }
      if (sets_registers &&
          (word == ".minnctapersm" || word == ".maxnreg" || (word == ".maxntid" && choice.bounds))) {
        replace(word, "");
        while (m_words.peek() == "," || (!m_words.peek().empty() && is_digit(m_words.peek().front()))) {
          replace(m_words.next(), "");
        }
      }
    }
  }

  // With the brace that opens the body.
  static std::string directives_for(const check::Choice& choice, bool has_required_block) {
    std::string text;
    if (choice.bounds && !has_required_block) {
      text += fmt::format(".maxntid {}, 1, 1\n", choice.bounds->threads);
    }
    if (choice.bounds) {
      text += fmt::format(".minnctapersm {}\n", choice.bounds->blocks);
    } else if (choice.is_maxnreg) {
      text += fmt::format(".maxnreg {}\n", choice.cap.value());
    }
    return text + (choice.spills_to_shared ? "{\n.pragma \"enable_smem_spilling\";" : "{");
  }

  std::string_view m_ptx;
  read::PtxWords m_words;
  std::string m_out;
  std::size_t m_copied = 0;
};

}  // namespace

std::string edited_ptx(std::string_view ptx, const PtxEdits& edits) {
  return PtxEditor(ptx).run(edits);
}

}  // namespace warpfit::api
