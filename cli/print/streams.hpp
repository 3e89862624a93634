#pragma once

// Standard output and standard error, either of which may be closed or full. Nothing here throws: lost output
// is reported once, at the end, and a lost message changes nothing.

#include <cstdio>
#include <string_view>

namespace warpfit::cli {

// Call it first. A closed standard stream stays unusable, but no later file or socket can take its number.
void prepare_standard_streams();

// Undoes that, in a child that is about to run a user's program.
void restore_standard_streams();

// For a command whose standard output is a program's. What is printed to standard error waits for
// flush_output(), so that the program's lines do not come between, and is then a message, whose loss is no
// fault.
void print_answers_to(std::FILE* stream);
int answer_descriptor();

void print(std::string_view text);

void flush_output();

// The errno of the first write to standard output that failed, or 0.
int output_fault();

void print_to_stderr(std::string_view text);

// "warpfit: " and a message, which may hold a user's text, as one line on standard error.
void print_message(std::string_view message);

}  // namespace warpfit::cli
