# Gives the library its page_template(): the HTML preview with three.js bundled in, or nothing.
# A project that fetches trailbake as a library does not need Node.js.
option(TRAILBAKE_HTML_PREVIEW "Bundle the HTML preview, which needs Node.js and npm"
       ${PROJECT_IS_TOP_LEVEL})

# Installs three and esbuild into `folder`. Sets `problem` if that cannot be done.
function(trailbake_install_page_packages folder problem)
  find_program(TRAILBAKE_NODE node)
  find_program(TRAILBAKE_NPM NAMES npm.cmd npm)
  if(NOT TRAILBAKE_NODE OR NOT TRAILBAKE_NPM)
    set(${problem} "Node.js or npm was not found" PARENT_SCOPE)
    return()
  endif()
  foreach(name package.json package-lock.json)
    configure_file("${PROJECT_SOURCE_DIR}/scripts/node/${name}" "${folder}/${name}" COPYONLY)
  endforeach()
  file(SHA256 "${folder}/package-lock.json" lock)
  set(stamp "${folder}/node_modules/.installed-${lock}")
  if(EXISTS "${stamp}")
    return()
  endif()
  message(STATUS "Installing three.js and esbuild for the HTML preview")
  execute_process(
    COMMAND "${TRAILBAKE_NPM}" ci --omit=dev --ignore-scripts --no-audit --no-fund
            --prefer-offline --fetch-retries=0
    WORKING_DIRECTORY "${folder}" TIMEOUT 120
    RESULT_VARIABLE failed OUTPUT_FILE npm.log ERROR_FILE npm.log)
  if(failed)
    set(${problem} "npm failed; see ${folder}/npm.log" PARENT_SCOPE)
  else()
    file(TOUCH "${stamp}")
  endif()
endfunction()

function(trailbake_add_page target)
  set(sources "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/page")
  set(problem "")
  if(TRAILBAKE_HTML_PREVIEW)
    trailbake_install_page_packages("${folder}" problem)
  else()
    set(problem "TRAILBAKE_HTML_PREVIEW is OFF")
  endif()

  if(problem)
    message(STATUS "trailbake: the HTML preview is off (${problem}). All else is built.")
    set(generated "${folder}/no_template.cpp")
    file(CONFIGURE OUTPUT "${generated}" CONTENT [[
#include <string>

namespace trailbake {
std::string page_template() {
    return {};
}
}
]])
  else()
    set(generated "${folder}/template.cpp")
    file(GLOB inputs CONFIGURE_DEPENDS "${sources}/*js" "${sources}/*.html"
         "${PROJECT_SOURCE_DIR}/lib/players/three/*js")
    add_custom_command(
      OUTPUT "${generated}"
      COMMAND "${TRAILBAKE_NODE}" "${sources}/bundle.mjs" "${folder}" "${generated}"
      DEPENDS ${inputs} "${folder}/package-lock.json"
      COMMENT "Bundling the HTML preview"
      VERBATIM)
  endif()
  target_sources(${target} PRIVATE "${generated}")
endfunction()
