// Plays the static trails that trailbake baked, in step with a character's animation.
//
//   const trail = new TrailPlayer(mixer, await loader.loadAsync('trails.glb'));
//   character.add(trail);
//   trail.update(); // in each frame, after mixer.update()
import * as THREE from 'three';

/** The shader functions, for a material of your own. hlsl/trailbake.hlsl explains their arguments. */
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
uniform float time, stop, lifetime, fade, dissolve, scroll, glow, tiled, masked, crescent, pivot;
uniform vec4 older, newer;
varying vec3 uvAndBirth;
varying vec4 vertexTint;
${revealFunction}
void main() {
    #include <logdepthbuf_fragment>
    vec3 shape = vec3(uvAndBirth.zy, vertexTint.a);
    if (crescent > 0.5) shape = trailbake_crescent(uvAndBirth.xy, uvAndBirth.z, time, lifetime, older, newer, pivot);
    gl_FragColor = trailbake_reveal(map, vec2(uvAndBirth.x, shape.y), vec4(vertexTint.rgb, shape.z), shape.x,
                                    time, crescent > 0.5 ? time : stop, lifetime, fade, dissolve, scroll, glow, tiled);
    gl_FragColor.a = mix(gl_FragColor.a, step(0.5, gl_FragColor.a), masked);
    #include <tonemapping_fragment>
    #include <colorspace_fragment>
}`;

/**
 * @typedef {object} Settings
 * @property {number | [number, number][] | null} lifetime Seconds, or [clip time, seconds] keys. Null takes the file's.
 * @property {number} fade The power of a fade by age, on top of the texture's own.
 * @property {number} dissolve From 0 to 1: how much of the tail the noise eats.
 * @property {number} scroll Tiles a second by which the noise and a tiled texture slide.
 * @property {number} glow Multiplies the colour.
 * @property {boolean} additive
 * @property {boolean} stayInWorld Each part stays where it was drawn when the character moves on.
 */

/**
 * @typedef {object} Sweep The trail of one clip and weapon.
 * @property {THREE.BufferGeometry} geometry
 * @property {THREE.Texture} map
 * @property {Record<string, any>} options The options that it was baked with.
 * @property {[number, number][][]} strokes For each stroke, the [birth, u] of its rows.
 * @property {boolean} crescent
 */

/**
 * @typedef {object} Swing One run through a clip. An old one may still fade as a new one starts.
 * @property {THREE.Mesh<THREE.BufferGeometry, THREE.ShaderMaterial>} mesh
 * @property {Sweep} sweep
 * @property {number} time In the clip. It runs on by itself once the clip has moved on.
 * @property {number} stop The last birth time that shows.
 * @property {number} speed At which the clip last ran forward.
 * @property {boolean} inWorld
 */

/** @param {number | [number, number][]} curve @param {number} time */
function valueAt(curve, time) {
  if (typeof curve === 'number') return curve;
  const next = curve.findIndex(([key]) => key > time);
  if (next === 0) return curve[0][1];
  if (next === -1) return curve[curve.length - 1][1];
  const [[from, low], [to, high]] = [curve[next - 1], curve[next]];
  return THREE.MathUtils.mapLinear(time, from, to, low, high);
}

/**
 * Along a crescent's stroke u falls from 1 to 0, and on its fins it is 2 lower.
 * @param {any} mesh A THREE.Mesh of the file.
 * @param {Record<string, any>} entry What the metadata says of it.
 * @returns {Sweep}
 */
export function readSweep(mesh, { options = {}, crescent = false }) {
  const { position, uv, uv1, color } = mesh.geometry.attributes;
  const [points, births, tints] = /** @type {number[][]} */ ([[], [], []]);
  const rows = new Map();
  mesh.updateWorldMatrix(true, false);
  for (let at = 0; at < position.count; at += 1) {
    points.push(...new THREE.Vector3().fromBufferAttribute(position, at).applyMatrix4(mesh.matrixWorld));
    births.push(uv1.getX(at));
    tints.push(...[0, 1, 2, 3].map((channel) => color?.getComponent(at, channel) ?? 1));
    if (uv.getX(at) > -0.5) rows.set(uv1.getX(at), uv.getX(at));
  }
  /** @type {Sweep['strokes']} */
  const strokes = [];
  [...rows].sort(([early], [late]) => early - late).forEach((row, at, all) => {
    if (at === 0 || (crescent && row[1] > all[at - 1][1] + 0.5)) strokes.push([]);
    strokes[strokes.length - 1].push(row);
  });
  const geometry = new THREE.BufferGeometry().setIndex(mesh.geometry.index)
    .setAttribute('position', new THREE.Float32BufferAttribute(points, 3))
    .setAttribute('uv', uv)
    .setAttribute('birth', new THREE.Float32BufferAttribute(births, 1))
    .setAttribute('tint', new THREE.Float32BufferAttribute(tints, 4));
  return { geometry, map: mesh.material.map, options, strokes, crescent };
}

/** The material that a sweep's geometry is drawn with. */
export const revealMaterial = () =>
  new THREE.ShaderMaterial({ vertexShader, fragmentShader, transparent: true, depthWrite: false, side: THREE.DoubleSide });

/** Where an action is in its clip, and its speed. */
function playhead(/** @type {THREE.AnimationAction} */ action) {
  const speed = action.getEffectiveTimeScale();
  // three.js has no public way to tell that a ping-pong is on its way back.
  const returning = action.loop === THREE.LoopPingPong && Reflect.get(action, '_loopCount') % 2 === 1;
  return returning ? { time: action.getClip().duration - action.time, speed: -speed } : { time: action.time, speed };
}

/** The actions that count: the heaviest, and any on another layer with over half its weight. */
function leadingActions(/** @type {THREE.AnimationMixer} */ mixer) {
  // three.js has no public way to list a mixer's actions.
  const actions = /** @type {THREE.AnimationAction[]} */ (Reflect.get(mixer, '_actions')).filter((action) => action.isScheduled());
  const weights = actions.map((action) => action.getEffectiveWeight());
  const heaviest = weights.lastIndexOf(Math.max(...weights));
  return actions.filter((_, at) => weights[at] > (at === heaviest ? 0.25 : 0.5));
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
const listed = (/** @type {Iterable<string | null>} */ names) => [...names].map((name) => `'${name}'`).join(', ');

/** Add it to the object that holds the character's scene, with no offset. */
export class TrailPlayer extends THREE.Group {
  /** They can change at any time. @type {Settings} */
  settings;
  #mixer;
  /** If it was given one, the only action that it follows. */
  #action;
  /** By weapon and then by clip. Each is read when it first plays. @type {Map<string | null, Map<string, () => Sweep>>} */
  #sweeps = new Map();
  /** @type {string | null} */
  #weapon = '';
  #said = new Set();
  #mixerTime;
  #matrixBefore = new THREE.Matrix4();
  /** @type {Swing[]} */
  #swings = [];
  /** Those that follow a clip. @type {Map<THREE.AnimationAction, Swing>} */
  #live = new Map();

  /**
   * @param {THREE.AnimationMixer | THREE.AnimationAction} source The character's mixer, or one action of it.
   * @param {Pick<import('three/addons/loaders/GLTFLoader.js').GLTF, 'scene' | 'asset'>} baked Many players can share it.
   * @param {Partial<Settings>} settings
   */
  constructor(source, baked, settings = {}) {
    super();
    this.#action = 'getMixer' in source ? source : null;
    this.#mixer = 'getMixer' in source ? source.getMixer() : source;
    this.#mixerTime = this.#mixer.time;
    const metadata = baked.asset.extras?.trailbake ?? {};
    const { glow, alpha } = metadata.options ?? {};
    this.settings = {
      lifetime: null, fade: 0, dissolve: 0, scroll: 0, glow: glow || 1, additive: alpha === 'add', stayInWorld: false, ...settings,
    };
    const meshes = /** @type {THREE.Mesh[]} */ (baked.scene.getObjectsByProperty('isMesh', true)).filter(({ geometry }) => geometry.attributes.uv1);
    const byName = new Map(meshes.map((mesh) => [mesh.name, mesh]));
    const clip = this.#action?.getClip().name;
    for (const entry of metadata.clips ?? [{ ...metadata, clip: clip ?? metadata.clip }]) {
      const mesh = entry.node ? byName.get(entry.node) : meshes[0];
      if (!mesh) continue;
      const clips = this.#sweeps.get(entry.weapon ?? '') ?? new Map();
      /** @type {Sweep} */
      let sweep;
      clips.set(entry.clip, () => (sweep ??= readSweep(mesh, { options: metadata.options, ...entry })));
      this.#sweeps.set(entry.weapon ?? '', clips);
    }
    [this.#weapon = ''] = this.#sweeps.keys();
    const clips = [...this.#sweeps.get(this.#weapon)?.keys() ?? []];
    const known = clip === undefined ? Reflect.get(this.#mixer.getRoot(), 'animations')?.map((/** @type {THREE.AnimationClip} */ { name }) => name) : [clip];
    if (clips.length === 0) {
      this.#say('the file has no birth times. Bake a trail with --playback static, and let no optimiser remove its second UV set.');
    } else if (known?.length && !clips.some((name) => known.includes(name))) {
      this.#say(`the file has no trail for ${listed(known)}. It has ${listed(clips)}.`);
    }
  }

  /**
   * Trails that start from now on are those of this weapon. With null there are none.
   * @param {string | null} name The weapon's file name, without its extension.
   */
  setWeapon(name) {
    this.#weapon = name;
    if (name !== null && !this.#sweeps.has(name)) this.#say(`the file has no weapon '${name}'. It has ${listed(this.#sweeps.keys())}.`);
  }

  /** Call it in each frame, once the mixer has run and the character has moved. */
  update() {
    const elapsed = this.#mixer.time - this.#mixerTime;
    this.#mixerTime = this.#mixer.time;
    this.updateWorldMatrix(true, false);
    const sweepOf = (/** @type {THREE.AnimationAction} */ action) => this.#sweeps.get(this.#weapon)?.get(action.getClip().name)?.();
    const playing = leadingActions(this.#mixer).filter((action) =>
      (!this.#action || action === this.#action) && sweepOf(action) && playhead(action).time < action.getClip().duration);

    // A jump of more than halfway back is a loop or a new attack. Any other is a seek.
    for (const [action, live] of this.#live) {
      const head = playhead(action);
      if (!playing.includes(action) || sweepOf(action) !== live.sweep || (head.speed * elapsed > 0 && head.time < live.time / 2)) {
        if (live.time + elapsed * live.speed < live.stop) live.stop = live.time;
        this.#live.delete(action);
      }
    }
    const followers = [...this.#live.values()];
    for (const swing of this.#swings) {
      if (swing.mesh.visible && !followers.includes(swing)) this.#show(swing, swing.time + Math.abs(elapsed) * swing.speed);
    }
    for (const action of playing) {
      const live = this.#live.get(action) ?? this.#startSwing(/** @type {Sweep} */ (sweepOf(action)), action.getClip().duration);
      this.#live.set(action, live);
      const { time, speed } = playhead(action);
      if (speed > 0) live.speed = speed;
      this.#show(live, time);
    }
    this.#matrixBefore.copy(this.matrixWorld);
  }

  /** Frees what the player made, and so clears its trails. The baked file stays usable. */
  dispose() {
    for (const { mesh } of this.#swings.splice(0)) {
      mesh.removeFromParent();
      mesh.geometry.dispose();
      mesh.material.dispose();
    }
    this.#live.clear();
  }

  /** @param {string} problem */
  #say(problem) {
    if (!this.#said.has(problem)) console.error(`TrailPlayer: ${problem}`);
    this.#said.add(problem);
  }

  /** Reuses a swing that has faded. @param {Sweep} sweep @param {number} stop */
  #startSwing(sweep, stop) {
    const start = { sweep, time: -Infinity, stop, speed: 1, inWorld: this.settings.stayInWorld };
    const followers = [...this.#live.values()];
    let swing = this.#swings.find((each) => !each.mesh.visible && !followers.includes(each));
    if (!swing) {
      swing = { ...start, mesh: new THREE.Mesh(undefined, revealMaterial()) };
      this.#swings.push(swing);
      this.add(swing.mesh);
    }
    const { mesh } = Object.assign(swing, start);
    mesh.matrixWorldAutoUpdate = !swing.inWorld;
    mesh.matrixWorld.identity();
    mesh.geometry.dispose();
    mesh.geometry = sweep.geometry.clone();
    return swing;
  }

  /** @param {Swing} swing @param {number} time */
  #show(swing, time) {
    const { fade, dissolve, scroll, glow, additive } = this.settings;
    const { mesh, stop, sweep: { map, options, strokes, crescent } } = swing;
    const lifetime = Math.max(valueAt(this.settings.lifetime ?? options.lifetime ?? 0.25, time), 1e-4);
    if (swing.inWorld && swing.time < stop) this.#pin(swing, time);
    swing.time = time;
    const [newer, older = newer] = strokes.filter(([[first]]) => first < Math.min(time, stop)).slice(-2).reverse().map((rows) => {
      const end = Math.min(rows[rows.length - 1][0], stop);
      return [valueAt(rows, Math.min(time, end)), valueAt(rows, Math.min(time, end) - lifetime), rows[0][0], end];
    });
    mesh.visible = Boolean(newer) && time - lifetime < newer[3];
    if (!mesh.visible) return;
    mesh.material.blending = additive ? THREE.AdditiveBlending : THREE.NormalBlending;
    const values = {
      map, time, stop, lifetime, fade, dissolve, scroll, glow, older, newer, crescent: Number(crescent),
      tiled: Number(options.uv === 'repeat'), masked: Number(options.alpha === 'mask'), pivot: options.pivot ?? (options.width ? 0.5 : 1),
    };
    for (const [name, value] of Object.entries(values)) (mesh.material.uniforms[name] ??= { value }).value = value;
  }

  /**
   * Puts each vertex in the world where the character stood at its birth. The unborn go along.
   * @param {Swing} swing @param {number} time
   */
  #pin({ mesh, sweep, time: before }, time) {
    const { position, birth } = sweep.geometry.attributes;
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
