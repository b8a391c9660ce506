find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

pybind11_add_module(_core module.cpp)
target_link_libraries(_core PRIVATE stgs_common)
install(TARGETS _core DESTINATION stgs_lab)

# One binding file for each topic.
target_sources(_core PRIVATE distance.cpp)
target_link_libraries(_core PRIVATE stgs_distance)
