import '@babylonjs/core/Animations/animatable.js';
import '@babylonjs/core/Loading/loadingScreen.js';
import '@babylonjs/loaders/glTF/2.0/glTFLoader.js';
import '@babylonjs/loaders/glTF/2.0/Extensions/KHR_materials_emissive_strength.js';
import '@babylonjs/loaders/glTF/2.0/Extensions/KHR_materials_unlit.js';
import { TargetCamera } from '@babylonjs/core/Cameras/targetCamera.js';
import { Engine } from '@babylonjs/core/Engines/engine.js';
import { HemisphericLight } from '@babylonjs/core/Lights/hemisphericLight.js';
import { AppendSceneAsync } from '@babylonjs/core/Loading/sceneLoader.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { Scene } from '@babylonjs/core/scene.js';

const framesPerSecond = 60;

/** Babylon.js is left-handed by default, and mirrors glTF in X. */
const mirrored = ([x, y, z]) => [-x, y, z];

function worldVertices(mesh) {
  const local = mesh.getPositionData(true, true);
  return Array.from({ length: local.length / 3 }, (_, index) => mirrored(
    Vector3.TransformCoordinates(Vector3.FromArray(local, 3 * index), mesh.getWorldMatrix()).asArray(),
  )).flat();
}

export async function open(canvas, { file, effects }) {
  const scene = new Scene(new Engine(canvas, false, { preserveDrawingBuffer: true }));
  scene.clearColor.set(0, 0, 0, 1);
  new HemisphericLight('sky', Vector3.Up(), scene).groundColor.set(0.3, 0.3, 0.3);
  const camera = new TargetCamera('camera', Vector3.Zero(), scene);
  await AppendSceneAsync(file, scene, { pluginOptions: { gltf: { animationStartMode: 0 } } });
  // A character's own meshes have no bounds for its root motion, and are not what is tested.
  for (const mesh of scene.meshes) mesh.alwaysSelectAsActiveMesh = !effects.includes(mesh.name);

  return async ({ clip, time, view, character }) => {
    scene.animationGroups.forEach((group) => group.stop());
    if (clip) scene.getAnimationGroupByName(clip).start().pause().goToFrame(time * framesPerSecond);
    for (const mesh of scene.meshes) mesh.isVisible = character || effects.includes(mesh.name);
    Object.assign(camera, { fov: (view.degrees * Math.PI) / 180, minZ: view.near, maxZ: view.far });
    camera.position.fromArray(mirrored(view.eye));
    camera.setTarget(Vector3.FromArray(mirrored(view.target)));
    await scene.whenReadyAsync();
    scene.render();
    return Object.fromEntries(effects.map((name) => [name, worldVertices(scene.getMeshByName(name))]));
  };
}
