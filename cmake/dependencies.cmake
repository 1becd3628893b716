if(DEFINED ENV{PERIOD_SEARCH_TOOLS})
  set(default_tools $ENV{PERIOD_SEARCH_TOOLS})
else()
  set(default_tools $ENV{HOME}/.cache/period_search)
endif()
set(PERIOD_SEARCH_TOOLS ${default_tools} CACHE PATH "Where scripts/setup puts its downloads")
if(NOT EXISTS ${PERIOD_SEARCH_TOOLS}/libs/include)
  message(FATAL_ERROR "The libraries are not in ${PERIOD_SEARCH_TOOLS}. Run scripts/setup first.")
endif()

# Copies a file, with the replacements given as pairs of old and new text.
function(write_patched original copy)
  file(READ ${original} text)
  while(ARGN)
    list(POP_FRONT ARGN old new)
    string(REPLACE "${old}" "${new}" text "${text}")
  endwhile()
  file(WRITE ${copy}.new "${text}")
  file(COPY_FILE ${copy}.new ${copy} ONLY_IF_DIFFERENT)
endfunction()

find_package(Threads REQUIRED)

# CLI11, fmt, nlohmann-json, Eigen and fast_float.
add_library(header_libraries INTERFACE)
target_include_directories(header_libraries SYSTEM INTERFACE ${PERIOD_SEARCH_TOOLS}/libs/include
                                                             ${PERIOD_SEARCH_TOOLS}/libs/include/eigen3)
target_compile_definitions(header_libraries INTERFACE FMT_HEADER_ONLY)
if(MINGW AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  include(mingw_utf8_paths)
endif()

set(highway_source ${PERIOD_SEARCH_TOOLS}/src/highway-1.2.0)
add_library(highway STATIC ${highway_source}/hwy/targets.cc ${highway_source}/hwy/abort.cc)
target_include_directories(highway SYSTEM PUBLIC ${highway_source})
target_compile_definitions(highway PUBLIC HWY_STATIC_DEFINE)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  # Its detection of SVE asks for the vector length.
  target_sources(highway PRIVATE ${highway_source}/hwy/per_target.cc)
endif()

set(pugixml_source ${PERIOD_SEARCH_TOOLS}/src/pugixml-1.14)
add_library(pugixml STATIC ${pugixml_source}/src/pugixml.cpp)
target_include_directories(pugixml SYSTEM PUBLIC ${pugixml_source}/src)
target_compile_options(pugixml PRIVATE -w -O1)

include(boinc_api)
