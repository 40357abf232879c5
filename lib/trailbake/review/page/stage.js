// The three.js half of the page: the model, its lights and its glow.

import {
  AnimationMixer,
  Color,
  DirectionalLight,
  Group,
  HalfFloatType,
  HemisphereLight,
  LoopOnce,
  Mesh,
  MeshBasicMaterial,
  MeshStandardMaterial,
  Scene,
  Vector2,
  Vector3,
  WebGLRenderTarget,
  WebGLRenderer,
} from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { EffectComposer } from 'three/addons/postprocessing/EffectComposer.js';
import { OutputPass } from 'three/addons/postprocessing/OutputPass.js';
import { RenderPass } from 'three/addons/postprocessing/RenderPass.js';
import { UnrealBloomPass } from 'three/addons/postprocessing/UnrealBloomPass.js';
import { applyBlending, TrailPlayer } from '../../../players/three/trailbake.mjs';
import { Viewer } from './camera.js';

/** @import { AnimationAction } from 'three' */
/** @import { GLTF } from 'three/addons/loaders/GLTFLoader.js' */
/** @import { Shot } from './data.js' */

/**
 * @param {string} base64 A GLB file.
 * @returns {Promise<GLTF>}
 */
export async function loadModel(base64) {
  const response = await fetch(`data:application/octet-stream;base64,${base64}`);
  const loader = new GLTFLoader().register((parser) => ({
    name: 'without_absent_textures',
    // An image that is not in the GLB is missing, or is KTX2, for which the page has no decoder.
    loadTexture(index) {
      const image = parser.json.images?.[parser.json.textures[index].source];
      return image && 'bufferView' in image ? null : /** @type {any} */ (Promise.resolve(null));
    },
  }));
  return loader.parseAsync(await response.arrayBuffer(), '');
}

/** @param {Mesh} mesh */
const isEffect = (mesh) => 'trailbake' in mesh.userData;

/** The name of its node in the file. A node with several materials is a group of meshes. @param {Mesh} mesh */
const nameOf = (mesh) => String(mesh.userData.name ?? mesh.parent?.userData.name ?? '');

/**
 * Gives each effect, or each mesh of a file that has none, a hidden twin that draws its edges.
 * @param {Mesh[]} meshes
 * @returns {Mesh[]} The twins.
 */
function addWires(meshes) {
  const effects = meshes.filter(isEffect);
  const material = new MeshBasicMaterial({ color: 0x00e060, wireframe: true, transparent: true, depthTest: false });
  return (effects.length > 0 ? effects : meshes).map((mesh) => {
    const { index, attributes } = mesh.geometry;
    if (effects.length > 0 && index) {
      // A bounds triangle has two corners in one place, and would show as a long line.
      const [first, second] = [3, 2].map((back) => index.getX(index.count - back));
      const at = (/** @type {number} */ vertex) =>
        [0, 1, 2].map((axis) => attributes.position.getComponent(vertex, axis)).join();
      mesh.geometry.setDrawRange(0, index.count - (at(first) === at(second) ? 3 : 0));
    }
    const wire = mesh.clone(false);
    wire.name = '';
    wire.material = material;
    wire.morphTargetInfluences = mesh.morphTargetInfluences;
    wire.renderOrder = 1;
    wire.position.set(0, 0, 0);
    wire.quaternion.identity();
    wire.scale.set(1, 1, 1);
    mesh.add(wire);
    return wire;
  });
}

export class Stage {
  viewer;
  /** @type {AnimationAction | null} */
  #action = null;
  /** Where the character was when the camera last followed it. @type {Vector3 | null} */
  #followed = null;
  /** Only for a file that glows. @type {EffectComposer | null} */
  #bloom = null;
  /** @type {Mesh[]} */
  #meshes = [];
  /** Of a file whose static trails play. @type {TrailPlayer | null} */
  #player = null;
  /** @type {Mesh[]} */
  #sweeps = [];
  /** @type {Set<string>} */
  #hidden = new Set();
  /** The parts that the clip draws. @type {string[]} */
  #shown = [];
  #scene = new Scene();
  #animations;
  #mixer;
  #renderer;
  #wires;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {GLTF} model
   * @param {() => void} onOrbit Called when the user moves the camera.
   * @param {object | null} metadata If its static trails are to play.
   */
  constructor(canvas, model, onOrbit, metadata) {
    this.#renderer = new WebGLRenderer({ canvas, antialias: true });
    this.#renderer.setPixelRatio(window.devicePixelRatio);
    this.viewer = new Viewer(canvas, onOrbit);
    this.#animations = model.animations;
    this.#mixer = new AnimationMixer(model.scene);
    model.scene.traverse((object) => {
      if (object instanceof Mesh) {
        object.frustumCulled = false; // A character's bounds are those of its rest pose.
        this.#meshes.push(object);
      }
    });
    applyBlending(model.scene);
    if (metadata) {
      this.#sweeps = this.#meshes.filter((mesh) => isEffect(mesh) && mesh.geometry.attributes.uv1);
      const scene = new Group().add(...this.#sweeps.map((mesh) => Object.assign(mesh.clone(false), { name: nameOf(mesh) })));
      this.#player = new TrailPlayer(this.#mixer, { scene, asset: { extras: { trailbake: metadata } } });
      this.#sweeps[0].parent?.add(this.#player);
    }
    this.#wires = addWires(this.#meshes);

    // The key light rides on the camera, so that no side of the model is dark.
    const { camera } = this.viewer;
    const key = new DirectionalLight(0xfff5e5, 2.1);
    key.position.set(-0.45, 0.65, 0.6);
    camera.add(key, key.target);
    this.#scene.add(model.scene, camera, new HemisphereLight(0xdde6ff, 0x606068, 1.1));

    if (this.#meshes.some(({ material }) => material instanceof MeshStandardMaterial && material.emissiveIntensity > 1)) {
      this.#bloom = new EffectComposer(this.#renderer, new WebGLRenderTarget(1, 1, { type: HalfFloatType, samples: 4 }));
      this.#bloom.addPass(new RenderPass(this.#scene, camera));
      this.#bloom.addPass(new UnrealBloomPass(new Vector2(1, 1), 0.25, 0.2, 1));
      this.#bloom.addPass(new OutputPass());
    }
  }

  get meshNames() {
    return [...new Set(this.#meshes.map(nameOf))];
  }

  /**
   * Shows or hides a mesh by its layer, since `visible` would hide its children too.
   * @param {string} name
   * @param {boolean} shown
   */
  showMesh(name, shown) {
    if (shown) {
      this.#hidden.delete(name);
    } else {
      this.#hidden.add(name);
    }
    for (const mesh of [...this.#meshes, ...this.#wires].filter((each) => nameOf(each) === name)) {
      mesh.layers.set(shown ? 0 : 1);
    }
  }

  /**
   * Switches to a clip, and frames it.
   * @param {Shot} shot
   * @param {boolean} follows
   */
  show(shot, follows) {
    this.#mixer.stopAllAction();
    this.#action = shot.animation === null ? null : this.#mixer.clipAction(this.#animations[shot.animation]);
    if (this.#action) {
      this.#action.getClip().duration = shot.duration + 1e-6;
      this.#action.setLoop(LoopOnce, 1).play().paused = true;
    }
    this.#player?.dispose();
    this.#shown = shot.effects.map(({ part }) => part);
    this.#pose(shot.nearTime);
    this.#followed = follows ? this.#middle() : null;
    this.viewer.look(follows ? shot.near : shot.whole, shot.view);
  }

  /**
   * @param {number} time
   * @param {{wireframe: boolean, whole: boolean, background: string}} look `whole` shows all of a static trail.
   */
  draw(time, { wireframe, whole, background }) {
    this.#pose(time);
    for (const mesh of this.#sweeps) {
      mesh.visible = this.#shown.includes(nameOf(mesh));
      mesh.layers.set(whole && !this.#hidden.has(nameOf(mesh)) ? 0 : 1);
    }
    if (this.#player) {
      this.#player.update();
      this.#player.visible = !whole && this.#shown.some((name) => !this.#hidden.has(name));
    }
    if (this.#followed) {
      const middle = this.#middle();
      this.viewer.shift(middle.clone().sub(this.#followed).setY(0));
      this.#followed = middle;
    }
    for (const wire of this.#wires) {
      wire.visible = wireframe;
    }
    this.#scene.background = new Color(background);
    this.#fitCanvas();
    if (this.#bloom && !wireframe) {
      this.#bloom.render();
    } else {
      this.#renderer.render(this.#scene, this.viewer.camera);
    }
  }

  /** @param {number} time */
  #pose(time) {
    if (this.#action) {
      this.#action.time = time;
      this.#mixer.update(0);
    }
    this.#scene.updateMatrixWorld();
  }

  /** The mean of some of the character's vertices, or of the effect's if it is alone. */
  #middle() {
    const character = this.#meshes.filter((mesh) => !isEffect(mesh));
    const points = (character.length > 0 ? character : this.#meshes).flatMap((mesh) => {
      // The last three are the bounds of all its motion.
      const count = Math.max(mesh.geometry.attributes.position.count - 3, 1);
      return Array.from({ length: 16 }, (_, index) =>
        mesh.getVertexPosition(Math.floor((count * (index + 0.5)) / 16), new Vector3()).applyMatrix4(mesh.matrixWorld));
    });
    return points.reduce((sum, point) => sum.addScaledVector(point, 1 / points.length), new Vector3());
  }

  #fitCanvas() {
    const [width, height] = [this.#renderer.domElement.clientWidth || 1, this.#renderer.domElement.clientHeight || 1];
    if (!this.#renderer.getSize(new Vector2()).equals(new Vector2(width, height))) {
      this.#renderer.setSize(width, height, false);
      this.#bloom?.setPixelRatio(window.devicePixelRatio);
      this.#bloom?.setSize(width, height);
    }
    this.viewer.fit(width / height);
  }
}
