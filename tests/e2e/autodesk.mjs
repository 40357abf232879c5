// Reads FBX with Autodesk's SDK, as Unity and Unreal do. FBX2glTF writes what the SDK saw as a GLB.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';

const home = path.dirname(createRequire(import.meta.url).resolve('fbx2gltf'));
const converter = path.join(home, 'bin', os.type(), os.type() === 'Windows_NT' ? 'FBX2glTF.exe' : 'FBX2glTF');

/** Gives the path of a GLB in `folder`, with keys at 24, 30 or 60 Hz. */
export function convertWithSdk(file, folder, rate = 30) {
  fs.chmodSync(converter, 0o755); // The package comes without the bit.
  // The SDK unpacks textures beside the file that it reads.
  fs.copyFileSync(file, path.join(folder, 'read.fbx'));
  const words = ['-b', '--user-properties', '--anim-framerate', `bake${rate}`, '-i', 'read.fbx', '-o', 'seen'];
  const result = spawnSync(converter, words, { cwd: folder, encoding: 'utf8' });
  assert.equal(result.status, 0, `${file}\n${result.error ?? result.stdout + result.stderr}`);
  return path.join(folder, 'seen.glb');
}

/** The value of a user property of a converted node, given the node's extras. */
export const userProperty = (extras, name) => extras?.fromFBX?.userProperties?.[name]?.value;
