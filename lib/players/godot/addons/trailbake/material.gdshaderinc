// All that the blended and the additive shader share.
#include "reveal.gdshaderinc"

uniform sampler2D trail_map : source_color, filter_linear_mipmap, repeat_disable;
uniform float trail_time;
uniform float trail_stop = 1000.0;
uniform float trail_lifetime = 0.25;
uniform float trail_fade;
uniform float trail_dissolve;
uniform float trail_scroll;
uniform float trail_glow = 1.0;
uniform float trail_tiled;
uniform float trail_masked;
uniform bool trail_crescent;
uniform vec4 trail_older;
uniform vec4 trail_newer;
uniform float trail_pivot = 1.0;

void fragment() {
    // Vertex colours and the glow are linear, but the Compatibility renderer shades in sRGB.
    float gamma = OUTPUT_IS_SRGB ? 1.0 / 2.2 : 1.0;
    vec4 color = vec4(pow(COLOR.rgb, vec3(gamma)), COLOR.a);
    vec3 shape = vec3(UV2.x, UV.y, color.a);
    if (trail_crescent) {
        shape = trailbake_crescent(UV, UV2.x, trail_time, trail_lifetime, trail_older, trail_newer, trail_pivot);
    }
    vec4 result = trailbake_reveal(trail_map, vec2(UV.x, shape.y), vec4(color.rgb, shape.z), shape.x,
                                   trail_time, trail_crescent ? trail_time : trail_stop,
                                   trail_lifetime, trail_fade, trail_dissolve, trail_scroll,
                                   pow(trail_glow, gamma), trail_tiled);
    ALBEDO = result.rgb;
    ALPHA = mix(result.a, step(0.5, result.a), trail_masked);
}
