# trailbake_add_bake(<target> RECIPE <file> [ALL] [JOBS <n>] [DEPENDS <file or target>...])
#
# Adds a target that bakes a recipe whenever the recipe, a file that it reads or the program has
# changed, or an output is missing. DEPENDS is for inputs that the build itself makes.
function(trailbake_add_bake target)
  cmake_parse_arguments(PARSE_ARGV 1 bake "ALL" "RECIPE;JOBS" "DEPENDS")
  if(NOT bake_RECIPE OR bake_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Use trailbake_add_bake(<target> RECIPE <file> [ALL] [JOBS <n>] [DEPENDS ...])")
  endif()
  get_filename_component(recipe "${bake_RECIPE}" ABSOLUTE)
  set(base "${CMAKE_CURRENT_BINARY_DIR}/${target}")
  set(jobs)
  if(bake_JOBS)
    set(jobs -j ${bake_JOBS})
  endif()
  add_custom_command(
    OUTPUT "${base}.stamp"
    COMMAND trailbake::program bake "${recipe}" ${jobs}
            --depfile "${base}.d" --stamp "${base}.stamp" --state "${base}.state"
    DEPENDS "${recipe}" trailbake::program ${bake_DEPENDS}
    DEPFILE "${base}.d"
    COMMENT "Baking ${target}"
    VERBATIM)
  set(all)
  if(bake_ALL)
    set(all ALL)
  endif()
  add_custom_target(${target} ${all} DEPENDS "${base}.stamp")
endfunction()
