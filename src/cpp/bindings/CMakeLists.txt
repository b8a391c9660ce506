find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

pybind11_add_module(_core module.cpp)
target_link_libraries(_core PRIVATE stgs_common)
install(TARGETS _core DESTINATION stgs_lab)

if(STGS_HAS_CUDA)
  # A module of its own, so that a fault in loading CUDA cannot take the rest with it.
  pybind11_add_module(_cuda cuda_module.cpp)
  target_link_libraries(_cuda PRIVATE stgs_common stgs_gumbel_cuda)
  # Keeps our static CUDA runtime apart from torch's.
  target_link_options(_cuda PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
  install(TARGETS _cuda DESTINATION stgs_lab)
endif()

# One binding file for each topic.
target_sources(_core PRIVATE text.cpp)
target_link_libraries(_core PRIVATE stgs_text)
target_sources(_core PRIVATE distance.cpp)
target_link_libraries(_core PRIVATE stgs_distance)
target_sources(_core PRIVATE gumbel.cpp)
target_link_libraries(_core PRIVATE stgs_gumbel)
target_sources(_core PRIVATE games.cpp games_agents.cpp games_encoders.cpp games_products.cpp)
target_link_libraries(_core PRIVATE stgs_games)
target_sources(_core PRIVATE grammar.cpp)
target_link_libraries(_core PRIVATE stgs_grammar)
