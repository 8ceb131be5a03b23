# Always configured, so that the linters find these files in an ordinary build.
add_library(fuzz_targets OBJECT bundle.c model.c parsers.c promises.c targets.c)
target_include_directories(fuzz_targets PUBLIC .)
target_compile_definitions(fuzz_targets PRIVATE FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
target_link_libraries(fuzz_targets PUBLIC engine)
target_link_options(fuzz_targets INTERFACE LINKER:--wrap=sandbox_run)

add_library(fuzzer_entry OBJECT fuzzer.c)
target_link_libraries(fuzzer_entry PRIVATE engine)

add_executable(hdf5_index hdf5_index.c)
target_link_libraries(hdf5_index PRIVATE engine)

if(NNLENS_FUZZ)
  # What the harness itself covers says nothing, and counting it is slow.
  set(uncounted -fno-sanitize=fuzzer-no-link)
  target_compile_options(fuzz_targets PRIVATE ${uncounted})
  target_compile_options(fuzzer_entry PRIVATE ${uncounted})
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzzer_entry fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
