# Contraction is off because the period grid, the float pairs and equal bytes on every run all depend on
# each operation being the one that is written.
add_library(project_options INTERFACE)
target_include_directories(project_options INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(project_options INTERFACE -Wall -Wextra -Wshadow -Werror -ffp-contract=off)
target_compile_definitions(project_options INTERFACE PERIOD_SEARCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(project_options INTERFACE header_libraries Threads::Threads)

# A static library of this folder's sources, linked to the remaining arguments.
function(add_component name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC project_options ${ARGN})
endfunction()

# A GoogleTest program of this folder's sources, linked to the remaining arguments.
function(add_test_suite name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${name} PRIVATE PROJECT_ROOT="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE project_options GTest::gmock GTest::gtest_main ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
endfunction()
