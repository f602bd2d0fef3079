// The forms in which Python may give a module.
#pragma once

#include "bindings.h"

namespace skerry::python {

/// A source, with whatever keeps its bytes alive.
struct HeldSource {
  Source source;
  nb::object holder = {};
};

/// `given` is any skerry.Source. `name`, which may be None, is what messages call one that is no file.
HeldSource sourceOf(nb::handle given, nb::handle name);

} // namespace skerry::python
