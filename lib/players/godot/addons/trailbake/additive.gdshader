shader_type spatial;
render_mode unshaded, cull_disabled, depth_draw_never, blend_add;

#include "material.gdshaderinc"
