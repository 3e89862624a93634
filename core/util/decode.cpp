#include "core/util/decode.hpp"

#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <stdexcept>

#include "core/util/work_budget.hpp"

namespace warpfit {
namespace {

constexpr std::size_t k_sample_bytes = 8000;  // ICU's detector reads no more
constexpr std::size_t k_step_bytes = 512;

void require_success(UErrorCode status) {
  if (U_FAILURE(status) != 0) {
    throw std::runtime_error(std::string("ICU failed: ") + u_errorName(status));
  }
}

std::string encoding_of(std::string_view sample) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), sample.data(), static_cast<std::int32_t>(sample.size()), &status);
  std::int32_t count = 0;
  const UCharsetMatch** found = ucsdet_detectAll(detector.getAlias(), &count, &status);
  const std::span matches(found, static_cast<std::size_t>(count));
  // This is ICU's score for flawless UTF-8 with few accents. English prose scores higher as Latin-1.
  constexpr int k_flawless = 80;
  const auto is_utf8 = [&](const UCharsetMatch* match) {
    return ucsdet_getName(match, &status) == std::string_view("UTF-8") &&
           ucsdet_getConfidence(match, &status) >= k_flawless;
  };
  // The detector also names EBCDIC layouts, for which there is no converter.
  const auto best = std::ranges::find_if(matches, [&](const UCharsetMatch* match) {
    return ucnv_countAliases(ucsdet_getName(match, &status), &status) > 0;
  });
  if (best == matches.end() || std::ranges::any_of(matches, is_utf8)) {
    return "UTF-8";
  }
  return ucsdet_getName(*best, &status);
}

// Without a branch, so that the compiler checks many bytes at once: nearly all of a large log passes here.
bool is_plain_ascii(std::string_view step) {
  std::array<signed char, k_step_bytes> bytes{};
  bytes.fill(' ');
  std::ranges::copy(step, reinterpret_cast<char*>(bytes.data()));
  signed char least = ' ';
  for (const signed char byte : bytes) {
    least = std::min(least, byte);
  }
  return least > 0;
}

bool is_stray_control(char byte) {
  const bool is_usual = (byte >= '\a' && byte <= '\r') || byte == '\033';
  return static_cast<unsigned char>(byte) < ' ' && !is_usual;
}

// A log may hold a few, as a captured terminal does.
bool has_few_controls(std::string_view text) {
  const auto strays = static_cast<std::size_t>(std::ranges::count_if(text, is_stray_control));
  return strays <= std::max<std::size_t>(text.size() / 32, 2);
}

}  // namespace

class Decoder::Converter {
 public:
  explicit Converter(const std::string& encoding) {
    UErrorCode status = U_ZERO_ERROR;
    m_source.adoptInstead(ucnv_open(encoding.c_str(), &status));
    m_target.adoptInstead(ucnv_open("UTF-8", &status));
    require_success(status);
  }

  // A character that `bytes` ends within waits for the next call.
  void append(std::string_view bytes, std::string& text) {
    const char* source = bytes.data();
    UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
    while (status == U_BUFFER_OVERFLOW_ERROR) {
      status = U_ZERO_ERROR;
      char* target = m_output.data();
      ucnv_convertEx(m_target.getAlias(), m_source.getAlias(), &target, m_output.data() + m_output.size(),
                     &source, bytes.data() + bytes.size(), m_pivot.data(), &m_pivot_read, &m_pivot_written,
                     m_pivot.data() + m_pivot.size(), /*reset=*/false, /*flush=*/false, &status);
      text.append(m_output.data(), target);
    }
  }

 private:
  icu::LocalUConverterPointer m_source;
  icu::LocalUConverterPointer m_target;
  std::array<UChar, 4096> m_pivot{};  // ICU converts by way of UTF-16
  UChar* m_pivot_read = m_pivot.data();
  UChar* m_pivot_written = m_pivot.data();
  std::array<char, 8192> m_output{};
};

Decoder::Decoder() = default;
Decoder::Decoder(Decoder&&) noexcept = default;
Decoder& Decoder::operator=(Decoder&&) noexcept = default;
Decoder::~Decoder() = default;

std::string_view Decoder::feed(std::string_view chunk) {
  m_pending += chunk;
  return decode_pending(k_sample_bytes);
}

std::string_view Decoder::finish() {
  return decode_pending(1);
}

// A log can run for megabytes before its first byte that shows an encoding, so ICU is asked only there.
std::string_view Decoder::decode_pending(std::size_t least_bytes) {
  m_text.clear();
  std::string_view rest = m_pending;
  while (!m_converter && rest.size() >= least_bytes) {
    const std::string_view step = rest.substr(0, k_step_bytes);
    if (is_plain_ascii(step)) {
      m_text += step;
      rest.remove_prefix(step.size());
      continue;
    }
    m_converter = std::make_unique<Converter>(encoding_of(rest.substr(0, k_sample_bytes)));
    UErrorCode status = U_ZERO_ERROR;
    std::int32_t mark_bytes = 0;
    ucnv_detectUnicodeSignature(step.data(), static_cast<std::int32_t>(step.size()), &mark_bytes, &status);
    rest.remove_prefix(static_cast<std::size_t>(mark_bytes));
  }
  if (m_converter) {
    m_converter->append(rest, m_text);
    rest = {};
  }
  m_pending.erase(0, m_pending.size() - rest.size());
  return m_text;
}

std::string to_utf8(std::string_view bytes) {
  constexpr std::size_t k_chunk_bytes = std::size_t{1} << 20U;
  Decoder decoder;
  std::string text;
  text.reserve(bytes.size());
  for (std::size_t start = 0; start < bytes.size(); start += k_chunk_bytes) {
    check_budget();
    text += decoder.feed(bytes.substr(start, k_chunk_bytes));
  }
  text += decoder.finish();
  return text;
}

bool is_encoded_text(std::string_view head) {
  head = head.substr(0, 4096);
  if (has_few_controls(head)) {
    return true;
  }
  // UTF-16 is full of zero bytes. Any binary can be decoded as that, but does not come out as mostly ASCII.
  const std::string text = to_utf8(head);
  const auto ascii_bytes = std::ranges::count_if(text, [](unsigned char byte) { return byte < 0x80; });
  return has_few_controls(text) && 2 * ascii_bytes > std::ssize(text);
}

}  // namespace warpfit
