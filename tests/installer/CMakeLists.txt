add_test_suite(installer_test installer)

add_test(NAME installer_with_real_client
         COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/real_client_test.py $<TARGET_FILE:period_search>)
set_tests_properties(installer_with_real_client PROPERTIES
                     ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/task)
