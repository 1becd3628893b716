add_component(cpu fit highway)

# One object for each instruction set. Highway turns the instructions on inside the file, not through the
# compiler's flags, so that no library code is compiled with them.
function(add_fitter name highway_target)
  add_library(${name}_fitter OBJECT simd/fitter.cpp)
  target_link_libraries(${name}_fitter PRIVATE project_options highway)
  target_compile_definitions(${name}_fitter PRIVATE PS_FITTER=${name}_fitter HWY_COMPILE_ONLY_STATIC
                                                    HWY_BASELINE_TARGETS=${highway_target})
  # A tile's memory is read both as doubles and as vectors.
  target_compile_options(${name}_fitter PRIVATE -fno-strict-aliasing -fno-math-errno)
  # GCC would otherwise copy small structures of vectors through memory in pieces, which stalls the next load.
  target_compile_options(${name}_fitter PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=sra-max-scalarization-size-Ospeed=4096>)
  target_sources(cpu PRIVATE $<TARGET_OBJECTS:${name}_fitter>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  add_fitter(neon HWY_NEON_WITHOUT_AES)
else()
  add_fitter(sse2 HWY_SSE2)
  add_fitter(sse4 HWY_SSE4)
  add_fitter(avx2 HWY_AVX2)
  add_fitter(avx512 HWY_AVX3)
endif()
