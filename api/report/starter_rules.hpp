#pragma once

// `warpfit check --init`: a commented rules file that holds a build to what it is today.

#include "api/report/check.hpp"

namespace warpfit::api {

constexpr FieldSpec k_init_field{"init", FieldType::boolean,
                                 "Print a rules file that this build passes, and check nothing"};

// Of the fields it takes gpu and kernel. Throws InputError for any other of a rule's, and where the input has
// no figures to hold.
std::string starter_rules(const CheckInputs& inputs, const Fields& fields, Context& context);

}  // namespace warpfit::api
