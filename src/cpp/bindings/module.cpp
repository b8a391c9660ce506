#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "common/instruction_set.hpp"

namespace stgs::bindings {

// Each topic's file defines its own.
void bind_text(pybind11::module_ module);
void bind_games(pybind11::module_ module);
void bind_distance(pybind11::module_ module);
void bind_gumbel(pybind11::module_ module);
void bind_grammar(pybind11::module_ module);

}  // namespace stgs::bindings

PYBIND11_MODULE(_core, module) {
  module.def("instruction_set", &stgs::instruction_set_name);
  module.def("supported_instruction_sets", &stgs::supported_instruction_sets);
  module.def("force_instruction_set", &stgs::force_instruction_set);
  stgs::bindings::bind_text(module.def_submodule("text"));
  stgs::bindings::bind_distance(module.def_submodule("distance"));
  stgs::bindings::bind_gumbel(module.def_submodule("gumbel"));
  stgs::bindings::bind_games(module.def_submodule("games"));
  stgs::bindings::bind_grammar(module.def_submodule("grammar"));
}
