// The page's camera: where it starts, and how pointer and keys move it.
import { MathUtils, PerspectiveCamera, Vector3 } from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';

/** @import { Frame } from './data.js' */

/** In degrees, across the narrower side of the picture. */
const fieldOfView = 30;
/** In radians, for one press of an arrow. */
const orbitStep = Math.PI / 24;

export class Viewer {
  camera = new PerspectiveCamera(fieldOfView);
  #controls;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {() => void} onChange
   */
  constructor(canvas, onChange) {
    this.#controls = new OrbitControls(this.camera, canvas);
    this.#controls.zoomToCursor = true;
    this.#controls.addEventListener('change', onChange);
  }

  /**
   * @param {Frame} frame
   * @param {number[]} view From its centre toward the camera.
   */
  look({ centre, radius }, view) {
    const distance = radius / Math.tan(MathUtils.degToRad(fieldOfView / 2));
    Object.assign(this.#controls, { minDistance: distance / 30, maxDistance: distance * 4 });
    Object.assign(this.camera, { near: distance / 500, far: distance * 100 });
    this.#controls.target.fromArray(centre);
    this.camera.position.fromArray(view).setLength(distance).add(this.#controls.target);
    this.#controls.update();
  }

  /** @param {Vector3} step */
  shift(step) {
    this.camera.position.add(step);
    this.#controls.target.add(step);
  }

  /**
   * The narrower side always has the same angle, so turning a phone crops nothing.
   * @param {number} aspect
   */
  fit(aspect) {
    const half = Math.tan(MathUtils.degToRad(fieldOfView / 2)) / Math.min(aspect, 1);
    Object.assign(this.camera, { aspect, fov: 2 * MathUtils.radToDeg(Math.atan(half)) });
    this.camera.updateProjectionMatrix();
  }

  /**
   * Arrows orbit, and with Shift they pan. Plus and minus zoom.
   * @param {KeyboardEvent} event
   * @returns {boolean} Whether the key is one of those.
   */
  press({ key, shiftKey }) {
    const right = Number(key === 'ArrowRight') - Number(key === 'ArrowLeft');
    const up = Number(key === 'ArrowUp') - Number(key === 'ArrowDown');
    const nearer = Number(key === '+' || key === '=') - Number(key === '-' || key === '_');
    if (!right && !up && !nearer) {
      return false;
    }
    const { target } = this.#controls;
    const arm = this.camera.position.clone().sub(target);
    if (shiftKey && !nearer) {
      this.shift(new Vector3(right, up, 0).applyQuaternion(this.camera.quaternion).setLength(arm.length() / 40));
    } else {
      const polar = MathUtils.clamp(this.#controls.getPolarAngle() - up * orbitStep, 0.01, Math.PI - 0.01);
      arm.setFromSphericalCoords(arm.length() * 0.85 ** nearer, polar, this.#controls.getAzimuthalAngle() + right * orbitStep);
      this.camera.position.copy(target).add(arm);
    }
    this.#controls.update();
    return true;
  }
}
