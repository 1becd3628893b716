add_test_suite(installer_test installer)

set(modules test_installer_with_client)
get_target_property(images gpu GPU_IMAGES)
if(images MATCHES "tensor\\.sm_90")
  list(APPEND modules test_installer_with_gpus)
endif()
foreach(module ${modules})
  add_test(NAME ${module} COMMAND python3 -B -m unittest -v ${module} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${module} PROPERTIES ENVIRONMENT
                       "PERIOD_SEARCH=$<TARGET_FILE:period_search>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/task")
endforeach()
