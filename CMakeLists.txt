cmake_minimum_required(VERSION 3.22)
project(period_search VERSION 1.0.0 LANGUAGES C CXX)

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

# Each folder with a CMakeLists.txt is one component.
foreach(component formats model fit cpu gpu search analysis boinc installer cli)
  if(EXISTS ${PROJECT_SOURCE_DIR}/src/${component}/CMakeLists.txt)
    add_subdirectory(src/${component})
  endif()
endforeach()

if(TARGET period_search)
  install(TARGETS period_search)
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
