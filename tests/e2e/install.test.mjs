import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { assertConsumerBakes, assertExpected, folder, slash } from './consumer.mjs';
import { buildFolder, hero, needs, pause, spawn, succeed } from './support.mjs';

const prefix = path.join(folder, 'prefix');
succeed('cmake', ['--install', buildFolder, '--prefix', prefix]);

function assertInstalled(top) {
  const output = path.join(top, 'slash.glb');
  succeed(path.join(top, 'bin/trailbake'), slash(output), { cwd: folder });
  assertExpected(output);
  assert.ok(fs.existsSync(path.join(top, 'share/trailbake/schemas/recipe.schema.json')));
  assert.ok(fs.existsSync(path.join(top, 'share/trailbake/players/three/trailbake.mjs')));
}

test('cmake --install gives a working program and its schemas', () => assertInstalled(prefix));

test('only the public headers are installed, and they need neither nlohmann/json nor fmt', () => {
  const include = path.join(prefix, 'include');
  const headers = fs.readdirSync(include, { recursive: true }).filter((name) => name.endsWith('.h'));
  assert.ok(headers.length > 0 && headers.length <= 30);
  for (const name of headers) assert.doesNotMatch(fs.readFileSync(path.join(include, name), 'utf8'), /<(nlohmann|fmt)\//);
});

const noDebian = spawn('dpkg-shlibdeps', ['--version']).status !== 0 || process.env.CONDA_PREFIX;
test('the Debian package gives a working program, and names what it needs', needs(!noDebian, 'not Debian'), () => {
  succeed('cpack', ['--config', path.join(buildFolder, 'CPackConfig.cmake'), '-B', folder]);
  const file = path.join(folder, fs.readdirSync(folder).find((name) => name.endsWith('.deb')));
  assert.match(succeed('dpkg-deb', ['--field', file, 'Depends']).stdout, /libassimp/);
  succeed('dpkg-deb', ['--extract', file, path.join(folder, 'unpacked')]);
  assertInstalled(path.join(folder, 'unpacked/usr'));
});

test('an outside project bakes through find_package', () => {
  assertConsumerBakes('found', [`-DCMAKE_PREFIX_PATH=${prefix}`]);
});

for (const generator of ['Ninja', 'Unix Makefiles']) {
  test(`trailbake_add_bake() follows its inputs and outputs with ${generator}`, async () => {
    const source = path.join(folder, `my game ${generator}`);
    const inSource = (name) => path.join(source, name);
    fs.cpSync(hero, inSource('art files/my hero.glb'));
    fs.writeFileSync(inSource('CMakeLists.txt'), `cmake_minimum_required(VERSION 3.22)
      project(game NONE)
      find_package(trailbake REQUIRED COMPONENTS program)
      trailbake_add_bake(effects ALL RECIPE "my effects.json")`);
    const bakes = [{ kind: 'trail', input: 'art files/*.glb', clip: 'Slash', blade: 'Sword', output: 'baked files/{input}.glb' }];
    fs.writeFileSync(inSource('my effects.json'), JSON.stringify({ version: 1, bakes }));
    succeed('cmake', ['-S', source, '-B', inSource('build'), '-G', generator, `-DCMAKE_PREFIX_PATH=${prefix}`]);
    const build = () => succeed('cmake', ['--build', inSource('build')]).stdout;

    build();
    assertExpected(inSource('baked files/my hero.glb'));
    assert.doesNotMatch(build(), /Baking/);
    await pause();
    fs.rmSync(inSource('baked files/my hero.glb'));
    build();
    assertExpected(inSource('baked files/my hero.glb'));
    await pause();
    fs.cpSync(hero, inSource('art files/new.glb'));
    build();
    assertExpected(inSource('baked files/new.glb'));
  });
}
