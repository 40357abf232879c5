import * as pc from 'playcanvas';

function stream(mesh, semantic) {
  const numbers = [];
  mesh.getVertexStream(semantic, numbers);
  return numbers;
}

/** PlayCanvas deforms only on the GPU, so this applies its weights and matrices as its shader does. */
function worldVertices({ mesh, node, skinInstance, morphInstance }) {
  const positions = stream(mesh, pc.SEMANTIC_POSITION);
  mesh.morph?.targets.forEach((target, index) => {
    const weight = morphInstance.getWeight(index);
    target.deltaPositions.forEach((delta, at) => { positions[at] += weight * delta; });
  });
  const joints = stream(mesh, pc.SEMANTIC_BLENDINDICES);
  const normalize = mesh.vertexBuffer.format.elements.find(({ name }) => name === pc.SEMANTIC_BLENDWEIGHT)?.normalize;
  const weights = stream(mesh, pc.SEMANTIC_BLENDWEIGHT).map((weight) => (normalize ? weight / 65535 : weight));
  const skinned = (point, vertex) => [0, 1, 2, 3].map((slot) => 4 * vertex + slot).reduce(
    (sum, at) => sum.addScaled(skinInstance.matrices[joints[at]].transformPoint(point), weights[at]),
    new pc.Vec3());
  return Array.from({ length: positions.length / 3 }, (_, vertex) => {
    const point = new pc.Vec3().fromArray(positions, 3 * vertex);
    return node.getWorldTransform().transformPoint(skinInstance ? skinned(point, vertex) : point).toArray();
  }).flat();
}

function load(app, url) {
  const asset = new pc.Asset(url, 'container', { url }, null, { morphPreserveData: true });
  return new Promise((resolve, reject) => {
    asset.once('load', () => resolve(asset.resource));
    asset.once('error', reject);
    app.assets.add(asset);
    app.assets.load(asset);
  });
}

export async function open(canvas, { file, effects }) {
  const app = new pc.Application(canvas, {
    graphicsDeviceOptions: { preserveDrawingBuffer: true, antialias: false, alpha: false },
  });
  app.scene.ambientLight = pc.Color.WHITE;
  const container = await load(app, file);
  const model = container.instantiateRenderEntity();
  const camera = new pc.Entity();
  camera.addComponent('camera', { clearColor: pc.Color.BLACK });
  app.root.addChild(model);
  app.root.addChild(camera);
  const instances = model.findComponents('render').flatMap((render) => render.meshInstances);
  const shown = instances.filter(({ node }) => effects.includes(node.name));
  // PlayCanvas adds ambient light even to an unlit material, which washes out its colour.
  for (const { material } of shown.filter((instance) => !instance.material.useLighting)) {
    material.diffuse = pc.Color.BLACK;
    material.update();
  }

  return ({ clip, time, view, character }) => {
    if (clip) {
      const anim = model.anim ?? model.addComponent('anim');
      const track = container.animations.find(({ resource }) => resource.name === clip).resource;
      anim.assignAnimation(clip, track, undefined, 1, false);
      anim.baseLayer.play(clip);
      anim.update(0);
      anim.baseLayer.activeStateCurrentTime = time;
      anim.update(0);
    }
    for (const instance of instances) instance.visible = character || shown.includes(instance);
    Object.assign(camera.camera, { fov: view.degrees, nearClip: view.near, farClip: view.far });
    camera.setPosition(...view.eye);
    camera.lookAt(...view.target);
    app.render();
    return Object.fromEntries(shown.map((instance) => [instance.node.name, worldVertices(instance)]));
  };
}
