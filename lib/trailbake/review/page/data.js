// What page.cpp puts in the page.

/**
 * @typedef {object} Shot A clip, with where to look while it plays.
 * @property {string} name
 * @property {number | null} animation Its index in the GLB; null if nothing moves.
 * @property {number} duration
 * @property {number} time When the effect shows well.
 * @property {number[]} view From the centre toward the camera.
 * @property {number[]} centre
 * @property {number} radius
 */

/**
 * @typedef {object} PageData Its text comes from a user's file, and must never become markup.
 * @property {string} title
 * @property {Shot[]} shots At least one.
 * @property {boolean} paused
 * @property {boolean} wireframe
 * @property {string} metadata
 * @property {string} glb Base64.
 */

/** @returns {PageData} */
export function readPageData() {
  return JSON.parse(document.getElementById('data')?.textContent ?? '');
}
