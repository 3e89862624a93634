#pragma once

// Standard output and standard error, either of which may be closed or full. Nothing here throws: lost output
// is reported once, at the end, and a lost message changes nothing.

#include <string_view>

namespace warpfit::cli {

// Call it first. A closed standard stream stays unusable, but no later file or socket can take its number.
void prepare_standard_streams();

void print(std::string_view text);

void flush_output();

// The errno of the first write to standard output that failed, or 0.
int output_fault();

void print_to_stderr(std::string_view text);

// "warpfit: " and a message, which may hold a user's text, as one line on standard error.
void print_message(std::string_view message);

}  // namespace warpfit::cli
