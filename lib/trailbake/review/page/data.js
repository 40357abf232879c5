// What page.cpp puts in the page.

/**
 * @typedef {object} Frame A sphere to look at.
 * @property {number[]} centre
 * @property {number} radius
 */

/**
 * @typedef {object} Effect What the metadata says of one effect in one clip.
 * @property {string} name
 * @property {string} part The name of its mesh.
 * @property {Record<string, number>} counts
 * @property {number | null} error Metres.
 * @property {number[][]} windows
 */

/**
 * @typedef {object} Shot A clip, with where to look while it plays.
 * @property {string} name
 * @property {number | null} animation Its index in the GLB; null if nothing moves.
 * @property {number} duration
 * @property {number} time When the effect shows well.
 * @property {number[]} view From the centre toward the camera.
 * @property {Frame} whole Around all of the clip.
 * @property {Frame} near Around its largest moment, which is at `nearTime`.
 * @property {number} nearTime
 * @property {Effect[]} effects
 */

/**
 * @typedef {object} PageData Its text comes from a user's file, and must never become markup.
 * @property {string} title
 * @property {Shot[]} shots At least one.
 * @property {boolean} paused
 * @property {boolean} plays Whether it has static trails that play.
 * @property {boolean} wireframe
 * @property {number} speed
 * @property {number[] | null} background sRGB, from 0 to 1.
 * @property {string[]} hidden The names of meshes.
 * @property {string[]} notes What is left out.
 * @property {string} metadata
 * @property {string} glb Base64.
 */

/** @returns {PageData} */
export function readPageData() {
  return JSON.parse(document.getElementById('data')?.textContent ?? '');
}

/**
 * @template {HTMLElement} Type
 * @param {string} id
 * @param {new () => Type} type
 * @returns {Type}
 */
export function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) {
    throw new Error(`the page has no #${id}`);
  }
  return found;
}
