// The three.js half of the page: the model, its camera and its lights.

import {
  AnimationMixer,
  Color,
  DirectionalLight,
  HemisphereLight,
  LoopOnce,
  MathUtils,
  Mesh,
  MeshBasicMaterial,
  PerspectiveCamera,
  Scene,
  Vector2,
  WebGLRenderer,
} from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

/** @import { AnimationAction, Object3D } from 'three' */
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

/**
 * Gives each effect, or each mesh of a file that has none, a hidden twin that draws its edges.
 * @param {Object3D} root
 * @returns {Mesh[]} The twins.
 */
function addWires(root) {
  /** @type {Mesh[]} */
  const meshes = [];
  root.traverse((object) => {
    if (object instanceof Mesh) {
      object.frustumCulled = false; // A character's bounds are those of its rest pose.
      meshes.push(object);
    }
  });
  const effects = meshes.filter((mesh) => 'trailbake' in mesh.userData);
  const material = new MeshBasicMaterial({ color: 0xffb840, wireframe: true, transparent: true });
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
  /** @type {AnimationAction | null} */
  #action = null;
  #camera = new PerspectiveCamera(30);
  #scene = new Scene();
  #animations;
  #controls;
  #mixer;
  #renderer;
  #wires;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {GLTF} model
   * @param {() => void} onOrbit Called when the user moves the camera.
   */
  constructor(canvas, model, onOrbit) {
    this.#renderer = new WebGLRenderer({ canvas, antialias: true });
    this.#renderer.setPixelRatio(window.devicePixelRatio);
    this.#controls = new OrbitControls(this.#camera, canvas);
    this.#controls.addEventListener('change', onOrbit);
    this.#animations = model.animations;
    this.#mixer = new AnimationMixer(model.scene);
    this.#wires = addWires(model.scene);

    // The key light rides on the camera, so that no side of the model is dark.
    const key = new DirectionalLight(0xfff5e5, 2.4);
    key.position.set(-0.45, 0.65, 0.6);
    this.#camera.add(key, key.target);
    this.#scene.background = new Color(0x1b1e27);
    this.#scene.add(model.scene, this.#camera, new HemisphereLight(0xdde6ff, 0x606068, 1.2));
  }

  /**
   * Switches to a clip, and frames it.
   * @param {Shot} shot
   */
  show(shot) {
    this.#mixer.stopAllAction();
    this.#action =
      shot.animation === null ? null : this.#mixer.clipAction(this.#animations[shot.animation]);
    if (this.#action) {
      this.#action.setLoop(LoopOnce, 1).play().paused = true;
    }
    this.#fitCanvas();
    const camera = this.#camera;
    const halfView = Math.tan(MathUtils.degToRad(camera.fov / 2)) * Math.min(camera.aspect, 1);
    const distance = shot.radius / halfView;
    this.#controls.target.fromArray(shot.centre);
    camera.position.fromArray(shot.view).setLength(distance).add(this.#controls.target);
    camera.near = distance / 500;
    camera.far = distance * 100;
    this.#controls.update();
  }

  /**
   * @param {number} time
   * @param {boolean} wireframe
   */
  draw(time, wireframe) {
    if (this.#action) {
      this.#action.time = time;
      this.#mixer.update(0);
    }
    for (const wire of this.#wires) {
      wire.visible = wireframe;
    }
    this.#fitCanvas();
    this.#camera.updateProjectionMatrix();
    this.#renderer.render(this.#scene, this.#camera);
  }

  #fitCanvas() {
    const { clientWidth, clientHeight } = this.#renderer.domElement;
    const size = this.#renderer.getSize(new Vector2());
    if (size.x !== clientWidth || size.y !== clientHeight) {
      this.#renderer.setSize(clientWidth, clientHeight, false);
    }
    this.#camera.aspect = clientWidth / Math.max(clientHeight, 1) || 1;
  }
}
