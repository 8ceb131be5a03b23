cmake_minimum_required(VERSION 4.4)
project(nnlens VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Viewer and inspector for neural-network model files")

set(least_GNU 16)
set(least_Clang 22)
if(CMAKE_C_COMPILER_VERSION VERSION_LESS "${least_${CMAKE_C_COMPILER_ID}}")
  message(FATAL_ERROR "nnlens needs GCC ${least_GNU} or Clang ${least_Clang}, but "
                      "${CMAKE_C_COMPILER} is ${CMAKE_C_COMPILER_VERSION}. Choose another with CC.")
endif()

option(NNLENS_TESTS "Build the tests" OFF)
option(NNLENS_WERROR "Treat warnings as errors" OFF)
option(NNLENS_FUZZ "Build the libFuzzer targets, with Clang" OFF)
set(NNLENS_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")
if(NNLENS_FUZZ)
  set(NNLENS_SANITIZE address,undefined,fuzzer-no-link)
endif()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wvla -Wmissing-prototypes
                    -Wno-missing-field-initializers -fstack-protector-strong
                    $<$<BOOL:${NNLENS_WERROR}>:-Werror>)
if(NNLENS_SANITIZE)
  add_compile_options(-fsanitize=${NNLENS_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -g -O1)
  add_link_options(-fsanitize=${NNLENS_SANITIZE})
  add_compile_definitions(NNLENS_SANITIZED)
endif()

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)

function(sources_in variable)
  list(TRANSFORM ARGN REPLACE "(.+)" "src/\\1/*.c" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# Loops over weights are left to the vectorizer. Without fused multiply-adds they round alike on
# every processor.
file(GLOB weight_loops CONFIGURE_DEPENDS src/tensor/*.c)
set_source_files_properties(${weight_loops} PROPERTIES
                            COMPILE_OPTIONS "-O3;-ffp-contract=off;-fno-trapping-math")

# What the public header needs: reading models and decoding values.
sources_in(core_sources base tensor model rule container format api)
add_library(core_objects OBJECT ${core_sources})
target_include_directories(core_objects PUBLIC include src)
target_link_libraries(core_objects PUBLIC core_dependencies)
set_source_files_properties(src/api/version.c PROPERTIES
                            COMPILE_DEFINITIONS NNLENS_VERSION="${PROJECT_VERSION}")

add_library(library SHARED $<TARGET_OBJECTS:core_objects>)
set_target_properties(library PROPERTIES OUTPUT_NAME nnlens VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_libraries(library PRIVATE core_dependencies PkgConfig::hdf5 ${HDF5_HL_SHARED})

file(GLOB_RECURSE web_files CONFIGURE_DEPENDS web/*.js web/*.css)
add_custom_command(OUTPUT web_assets.c BYPRODUCTS web.script web.style VERBATIM
                   DEPENDS ${web_files} cmake/BundleWeb.cmake
                   COMMAND ${CMAKE_COMMAND} -DWEB=${PROJECT_SOURCE_DIR}/web -DOUTPUT=web_assets.c
                           -P ${PROJECT_SOURCE_DIR}/cmake/BundleWeb.cmake)

# Everything but the command line, for the command, the tests and the benchmarks to link.
sources_in(engine_sources analysis layout scene server)
add_library(engine STATIC $<TARGET_OBJECTS:core_objects> ${engine_sources} web_assets.c)
target_include_directories(engine PUBLIC include src)
target_link_libraries(engine PUBLIC core_dependencies engine_dependencies hdf5_for_programs)

sources_in(cli_sources cli)
add_executable(nnlens ${cli_sources})
target_link_libraries(nnlens PRIVATE engine)

add_executable(layout_driver EXCLUDE_FROM_ALL bench/layout/driver.c)
target_link_libraries(layout_driver PRIVATE engine)

add_subdirectory(fuzz EXCLUDE_FROM_ALL)

include(cmake/Install.cmake)

if(NNLENS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
