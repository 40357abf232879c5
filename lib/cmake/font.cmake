# Gives the library its label_font(): a TrueType font of this machine's, which is built into it.
function(trailbake_add_font target)
  find_file(TRAILBAKE_FONT NAMES DejaVuSans.ttf arial.ttf Arial.ttf
    PATHS /usr/share/fonts "$ENV{CONDA_PREFIX}/fonts" "$ENV{WINDIR}/Fonts" /System/Library/Fonts
    PATH_SUFFIXES truetype/dejavu dejavu-sans-fonts TTF Supplemental
    NO_CMAKE_FIND_ROOT_PATH DOC "The TrueType font of the labels in previews")
  if(NOT TRAILBAKE_FONT)
    message(FATAL_ERROR "Previews need a font. Install DejaVu Sans, or set TRAILBAKE_FONT to a .ttf file.")
  endif()
  file(READ "${TRAILBAKE_FONT}" digits HEX)
  string(REGEX REPLACE "(..)" "0x\\1,\n" bytes "${digits}")
  set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated/font.cpp")
  file(CONFIGURE OUTPUT "${generated}" @ONLY CONTENT [[
namespace trailbake {
const unsigned char* label_font() {
    static const unsigned char font[] = {@bytes@};
    return font;
}
}
]])
  target_sources(${target} PRIVATE "${generated}")
endfunction()
