add_library(stgs_text STATIC columns.cpp)
target_link_libraries(stgs_text PUBLIC stgs_common)
