// What the parts of the module skerry._core share.
#pragma once

#include "skerry/builder.hpp"

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

namespace skerry::python {

namespace nb = nanobind;

/// Messages quote the input, which need not be UTF-8.
nb::str asText(std::string_view bytes);

/// What `job` gives, with other threads running meanwhile.
template <class Job>
auto withoutGil(Job job) {
  const nb::gil_scoped_release released;
  return job();
}

void bindIr(nb::module_& module);

} // namespace skerry::python
