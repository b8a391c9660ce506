add_library(stgs_gumbel STATIC cpu/run.cpp)
target_link_libraries(stgs_gumbel PUBLIC stgs_common)
stgs_add_per_instruction_set(stgs_gumbel SOURCES cpu/kernel.cpp OPTIONS -ffp-contract=fast)

if(STGS_HAS_CUDA)
  add_library(stgs_gumbel_cuda STATIC cuda/run.cu)
  target_include_directories(stgs_gumbel_cuda PUBLIC ${PROJECT_SOURCE_DIR}/src/cpp)
  target_compile_options(stgs_gumbel_cuda PRIVATE
    --threads=0 $<$<BOOL:${STGS_WERROR}>:--Werror=all-warnings>)
endif()
