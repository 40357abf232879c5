import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

function worldVertices(mesh) {
  return Array.from({ length: mesh.geometry.attributes.position.count }, (_, index) =>
    [...mesh.getVertexPosition(index, new THREE.Vector3()).applyMatrix4(mesh.matrixWorld)]).flat();
}

/** A job may carry a `shader`, which then replaces the effects' own material. */
function shaderMaterial({ vertexShader, fragmentShader, lifetime }, map) {
  const uniforms = { map: { value: map }, lifetime: { value: lifetime }, time: { value: 0 } };
  return new THREE.ShaderMaterial({
    vertexShader, fragmentShader, uniforms, transparent: true, depthWrite: false, side: THREE.DoubleSide,
  });
}

export async function open(canvas, { file, shader }) {
  const renderer = new THREE.WebGLRenderer({ canvas, preserveDrawingBuffer: true });
  const { scene: model, animations } = await new GLTFLoader().loadAsync(file);
  const scene = new THREE.Scene().add(model, new THREE.HemisphereLight(0xffffff, 0x808080, 3));
  const mixer = new THREE.AnimationMixer(model);
  const meshes = model.getObjectsByProperty('isMesh', true);
  const effects = meshes.filter((mesh) => mesh.userData.trailbake);
  if (shader) effects[0].material = shaderMaterial(shader, effects[0].material.map);

  return ({ clip, time, view, character }) => {
    mixer.stopAllAction();
    if (clip) {
      const action = mixer.clipAction(THREE.AnimationClip.findByName(animations, clip));
      Object.assign(action.setLoop(THREE.LoopOnce).play(), { time, clampWhenFinished: true });
      mixer.update(0);
    }
    if (shader) effects[0].material.uniforms.time.value = time;
    for (const mesh of meshes) mesh.visible = character || effects.includes(mesh);
    const camera = new THREE.PerspectiveCamera(view.degrees, 1, view.near, view.far);
    camera.position.fromArray(view.eye);
    camera.lookAt(...view.target);
    renderer.render(scene, camera);
    return Object.fromEntries(effects.map((mesh) => [mesh.userData.trailbake, worldVertices(mesh)]));
  };
}
