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
    float fin = step(uv.x, -0.5);
    float since = max(time - stroke.w, 0.0);
    float fading = min(since / lifetime, 1.0);
    float worn = mix(0.75, 0.3, fin) * fading * (1.3 - 0.3 * fading);
    float head = mix(stroke.x, 0.4 * stroke.x + 0.25 * fading * fading, fin);
    float tail = mix(mix(stroke.y, head, 0.7 * fading), 1.0 - fading * (0.28 + 0.35 * fading), fin);
    float share = (uv.x + 2.0 * fin - head) / max(tail - head, 0.00001);
    float soft = min(worn, 0.25);
    float ramp = clamp(share, 0.0, 1.0) * (1.0 - worn);
    float place = worn + (ramp >= soft ? ramp : 2.0 * sqrt(ramp * soft) - soft);
    float closing = min(since / min(0.066, 0.5 * lifetime), 1.0);
    float nose = mix(1.0, trailbake_horn(share / 0.7), max(closing, fin)) * min(2.0 - 2.0 * fin * stroke.x, 1.0);
    float width = max((1.0 - fading * fading) * trailbake_horn((1.0 - place) / 0.4) * nose, 0.0001);
    float centre = mix(pivot, 0.94, fin);
    float v = centre + (uv.y - centre) / width;
    float shows = step(0.0, share) * step(share, 1.0) * step(0.4 * fin, v) * step(v, 1.0) * step(fading, 0.999);
    shows *= step(stroke.z - 0.000002, birth) * step(birth, stroke.w + 0.000002);
    return vec3(time - lifetime * mix(place * place * place * place, place, 0.65), clamp(v, -0.1, 1.1), shows);
}
