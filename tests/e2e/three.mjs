// Plays a glTF file in three.js, in plain Node.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { AnimationMixer, LoopOnce, Vector3 } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

/** A flat list of x, y, z, x, y, z as vectors. */
export const toVectors = (numbers) => Array.from({ length: numbers.length / 3 }, (_, at) => new Vector3().fromArray(numbers, 3 * at));

/** The length of a line through some vectors. */
export const lengthOf = (line) => line.slice(1).reduce((sum, point, at) => sum + point.distanceTo(line[at]), 0);

export async function loadInThree(file) {
  const loader = new GLTFLoader();
  // Node cannot decode images, and geometry does not need them.
  loader.register(() => ({ name: 'no_textures', loadTexture: async () => null }));
  const { scene, animations } = await loader.parseAsync(new Uint8Array(fs.readFileSync(file)).buffer, '');
  const mixer = new AnimationMixer(scene);
  return {
    scene,
    animations,
    mixer,

    /** Poses the scene by some clips at once, each as [name, time, weight]. */
    pose(...layers) {
      mixer.stopAllAction();
      for (const [name, time, weight = 1] of layers) {
        const action = mixer.clipAction(animations.find((clip) => clip.name === name));
        // A repeating action would wrap its last moment round to its first.
        action.setLoop(LoopOnce).setEffectiveWeight(weight).play();
        action.clampWhenFinished = true;
        action.time = time;
      }
      mixer.update(0);
      scene.updateMatrixWorld(true);
    },

    /** An effect's deformed vertices in world space, as x, y, z, x, y, z. Those on a skin's root are its `bounds`. */
    vertices(effect, { bounds = true } = {}) {
      const numbers = [];
      scene.traverse((mesh) => {
        if (!mesh.isMesh || mesh.userData.trailbake !== effect) return;
        for (let index = 0; index < mesh.geometry.attributes.position.count; index += 1) {
          if (!bounds && mesh.skeleton?.bones[mesh.geometry.attributes.skinIndex.getX(index)].name === `${effect}_root`) continue;
          numbers.push(...mesh.getVertexPosition(index, new Vector3()).applyMatrix4(mesh.matrixWorld));
        }
      });
      assert.ok(numbers.length > 0, `${file} has no effect '${effect}'`);
      return numbers;
    },
  };
}
