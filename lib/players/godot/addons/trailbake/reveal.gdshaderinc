// The shader function, for a material of your own. hlsl/trailbake.hlsl explains its arguments.

float trailbake_hash(vec2 cell) {
    vec2 spread = fract(cell * vec2(0.3719, 0.6173) + 0.31) * 23.0;
    return fract(spread.x * spread.y * (spread.x + spread.y));
}

float trailbake_noise(vec2 place) {
    vec2 cell = floor(place);
    vec2 share = smoothstep(0.0, 1.0, place - cell);
    float low = mix(trailbake_hash(cell), trailbake_hash(cell + vec2(1.0, 0.0)), share.x);
    float high = mix(trailbake_hash(cell + vec2(0.0, 1.0)), trailbake_hash(cell + 1.0), share.x);
    return mix(low, high, share.y);
}

vec4 trailbake_reveal(sampler2D map, vec2 uv, vec4 color,
                      float birth, float time, float stop, float lifetime, float fade,
                      float dissolve, float scroll, float glow, float tiled) {
    float age = (time - birth) / max(lifetime, 0.0001);
    float slide = time * scroll;
    vec2 place = vec2(mix(age, uv.x + slide, tiled), uv.y);
    vec2 wrapped = vec2(place.x - floor(place.x) * tiled, place.y);
    vec4 result = textureGrad(map, wrapped, dFdx(place), dFdy(place)) * color;
    float grain = trailbake_noise(8.0 * vec2(4.0 * birth + slide, uv.y));
    result.a *= step(birth, min(time, stop)) * step(age, 1.0);
    result.a *= pow(clamp(1.0 - age, 0.0001, 1.0), fade + tiled);
    result.a *= smoothstep(-0.1, 0.0, grain - 1.1 * age * dissolve);
    return vec4(result.rgb * glow, result.a);
}
