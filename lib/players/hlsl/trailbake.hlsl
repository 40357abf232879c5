// Reveals a static trail that trailbake baked. The docs have pages for Unity and Unreal.
// The Unity folder, the Godot add-on and the three.js module hold the same functions.
#ifndef TRAILBAKE_INCLUDED
#define TRAILBAKE_INCLUDED

float trailbake_hash(float2 cell) {
    float2 spread = frac(cell * float2(0.3719, 0.6173) + 0.31) * 23.0;
    return frac(spread.x * spread.y * (spread.x + spread.y));
}

float trailbake_noise(float2 place) {
    float2 cell = floor(place);
    float2 share = smoothstep(0.0, 1.0, place - cell);
    float low = lerp(trailbake_hash(cell), trailbake_hash(cell + float2(1.0, 0.0)), share.x);
    float high = lerp(trailbake_hash(cell + float2(0.0, 1.0)), trailbake_hash(cell + 1.0), share.x);
    return lerp(low, high, share.y);
}

// Gives a linear colour and its alpha, not premultiplied, for a blended or an additive material.
//   map, uv, color  The file's texture, first UV set and vertex colour.
//   birth           The x of its second UV set: when the blade was here, in seconds of the clip.
//   time            The clip's time. Let it run on when the clip ends, until the tail has faded.
//   stop            Nothing born later shows. Set it to the time at which the clip was cut short.
//   lifetime        How long the trail stays, in seconds.
//   fade            The power of a fade by age, on top of the texture's own. 0 adds none.
//   dissolve        From 0 to 1: how much of the tail the noise eats.
//   scroll          Tiles a second by which the noise and a tiled texture slide toward the tail.
//   glow            Multiplies the colour.
//   tiled           1 for a trail baked with --uv repeat, whose texture has no fade and so gets
//                   one here. 0 lays the texture by age.
float4 trailbake_reveal(Texture2D map, SamplerState map_sampler, float2 uv, float4 color,
                        float birth, float time, float stop, float lifetime, float fade,
                        float dissolve, float scroll, float glow, float tiled) {
    float age = (time - birth) / max(lifetime, 0.0001);
    float slide = time * scroll;
    float2 place = float2(lerp(age, uv.x + slide, tiled), uv.y);
    float2 wrapped = float2(place.x - floor(place.x) * tiled, place.y);
    float4 result = map.SampleGrad(map_sampler, wrapped, ddx(place), ddy(place)) * color;
    float grain = trailbake_noise(8.0 * float2(4.0 * birth + slide, uv.y));
    result.a *= step(birth, min(time, stop)) * step(age, 1.0);
    result.a *= pow(clamp(1.0 - age, 0.0001, 1.0), fade + tiled);
    result.a *= smoothstep(-0.1, 0.0, grain - 1.1 * age * dissolve);
    return float4(result.rgb * glow, result.a);
}

// The width of a crescent's horn, from nearly 0 at its point to 1 at its root.
float trailbake_horn(float share) {
    float rest = 1.0 - clamp(share, 0.0, 1.0);
    return 1.0 - 0.98 * rest * rest;
}

// Makes a static trail the crescent that a skin would be. Gives what trailbake_reveal is to take:
// its birth, the y of its uv, and the alpha of its color. Pass it the time as its stop.
//   older, newer    The last two strokes that have begun. Each is the u of its head and of its
//                   tail, and the births at which it starts and ends.
//   pivot           The v that the crescent narrows to.
float3 trailbake_crescent(float2 uv, float birth, float time, float lifetime, float4 older, float4 newer,
                          float pivot) {
    float4 stroke = birth < newer.z - 0.000002 ? older : newer;
    // A fin is part of a thrust's streak, and its u is 2 lower than the ribbon's.
    bool is_fin = uv.x < -0.5;
    float u = is_fin ? uv.x + 2.0 : uv.x;
    // Once the stroke has ended, it fades over one lifetime, and its tail catches up.
    float since = max(time - stroke.w, 0.0);
    float fading = min(since / lifetime, 1.0);
    float head = is_fin ? 0.4 * stroke.x + 0.25 * fading * fading : stroke.x;
    float tail = is_fin ? 1.0 - fading * (0.28 + 0.35 * fading) : lerp(stroke.y, head, 0.7 * fading);
    float share = (u - head) / max(tail - head, 0.00001);
    // Meanwhile the young part of the texture slides into the head.
    float worn = (is_fin ? 0.3 : 0.75) * fading * (1.3 - 0.3 * fading);
    float soft = min(worn, 0.25);
    float ramp = clamp(share, 0.0, 1.0) * (1.0 - worn);
    float place = worn + (ramp >= soft ? ramp : 2.0 * sqrt(ramp * soft) - soft);
    // The tail is always a horn. The ribbon's head closes into one when it leaves the blade.
    float closing = min(since / min(0.066, 0.5 * lifetime), 1.0);
    float head_horn = trailbake_horn(share / 0.7);
    float nose = is_fin ? head_horn * min(2.0 - 2.0 * stroke.x, 1.0) : lerp(1.0, head_horn, closing);
    float width = max((1.0 - fading * fading) * trailbake_horn((1.0 - place) / 0.4) * nose, 0.0001);
    float centre = is_fin ? 0.94 : pivot;
    float v = centre + (uv.y - centre) / width;
    bool is_inside = share >= 0.0 && share <= 1.0 && v >= (is_fin ? 0.4 : 0.0) && v <= 1.0;
    bool is_of_stroke = birth >= stroke.z - 0.000002 && birth <= stroke.w + 0.000002;
    float alpha = is_inside && is_of_stroke && fading <= 0.999 ? 1.0 : 0.0;
    float age = lerp(place * place * place * place, place, 0.65);
    return float3(time - lifetime * age, clamp(v, -0.1, 1.1), alpha);
}

// The form that a Custom Function node of Unity's Shader Graph calls.
#ifdef UNITY_TEXTURE_INCLUDED
void Trailbake_float(UnityTexture2D Map, float2 UV0, float2 UV1, float4 VertexColor, float ClipTime,
                     float Stop, float Lifetime, float Fade, float Dissolve, float Scroll,
                     float Glow, float Tiled, out float3 Color, out float Alpha) {
    float4 result = trailbake_reveal(Map.tex, Map.samplerstate, UV0, VertexColor, UV1.x, ClipTime,
                                     Stop, Lifetime, Fade, Dissolve, Scroll, Glow, Tiled);
    Color = result.rgb;
    Alpha = result.a;
}
#endif

#endif
