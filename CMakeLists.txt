cmake_minimum_required(VERSION 4.4)
project(period_search VERSION 1.6.0 LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  message(FATAL_ERROR "GCC 13 or later is needed, not ${CMAKE_CXX_COMPILER_VERSION}. scripts/run gets one.")
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)

# A folder's sources are compiled as one file. Parsing the libraries' headers and instantiating their templates
# for each source would take three times as long.
option(CMAKE_UNITY_BUILD "Compile each folder as one file" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_UNITY_BUILD_RELOCATABLE ON)

option(BUILD_TESTING "Build the tests" ON)
option(PERIOD_SEARCH_SANITIZE "Compile with ASan and UBSan" OFF)
option(PERIOD_SEARCH_STRICT "Fail if a GPU target has no compiler, instead of leaving it out" OFF)

# Names the folder in app_info/, and the archive.
if(WIN32)
  set(PERIOD_SEARCH_PLATFORM windows-x86_64)
else()
  set(PERIOD_SEARCH_PLATFORM linux-${CMAKE_SYSTEM_PROCESSOR})
endif()

include(dependencies)
include(components)

configure_file(src/formats/version.hpp.in generated/formats/version.hpp @ONLY)
target_include_directories(project_options INTERFACE ${PROJECT_BINARY_DIR}/generated)

add_subdirectory(app_info)
include(layers)
foreach(layer ${layers})
  add_subdirectory(src/${layer})
endforeach()
add_layer_check(period_search)
install(TARGETS period_search)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
