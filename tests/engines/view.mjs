// Cameras and pictures for the engine tests, and where a mesh falls in a picture.
import { Box3, PerspectiveCamera, Triangle, Vector3 } from 'three';

/** Pictures are square, of this many pixels a side, with the top row first and a black ground. */
export const side = 160;
const degrees = 40;

export const inGroups = (numbers, size) => Array.from({ length: numbers.length / size },
  (_, index) => [...numbers.slice(index * size, (index + 1) * size)]);

/** Each pixel's brightest channel. */
export const brightness = ({ pixels }) =>
  inGroups(Buffer.from(pixels, 'base64'), 4).map(([red, green, blue]) => Math.max(red, green, blue));

/** A posed mesh is { points: Vector3[], faces: [a, b, c][], uvs: [u, v][] }. */
export const triangleOf = (points, face) => new Triangle().setFromPointsAndIndices(points, ...face);

/** The direction from which the most of a mesh shows. It is never straight above. */
function bestDirection({ points, faces }) {
  const candidates = [-1, 0, 1].flatMap((y) =>
    [[1, 0], [1, 1], [0, 1], [-1, 1]].map(([x, z]) => new Vector3(x, 2 * y + 0.2, z).normalize()));
  const normals = faces.map((face) => triangleOf(points, face))
    .map((triangle) => triangle.getNormal(new Vector3()).multiplyScalar(triangle.getArea()));
  const areas = candidates.map((direction) =>
    normals.reduce((sum, normal) => sum + Math.abs(normal.dot(direction)), 0));
  return candidates[areas.indexOf(Math.max(...areas))];
}

function lookAt(target, direction, distance) {
  const eye = target.clone().addScaledVector(direction, distance);
  return { eye: [...eye], target: [...target], degrees, near: distance / 4, far: distance * 2 };
}

/** A camera that holds all of the meshes, and faces the first. */
export function wideView(meshes) {
  const box = new Box3().setFromPoints(meshes.flatMap((mesh) => mesh.points));
  const distance = 1.4 * box.getSize(new Vector3()).length();
  return lookAt(box.getCenter(new Vector3()), bestDirection(meshes[0]), distance);
}

/** A camera that sees only a hand's breadth round `point`, so stale bounds would cull the mesh. */
export const closeView = (mesh, point) => lookAt(point, bestDirection(mesh), 0.15);

/** Gives each point's place in the picture, in pixels. */
export function project(view, points) {
  const camera = new PerspectiveCamera(view.degrees, 1, view.near, view.far);
  camera.position.fromArray(view.eye);
  camera.lookAt(...view.target);
  camera.updateMatrixWorld();
  return points.map((point) => point.clone().project(camera))
    .map(({ x, y }) => new Vector3(((1 + x) * side) / 2, ((1 - y) * side) / 2, 0));
}

/** The pixels whose centres are within `margin` pixels of a mesh. */
export function silhouette(view, meshes, margin) {
  const covered = new Set();
  const pixel = new Vector3();
  const nearest = new Vector3();
  for (const mesh of meshes) {
    const points = project(view, mesh.points);
    for (const face of mesh.faces) {
      const triangle = triangleOf(points, face);
      const { min, max } = new Box3().setFromPoints(face.map((corner) => points[corner]))
        .expandByScalar(margin);
      for (let y = Math.max(0, Math.floor(min.y)); y < Math.min(side, max.y); y += 1) {
        for (let x = Math.max(0, Math.floor(min.x)); x < Math.min(side, max.x); x += 1) {
          triangle.closestPointToPoint(pixel.set(x + 0.5, y + 0.5, 0), nearest);
          if (nearest.distanceTo(pixel) <= margin) covered.add(y * side + x);
        }
      }
    }
  }
  return covered;
}
