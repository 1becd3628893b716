# These drive the Linux program from outside, as a client does.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR CMAKE_CROSSCOMPILING)
  return()
endif()

get_target_property(images gpu GPU_IMAGES)
list(TRANSFORM images REPLACE ".*/" "")
list(JOIN images " " images)

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
list(TRANSFORM modules REPLACE "\\.py$" "")
foreach(module ${modules})
  add_test(NAME ${module} COMMAND python3 -B -m unittest -v ${module} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${module} PROPERTIES
                       ENVIRONMENT "PERIOD_SEARCH=$<TARGET_FILE:period_search>;GPU_IMAGES=${images}")
endforeach()
