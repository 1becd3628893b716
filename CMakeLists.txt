cmake_minimum_required(VERSION 3.22)
project(period_search VERSION 1.0.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)

include(dependencies)
include(components)

# Each folder with a CMakeLists.txt is one component.
foreach(component formats model cpu gpu search analysis boinc installer cli)
  if(EXISTS ${PROJECT_SOURCE_DIR}/src/${component}/CMakeLists.txt)
    add_subdirectory(src/${component})
  endif()
endforeach()

enable_testing()
file(GLOB suites CONFIGURE_DEPENDS tests/*/CMakeLists.txt)
foreach(suite ${suites})
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
