// The players in lib/players. scripts/test-engines runs the Godot add-on.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { revealFunction } from '../../lib/players/three/trailbake.mjs';
import { inBrowser } from '../engines/browser.mjs';
import { testPlayer } from '../engines/scenes.mjs';
import { inMono, inUnityPlayer, needsMono, unityFolder } from '../engines/unity.mjs';
import { needsChromium } from './chromium.mjs';
import { needs, readJson, root, run, scratch, spawn, succeed, testdata } from './support.mjs';

const read = (name) => fs.readFileSync(path.join(root, name), 'utf8');
const hlsl = read('lib/players/hlsl/trailbake.hlsl');

testPlayer('three.js module', inBrowser('three'), needsChromium);

testPlayer('Unity player', inUnityPlayer, { looks: false, skip: needsChromium.skip || needsMono.skip });

test("the Unity import finds an effect's texture in a character, and the rest of its code parses", needsMono, () => {
  const [file, json] = ['a.fbx', 'a.json'].map((name) => path.join(scratch(), name));
  const slash = ['trail', testdata('hero.fbx'), '--clip', 'Slash', '--blade', 'Sword'];
  run([...slash, '--embed', '-o', file]);
  run([...slash, '-o', json]);
  const [material] = fs.readFileSync(file, 'latin1').match(/trail_[0-9a-f]{8}/);
  assert.equal(inMono([['open', file], ['texture', file, material]])[0], readJson(json).material.texture.split(',')[1]);
  succeed('mcs', ['--parse', `-recurse:${unityFolder}/*.cs`]);
});

// The HLSL draws nothing in our tests, so it must be the code that does.
test('the function is the same in HLSL, in Godot and in three.js', () => {
  const code = (text) => text.replace(/\/\/.*/g, '').replace(/\s+/g, ' ').trim();
  const words = { float2: 'vec2', float3: 'vec3', float4: 'vec4', frac: 'fract', lerp: 'mix', ddx: 'dFdx', ddy: 'dFdy' };
  const translated = code(hlsl.slice(hlsl.indexOf('float trailbake_hash'), hlsl.indexOf('#ifdef UNITY')))
    .replace('Texture2D map, SamplerState map_sampler', 'sampler2D map')
    .replace('map.SampleGrad(map_sampler', 'textureGrad(map')
    .replace(/\w+/g, (word) => words[word] ?? word);
  assert.equal(read('lib/players/unity/Trailbake/trailbake.hlsl'), hlsl);
  assert.equal(code(revealFunction), translated);
  assert.equal(code(read('lib/players/godot/addons/trailbake/reveal.gdshaderinc')), translated);
});

const needsGlslang = needs(spawn('glslangValidator', ['--version']).status === 0, 'no glslangValidator');

/** Compiles a pixel shader that has these declarations before our include, and this body. */
function compile(declarations, body) {
  const cwd = scratch();
  fs.writeFileSync(path.join(cwd, 'test.hlsl'), `${declarations}
    #include "trailbake.hlsl"
    Texture2D Map;
    SamplerState MapSampler;
    float ClipTime, Stop, Lifetime, Fade, Dissolve, Scroll, Glow, Tiled;
    float4 main(float2 UV0 : TEXCOORD0, float2 UV1 : TEXCOORD1, float4 Tint : COLOR0) : SV_Target {
      ${body}
    }`);
  succeed('glslangValidator', ['-D', '-V', '-S', 'frag', '-e', 'main', '--auto-map-bindings',
    `-I${path.join(root, 'lib/players/hlsl')}`, 'test.hlsl'], { cwd });
  assert.ok(fs.statSync(path.join(cwd, 'frag.spv')).size > 2000);
}

test('glslang compiles the Custom node that docs/unreal.md shows', needsGlslang, () => {
  compile('', read('docs/unreal.md').match(/^```hlsl\r?\n(.*?)^```/ms)[1]);
});

test('glslang compiles the function that Shader Graph calls', needsGlslang, () => {
  compile('#define UNITY_TEXTURE_INCLUDED\nstruct UnityTexture2D { Texture2D tex; SamplerState samplerstate; };', `
    UnityTexture2D map = { Map, MapSampler };
    float3 color;
    float alpha;
    Trailbake_float(map, UV0, UV1, Tint, ClipTime, Stop, Lifetime, Fade, Dissolve, Scroll, Glow, Tiled, color, alpha);
    return float4(color, alpha);`);
});

test("glslang compiles both stages of Unity's shader", needsGlslang, () => {
  const cwd = scratch();
  fs.writeFileSync(path.join(cwd, 'UnityCG.cginc'), 'float4x4 MVP; float4 UnityObjectToClipPos(float3 place) { return mul(MVP, float4(place, 1)); }\n');
  fs.writeFileSync(path.join(cwd, 'test.hlsl'), read('lib/players/unity/Trailbake/Trailbake.shader').match(/HLSLPROGRAM(.*)ENDHLSL/s)[1]);
  for (const stage of ['vert', 'frag']) {
    succeed('glslangValidator', ['-D', '-V', '-S', stage, '-e', stage, '--auto-map-bindings', `-I${unityFolder}`, 'test.hlsl'], { cwd });
  }
});
