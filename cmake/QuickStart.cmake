# weft_start_quickly(TARGET)
# Debian ships Abseil as dozens of shared libraries, and loading them takes longer than running a
# short job. Where their archives are installed too, a release build of TARGET takes those, and
# the C++ library's archive as well.
function(weft_start_quickly target)
  target_link_options(${target} PRIVATE LINKER:--as-needed)
  get_target_property(kind absl::strings TYPE)
  if(WEFT_SANITIZE OR NOT kind STREQUAL "SHARED_LIBRARY")
    return()
  endif()
  get_target_property(shared absl::strings LOCATION)
  cmake_path(GET shared PARENT_PATH folder)
  set(archives csv re2 xxhash
      absl_base absl_city absl_hash absl_int128 absl_log_severity absl_low_level_hash
      absl_raw_hash_set absl_raw_logging_internal absl_spinlock_wait absl_str_format_internal
      absl_strings absl_strings_internal absl_throw_delegate)
  list(TRANSFORM archives REPLACE ".+" "${folder}/lib\\0.a")
  foreach(archive IN LISTS archives)
    if(NOT EXISTS ${archive})
      return()
    endif()
  endforeach()
  target_link_options(${target} PRIVATE "$<$<CONFIG:Release>:-static-libstdc++;-static-libgcc>")
  # Whole, because they come before the code that needs them.
  list(JOIN archives "," archives)
  target_link_options(${target} PRIVATE
    "$<$<CONFIG:Release>:LINKER:--whole-archive,${archives},--no-whole-archive,--gc-sections>")
endfunction()
