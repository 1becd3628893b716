# In MinGW GCC 12.2, std::filesystem::path writes narrow text as UTF-8 but reads it byte by byte, so no name
# with an accent can be opened. This puts a copy of that header, mended to read UTF-8, ahead of the original.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=include/c++/bits/fs_path.h
                OUTPUT_VARIABLE path_header OUTPUT_STRIP_TRAILING_WHITESPACE)
write_patched(${path_header} ${PROJECT_BINARY_DIR}/mingw/bits/fs_path.h
              "_UCvt : std::codecvt<wchar_t, char, std::mbstate_t>" "_UCvt : std::codecvt_utf8_utf16<wchar_t>")
target_include_directories(header_libraries SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/mingw)
