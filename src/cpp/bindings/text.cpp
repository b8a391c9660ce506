#include "bindings/support.hpp"
#include "text/columns.hpp"

namespace stgs::bindings {

// Each call handles a small chunk, so none releases the GIL or polls for Ctrl-C.
void bind_text(py::module_ module) {
  module.def("pack_columns", &text::pack_columns);
  module.def("parse_numbers", [](std::string packed, char point) -> std::optional<Array<double>> {
    const auto values = text::parse_numbers(std::move(packed), point);
    if (!values) return std::nullopt;
    return to_array(*values);
  });
}

}  // namespace stgs::bindings
