set(INSTALL_GTEST OFF)
get_library(GTest BUILD)
find_program(PERIOD_SEARCH_PYTHON python3 REQUIRED)

# A GoogleTest program of this folder's sources, linked to the remaining arguments.
function(add_test_suite name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${name} PRIVATE PROJECT_ROOT="${PROJECT_SOURCE_DIR}")
  target_compile_options(${name} PRIVATE -O1)
  target_link_libraries(${name} PRIVATE project_options GTest::gmock GTest::gtest_main nlohmann_json_headers ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

# Stands for a test that this build cannot run, so that it is counted and named.
function(add_skipped_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "${name} ... skipped '${reason}'")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endfunction()

# One test for each test_*.py of this folder, with the arguments as its environment. They drive the Linux
# program from outside.
function(add_python_tests)
  if(NOT LINUX OR CMAKE_CROSSCOMPILING)
    return()
  endif()
  get_target_property(images gpu GPU_IMAGES)
  list(TRANSFORM images REPLACE ".*/" "")
  list(JOIN images " " images)
  set(environment PERIOD_SEARCH=$<TARGET_FILE:period_search> "GPU_IMAGES=${images}" ${ARGN})
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
  list(TRANSFORM modules REPLACE "\\.py$" "")
  foreach(module ${modules})
    add_test(NAME ${module} COMMAND ${PERIOD_SEARCH_PYTHON} -B -m unittest -v ${module}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${module} PROPERTIES ENVIRONMENT "${environment}"
                         ENVIRONMENT_MODIFICATION PATH=path_list_append:${PERIOD_SEARCH_TOOLS}/boinc/usr/bin)
  endforeach()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
