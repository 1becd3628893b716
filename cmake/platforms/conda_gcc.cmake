# GCC 14 with a glibc 2.17 system root, so that the program starts on any distribution since 2013.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES PERIOD_SEARCH_TOOLS)
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_C_COMPILER ${PERIOD_SEARCH_TOOLS}/gcc/bin/${CMAKE_SYSTEM_PROCESSOR}-conda-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER ${PERIOD_SEARCH_TOOLS}/gcc/bin/${CMAKE_SYSTEM_PROCESSOR}-conda-linux-gnu-g++)
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static-libstdc++ -static-libgcc -s")
