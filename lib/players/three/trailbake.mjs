// Plays a static trail that trailbake baked, in step with a character's animation.
//
//   const trail = new TrailPlayer(mixer.clipAction(slash), await loader.loadAsync('slash.glb'));
//   character.add(trail);
//   trail.update(); // in each frame, after mixer.update()
import * as THREE from 'three';

/** The shader function, for a material of your own. hlsl/trailbake.hlsl explains its arguments. */
export const revealFunction = `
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
`;

const vertexShader = `
#include <common>
#include <logdepthbuf_pars_vertex>
attribute float birth;
attribute vec4 tint;
varying vec3 uvAndBirth;
varying vec4 vertexTint;

void main() {
    uvAndBirth = vec3(uv, birth);
    vertexTint = tint;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
    #include <logdepthbuf_vertex>
}`;

const fragmentShader = `
#include <logdepthbuf_pars_fragment>
uniform sampler2D map;
uniform float time, stop, lifetime, fade, dissolve, scroll, glow, tiled, masked;
varying vec3 uvAndBirth;
varying vec4 vertexTint;
${revealFunction}
void main() {
    #include <logdepthbuf_fragment>
    gl_FragColor = trailbake_reveal(map, uvAndBirth.xy, vertexTint, uvAndBirth.z,
                                    time, stop, lifetime, fade, dissolve, scroll, glow, tiled);
    gl_FragColor.a = mix(gl_FragColor.a, step(0.5, gl_FragColor.a), masked);
    #include <tonemapping_fragment>
    #include <colorspace_fragment>
}`;

/**
 * @typedef {object} Settings
 * @property {number | [number, number][]} lifetime Seconds, or [clip time, seconds] keys.
 * @property {number} fade The power of a fade by age, on top of the texture's own.
 * @property {number} dissolve From 0 to 1: how much of the tail the noise eats.
 * @property {number} scroll Tiles a second by which the noise and a tiled texture slide.
 * @property {number} glow Multiplies the colour.
 * @property {boolean} additive
 * @property {boolean} stayInWorld Each part stays where it was drawn when the character moves on.
 */

/**
 * @typedef {object} Swing One run through the clip. An old one may still fade as a new one starts.
 * @property {THREE.Mesh<THREE.BufferGeometry, THREE.ShaderMaterial>} mesh
 * @property {number} time In the clip. It runs on by itself once the clip has moved on.
 * @property {number} stop The last birth time that shows.
 * @property {number} speed At which the clip last ran forward.
 * @property {boolean} inWorld
 */

/** @param {Settings['lifetime']} curve @param {number} time */
function valueAt(curve, time) {
  if (typeof curve === 'number') return curve;
  const next = curve.findIndex(([key]) => key > time);
  if (next <= 0) return curve[next === 0 ? 0 : curve.length - 1][1];
  const [[from, low], [to, high]] = [curve[next - 1], curve[next]];
  return THREE.MathUtils.mapLinear(time, from, to, low, high);
}

/** A file's sweep, with the attributes that the shader reads. @param {THREE.Mesh} mesh */
function readSweep(mesh) {
  const { position, uv, uv1, color } = mesh.geometry.attributes;
  const [points, births, tints] = /** @type {number[][]} */ ([[], [], []]);
  mesh.updateWorldMatrix(true, false);
  for (let at = 0; at < position.count; at += 1) {
    points.push(...new THREE.Vector3().fromBufferAttribute(position, at).applyMatrix4(mesh.matrixWorld));
    births.push(uv1.getX(at));
    tints.push(...[0, 1, 2, 3].map((channel) => color?.getComponent(at, channel) ?? 1));
  }
  return new THREE.BufferGeometry().setIndex(mesh.geometry.index)
    .setAttribute('position', new THREE.Float32BufferAttribute(points, 3))
    .setAttribute('uv', uv)
    .setAttribute('birth', new THREE.Float32BufferAttribute(births, 1))
    .setAttribute('tint', new THREE.Float32BufferAttribute(tints, 4));
}

/** Where an action is in its clip, and its speed; or null if other clips outweigh it. */
function playhead(/** @type {THREE.AnimationAction} */ action) {
  if (!action.isScheduled() || action.getEffectiveWeight() < 0.5) return null;
  const speed = action.getEffectiveTimeScale();
  // three.js has no public word for the way back of a ping-pong.
  const returning = action.loop === THREE.LoopPingPong && Reflect.get(action, '_loopCount') % 2 === 1;
  return returning ? { time: action.getClip().duration - action.time, speed: -speed } : { time: action.time, speed };
}

/**
 * Makes each effect that was baked with --alpha add additive, which glTF cannot say. A TrailPlayer
 * needs no call. @param {THREE.Object3D} scene
 */
export function applyBlending(scene) {
  scene.traverse((mesh) => {
    if (mesh instanceof THREE.Mesh && mesh.material.userData.trailbake_additive) mesh.material.blending = THREE.AdditiveBlending;
  });
}

const [point, pointBefore] = [new THREE.Vector3(), new THREE.Vector3()];

/** Add it to the object that holds the character's scene, with no offset. */
export class TrailPlayer extends THREE.Group {
  /** They can change at any time. @type {Settings} */
  settings;
  #action;
  #sweep;
  #map;
  #tiled;
  #masked;
  #firstBirth = 0;
  #lastBirth = 0;
  #mixerTime;
  #matrixBefore = new THREE.Matrix4();
  /** @type {Swing[]} */
  #swings = [];
  /** The one that follows the clip. @type {Swing | undefined} */
  #live;

  /**
   * @param {THREE.AnimationAction} action The character's action for the clip that was baked.
   * @param {import('three/addons/loaders/GLTFLoader.js').GLTF} baked Many players can share it.
   * @param {Partial<Settings>} settings
   */
  constructor(action, baked, settings = {}) {
    super();
    const mesh = baked.scene.getObjectByProperty('isMesh', true);
    if (!(mesh instanceof THREE.Mesh) || !mesh.geometry.attributes.uv1) {
      throw new Error('TrailPlayer: the file has no birth times. Bake a trail with --playback static, '
        + 'and let no optimiser remove its second UV set.');
    }
    const { lifetime = 0.25, uv, glow, alpha } = baked.asset.extras?.trailbake?.options ?? {};
    this.#tiled = Number(uv === 'repeat');
    this.#masked = Number(alpha === 'mask');
    this.settings = {
      lifetime, fade: 0, dissolve: 0, scroll: 0, glow: glow || 1, additive: alpha === 'add', stayInWorld: false, ...settings,
    };
    this.#action = action;
    this.#mixerTime = action.getMixer().time;
    this.#sweep = readSweep(mesh);
    this.#map = mesh.material.map;
    const births = this.#sweep.attributes.birth.array.slice().sort();
    [this.#firstBirth, this.#lastBirth] = [births[0], births[births.length - 1]];
  }

  /** Call it in each frame, once the mixer has run and the character has moved. */
  update() {
    const elapsed = this.#action.getMixer().time - this.#mixerTime;
    this.#mixerTime = this.#action.getMixer().time;
    this.updateWorldMatrix(true, false);
    const { duration } = this.#action.getClip();
    const head = playhead(this.#action);
    const playing = head && head.time < duration;

    // A jump of more than halfway back is a loop or a new attack. Any other is a seek.
    const live = this.#live;
    if (live && (!playing || (head.speed * elapsed > 0 && head.time < live.time / 2))) {
      live.stop = live.time + elapsed * live.speed >= duration ? duration : live.time;
      this.#live = undefined;
    }
    for (const swing of this.#swings) {
      if (swing !== this.#live && swing.mesh.visible) this.#show(swing, swing.time + Math.abs(elapsed) * swing.speed);
    }
    if (playing) {
      this.#live ??= this.#startSwing(duration);
      if (head.speed > 0) this.#live.speed = head.speed;
      this.#show(this.#live, head.time);
    }
    this.#matrixBefore.copy(this.matrixWorld);
  }

  /** Frees what the player made. The baked file stays usable. */
  dispose() {
    for (const { mesh } of this.#swings.splice(0)) {
      mesh.removeFromParent();
      mesh.geometry.dispose();
      mesh.material.dispose();
    }
    this.#live = undefined;
  }

  /** Reuses a swing that has faded, so that an attack compiles no shader. @param {number} stop */
  #startSwing(stop) {
    const start = { time: -Infinity, stop, speed: 1, inWorld: this.settings.stayInWorld };
    let swing = this.#swings.find(({ mesh }) => !mesh.visible);
    if (!swing) {
      const material = new THREE.ShaderMaterial({
        vertexShader, fragmentShader, transparent: true, depthWrite: false, side: THREE.DoubleSide,
      });
      swing = { ...start, mesh: new THREE.Mesh(this.#sweep.clone(), material) };
      this.#swings.push(swing);
      this.add(swing.mesh);
    }
    const { mesh } = Object.assign(swing, start);
    mesh.matrixWorldAutoUpdate = !swing.inWorld;
    mesh.matrixWorld.identity();
    mesh.geometry.attributes.position.array.set(this.#sweep.attributes.position.array);
    mesh.geometry.attributes.position.needsUpdate = true;
    mesh.geometry.boundingSphere = null;
    return swing;
  }

  /** @param {Swing} swing @param {number} time */
  #show(swing, time) {
    const { fade, dissolve, scroll, glow, additive } = this.settings;
    const { mesh, stop } = swing;
    const lifetime = valueAt(this.settings.lifetime, time);
    if (swing.inWorld && swing.time < stop) this.#pin(swing, time);
    swing.time = time;
    mesh.visible = Math.min(time, stop) > this.#firstBirth && time - lifetime < Math.min(stop, this.#lastBirth);
    mesh.material.blending = additive ? THREE.AdditiveBlending : THREE.NormalBlending;
    const values = { map: this.#map, tiled: this.#tiled, masked: this.#masked, time, stop, lifetime, fade, dissolve, scroll, glow };
    for (const [name, value] of Object.entries(values)) (mesh.material.uniforms[name] ??= { value }).value = value;
  }

  /**
   * Puts each vertex in the world where the character stood at its birth. The unborn go along.
   * @param {Swing} swing @param {number} time
   */
  #pin({ mesh, time: before }, time) {
    const { position, birth } = this.#sweep.attributes;
    for (let at = 0; at < position.count; at += 1) {
      const born = birth.getX(at);
      if (born <= Math.min(before, time)) continue;
      const share = born < time && Number.isFinite(before) ? (born - before) / (time - before) : 1;
      pointBefore.fromBufferAttribute(position, at).applyMatrix4(this.#matrixBefore);
      point.fromBufferAttribute(position, at).applyMatrix4(this.matrixWorld).lerp(pointBefore, 1 - share);
      mesh.geometry.attributes.position.setXYZ(at, point.x, point.y, point.z);
    }
    mesh.geometry.attributes.position.needsUpdate = true;
    mesh.geometry.boundingSphere = null;
  }
}
