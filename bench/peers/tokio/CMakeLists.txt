# Built offline from Debian's crates, and only on request, as it takes a minute.
set(crates /usr/share/cargo/registry)
file(GLOB tokio_crate ${crates}/tokio-1.*)
find_program(WEFT_CARGO cargo)
if(NOT tokio_crate OR NOT WEFT_CARGO)
  return()
endif()

configure_file(Cargo.toml.in Cargo.toml @ONLY)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/.cargo/config.toml
     "source.crates-io.replace-with = 'debian'\nsource.debian.directory = '${crates}'\n")

set(program $<TARGET_FILE_DIR:weft_bench>/weft_bench_tokio)
add_custom_target(weft_bench_tokio
  COMMAND ${WEFT_CARGO} build --release --offline --quiet --target-dir target
  COMMAND ${CMAKE_COMMAND} -E copy_if_different target/release/weft_bench_tokio ${program}
  VERBATIM)
add_dependencies(benchmarks weft_bench_tokio)
