# A project of its own, so that a cross-compiler builds only the distances, with no Python.
cmake_minimum_required(VERSION 3.24)
project(check_distances LANGUAGES CXX)

set(STGS_PYTHON OFF CACHE BOOL "")
set(STGS_CUDA OFF CACHE STRING "")
add_subdirectory(../../.. stgs_lab EXCLUDE_FROM_ALL)

add_executable(check_distances check_distances.cpp)
target_compile_features(check_distances PRIVATE cxx_std_20)
target_link_libraries(check_distances PRIVATE stgs_distance)
