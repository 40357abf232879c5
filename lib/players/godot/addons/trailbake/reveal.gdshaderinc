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

float trailbake_horn(float share) {
    float rest = 1.0 - clamp(share, 0.0, 1.0);
    return 1.0 - 0.98 * rest * rest;
}

vec3 trailbake_crescent(vec2 uv, float birth, float time, float lifetime, vec4 older, vec4 newer,
                        float pivot) {
    vec4 stroke = birth < newer.z - 0.000002 ? older : newer;
    bool is_fin = uv.x < -0.5;
    float u = is_fin ? uv.x + 2.0 : uv.x;
    float since = max(time - stroke.w, 0.0);
    float fading = min(since / lifetime, 1.0);
    float head = is_fin ? 0.4 * stroke.x + 0.25 * fading * fading : stroke.x;
    float tail = is_fin ? 1.0 - fading * (0.28 + 0.35 * fading) : mix(stroke.y, head, 0.7 * fading);
    float share = (u - head) / max(tail - head, 0.00001);
    float worn = (is_fin ? 0.3 : 0.75) * fading * (1.3 - 0.3 * fading);
    float soft = min(worn, 0.25);
    float ramp = clamp(share, 0.0, 1.0) * (1.0 - worn);
    float place = worn + (ramp >= soft ? ramp : 2.0 * sqrt(ramp * soft) - soft);
    float closing = min(since / min(0.066, 0.5 * lifetime), 1.0);
    float head_horn = trailbake_horn(share / 0.7);
    float nose = is_fin ? head_horn * min(2.0 - 2.0 * stroke.x, 1.0) : mix(1.0, head_horn, closing);
    float width = max((1.0 - fading * fading) * trailbake_horn((1.0 - place) / 0.4) * nose, 0.0001);
    float centre = is_fin ? 0.94 : pivot;
    float v = centre + (uv.y - centre) / width;
    bool is_inside = share >= 0.0 && share <= 1.0 && v >= (is_fin ? 0.4 : 0.0) && v <= 1.0;
    bool is_of_stroke = birth >= stroke.z - 0.000002 && birth <= stroke.w + 0.000002;
    float alpha = is_inside && is_of_stroke && fading <= 0.999 ? 1.0 : 0.0;
    float age = mix(place * place * place * place, place, 0.65);
    return vec3(time - lifetime * age, clamp(v, -0.1, 1.1), alpha);
}
