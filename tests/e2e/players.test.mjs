// The players in lib/players. scripts/test-engines runs the Godot add-on.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { revealFunction, TrailPlayer } from '../../lib/players/three/trailbake.mjs';
import { inBrowser } from '../engines/browser.mjs';
import { testPlayer } from '../engines/scenes.mjs';
import { needsChromium } from './chromium.mjs';
import { hero, needs, root, run, scratch, spawn, succeed } from './support.mjs';
import { loadInThree } from './three.mjs';

const read = (name) => fs.readFileSync(path.join(root, name), 'utf8');
const hlsl = read('lib/players/hlsl/trailbake.hlsl');

testPlayer('three.js module', inBrowser('three'), needsChromium);

test('the three.js module refuses a trail that is not static, and says what to do', async () => {
  const file = path.join(scratch(), 'skinned.glb');
  run(['trail', hero, '--clip', 'Slash', '--blade', 'Sword', '-o', file]);
  const baked = await loadInThree(file);
  assert.throws(() => new TrailPlayer(baked.mixer.clipAction(baked.animations[0]), baked), /--playback static/);
});

// The HLSL draws nothing in our tests, so it must be the code that does.
test('the function is the same in HLSL, in Godot and in three.js', () => {
  const code = (text) => text.replace(/\/\/.*/g, '').replace(/\s+/g, ' ').trim();
  const words = { float2: 'vec2', float4: 'vec4', frac: 'fract', lerp: 'mix', ddx: 'dFdx', ddy: 'dFdy' };
  const translated = code(hlsl.slice(hlsl.indexOf('float trailbake_hash'), hlsl.indexOf('#ifdef UNITY')))
    .replace('Texture2D map, SamplerState map_sampler', 'sampler2D map')
    .replace('map.SampleGrad(map_sampler', 'textureGrad(map')
    .replace(/\w+/g, (word) => words[word] ?? word);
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
