// Unlit and blended, on both sides. Its one pass has no LightMode, so the Built-in pipeline and URP
// both draw it. A skin uses it as it is, and TrailPlayer turns on _Reveal.
Shader "Trailbake/Trail"
{
    Properties
    {
        [NoScaleOffset] _MainTex ("Texture", 2D) = "white" {}
        _Glow ("Glow", Float) = 1
        [Enum(Blend, 10, Add, 1)] _DstBlend ("Blending", Float) = 10
        [ToggleUI] _Masked ("Cut out", Float) = 0
    }
    SubShader
    {
        Tags { "Queue" = "Transparent" "RenderType" = "Transparent" "IgnoreProjector" = "True" }
        Blend SrcAlpha [_DstBlend]
        Cull Off
        ZWrite Off
        Pass
        {
            HLSLPROGRAM
            #pragma target 3.5
            #pragma vertex vert
            #pragma fragment frag
            #include "UnityCG.cginc"
            #include "trailbake.hlsl"

            Texture2D _MainTex;
            SamplerState sampler_MainTex;
            float _Glow, _Masked, _Reveal, _ClipTime, _Stop, _Lifetime, _Fade, _Dissolve, _Scroll, _Tiled, _Crescent, _Pivot;
            float4 _Older, _Newer;

            struct Corner
            {
                float4 position : SV_POSITION;
                float3 uvAndBirth : TEXCOORD0;
                float4 color : COLOR;
            };

            Corner vert(float4 position : POSITION, float2 uv : TEXCOORD0, float2 birth : TEXCOORD1, float4 color : COLOR)
            {
                Corner corner;
                corner.position = UnityObjectToClipPos(position.xyz);
                corner.uvAndBirth = float3(uv, birth.x);
                corner.color = color;
                return corner;
            }

            float4 frag(Corner corner) : SV_Target
            {
                float2 uv = corner.uvAndBirth.xy;
                float4 result = _MainTex.Sample(sampler_MainTex, uv) * corner.color * float4(_Glow, _Glow, _Glow, 1.0);
                // Unity counts v up from the tip, and the crescent from the base.
                float3 shape = float3(corner.uvAndBirth.z, 1.0 - uv.y, corner.color.a);
                if (_Crescent > 0.5)
                {
                    shape = trailbake_crescent(float2(uv.x, shape.y), shape.x, _ClipTime, _Lifetime, _Older, _Newer, _Pivot);
                }
                if (_Reveal > 0.5)
                {
                    result = trailbake_reveal(_MainTex, sampler_MainTex, float2(uv.x, 1.0 - shape.y), float4(corner.color.rgb, shape.z),
                                              shape.x, _ClipTime, _Crescent > 0.5 ? _ClipTime : _Stop, _Lifetime,
                                              _Fade, _Dissolve, _Scroll, _Glow, _Tiled);
                }
                result.a = lerp(result.a, step(0.5, result.a), _Masked);
                return result;
            }
            ENDHLSL
        }
    }
}
