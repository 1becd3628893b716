cmake_minimum_required(VERSION 3.22)
project(period_search VERSION 1.0.2 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# Optimised, because the tests compute real fits.
set(CMAKE_CXX_FLAGS_SANITIZE "-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS")
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)

# Names the folder in app_info/, and the archive.
if(WIN32)
  set(PERIOD_SEARCH_PLATFORM windows-x86_64)
else()
  set(PERIOD_SEARCH_PLATFORM linux-${CMAKE_SYSTEM_PROCESSOR})
endif()

include(dependencies)
include(components)

foreach(component formats model fit cpu gpu search analysis boinc installer cli)
  add_subdirectory(src/${component})
endforeach()
install(TARGETS period_search)

# These checks would keep every SIMD value in memory, and make a fit five times slower still. Accesses out
# of bounds and faults of arithmetic are caught without them.
get_property(fitters DIRECTORY src/cpu PROPERTY BUILDSYSTEM_TARGETS)
list(FILTER fitters INCLUDE REGEX _fitter)
if(CMAKE_BUILD_TYPE STREQUAL Sanitize)
  set_property(TARGET ${fitters} APPEND PROPERTY COMPILE_OPTIONS -O2 -fno-sanitize-address-use-after-scope
               -fno-sanitize=null,alignment,object-size,pointer-overflow,vptr)
endif()

option(BUILD_TESTING "Build the tests, if GoogleTest is installed" ON)
if(BUILD_TESTING)
  find_package(GTest CONFIG)
endif()
if(GTest_FOUND)
  enable_testing()
  file(GLOB suites CONFIGURE_DEPENDS tests/*/CMakeLists.txt)
  foreach(suite ${suites})
    get_filename_component(folder ${suite} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endif()
